"""A note cut into pieces that pair its original with its redacted text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from deid_audit.core import Span, is_token_character
from deid_audit.io import BOM
from deid_audit.redaction.masking import Style, replacements

_LINE_END = re.compile(r"\r\n|\r|\n")


class Kind(StrEnum):
    """TP, FN and FP. Without gold spans, every token that the anonymizer touched is `HIDDEN`."""

    HIDDEN = "hidden"
    LEAKED = "leaked"
    WRONG = "wrong"


class Mark(NamedTuple):
    """One token. Its label is the gold one if it has any, and otherwise the anonymizer's."""

    start: int
    end: int
    kind: Kind
    label: str


@dataclass(slots=True, repr=False)
class Piece:
    """A marked token, or what lies between two."""

    original: str
    redacted: str
    mark: Mark | None = None
    # Only punctuation and spaces part it from an earlier token of the same kind and label.
    continues: bool = False


def lines(
    text: str, marks: Sequence[Mark], spans: Sequence[Span], style: Style
) -> Iterator[list[Piece]]:
    """Line by line, without the line ends. One that a label swallows stays inside its line."""
    stand_ins = _stand_ins(text, marks, spans, style)
    breaks = {
        m.start(): m.end() for m in _LINE_END.finditer(text) if stand_ins[m.start()] == m[0][0]
    }
    marked = {mark.start: mark for mark in marks}
    edges = {*breaks, *breaks.values(), *marked, *(mark.end for mark in marks)}
    line: list[Piece] = []
    for start, end in pairwise(sorted({int(text.startswith(BOM)), len(text), *edges})):
        shown = "".join(stand_ins[start:end])
        if start in breaks and shown == text[start:end]:
            yield line
            line = []
        else:
            mark = marked.get(start)
            line.append(Piece(text[start:end], shown, mark, _continues(line, mark)))
    if line:
        yield line


def _stand_ins(text: str, marks: Sequence[Mark], spans: Sequence[Span], style: Style) -> list[str]:
    """What the redacted text has for each character."""
    stand_ins = list(text)
    ends = [mark.end for mark in marks]
    for start, end, stand_in in replacements(text, spans, style):
        stand_ins[start:end] = [""] * (end - start)
        # The X of `+34` belongs to the token, so that it is marked like it.
        following = bisect_right(ends, start)
        is_on_token = following < len(marks) and start < marks[following].start < end
        stand_ins[marks[following].start if is_on_token else start] = stand_in
    return stand_ins


def _continues(line: Sequence[Piece], mark: Mark | None) -> bool:
    if mark is None or len(line) < 2 or (earlier := line[-2].mark) is None:
        return False
    is_alike = (earlier.kind, earlier.label) == (mark.kind, mark.label)
    return is_alike and not any(map(is_token_character, line[-1].original))
