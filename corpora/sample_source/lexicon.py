"""Reads the word lists under ``data/``."""

import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from deid_audit.surrogates import expand_text, from_pattern

DATA = Path(__file__).parent / "data"


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def split(entries: str) -> list[str]:
    """Word lists are comma-separated strings, which are easier to read than long arrays."""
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
