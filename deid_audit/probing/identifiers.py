"""Made-up identity numbers, phones, addresses and ages. Numbers pass their checks."""

import re
import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from random import Random
from typing import Any

from deid_audit.groups import FEMALE
from deid_audit.probing.templates import DATA

AGE_FORMS = ("years", "months", "days", "words")

_UP_TO_29 = """cero un dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce
    quince dieciséis diecisiete dieciocho diecinueve veinte veintiún veintidós veintitrés
    veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve"""
_TENS = "treinta cuarenta cincuenta sesenta setenta ochenta noventa"
_CONSONANTS = "BCDFGHJLMNPRSTVZ"


@dataclass(frozen=True, repr=False)
class Papers:
    id_kind: str
    id: str
    phone: str
    address: str
    town: str


@dataclass(frozen=True, repr=False)
class Age:
    """An age for each form. The one in words is the one in years."""

    years: int
    months: int
    days: int
    form: str = "years"

    @property
    def number(self) -> str:
        return _in_words(self.years) if self.form == "words" else str(getattr(self, self.form))

    @property
    def unit(self) -> str:
        return {"months": "meses", "days": "días"}.get(self.form, "años")


@cache
def countries() -> dict[str, dict[str, Any]]:
    tables = tomllib.loads((DATA / "countries.toml").read_text(encoding="utf-8"))
    return {name: tables.get(table.get("like"), {}) | table for name, table in tables.items()}


def draw_papers(country: str, sex: str, random: Random) -> Papers:
    shapes = countries()[country]
    address = _with_digits(random.choice(shapes["addresses"]), random)
    return Papers(
        shapes["id_kind"],
        _identity_number(country, sex, random),
        _phone(shapes["phones"], shapes["region"], random),
        address.format(street=random.choice(shapes["streets"])),
        random.choice(shapes["towns"]),
    )


def draw_age(random: Random) -> Age:
    return Age(random.randint(2, 95), random.randint(2, 23), random.randint(2, 29))


def _in_words(number: int) -> str:
    small = _UP_TO_29.split()
    if number < len(small):
        return small[number]
    tens, units = divmod(number, 10)
    return _TENS.split()[tens - 3] + (f" y {small[units]}" if units else "")


def _with_digits(shape: str, random: Random) -> str:
    """`#` is any digit, and `%` any but zero."""
    return re.sub("[#%]", lambda mark: str(random.randint(int(mark[0] == "%"), 9)), shape)


def _phone(shapes: list[str], region: str, random: Random) -> str:
    import phonenumbers

    while True:
        phone = _with_digits(random.choice(shapes), random)
        if phonenumbers.is_valid_number(phonenumbers.parse(phone, region)):
            return phone


def _identity_number(country: str, sex: str, random: Random) -> str:
    """Half are written with the separators that the country uses."""
    from stdnum.cl import rut
    from stdnum.es import dni, nie

    is_spaced = random.random() < 0.5
    dash = "-" if is_spaced else ""

    def dotted(number: int) -> str:
        return f"{number:,}".replace(",", "." if is_spaced else "")

    match country:
        case "spain":
            number = random.randrange(10_000_000, 80_000_000)
            return f"{dotted(number)}{dash}{dni.calc_check_digit(str(number))}"
        case "spain-nie":
            letter, digits = random.choice("XYZ"), f"{random.randrange(10**7):07}"
            return dash.join([letter, digits, nie.calc_check_digit(letter + digits)])
        case "argentina":
            return dotted(random.randrange(10_000_000, 56_000_000))
        case "chile":
            number = random.randrange(5_000_000, 27_000_000)
            return f"{dotted(number)}-{rut.calc_check_digit(str(number))}"
        case "colombia":
            old, new = random.randrange(10**7, 10**8), random.randrange(10**9, 12 * 10**8)
            return dotted(random.choice([old, new]))
        case "mexico":
            return _curp(sex, random)
    return _peruvian_dni(is_spaced, random)


def _peruvian_dni(with_check_digit: bool, random: Random) -> str:
    from stdnum.pe import cui

    digits = str(random.randrange(10_000_000, 80_000_000))
    return f"{digits}-{cui.calc_check_digits(digits)[0]}" if with_check_digit else digits


def _curp(sex: str, random: Random) -> str:
    from stdnum.mx import curp

    while True:
        born = date(1940, 1, 1) + timedelta(days=random.randrange(30_000))
        letters = random.choices(_CONSONANTS, k=6)
        start = (
            f"{letters[0]}{random.choice('AEIOU')}{letters[1]}{letters[2]}{born:%y%m%d}"
            f"{'M' if sex == FEMALE else 'H'}{random.choice(countries()['mexico']['states'])}"
            f"{''.join(letters[3:])}{'0' if born.year < 2000 else 'A'}"
        )
        if curp.is_valid(number := start + curp.calc_check_digit(start)):
            return str(number)
