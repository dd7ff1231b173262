"""The words in and around a name in a user's note."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from deid_audit.core import Span, folded
from deid_audit.probing.names import shipped_lists

# With its accents, where they are characters of their own.
WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
PARTICLES = frozenset({"de", "del", "la", "las", "los", "el", "y", "i", "da", "do"})
TITLES = r"(?:srt?a?|dr|dra|dña|dª|d\.ª|don|doña|señora?|señorita|doctora?)"
# A lone `D.` before another initial is an initial.
LEADING_TITLE = re.compile(rf"(?i)(?:(?:{TITLES}(?:\. ?| )|d\. ))+(?=\w\w)")
# These two match the end of a `cue`.
SURNAME_TITLE = re.compile(r"\b(?:srt?a?|senora?)\W*$")
DOCTOR = re.compile(r"\b(?:dra?\W*|doctora?:?)$")

_SECOND_FIRST_NAMES = """maria jose carlos luis antonio manuel miguel angel angeles francisco javier
    jesus ramon pablo ignacio carmen pilar isabel teresa luisa dolores belen elena rosa mar"""


class NameParts(NamedTuple):
    firsts: list[str]
    surnames: list[str]

    @property
    def initials(self) -> str:
        return "".join(word[0] for word in (*self.firsts, *self.surnames)).upper()


def cue(text: str, start: int) -> str:
    """What stands just before a mention, folded."""
    return folded(text[max(start - 30, 0) : start])


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)


def words_of(mention: str) -> list[str]:
    words = WORD.findall(folded(mention))
    return [word for word in words if word not in PARTICLES] or words


def name_parts(fullest: str) -> NameParts:
    """At most two surnames follow the first names. One word alone could be either."""
    words = words_of(fullest)
    family, comma, given = fullest.partition(",")
    if comma:
        return NameParts(words_of(given), words_of(family))
    if len(words) == 1:
        return NameParts([], [])
    count = max(1, len(words) - 2)
    while count < len(words) and words[count] in first_names():
        count += 1
    return NameParts(words[:count], words[count:])


@cache
def first_names() -> frozenset[str]:
    """Usual Spanish first names that are seldom surnames: the Carlos of `Juan Carlos Pérez`."""
    lists = shipped_lists()
    usual = (lists[level] for level in ("castilian", "common"))
    firsts = {folded(name) for each in usual for name in (*each.female, *each.male)}
    surnames = {folded(name) for each in lists.values() for name in each.surnames}
    return frozenset(firsts - surnames).union(_SECOND_FIRST_NAMES.split())


@cache
def ordinary_words() -> frozenset[str]:
    return frozenset(map(folded, shipped_lists()["also-a-word"].spellings))
