"""Word lists: TOML files whose values are entries separated by commas or line ends."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.resources import files
from random import Random
from typing import Any, TypeVar

Item = TypeVar("Item")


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
