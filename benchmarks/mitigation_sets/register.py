"""The INE's register of names in Spain, and a guess at the tradition that each comes from."""

import csv
import math
from collections import Counter
from collections.abc import Collection, Iterable, Set
from functools import cache
from typing import NamedTuple

from benchmarks.real_counts import data_folder
from deid_audit.identifiers import words_of
from deid_audit.surrogates import name_pool, origins

FEMALE, MALE, SURNAME = ROLES = ("female", "male", "surnames")
HISPANIC = ("spanish", "latin_american", "catalan", "basque", "galician")
ARABIC = ("arabic",)

_FILES = {FEMALE: "first_names_female", MALE: "first_names_male", SURNAME: "surnames_ge100"}


class Entry(NamedTuple):
    """A registered name, which has no accents.

    `is_rooted` says that it is long in Spain: a surname that is about as often the second as the
    first, or a given name whose bearers are old.
    """

    name: str
    bearers: int
    is_rooted: bool


@cache
def register(role: str) -> list[Entry]:
    """The names of one role, the most frequent first."""
    path = data_folder() / "names" / f"{_FILES[role]}.csv"
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.reader(file) if row and row[0].isdigit()]
    entries = []
    for _, name, bearers, other, *_ in rows:
        # A count too small to publish is written `..`.
        figure = float(other.replace(",", ".")) if other[:1].isdigit() else 0
        is_rooted = figure >= (0.8 * int(bearers) if role == SURNAME else 55)
        entries.append(Entry(name.title(), int(bearers), is_rooted))
    return entries


@cache
def bearers(role: str) -> Counter[str]:
    """How many people's name starts with each folded word."""
    counts: Counter[str] = Counter()
    for entry in register(role):
        counts["".join(words_of(entry.name)[:1])] += entry.bearers
    return counts


def unseen(role: str, seen: Set[str]) -> list[Entry]:
    """The names of one word, perhaps after `El`, whose word is not among the seen."""
    found: dict[str, Entry] = {}
    for entry in register(role):
        word = entry.name.removeprefix("El ")
        if word.isalpha() and len(word) > 3 and (key := words_of(word)[0]) not in seen:
            is_usual = bearers(role)[key] == max(bearers(each)[key] for each in ROLES)
            if is_usual:
                found.setdefault(key, entry)
    return list(found.values())


def likeness(name: str, traditions: Collection[str]) -> float:
    """The mean log odds that a name's runs of three letters come from these pools, not the rest."""
    own = _frequencies(tuple(traditions))
    rest = _frequencies(tuple(each for each in origins() if each not in traditions))
    # The floor keeps a run that neither has at even odds.
    odds = [math.log((own[run] + 2e-5) / (rest[run] + 2e-5)) for run in _runs(words_of(name))]
    return sum(odds) / max(len(odds), 1)


@cache
def pooled(traditions: tuple[str, ...]) -> set[str]:
    """The folded words of these pools of surrogates."""
    lists = [getattr(name_pool(each), role) for each in traditions for role in ROLES]
    return {word for names in lists for name in names for word in words_of(name)}


@cache
def _frequencies(traditions: tuple[str, ...]) -> Counter[str]:
    counts = Counter(_runs(pooled(traditions)))
    total = counts.total()
    return Counter({run: count / total for run, count in counts.items()})


def _runs(words: Iterable[str]) -> list[str]:
    return [f" {word} "[start : start + 3] for word in words for start in range(len(word))]
