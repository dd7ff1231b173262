"""The audit's token counts, split by the system's labels and across thresholds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from deid_audit.core import Note, Span
from deid_audit.metrics.counts import FN, FP, TN, TP, GoldTokens
from deid_audit.metrics.matches import PREDICTED_TP
from deid_audit.metrics.rates import Floats


class ScoredTokens(GoldTokens):
    """`labels` must hold the label of every span, gold or found."""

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
