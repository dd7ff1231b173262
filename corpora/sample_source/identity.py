"""Identity and insurance numbers, with valid check digits where the number has one."""

from datetime import date
from random import Random
from typing import NamedTuple

from stdnum import luhn

from corpora.sample_source.names import Name
from corpora.sample_source.sources import draw_text, without_accents
from deid_audit.surrogates import (
    in_thousands,
    write_cuil,
    write_curp,
    write_dni,
    write_nie,
    write_peruvian_dni,
    write_rut,
)


class Document(NamedTuple):
    kind: str
    number: str


def _dot(rng: Random) -> str:
    return rng.choice([".", ".", ""])


def _serial(rng: Random, born: date, points: list[tuple[int, int]]) -> int:
    """Draw a number that is issued in sequence, and so grows with the year of birth."""
    year = max(born.year, points[0][0])
    (x0, y0), (x1, y1) = points[:2] if year <= points[1][0] else points[1:]
    return y0 + (y1 - y0) * (year - x0) // (x1 - x0) + rng.randrange(400_000)


def _spanish(rng: Random, age: int) -> Document:
    if age < 14:
        return Document("CIP", draw_text("{?|AN|CL|EX|MU|GA}##########", rng))
    dash = rng.choice(["", "", "-"])
    if rng.random() < 0.2:
        return Document("NIE", write_nie(rng.choice("XY"), draw_text("#######", rng), dash=dash))
    return Document("DNI", write_dni(draw_text("{0..7}#######", rng), dash=dash))


def _curp(rng: Random, name: Name, born: date) -> Document:
    second = name.surnames.split()[-1] if len(name.lineage) > 1 else "X"
    parts = [name.surname.split()[-1], second, name.given]
    words = [without_accents(part.upper().replace("Ñ", "X")) for part in parts]
    vowel = next((c for c in words[0][1:] if c in "AEIOU"), "X")
    consonants = "".join(
        next((c for c in word[1:] if c.isalpha() and c not in "AEIOU"), "X") for word in words
    )
    state = rng.choice(["DF", "JC", "NL", "PL", "OC", "YN", "MC", "VZ", "GT"])
    initials = words[0][0] + vowel + words[1][0] + words[2][0]
    return Document("CURP", write_curp(initials, born, state, consonants, female=name.female))


def _argentine(rng: Random, female: bool, born: date, age: int) -> Document:
    serial = _serial(rng, born, [(1920, 1_500_000), (1945, 5_000_000), (2024, 59_000_000)])
    body = f"{27 if female else 20}{serial:08}"
    # A remainder of 10 has no digit under these prefixes, so those people show their DNI.
    remainder = -sum(int(d) * int(w) for d, w in zip(body, "5432765432", strict=True)) % 11
    if age >= 18 and remainder != 10 and rng.random() < 0.4:
        return Document(
            rng.choice(["CUIL", "CUIL", "CUIT"]), write_cuil(body[:2], body[2:], dash="-")
        )
    return Document("DNI", in_thousands(serial, _dot(rng)))


def draw_document(rng: Random, country: str, name: Name, born: date, age: int) -> Document:
    match country:
        case "ES":
            return _spanish(rng, age)
        case "MX":
            return _curp(rng, name, born)
        case "AR":
            return _argentine(rng, name.female, born, age)
        case "CL":
            serial = _serial(rng, born, [(1920, 2_000_000), (1980, 14_000_000), (2024, 28_000_000)])
            return Document("RUT", write_rut(serial, dot=_dot(rng)))
        case "CO":
            kind = "RC" if age < 7 else "TI" if age < 18 else rng.choice(["CC", "C.C.", "Cédula"])
            low, high = (1_000, 1_200) if born.year > 1985 else (10, 90)
            serial = rng.randrange(low * 10**6, high * 10**6)
            return Document(kind, in_thousands(serial, _dot(rng)))
        case "PE":
            body = draw_text(
                ("9" if age < 10 else "7" if age < 30 else "{?|0|1|2|4}") + "#" * 7, rng
            )
            return Document("DNI", write_peruvian_dni(body, with_check=rng.choice([False, True])))
    raise ValueError(f"no identity number for country {country!r}")


def draw_insurance(rng: Random, country: str) -> str:
    if country == "ES":
        province, serial = rng.randint(1, 50), rng.randrange(10**7, 10**8)
        check = (province * 10**8 + serial) % 97
        return rng.choice([" ", "/", "-", ""]).join([f"{province:02}", str(serial), f"{check:02}"])
    if country == "MX":
        body = draw_text("{10..96}########", rng)
        return f"{body}{rng.choice(['', '-'])}{luhn.calc_check_digit(body)}"
    return draw_text("{?|{1..9}#######|{1..9}######/0#|{1..9}###-######}", rng)
