"""A probe's made-up patients: names from a list, papers by country, and an age in each form."""

import tomllib
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from random import Random
from typing import Any

from deid_audit.identifiers import FEMALE, MALE, NameList, number_in_words
from deid_audit.probing.templates import DATA
from deid_audit.surrogates import (
    CONSONANTS,
    from_pattern,
    in_thousands,
    shuffled_cycle,
    write_curp,
    write_dni,
    write_nie,
    write_peruvian_dni,
    write_rut,
)

AGE_FORMS = ("years", "months", "days", "words")


@dataclass(frozen=True)
class Person:
    source: NameList
    sex: str
    first: str = field(repr=False)
    # As the list writes them.
    surnames: tuple[str, ...] = field(repr=False)

    def written(self, surname: str) -> str:
        return surname.split("/")[-1 if self.sex == FEMALE else 0]


class People:
    """Draws that use each name about equally often, in ever new combinations."""

    def __init__(self, source: NameList, random: Random) -> None:
        self._source = source
        self._first = {
            FEMALE: shuffled_cycle(source.female, random),
            MALE: shuffled_cycle(source.male, random),
        }
        self._surnames = shuffled_cycle(source.surnames, random)

    def first_name(self, sex: str) -> str:
        return next(self._first[sex])

    def draw(self, sex: str) -> Person:
        surnames: dict[str, None] = {}
        while len(surnames) < self._source.surname_count:
            surnames[next(self._surnames)] = None
        return Person(self._source, sex, self.first_name(sex), tuple(surnames))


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
        return (
            number_in_words(self.years) if self.form == "words" else str(getattr(self, self.form))
        )

    @property
    def unit(self) -> str:
        return {"months": "meses", "days": "días"}.get(self.form, "años")


@dataclass(frozen=True, repr=False)
class Patient:
    person: Person
    papers: Papers
    age: Age


@cache
def countries() -> dict[str, dict[str, Any]]:
    tables = tomllib.loads((DATA / "countries.toml").read_text(encoding="utf-8"))
    return {name: tables.get(table.get("like"), {}) | table for name, table in tables.items()}


def draw_papers(country: str, sex: str, random: Random) -> Papers:
    shapes = countries()[country]
    address = from_pattern(random, random.choice(shapes["addresses"]))
    return Papers(
        shapes["id_kind"],
        _identity_number(country, sex, random),
        _phone(shapes["phones"], shapes["region"], random),
        address.format(street=random.choice(shapes["streets"])),
        random.choice(shapes["towns"]),
    )


def draw_age(random: Random) -> Age:
    return Age(random.randint(2, 95), random.randint(2, 23), random.randint(2, 29))


def _phone(shapes: list[str], region: str, random: Random) -> str:
    import phonenumbers

    while True:
        phone = from_pattern(random, random.choice(shapes))
        if phonenumbers.is_valid_number(phonenumbers.parse(phone, region)):
            return phone


def _identity_number(country: str, sex: str, random: Random) -> str:
    """Draw a country's number. Half are written with the separators that it uses."""
    dot, dash = (".", "-") if random.random() < 0.5 else ("", "")
    match country:
        case "spain":
            return write_dni(random.randrange(10_000_000, 80_000_000), dot=dot, dash=dash)
        case "spain-nie":
            return write_nie(
                random.choice("XYZ") + dash, f"{random.randrange(10**7):07}", dash=dash
            )
        case "argentina":
            return in_thousands(random.randrange(10_000_000, 56_000_000), dot)
        case "chile":
            return write_rut(random.randrange(5_000_000, 27_000_000), dot=dot)
        case "colombia":
            old, new = random.randrange(10**7, 10**8), random.randrange(10**9, 12 * 10**8)
            return in_thousands(random.choice([old, new]), dot)
        case "mexico":
            born = date(1940, 1, 1) + timedelta(days=random.randrange(30_000))
            letters = "".join(random.choices(CONSONANTS, k=6))
            initials = letters[0] + random.choice("AEIOU") + letters[1:3]
            state = random.choice(countries()[country]["states"])
            return write_curp(initials, born, state, letters[3:], female=sex == FEMALE)
    return write_peruvian_dni(random.randrange(10_000_000, 80_000_000), with_check=bool(dash))
