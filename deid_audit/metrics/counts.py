"""Token TP, FP, FN and TN for a batch of notes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deid_audit.core import Note, Span, token_bounds, true_runs

COUNT_NAMES = ("tp", "fp", "fn", "tn")
TP, FP, FN, TN = range(4)

_NOT_GOLD = -1


@dataclass(frozen=True)
class Counts:
    """One row a note: its four counts, and its TP and FN split by gold label."""

    tokens: NDArray[np.int64]
    label_tp: NDArray[np.int32]
    label_fn: NDArray[np.int32]

    @staticmethod
    def joined(parts: Sequence["Counts"]) -> "Counts":
        return Counts(
            np.concatenate([part.tokens for part in parts]),
            np.concatenate([part.label_tp for part in parts]),
            np.concatenate([part.label_fn for part in parts]),
        )


class GoldTokens:
    """The tokens of a batch and their gold labels, worked out once for every anonymizer.

    Tokens that only spans outside `labels` cover count nowhere. A token takes the label of its
    first gold character, and a character under several spans that of the shortest.
    """

    def __init__(self, notes: Sequence[Note], labels: Sequence[str]) -> None:
        self._shape = (len(notes), len(labels))
        # One separator after each note keeps tokens from running across notes.
        text = "".join(note.text + "\n" for note in notes)
        self._offsets = np.cumsum([0, *(len(note.text) + 1 for note in notes)]).tolist()
        self._starts, self._ends = token_bounds(text)
        firsts = np.searchsorted(self._starts, self._offsets)
        self._note = np.repeat(np.arange(len(notes)), np.diff(firsts))

        character_label = self._character_labels(notes, labels)
        self._gold = character_label != _NOT_GOLD
        self._sensitive = self._touched(self._gold)
        annotated = self._touched(self._covered([note.spans for note in notes]))
        self._counted = self._sensitive | ~annotated

        gold_positions = np.flatnonzero(self._gold)
        first_gold = gold_positions[np.searchsorted(gold_positions, self._starts[self._sensitive])]
        self._label = character_label[first_gold]

    def count(self, hidden_spans: Sequence[Sequence[Span]]) -> Counts:
        outcome, notes = self._outcome(hidden_spans), self._shape[0]
        tokens = np.bincount((self._note * 4 + outcome)[self._counted], minlength=notes * 4)
        missed = outcome[self._sensitive] == FN
        return Counts(tokens.reshape(notes, 4), self._by_label(~missed), self._by_label(missed))

    def outcomes(self, hidden_spans: Sequence[Sequence[Span]]) -> tuple[NDArray[Any], ...]:
        """For each token: its note, its start and end there, its outcome, and its label or -1."""
        label = np.full(len(self._starts), _NOT_GOLD)
        label[self._sensitive] = self._label
        offset = np.array(self._offsets)[self._note]
        outcome = self._outcome(hidden_spans)
        return self._note, self._starts - offset, self._ends - offset, outcome, label

    def _outcome(self, hidden_spans: Sequence[Sequence[Span]]) -> NDArray[np.int8]:
        """TP needs every gold character hidden; FP needs any character hidden."""
        hidden = self._covered(hidden_spans)
        outcome = np.full(len(self._starts), TN, dtype=np.int8)
        outcome[self._touched(hidden)] = FP
        outcome[self._sensitive] = TP
        outcome[self._touched(self._gold & ~hidden)] = FN
        return outcome

    def _character_labels(self, notes: Sequence[Note], labels: Sequence[str]) -> NDArray[Any]:
        codes = {label: code for code, label in enumerate(labels)}
        longest_first = sorted(
            [
                (span.start - span.end, offset + span.start, span.label)
                for offset, note in zip(self._offsets[:-1], notes, strict=True)
                for span in note.spans
                if span.label in codes
            ]
        )
        painted = np.full(self._offsets[-1], _NOT_GOLD, dtype=np.min_scalar_type(-len(labels) - 1))
        for minus_length, start, label in longest_first:
            painted[start : start - minus_length] = codes[label]
        return painted

    def _covered(self, spans_by_note: Sequence[Sequence[Span]]) -> NDArray[np.bool_]:
        spans = list(chain.from_iterable(spans_by_note))
        offsets = np.repeat(self._offsets[:-1], [len(each) for each in spans_by_note])
        starts = offsets + np.array([span.start for span in spans], dtype=np.intp)
        ends = offsets + np.array([span.end for span in spans], dtype=np.intp)
        order = np.argsort(starts)
        return _union(starts[order], ends[order], self._offsets[-1])

    def _touched(self, characters: NDArray[np.bool_]) -> NDArray[np.bool_]:
        starts, ends = true_runs(characters)
        first = np.searchsorted(self._ends, starts, side="right")
        return _union(first, np.searchsorted(self._starts, ends), len(self._starts))

    def _by_label(self, chosen: NDArray[np.bool_]) -> NDArray[np.int32]:
        notes, labels = self._shape
        cells = self._note[self._sensitive] * labels + self._label
        by_cell = np.bincount(cells[chosen], minlength=notes * labels)
        return by_cell.reshape(self._shape).astype(np.int32)


def _union(starts: NDArray[np.intp], ends: NDArray[np.intp], size: int) -> NDArray[np.bool_]:
    """A mask of ranges that are sorted by their start."""
    # Each range keeps only what no earlier one covers, so they follow one another.
    ends = np.maximum.accumulate(np.maximum(starts, ends))
    starts = np.maximum(starts, np.concatenate([[0], ends])[:-1])
    lengths = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0, append=size)
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
