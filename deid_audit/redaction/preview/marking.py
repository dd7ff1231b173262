"""The worst notes of a corpus, with each token marked as the audit counts it."""

import heapq
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from deid_audit.anonymizers import Adapter
from deid_audit.core import Corpus, InputError, Note, Notice, Span, warn
from deid_audit.groups import AGE, SEX, Grouping, GroupSettings, assign_groups
from deid_audit.metrics import FN, FP, TN, TP, GoldTokens
from deid_audit.redaction.masking import Style, as_style, united
from deid_audit.redaction.preview.marks import Kind, Mark, Piece, lines
from deid_audit.redaction.preview.reading import Input
from deid_audit.redaction.tagging import check_saved, tagged
from deid_audit.running import Execution

_WITH_GOLD = {TP: Kind.HIDDEN, FN: Kind.LEAKED, FP: Kind.WRONG}
_WITHOUT_GOLD = {FP: Kind.HIDDEN}


@dataclass(frozen=True)
class MarkedNote:
    # Its place in the corpus.
    index: int
    note: Note
    hidden: Sequence[Span] = field(repr=False)
    marks: Sequence[Mark] = field(repr=False)
    counts: Counter[Kind]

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
    totals: Counter[Kind]
    beyond_limit: int
    # Saved output that was made for another text.
    skipped: int


def make_preview(
    read: Input,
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
    groupings = [read.by_note(each) for each in filters(read.rows, settings)]
    skipped = check_saved(corpus, systems, skip=skip_invalid)
    places = {note.id: index for index, note in enumerate(corpus) if note.id not in skipped}
    notes: Iterable[Note] = (note for note in corpus if note.id in places)
    totals: Counter[Kind] = Counter()

    def marked() -> Iterator[MarkedNote]:
        for note, hidden in tagged(islice(notes, None if has_gold else limit), systems, execution):
            marks = list(_marks(note, hidden, _WITH_GOLD if has_gold else _WITHOUT_GOLD))
            counts = Counter(mark.kind for mark in marks)
            totals.update(counts)
            yield MarkedNote(places[note.id], note, hidden, marks, counts)

    worst = heapq.nlargest(
        limit, marked(), key=lambda each: (each.counts[Kind.LEAKED], each.counts[Kind.WRONG])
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


def _marks(note: Note, hidden: Sequence[Span], kinds: dict[int, Kind]) -> Iterator[Mark]:
    labels = sorted({span.label for span in note.spans})
    _, *columns = GoldTokens([note], labels).outcomes([hidden])
    tokens = np.column_stack(columns)
    found = united(note.text, hidden)
    found_ends = [span.end for span in found]
    for start, end, outcome, code in tokens[tokens[:, 2] != TN].tolist():
        label = found[bisect_right(found_ends, start)].label if outcome == FP else labels[code]
        yield Mark(start, end, kinds[outcome], label)


_MOST_FILTERS = 6
_MOST_GROUPS = 50


def filters(corpus: Corpus, settings: GroupSettings) -> list[Grouping]:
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
