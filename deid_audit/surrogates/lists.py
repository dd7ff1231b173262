"""Word lists: ours, Faker's, and the everyday words and occupations that are made from them.

Ours are TOML files whose values are entries separated by commas or line ends.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.resources import files
from random import Random
from typing import Any, TypeVar

Item = TypeVar("Item")

# `*` is the verb's own vowel. The endings that notes use most are repeated.
_SHARED_ENDINGS = "*r o *mos *rá *rán *rse *rle *rlo *rla"
_OF_AR = "a a a an ó ó aron aba aban ado ada ados adas ando e en é"
_OF_ER_AND_IR = "e e e en ió ió ieron ía ían ido ida idos idas iendo a an í"


@cache
def read_lists(package: str, file: str) -> Mapping[str, tuple[str, ...]]:
    """The lists of `data/FILE.toml` in a package. A list in a table is named `table.list`."""
    text = (files(package) / "data" / f"{file}.toml").read_text(encoding="utf-8")
    return dict(_flattened(tomllib.loads(text), ""))


def own_list(file: str, name: str) -> tuple[str, ...]:
    """One of the lists in this package's `data/`."""
    return read_lists("deid_audit.surrogates", file)[name]


@cache
def faker_list(provider: str, locale: str, name: str) -> tuple[str, ...]:
    """One of Faker's lists, in a fixed order; empty if this release of Faker lacks it."""
    try:
        entries = getattr(import_module(f"faker.providers.{provider}.{locale}").Provider, name)
    except (ImportError, AttributeError):
        return ()
    if isinstance(entries, Mapping):
        # Either codes with their names, or names with their weights.
        entries = [value if isinstance(value, str) else key for key, value in entries.items()]
    if not isinstance(entries, list | tuple):
        return ()
    return tuple(sorted({entry if isinstance(entry, str) else entry[1] for entry in entries}))


def shuffled_cycle(items: Sequence[Item], rng: Random) -> Iterator[Item]:
    """Yield all the items in a random order, again and again."""
    while True:
        yield from rng.sample(items, len(items))


def _flattened(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, tuple(filter(None, map(str.strip, re.split("[,\n]", value))))


@cache
def verb_forms() -> tuple[str, ...]:
    """Conjugate the verbs by rule, so that an irregular one also gives a few false forms."""
    regular = [
        verb[:-2] + ending.replace("*", verb[-2])
        for verb in _words("verbs")
        for ending in f"{_SHARED_ENDINGS} {_OF_AR if verb[-2] == 'a' else _OF_ER_AND_IR}".split()
    ]
    return (*regular, *_words("irregular") * 8)


@cache
def ordinary_words() -> tuple[str, ...]:
    """Nouns, adjectives and adverbs."""
    words = _words("others")
    feminine = [word[:-1] + "a" for word in words if word.endswith(("ado", "ivo", "oso", "ico"))]
    plurals = [word + ("s" if word[-1] in "aeo" else "es") for word in words if word[-1] != "s"]
    return (*words, *words, *feminine, *plurals)


def frequent_words() -> tuple[str, ...]:
    return tuple(word for word in faker_list("lorem", "es_ES", "word_list") if word.islower())


def titles() -> list[str]:
    return _words("titles")


@cache
def known_jobs() -> tuple[str, ...]:
    """Every listed occupation, in both genders."""
    jobs = (*own_list("people", "jobs"), *_faker_jobs())
    return (*jobs, *map(_feminine, jobs))


def job(rng: Random, *, female: bool) -> str:
    jobs = own_list("people", "jobs")
    name = rng.choice(jobs if rng.random() < 0.8 else _faker_jobs() or jobs)
    return _feminine(name) if female else name


@cache
def _faker_jobs() -> tuple[str, ...]:
    # Health workers are left out: in a note they are nearly always the staff.
    clinical = re.compile("médic|enferm|salud|sanitar|terap|dentis|psic|social|parter|,")
    jobs = map(str.lower, faker_list("job", "es", "jobs"))
    return tuple(name for name in jobs if len(name.split()) <= 4 and not clinical.search(name))


def _feminine(name: str) -> str:
    return re.sub(r"^(\w+?)(?:o|(?<=or))\b", r"\1a", name)


def _words(name: str) -> list[str]:
    return " ".join(own_list("ordinary_words", name)).split()
