"""A benchmark's token scores: by the system's labels, across thresholds, and the AUROC."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from deid_audit.core import Note, Span
from deid_audit.metrics.counts import FN, FP, TN, TP, GoldTokens
from deid_audit.metrics.matches import PREDICTED_TP
from deid_audit.metrics.rates import Floats

# Bins are even in asinh(log odds), which keeps apart the probabilities that crowd near 0 and 1.
# Every double between 0 and 1 falls inside the range.
BINS = 2**17
_RANGE = 8.0


class ScoredTokens(GoldTokens):
    """Counts tokens by label and by threshold. `labels` holds every span's, gold or found."""

    def __init__(self, notes: Sequence[Note], labels: Sequence[str]) -> None:
        super().__init__(notes, labels)
        self._notes, self._labels = notes, labels

    @property
    def sensitive(self) -> NDArray[np.bool_]:
        return self._sensitive

    def per_note(self) -> NDArray[np.intp]:
        return np.bincount(self._note, minlength=len(self._notes))

    def by_label(self, found: Sequence[Sequence[Span]]) -> NDArray[np.int64]:
        """Notes × labels × (TP, FP, FN, PREDICTED_TP).

        The system's label for a token is that of its first hidden character.
        """
        gold_side = self.count(found)
        tagged = [replace(note, spans=tuple(s)) for note, s in zip(self._notes, found, strict=True)]
        character_label = self._character_labels(tagged, self._labels)
        hidden = character_label >= 0
        touched = self._touched(hidden)
        positions = np.flatnonzero(hidden)
        first = positions[np.searchsorted(positions, self._starts[touched])]
        where = (self._note[touched], character_label[first])
        sensitive = self._sensitive[touched]
        whole = ~self._touched(self._gold & ~hidden)[touched]

        counts = np.zeros((*self._shape, 4), dtype=np.int64)
        counts[..., TP], counts[..., FN] = gold_side.label_tp, gold_side.label_fn
        np.add.at(counts[..., FP], where, ~sensitive)
        np.add.at(counts[..., PREDICTED_TP], where, sensitive & whole)
        return counts

    def by_threshold(self, probabilities: Floats, thresholds: Sequence[float]) -> NDArray[np.int32]:
        """Notes × thresholds × (TP, FP, FN, TN), hiding the tokens that reach each threshold."""
        notes = len(self._notes)
        counts = np.zeros((notes, len(thresholds), 4), dtype=np.int32)
        for index, threshold in enumerate(thresholds):
            hidden = probabilities >= threshold
            outcome = np.where(self._sensitive, np.where(hidden, TP, FN), np.where(hidden, FP, TN))
            cells = np.bincount(self._note * 4 + outcome, minlength=notes * 4)
            counts[:, index] = cells.reshape(notes, 4)
        return counts


def histogram(probabilities: Floats, sensitive: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Count tokens per bin, so that batches add up: a row of others, then the sensitive ones."""
    scaled = (np.arcsinh(logit(probabilities)) + _RANGE) / (2 * _RANGE)
    bins = np.clip(scaled * BINS, 0, BINS - 1).astype(np.intp)
    return np.bincount(sensitive * BINS + bins, minlength=2 * BINS).reshape(2, BINS)


def auroc(counts: NDArray[np.intp]) -> float:
    """The chance that a sensitive token outranks another. Tokens in one bin tie, for a half."""
    others, sensitive = counts.astype(np.float64)
    pairs = others.sum() * sensitive.sum()
    return float(sensitive @ (np.cumsum(others) - others / 2) / pairs) if pairs else math.nan
