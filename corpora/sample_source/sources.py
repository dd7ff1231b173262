"""Reads the word lists, note templates and shared fragments under ``data/``."""

import tomllib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from deid_audit.surrogates import expand_text, from_pattern

DATA = Path(__file__).parent / "data"

STYLES = ("prose", "shorthand", "form")
_DAYS = {"d": 1.0, "m": 30.44, "y": 365.25}


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def split(entries: str) -> list[str]:
    """Split a word list at its commas; such a string is easier to read than a long array."""
    return [entry.strip() for entry in entries.split(",")]


def gendered(forms: str, female: bool) -> str:
    """Pick from ``masculine/feminine``; a word with no slash serves both."""
    return forms.split("/")[-1 if female else 0]


def without_accents(text: str, keep: str = "") -> str:
    text = text.replace("ł", "l").replace("Ł", "L")  # The stroke has no Unicode decomposition.
    return "".join(c if c in keep else unicodedata.normalize("NFD", c)[0] for c in text)


def draw_text(pattern: str, rng: Random, lists: Mapping[str, Sequence[str]] | None = None) -> str:
    """Fill a template whose slots are these lists, and then its digits."""
    return from_pattern(
        rng, expand_text(pattern, rng, lambda slot: rng.choice((lists or {})[slot]))
    )


@dataclass(frozen=True)
class Template:
    name: str
    style: str
    body: str
    age_days: range
    sex: str | None
    follows: str | None
    """The template of the patient's previous note. None opens a patient's record."""
    after_days: range

    def fits(self, sex: str, age_days: int) -> bool:
        return self.sex in (None, sex) and age_days in self.age_days


def days(bounds: str) -> range:
    """The days in ``2d-27d``, ``1m-11m`` or ``18y-44y``, the whole of the last unit included."""
    low, high = bounds.split("-")
    start = int(low[:-1]) * _DAYS[low[-1]]
    stop = (int(high[:-1]) + 1) * _DAYS[high[-1]]
    return range(round(start), round(stop))


def _sections(path: Path) -> Iterator[tuple[list[str], str]]:
    for section in ("\n" + path.read_text(encoding="utf-8")).split("\n== ")[1:]:
        heading, _, body = section.partition("\n")
        yield heading.split(), body.strip()


@cache
def templates() -> tuple[Template, ...]:
    found = []
    for path in sorted((DATA / "templates").glob("*.txt"), key=lambda path: path.name):
        for (name, style, *rest), body in _sections(path):
            options = dict(option.split("=") for option in rest)
            template = Template(
                name=name,
                style=style,
                body=body,
                age_days=days(options.pop("age", "0d-0d")),
                sex=options.pop("sex", None),
                follows=options.pop("follows", None),
                after_days=days(options.pop("after", "0d-0d")),
            )
            if options or style not in STYLES:
                raise ValueError(f"{path.name}: unknown style or option in template {name!r}")
            found.append(template)
    return tuple(found)


@cache
def fragments() -> dict[str, list[str]]:
    """Each fragment's variants: letterheads, signatures and stock phrases."""
    found: dict[str, list[str]] = {}
    for (name,), body in _sections(DATA / "fragments.txt"):
        found.setdefault(name, []).append(body)
    return found
