"""Identity, record, insurance, licence and phone numbers.

A `write_` function is the one place that knows a document's layout and check character. Its
caller gives the serial number, which may have to agree with a patient's name or birth date.
"""

import re
from collections.abc import Callable
from datetime import date
from random import Random
from string import ascii_uppercase, digits

from stdnum.ar import cuit
from stdnum.cl import rut
from stdnum.es import dni, nie
from stdnum.mx import curp
from stdnum.pe import cui

from deid_audit.surrogates.lists import own_list

CONSONANTS = "BCDFGHJLMNPRSTVZ"
_ALPHABETS = {"#": digits, "%": digits[1:], "?": ascii_uppercase, "*": digits + "ABCDEFHJKXZ"}


def from_pattern(rng: Random, pattern: str) -> str:
    """Draw a digit for `#`, one from 1 to 9 for `%`, a capital for `?`, and either for `*`.

    `♯` gives a plain `#`.
    """
    drawn = re.sub(r"[#%?*]", lambda match: rng.choice(_ALPHABETS[match[0]]), pattern)
    return drawn.replace("♯", "#")


def in_thousands(serial: int | str, dot: str) -> str:
    """Put `dot` between groups of three digits."""
    return re.sub(r"(?<=\d)(?=(\d{3})+$)", dot, str(serial))


def write_dni(serial: int | str, *, dot: str = "", dash: str = "") -> str:
    """Spain's DNI: 12.345.678-Z."""
    return f"{in_thousands(serial, dot)}{dash}{dni.calc_check_digit(str(serial))}"


def write_nie(prefix: str, serial: str, *, dash: str = "") -> str:
    """Spain's number for foreigners: X1234567-L. `prefix` may end in a dash of its own."""
    return f"{prefix}{serial}{dash}{nie.calc_check_digit(prefix[0] + serial)}"


def write_rut(serial: int, *, dot: str = "") -> str:
    """Chile's RUT: 12.345.678-5."""
    return f"{in_thousands(serial, dot)}-{rut.calc_check_digit(str(serial))}"


def write_cuil(prefix: str, serial: str, *, dash: str = "") -> str:
    """Argentina's CUIL or CUIT: 20-12345678-6."""
    return dash.join((prefix, serial, cuit.calc_check_digit(prefix + serial)))


def write_peruvian_dni(serial: int | str, *, with_check: bool) -> str:
    """Peru's DNI: 12345678, or 12345678-1."""
    return f"{serial}-{cui.calc_check_digits(str(serial))[0]}" if with_check else str(serial)


def write_curp(initials: str, born: date, state: str, consonants: str, *, female: bool) -> str:
    """Mexico's CURP, from a name's four initials and three inner consonants."""
    century = "0" if born.year < 2000 else "A"
    tail = f"{born:%y%m%d}{'M' if female else 'H'}{state}{consonants}{century}"
    # The registry puts an X in initials that would spell a rude word.
    bodies = (f"{initials[0]}{vowel}{initials[2:]}{tail}" for vowel in (initials[1], "X"))
    return next(filter(curp.is_valid, (f"{body}{curp.calc_check_digit(body)}" for body in bodies)))


def spanish_dni(rng: Random) -> str:
    serial, dot = from_pattern(rng, "########"), "." if rng.random() < 0.25 else ""
    return write_dni(serial, dot=dot, dash=rng.choice(("", "", "-", " ")))


def spanish_nie(rng: Random) -> str:
    letter, serial = rng.choice("XYZ"), from_pattern(rng, "#######")
    dash = rng.choice(("", "", "", "-", " "))
    return write_nie(letter + dash, serial, dash=dash)


def chilean_rut(rng: Random) -> str:
    return write_rut(rng.randrange(3_000_000, 27_000_000), dot="." if rng.random() < 0.7 else "")


def argentine_cuil(rng: Random) -> str:
    prefix, serial = rng.choice(("20", "23", "27")), from_pattern(rng, "%#######")
    return write_cuil(prefix, serial, dash=rng.choice(("-", "-", "")))


def mexican_curp(rng: Random) -> str:
    initials = rng.choice("DFGHLNRSTVZ") + rng.choice("AEIOU") + "".join(rng.sample(CONSONANTS, 2))
    born = date(rng.randrange(1900, 2000), rng.randint(1, 12), rng.randint(1, 28))
    state = rng.choice(("DF", "JC", "NL", "MC", "PL", "VZ", "OC", "GT", "YN", "SR"))
    female = rng.choice((False, True))
    return write_curp(initials, born, state, "".join(rng.sample(CONSONANTS, 3)), female=female)


def identity_number(rng: Random) -> str:
    """A national identity or passport number of Spain or Latin America."""
    checked: tuple[Callable[[Random], str], ...] = (
        *(spanish_dni, spanish_dni, spanish_nie, chilean_rut, argentine_cuil, mexican_curp),
    )
    return rng.choice(checked)(rng) if rng.random() < 0.6 else _listed(rng, "identity")


def record_number(rng: Random) -> str:
    return _listed(rng, "record")


def insurance_number(rng: Random) -> str:
    return _listed(rng, "insurance")


def episode_number(rng: Random) -> str:
    return _listed(rng, "episode")


def licence_number(rng: Random) -> str:
    return _listed(rng, "licence")


def phone_number(rng: Random) -> str:
    return _listed(rng, "phone")


def _listed(rng: Random, kind: str) -> str:
    return from_pattern(rng, rng.choice(own_list("numbers", kind)))
