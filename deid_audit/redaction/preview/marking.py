"""The worst notes of a corpus, with each token marked as the audit counts it."""

import heapq
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from deid_audit.anonymizers import Adapter
from deid_audit.core import Corpus, InputError, Note, Notice, Span, is_token_character, warn
from deid_audit.groups import AGE, SEX, Grouping, GroupSettings, assign_groups
from deid_audit.io import BOM
from deid_audit.metrics import FN, FP, TN, TP, GoldTokens
from deid_audit.redaction.masking import Style, as_style, merged_spans, replacements
from deid_audit.redaction.preview.reading import PreviewInput
from deid_audit.redaction.tagging import check_saved, spans_to_hide
from deid_audit.running import Execution

_LINE_END = re.compile(r"\r\n|\r|\n")

_MOST_FILTERS = 6
_MOST_GROUPS = 50


class Outcome(StrEnum):
    """TP, FN and FP. Without gold spans, every token that the anonymizer touched is `HIDDEN`."""

    HIDDEN = "hidden"
    LEAKED = "leaked"
    WRONG = "wrong"


class Mark(NamedTuple):
    """One token. Its label is the gold one if it has any, and otherwise the anonymizer's."""

    start: int
    end: int
    kind: Outcome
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
    is_alike = (earlier.kind, earlier.label) == (mark.kind, mark.label)
    return is_alike and not any(map(is_token_character, line[-1].original))


_WITH_GOLD = {TP: Outcome.HIDDEN, FN: Outcome.LEAKED, FP: Outcome.WRONG}
_WITHOUT_GOLD = {FP: Outcome.HIDDEN}


@dataclass(frozen=True)
class MarkedNote:
    # Its place in the corpus.
    index: int
    note: Note
    hidden: Sequence[Span] = field(repr=False)
    marks: Sequence[Mark] = field(repr=False)
    counts: Counter[Outcome]

    def lines(self, style: Style) -> Iterator[list[Piece]]:
        return lines(self.note.text, self.marks, self.hidden, style)


@dataclass(frozen=True)
class Preview:
    source: str
    system: str
    style: Style
    has_gold: bool
    groupings: Sequence[Grouping]
    notes: Sequence[MarkedNote] = field(repr=False)
    # With gold spans these cover every note, shown or not. Without, the rest are not tagged.
    notes_counted: int
    totals: Counter[Outcome]
    beyond_limit: int
    # Saved output that was made for another text.
    skipped: int


def make_preview(
    read: PreviewInput,
    systems: Sequence[Adapter],
    execution: Execution,
    settings: GroupSettings,
    *,
    limit: int,
    style: str = Style.MASK,
    skip_invalid: bool = False,
) -> Preview:
    """Mark the worst notes: most leaks first, then most wrongly hidden. Only `limit` are held."""
    if not isinstance(limit, int) or limit < 1:
        raise InputError(f"--limit {limit}: expected a whole number from 1")
    style, corpus, has_gold = as_style(style), read.corpus, read.has_gold
    groupings = [read.by_note(each) for each in filter_groupings(read.rows, settings)]
    skipped = check_saved(corpus, systems, skip=skip_invalid)
    places = {note.id: index for index, note in enumerate(corpus) if note.id not in skipped}
    notes: Iterable[Note] = (note for note in corpus if note.id in places)
    totals: Counter[Outcome] = Counter()

    def marked() -> Iterator[MarkedNote]:
        for note, hidden in spans_to_hide(
            islice(notes, None if has_gold else limit), systems, execution
        ):
            marks = list(_marks(note, hidden, _WITH_GOLD if has_gold else _WITHOUT_GOLD))
            counts = Counter(mark.kind for mark in marks)
            totals.update(counts)
            yield MarkedNote(places[note.id], note, hidden, marks, counts)

    worst = heapq.nlargest(
        limit, marked(), key=lambda each: (each.counts[Outcome.LEAKED], each.counts[Outcome.WRONG])
    )
    return Preview(
        corpus.source,
        " + ".join(system.name for system in systems),
        style,
        has_gold,
        groupings,
        worst,
        notes_counted=len(places) if has_gold else len(worst),
        totals=totals,
        beyond_limit=len(places) - len(worst),
        skipped=len(skipped),
    )


def _marks(note: Note, hidden: Sequence[Span], kinds: dict[int, Outcome]) -> Iterator[Mark]:
    labels = sorted({span.label for span in note.spans})
    _, *columns = GoldTokens([note], labels).outcomes([hidden])
    tokens = np.column_stack(columns)
    found = merged_spans(note.text, hidden)
    found_ends = [span.end for span in found]
    for start, end, outcome, code in tokens[tokens[:, 2] != TN].tolist():
        label = found[bisect_right(found_ends, start)].label if outcome == FP else labels[code]
        yield Mark(start, end, kinds[outcome], label)


def filter_groupings(corpus: Corpus, settings: GroupSettings) -> list[Grouping]:
    """The groups to filter by: those asked for, or else sex, age and others with few groups."""
    by, bands, sex_m = settings.by, settings.bands, settings.sex_m
    if by:
        assignment = assign_groups(corpus, by, bands, sex_m)
        warn(assignment.warnings)
        return assignment.groupings
    stated = dict.fromkeys(corpus.table.columns if corpus.table else ())
    stated |= dict.fromkeys(name for attributes in corpus.facts.attributes for name in attributes)
    usual: list[Grouping] = []
    for name in dict.fromkeys([SEX, AGE, *stated]):
        try:
            assignment = assign_groups(corpus, [[name]], bands, sex_m)
        except InputError as error:
            if name in stated:
                warn([Notice("no_filter", name=name, error=error)])
            continue
        (grouping,) = assignment.groupings
        # `Sexo` has already served for `sex`.
        is_new = all(grouping.of_note != other.of_note for other in usual)
        if is_new and 0 < len(grouping.groups) <= _MOST_GROUPS:
            usual.append(grouping)
            warn(assignment.warnings)
        if len(usual) == _MOST_FILTERS:
            break
    return usual
