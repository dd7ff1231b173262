"""The tokens of a note, marked as the audit counts them, beside what stands in their place."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from deid_audit.core import NO_LABEL, Note, Span, is_token_character
from deid_audit.identifiers import COUNTED_TIERS, TIERS, Kinds
from deid_audit.io import BOM
from deid_audit.metrics import FN, FP, TN, TP, GoldTokens
from deid_audit.redaction.masking import Style, merged_spans, replacements
from deid_audit.redaction.overrides import ALWAYS_HIDDEN

# The gravest first.
TIER_ORDER = tuple(dict.fromkeys(TIERS.values()))

_LINE_END = re.compile(r"\r\n|\r|\n")


class Outcome(StrEnum):
    """TP, FN and FP. Without gold spans, every token that the anonymizer touched is `HIDDEN`."""

    HIDDEN = "hidden"
    LEAKED = "leaked"
    WRONG = "wrong"
    # Hidden outside partial gold, which cannot tell whether rightly.
    OTHER = "other"


# By how much gold there is.
OUTCOMES = {
    "whole": {FN: Outcome.LEAKED, FP: Outcome.WRONG, TP: Outcome.HIDDEN},
    "partial": {FN: Outcome.LEAKED, TP: Outcome.HIDDEN, FP: Outcome.OTHER},
    "none": {FP: Outcome.HIDDEN},
}


class Mark(NamedTuple):
    """One token. Its label and tier are the gold ones if it has any, or else the anonymizer's."""

    start: int
    end: int
    kind: Outcome
    label: str
    tier: str | None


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
    """Pair the original with its redacted text, line by line and without the line ends.

    A line end that a label swallows stays inside its line.
    """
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
    is_alike = (earlier.kind, earlier.label, earlier.tier) == (mark.kind, mark.label, mark.tier)
    return is_alike and not any(map(is_token_character, line[-1].original))


def marks_of(note: Note, hidden: Sequence[Span], gold: str, kinds: Kinds) -> Iterator[Mark]:
    """Mark every token that is gold or hidden. `gold` is as in `Corpus.gold`."""
    note = replace(note, spans=()) if gold == "none" else note
    labels = sorted({span.label for span in note.spans})
    _, *columns = GoldTokens([note], labels).outcomes([hidden])
    tokens = np.column_stack(columns)
    found = merged_spans(note.text, hidden)
    found_ends = [span.end for span in found]
    gold_tiers = _tier_numbers(note.text, note.spans, kinds)
    labelled = (span for span in found if span.label not in (NO_LABEL, ALWAYS_HIDDEN))
    found_tiers = _tier_numbers(note.text, labelled, kinds)
    for start, end, outcome, code in tokens[tokens[:, 2] != TN].tolist():
        label = found[bisect_right(found_ends, start)].label if outcome == FP else labels[code]
        number = min((found_tiers if outcome == FP else gold_tiers)[start:end])
        tier = TIER_ORDER[number] if number < len(TIER_ORDER) else None
        yield Mark(start, end, OUTCOMES[gold][outcome], label, tier)


def _tier_numbers(text: str, spans: Iterable[Span], kinds: Kinds) -> bytearray:
    """For each character, the place in `TIER_ORDER` of its gravest span; past it for none."""
    numbers = bytearray([len(TIER_ORDER)]) * len(text)
    tiers = ((COUNTED_TIERS[kinds.of(s.label, text[s.start : s.end])], s) for s in spans)
    for number, span in sorted(((TIER_ORDER.index(tier), s) for tier, s in tiers), reverse=True):
        numbers[span.start : span.end] = bytes([number]) * (span.end - span.start)
    return numbers
