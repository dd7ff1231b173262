"""People's names, by the naming tradition that they come from."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Literal

from deid_audit.core import InputError
from deid_audit.surrogates.lists import faker_list, own_list, read_lists

Sex = Literal["female", "male"]


@dataclass(frozen=True)
class NamePool:
    female: tuple[str, ...]
    male: tuple[str, ...]
    surnames: tuple[str, ...]


@dataclass(frozen=True)
class Person:
    given: str
    surnames: tuple[str, ...]
    sex: Sex
    origin: str

    @property
    def full_name(self) -> str:
        return " ".join((self.given, *self.surnames))


@cache
def origins() -> tuple[str, ...]:
    names = read_lists("deid_audit.surrogates", "names")
    return tuple(dict.fromkeys(name.partition(".")[0] for name in names))


@cache
def name_pool(origin: str) -> NamePool:
    """Our own names of this origin, then Faker's for the locales that belong to it."""
    if origin not in origins():
        raise InputError(f"unknown origin of names '{origin}'; expected {', '.join(origins())}")

    def gathered(own: str, fakers: str) -> tuple[str, ...]:
        names = list(own_list("names", f"{origin}.{own}"))
        for locale in own_list("names", f"{origin}.faker"):
            names += filter(_is_latin, faker_list("person", locale, fakers))
        return tuple(dict.fromkeys(name.strip() for name in names))

    return NamePool(
        gathered("female", "first_names_female"),
        gathered("male", "first_names_male"),
        gathered("surnames", "last_names"),
    )


def person(rng: Random, *, origin: str | None = None, sex: Sex | None = None) -> Person:
    """Draw a person. An origin or a sex that is not given is drawn evenly."""
    origin = origin or rng.choice(origins())
    sex = sex or ("female" if rng.random() < 0.5 else "male")
    pool = name_pool(origin)
    given_names = pool.female if sex == "female" else pool.male
    given = rng.choice(given_names)
    if " " not in given and rng.random() < 0.15:
        given += " " + rng.choice(given_names).split()[-1]
    two_surnames = origin in ("spanish", "catalan", "basque", "galician", "latin_american")
    two_surnames |= origin in ("andean", "portuguese") or rng.random() < 0.15
    return Person(given, tuple(rng.sample(pool.surnames, 1 + two_surnames)), sex, origin)


def invented_name(rng: Random, origin: str) -> str:
    """Splice two names of an origin: the result sounds right and is in no list."""
    pool = name_pool(origin)
    names = rng.choice((pool.female, pool.male, pool.surnames, pool.surnames))
    return spliced_name(rng, *(rng.choice(names).split()[-1] for _ in range(2)))


def spliced_name(rng: Random, first: str, second: str) -> str:
    """Join the start of one word to the end of another, where vowels and consonants agree."""
    first, second = first.lower(), second.lower()
    joints = [
        first[:left] + second[right:]
        for left in range(1, len(first))
        for right in range(1, len(second))
        if (first[left] in "aeiou") == (second[right] in "aeiou")
        and 3 <= left + len(second) - right <= 11
    ]
    return rng.choice(joints or [first + second]).capitalize()


def _is_latin(name: str) -> bool:
    return name[:1].isupper() and all(
        each in " -'" or unicodedata.name(each, "").startswith("LATIN") for each in name
    )
