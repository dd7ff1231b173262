"""Ids that a spreadsheet or an export rewrote: `1.0` for `1`, `7` for `007`, `n1.txt` for `n1`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations

_EXTENSION = re.compile(r"(?i)^(?:.*[/\\])?(.+)\.(?:txt|ann|xml|jsonl?|conll|pdf|docx?|rtf|html?)$")
_DECIMALS = re.compile(r"^(\d+)[.,]0{1,2}$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,\s])\d{3}(?:\1\d{3})*")
_SCIENTIFIC = re.compile(r"\d(?:[.,](\d+))?([Ee])\+(\d{1,3})")

_LEADING_ZEROS = "leading zeros"
_REWRITINGS: dict[str, Callable[[str], str]] = {
    "a file's extension": lambda id: _EXTENSION.sub(r"\1", id),
    "a decimal part of zero": lambda id: _DECIMALS.sub(r"\1", id),
    "thousands separators": lambda id: re.sub(r"\D", "", id) if _THOUSANDS.fullmatch(id) else id,
    "upper and lower case": str.casefold,
    _LEADING_ZEROS: lambda id: re.sub(r"(?<!\d)0+(?=\d)", "", id),
}
# Ids that lost their zeros cannot be told from the numbers of the rows.
_SURE = tuple(way for way in _REWRITINGS if way != _LEADING_ZEROS)

SCIENTIFIC_NOTATION = (
    "a spreadsheet rounded the ids to scientific notation (as 1.23457E+11), which gives several "
    "the same id; export them again, with that column formatted as text"
)


def plain_id(id: str, ways: Iterable[str] = _REWRITINGS) -> str:
    """What is left of an id without the details that exports change."""
    for way in ways:
        id = _REWRITINGS[way](id)
    return id


def how_ids_differ(ours: Iterable[str], theirs: Iterable[str]) -> str | None:
    """Say how some of two sets' unmatched ids differ, as `leading zeros`, without quoting any.

    None if no id of one set is a rewriting of an id of the other.
    """
    our_ids, their_ids = set(ours), set(theirs)
    by_plain = {plain_id(each): each for each in sorted(their_ids - our_ids)}
    for id in sorted(our_ids - their_ids):
        if other := by_plain.get(plain_id(id)):
            choices = (
                c for size in range(len(_REWRITINGS)) for c in combinations(_REWRITINGS, size + 1)
            )
            return " and ".join(next(c for c in choices if plain_id(id, c) == plain_id(other, c)))
    return None


def rewritten_ids(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """Map each of our unmatched ids to the one of theirs that can only be its rewriting."""
    our_ids, their_ids = set(ours), set(theirs)
    if our_ids <= their_ids or their_ids <= our_ids:
        return {}
    alike: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, ids in enumerate((our_ids, their_ids)):
        for id in ids:
            alike[plain_id(id, _SURE)][side].append(id)
    return {a[0]: b[0] for a, b in alike.values() if len(a) == len(b) == 1 and a != b}


def lost_digits(id: str) -> bool:
    """Whether an id is in scientific notation that dropped digits, as `2,81235E+11`."""
    match = _SCIENTIFIC.fullmatch(id)
    # R writes 100000 as 1e+05, and drops nothing.
    is_exact = match and match[2] == "e" and not match[1]
    return bool(match and not is_exact and len(match[1] or "") < int(match[3]))
