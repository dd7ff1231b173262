"""The worst notes of a corpus, and the totals and commonest words of all of them."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from deid_audit.anonymizers import Adapter, LiveAdapter
from deid_audit.core import Corpus, InputError, Note, Span, check_choice, warn
from deid_audit.groups import Grouping, GroupSettings
from deid_audit.redaction.masking import Style, as_style
from deid_audit.redaction.overrides import Overrides
from deid_audit.redaction.preview.filters import filter_groupings
from deid_audit.redaction.preview.marking import (
    OUTCOMES,
    TIER_ORDER,
    Mark,
    Outcome,
    Piece,
    lines,
    marks_of,
)
from deid_audit.redaction.preview.words import WordCounter, WordTable
from deid_audit.redaction.tagging import check_saved, known_by_note, spans_to_hide
from deid_audit.running import Execution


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
    # As in `Corpus.gold`, of the spans that the anonymizer is judged by.
    gold: str
    # Whether the known identifiers were hidden too. None if there are none.
    hides_known: bool | None
    # The one tier that is marked, if not all are.
    tier: str | None
    groupings: Sequence[Grouping]
    notes: Sequence[MarkedNote] = field(repr=False)
    # With gold spans these cover every note, shown or not. Without, the rest are not tagged.
    notes_counted: int
    totals: Counter[Outcome]
    words: Mapping[Outcome, WordTable] = field(repr=False)
    beyond_limit: int
    # Saved output that was made for another text.
    skipped: int


def _judged_gold(
    corpus: Corpus, systems: Sequence[Adapter], hide_known: bool | None
) -> tuple[str, bool]:
    """How much gold there is to judge by, and whether the known identifiers are hidden too.

    By default they are, as `redact` would, unless all that is shown is finished, saved output.
    """
    has_known = any(corpus.known())
    if hide_known and not has_known:
        raise InputError("--hide-known needs --known COLUMN=KIND")
    if hide_known is None:
        hide_known = has_known and any(isinstance(system, LiveAdapter) for system in systems)
    # What is hidden by the very spans that it is judged by could never leak.
    return "none" if hide_known and corpus.gold == "partial" else corpus.gold, hide_known


def make_preview(
    corpus: Corpus,
    systems: Sequence[Adapter],
    execution: Execution,
    settings: GroupSettings,
    overrides: Overrides,
    *,
    limit: int,
    style: str = Style.MASK,
    tier: str | None = None,
    hide_known: bool | None = None,
    skip_invalid: bool = False,
) -> Preview:
    """Mark the worst notes: most leaks first, then most wrongly hidden. Only `limit` are held."""
    if not isinstance(limit, int) or limit < 1:
        raise InputError(f"--limit {limit}: expected a whole number from 1")
    check_choice("--tier", tier, TIER_ORDER)
    style, known = as_style(style), known_by_note(corpus)
    gold, hide_known = _judged_gold(corpus, systems, hide_known)
    warn(overrides.kinds.warnings(sorted(corpus.facts.labels)))
    groupings = filter_groupings(corpus, settings)
    skipped = check_saved(corpus, systems, skip=skip_invalid)
    places = {id: index for index, id in enumerate(corpus.facts.ids) if id not in skipped}
    notes = islice((n for n in corpus if n.id in places), limit if gold == "none" else None)
    totals: Counter[Outcome] = Counter()
    outcomes = OUTCOMES[gold].values()
    words = WordCounter([each for each in outcomes if each is not Outcome.HIDDEN] or outcomes)

    def marked() -> Iterator[MarkedNote]:
        found = spans_to_hide(notes, systems, execution, overrides, known, hide_known=hide_known)
        for note, hidden in found:
            index = places[note.id]
            marks = marks_of(note, hidden, gold, overrides.kinds)
            chosen = [mark for mark in marks if tier in (None, mark.tier)]
            counts = Counter(mark.kind for mark in chosen)
            totals.update(counts)
            words.add(note.text, chosen, tuple(each.of_note[index] for each in groupings))
            yield MarkedNote(index, note, hidden, chosen, counts)

    worst = heapq.nlargest(
        limit, marked(), key=lambda each: (each.counts[Outcome.LEAKED], each.counts[Outcome.WRONG])
    )
    return Preview(
        corpus.source,
        " + ".join(system.name for system in systems),
        style,
        gold,
        hide_known if known else None,
        tier,
        groupings,
        worst,
        notes_counted=len(worst) if gold == "none" else len(places),
        totals=totals,
        words=words.tables(),
        beyond_limit=len(places) - len(worst),
        skipped=len(skipped),
    )
