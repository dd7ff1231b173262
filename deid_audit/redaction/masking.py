"""What stands in place of the hidden characters of one text."""

import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from deid_audit.core import InputError, Span, without_overlaps
from deid_audit.io import BOM

# In RTF's `\u237 ?`, the space is a part of the letter.
_BETWEEN_SPACES = re.compile(r"(?:\\u-?\d+ (?=\?)|\S)+")
_CONTROL_WORD = re.compile(r"\\[a-z]{1,12}\Z")


class Style(StrEnum):
    MASK = "mask"
    LABEL = "label"


def as_style(name: str) -> Style:
    if name not in tuple(Style):
        raise InputError(f"style '{name}': expected {' or '.join(Style)}")
    return Style(name)


class Replacement(NamedTuple):
    start: int
    end: int
    stand_in: str


def redact_text(text: str, spans: Iterable[Span], style: Style) -> str:
    parts, position = [], 0
    for start, end, stand_in in replacements(text, spans, style):
        parts += [text[position:start], stand_in]
        position = end
    return "".join(parts) + text[position:]


def replacements(text: str, spans: Iterable[Span], style: Style) -> list[Replacement]:
    """What to replace with what, in reading order and never overlapping."""
    if style is Style.LABEL:
        return [
            Replacement(each.start, each.end, f"[{each.label}]")
            for each in merged_spans(text, spans)
        ]
    return [
        Replacement(*run.span(), " X" if _ends_control_word(text, run.start()) else "X")
        for each in merged_spans(text, spans, touching=True)
        for run in _BETWEEN_SPACES.finditer(text, each.start, each.end)
    ]


def _ends_control_word(text: str, place: int) -> bool:
    r"""Whether a letter here would run into RTF's word before it, as in `\tab\'c1ngel`."""
    is_escape = text.startswith(("\\'", "\\u", "\\\\'", "\\\\u"), place)
    word = _CONTROL_WORD.search(text, max(place - 13, 0), place) if is_escape else None
    # These are JSON's.
    return word is not None and word[0] not in ("\\n", "\\r", "\\t")


def merged_spans(text: str, spans: Iterable[Span], *, touching: bool = False) -> list[Span]:
    """The spans as they fit the text, in order and with no overlap."""
    fitted = sorted(_fitted(text, each) for each in spans)
    return without_overlaps((span for span in fitted if span.start < span.end), touching=touching)


def _fitted(text: str, span: Span) -> Span:
    """Fit a span: a decomposed accent goes with its letter, and a BOM stays with its file."""
    end = span.end
    while span.start < end < len(text) and unicodedata.category(text[end]).startswith("M"):
        end += 1
    return Span(max(span.start, text.startswith(BOM)), end, span.label)
