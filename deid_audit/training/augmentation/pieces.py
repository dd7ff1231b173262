"""The pieces that the grammar builds identifiers from: of dates, numbers in words and places."""

import gettext
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from random import Random

import pycountry

from deid_audit.identifiers import MONTHS, ROMAN_MONTHS, number_in_words
from deid_audit.surrogates import CONSONANTS, Person, dates, email_address, faker_list, places

_HUNDREDS = (
    *("ciento", "doscientos", "trescientos", "cuatrocientos", "quinientos", "seiscientos"),
    *("setecientos", "ochocientos", "novecientos"),
)
_SPANISH_SPEAKING = "AR BO CL CO CR CU DO EC ES GQ GT HN MX NI PA PE PY SV UY VE"
_OFTEN_NAMED = "AU BR CA CN DE DZ FR IN IT MA ML NG PK PT RO SN US"
_CITY_LOCALES = ("de_DE", "en_BD", "en_IN", "fr_DZ", "it_IT", "nl_NL", "pt_PT", "ro_RO", "zu_ZA")
_ATS = (" arroba ", " arroba ", " @ ", "@ ", " @", "(at)", " (at) ", "[at]", " at ", "(arroba)")


def odd_email(rng: Random, owner: Person) -> str:
    """An address as it is dictated, disguised or mistyped."""
    user, _, host = email_address(rng, owner).partition("@")
    if rng.random() < 0.3:
        user = f"{owner.given.split()[0]}.{owner.surnames[0].split()[-1]}"
        user = rng.choice((user, user.lower())).replace("..", ".").rstrip(".")
        if rng.random() < 0.7:
            return f"{user}@{host}"
    at = rng.choice(_ATS)
    if at == " arroba ":
        spoken = f"{user}{at}{host}".replace(".", " punto ")
        return spoken.replace("_", " guion bajo ").replace("-", " guion ")
    return user + at + host.replace(".", rng.choice((".", ".", ". ", " . ", "(dot)", " punto ")))


def _counted(number: int) -> str:
    """Spell a number below 1,000 as it is said alone."""
    hundreds, rest = divmod(number, 100)
    words = re.sub("[uú]n$", "uno", number_in_words(rest))
    if not hundreds:
        return words
    return f"{_HUNDREDS[hundreds - 1]} {words}" if rest else _HUNDREDS[hundreds - 1]


def _spoken(rng: Random, low: int, high: int, groups: int) -> str:
    between = rng.choice((" ", " ", ", "))
    return between.join(_counted(rng.randint(low, high)) for _ in range(groups))


def _spoken_millions(rng: Random) -> str:
    millions, thousands = number_in_words(rng.randint(2, 60)), _counted(rng.randint(101, 999))
    return f"{millions} millones {thousands} mil {_counted(rng.randint(101, 999))}"


def _year_in_words(rng: Random) -> str:
    if rng.random() < 0.3:
        return f"mil novecientos {_counted(rng.randint(30, 99))}"
    return f"dos mil {_counted(rng.randint(1, 30))}"


@cache
def _subdivisions(countries: str) -> tuple[str, ...]:
    """The provinces and states of these countries, in Spanish where ISO 3166-2 has it."""
    spanish = gettext.translation("iso3166-2", pycountry.LOCALES_DIR, languages=["es"])
    found = (each.name for each in pycountry.subdivisions if each.country_code in countries.split())
    names = {unicodedata.normalize("NFC", spanish.gettext(name)) for name in found}
    return tuple(sorted(name for name in names if re.fullmatch(r"[\w' -]+", name)))


def _foreign_town(rng: Random) -> str:
    towns = faker_list("address", rng.choice(_CITY_LOCALES), "cities")
    return rng.choice(towns).strip() if towns else places.town(rng)


PIECES: dict[str, Callable[[Random], str]] = {
    "dd": lambda rng: f"{rng.randint(1, 28):02}",
    "mm": lambda rng: f"{rng.randint(1, 12):02}",
    "yy": lambda rng: f"{rng.randint(0, 32):02}",
    "yyyy": lambda rng: dates.date(rng, "year"),
    "mon": lambda rng: rng.choice(MONTHS)[:3],
    "month_name": lambda rng: rng.choice(MONTHS),
    "roman": lambda rng: rng.choice(ROMAN_MONTHS),
    "day_in_words": lambda rng: _counted(rng.randint(1, 30)),
    "year_in_words": _year_in_words,
    "number_word": lambda rng: number_in_words(rng.randint(2, 30)),
    "spaced_digits": lambda rng: rng.choice("  -").join(str(rng.randint(10**5, 10**9))),
    "spoken_digits": lambda rng: _spoken(rng, 0, 9, rng.randint(6, 8)),
    "spoken_pairs": lambda rng: _spoken(rng, 10, 99, rng.randint(3, 4)),
    "spoken_hundreds": lambda rng: _spoken(rng, 101, 999, 3),
    "spoken_millions": _spoken_millions,
    "consonants": lambda rng: "".join(rng.choices(CONSONANTS, k=3)),
    "hex": lambda rng: f"{rng.randrange(256):02x}",
    "subdivision": lambda rng: rng.choice(
        _subdivisions(_SPANISH_SPEAKING if rng.random() < 0.65 else _OFTEN_NAMED)
    ),
    "foreign_town": _foreign_town,
    "invented_place": places.invented_town,
    "namesake": places.namesake,
    "local_person": places.local_person,
}
