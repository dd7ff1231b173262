"""The ways in which other tools count offsets, and how to turn theirs into ours."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import combinations

from deid_audit.core import Notice
from deid_audit.formats.records import Annotation
from deid_audit.io import BOM

# Each habit goes by the code of the notice that words it.
_BOM_NOT_COUNTED = "bom_not_counted"
_BOM_COUNTED = "bom_counted"
_LINE_END_ONE = "line_end_as_one"
_LINE_END_TWO = "line_end_as_two"
_INCLUSIVE_END = "inclusive_end"
UTF16 = "utf16_units"
_BYTES = "utf8_bytes"
_COMPOSED = "accent_composed"
_DECOMPOSED = "accent_decomposed"

# Offered only for a text that has a BOM, a CRLF, an emoji or a loose accent.
TELLTALE = (_BOM_NOT_COUNTED, _LINE_END_ONE, UTF16, _COMPOSED)


def conventions_for(text: str, most_habits: int = 3) -> Iterator[tuple[str, ...]]:
    """Every way of counting that could matter for this text, the simplest first."""
    habits = [
        habit
        for habit, applies in (
            (_BOM_NOT_COUNTED, text.startswith(BOM)),
            (_LINE_END_ONE, "\r\n" in text),
            (_LINE_END_TWO, "\n" in text.replace("\r\n", "")),
            (_INCLUSIVE_END, True),
            (UTF16, has_emoji(text)),
            (_COMPOSED, not unicodedata.is_normalized("NFC", text)),
            (_BOM_COUNTED, not text.startswith(BOM)),
            (_BYTES, not text.isascii()),
            (_DECOMPOSED, not unicodedata.is_normalized("NFD", text)),
        )
        if applies
    ]
    for size in range(1, most_habits + 1):
        yield from combinations(habits, size)


def convention_notice(convention: tuple[str, ...]) -> Notice:
    *others, last = convention
    if not others:
        return Notice(last)
    return Notice("both", first=convention_notice(tuple(others)), second=Notice(last))


def has_emoji(text: str) -> bool:
    """Whether the text has an emoji, or any other character that takes two UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) > 2 * len(text)


def converted(
    annotations: Sequence[Annotation], text: str, convention: tuple[str, ...]
) -> list[Annotation] | None:
    """The annotations with our offsets, or None if theirs cannot follow the convention."""
    positions = _positions(text, convention)
    past_end = int(_INCLUSIVE_END in convention)
    try:
        return [
            Annotation(
                tuple((positions[start], positions[end + past_end]) for start, end in a.fragments),
                a.label,
                a.quote,
            )
            for a in annotations
        ]
    except KeyError:
        return None


def _positions(text: str, convention: tuple[str, ...]) -> dict[int, int]:
    """From an offset under the convention to the offset in `text`."""
    widths = {character: _width(character, convention) for character in set(text)}
    offset = _width(BOM, convention) if _BOM_COUNTED in convention else 0
    positions = {offset: 0}
    previous = ""
    for index, character in enumerate(text, start=1):
        width = widths[character]
        if character == "\n" and previous != "\r" and _LINE_END_TWO in convention:
            width = 2
        elif _is_uncounted(character, previous, convention):
            width = 0
        offset += width
        # The last of several equal offsets wins, so an accent stays with its letter.
        positions[offset] = index
        previous = character
    return positions


def _is_uncounted(character: str, previous: str, convention: tuple[str, ...]) -> bool:
    if not previous:
        return _BOM_NOT_COUNTED in convention
    if previous + character == "\r\n":
        return _LINE_END_ONE in convention
    return _COMPOSED in convention and len(unicodedata.normalize("NFC", previous + character)) == 1


def _width(character: str, convention: tuple[str, ...]) -> int:
    stored = unicodedata.normalize("NFD", character) if _DECOMPOSED in convention else character
    if _BYTES in convention:
        return len(stored.encode("utf-8", "surrogatepass"))
    if UTF16 in convention:
        return len(stored.encode("utf-16-le", "surrogatepass")) // 2
    return len(stored)
