"""Completing partly annotated notes with a teacher's spans, so that unmarked is not "plain"."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers import Scored
from deid_audit.core import Note, Span, batches, token_bounds, true_runs, without_overlaps
from deid_audit.identifiers import kind_of
from deid_audit.training.data import sentence_starts
from deid_audit.training.label_scheme import counterparts, relabelled

# Between these probabilities, the teacher is in doubt about a token.
_DOUBT = (0.1, 0.9)
_BATCH = 64
_FIRST_TO_LAST_WORD = re.compile(r"\w(?:.*\w)?", re.DOTALL)


class Teacher(Protocol):
    """A tagger with probabilities, such as a `FastAnonymizer`."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    def score(self, ids: Sequence[str], texts: Sequence[str]) -> list[Scored]: ...


def completed(
    notes: Iterable[Note], teacher: Teacher, *, whole_for: Collection[str] = ()
) -> list[Note]:
    """Add the teacher's spans to the notes' own, which win and take the teacher's labels.

    A sentence in which the teacher is in doubt is left out, unless it has a span of its own; so
    is a note of which nothing remains.

    Args:
        notes: Notes whose spans are sorted and apart, as `flattened` gives them.
        teacher: Finds what the notes leave unmarked.
        whole_for: The labels of the notes that mark every identifier of their kind. The teacher
            adds none of those.
    """
    done = []
    for note, scored in _scored(notes, teacher):
        own = relabelled(note, scored.spans, teacher.labels).spans
        refuted = set(would_mark(whole_for, scored.spans, note, teacher.labels))
        added = [span for span in scored.spans if span not in refuted]
        whole = replace(note, spans=_merged(note.text, own, added), gold="whole", looked_for=())

        doubted = _doubted(note, scored)
        doubted = doubted[~_covered(note.text, refuted)[doubted]]
        done.append(_without_sentences(whole, doubted.tolist(), [span.start for span in own]))
    return [note for note in done if note.text.strip()]


def in_scheme_of(teacher: Teacher, notes: Iterable[Note]) -> list[Note]:
    """Give wholly annotated notes the teacher's labels, and change nothing else."""
    return [
        relabelled(note, found.spans, teacher.labels) for note, found in _scored(notes, teacher)
    ]


def hidden_spans(note: Note, found: Iterable[Span]) -> list[Span]:
    """List the gold spans of which `found` hides every letter and digit, under any label."""
    hidden = _covered(note.text, found)
    return [
        span
        for span in note.spans
        if all(hidden[at] or not note.text[at].isalnum() for at in range(span.start, span.end))
    ]


def _scored(notes: Iterable[Note], teacher: Teacher) -> Iterator[tuple[Note, Scored]]:
    for batch in batches(notes, _BATCH):
        scores = teacher.score([note.id for note in batch], [note.text for note in batch])
        yield from zip(batch, scores, strict=True)


def _doubted(note: Note, scored: Scored) -> NDArray[np.intp]:
    """Where the tokens start about which the teacher is in doubt."""
    starts, _ = token_bounds(note.text)
    return starts[(scored.probabilities > _DOUBT[0]) & (scored.probabilities < _DOUBT[1])]


def would_mark(
    labels: Collection[str], found: Iterable[Span], note: Note, scheme: tuple[str, ...]
) -> list[Span]:
    """Keep the spans, found by a tagger with that scheme, which a corpus's labels are for."""

    def is_for(label: str, span: Span) -> bool:
        if span.label not in counterparts(label, scheme):
            return False
        # A tagger may have one label for `madre` and for her name, of which `NAME` marks only one.
        text = note.text[span.start : span.end]
        kind = kind_of(span.label, text)
        return kind not in ("kinship", "trait") or kind == kind_of(label, text)

    return [span for span in found if any(is_for(label, span) for label in labels)]


def _covered(text: str, spans: Iterable[Span]) -> NDArray[np.bool_]:
    covered = np.zeros(len(text), np.bool_)
    for span in spans:
        covered[span.start : span.end] = True
    return covered


def _merged(text: str, own: Sequence[Span], added: Sequence[Span]) -> tuple[Span, ...]:
    """Put the added spans around the own ones.

    One with the same label lengthens an own span, as a surname does a known first name. Of one
    with another label, the words outside stay marked.
    """
    spans = list(own)
    for label in {span.label for span in added}:
        taken = _covered(text, (span for span in own if span.label != label))
        for span in (each for each in added if each.label == label):
            free = ~taken[span.start : span.end]
            if free.all():
                spans.append(span)
                continue
            for start, end in zip(*true_runs(free), strict=True):
                if words := _FIRST_TO_LAST_WORD.search(text, span.start + start, span.start + end):
                    spans.append(Span(*words.span(), label))
    return tuple(without_overlaps(sorted(spans)))


def _without_sentences(note: Note, unwanted: Iterable[int], wanted: Iterable[int]) -> Note:
    """Leave out the sentences that hold an `unwanted` offset and no `wanted` one."""
    starts = sentence_starts(note)

    def holding(offsets: Iterable[int]) -> set[int]:
        return {bisect_right(starts, offset) - 1 for offset in offsets}

    left_out = holding(unwanted) - holding(wanted)
    parts, shifts, length = [""], [], 0
    for index, (start, end) in enumerate(pairwise([*starts, len(note.text)])):
        shifts.append(length - start)
        sentence = note.text[start:end]
        if index in left_out:
            # The next line must still begin a line.
            sentence = "\n" if parts[-1].endswith(" ") and "\n" in sentence else ""
        if sentence:
            parts.append(sentence)
            length += len(sentence)
    spans = [
        Span(span.start + shifts[index], span.end + shifts[index], span.label)
        for span in note.spans
        if (index := bisect_right(starts, span.start) - 1) not in left_out
    ]
    return replace(note, text="".join(parts), spans=tuple(spans))
