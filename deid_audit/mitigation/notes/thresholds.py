"""Choosing a model's threshold on dev, and counting what it then hides."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from deid_audit.core import NO_LABEL, UNKNOWN, Note, Span, token_bounds
from deid_audit.identifiers import COUNTED_TIERS, Kinds, Visibility
from deid_audit.metrics import FN, FP, TN, TP, Floats, ScoredTokens
from deid_audit.mitigation.notes.scores import NoteScorer
from deid_audit.training import Arrays

# Every probability of three significant digits from 1e-9 up, so that a threshold can be typed.
CANDIDATES = np.array([*(float(f"{m}e{e}") for e in range(-11, -2) for m in range(100, 1000)), 1])


class Thresholded:
    """Dev or test notes under thresholds, of which there is one for each fold.

    Where a threshold is NaN, the model stands as it was trained.
    """

    def __init__(self, scorer: NoteScorer, kinds: Kinds) -> None:
        self.scorer, self._kinds = scorer, kinds
        self._tokens = ScoredTokens(scorer.notes, scorer.labels)
        self._note = np.repeat(np.arange(len(scorer.notes)), self._tokens.per_note())
        self.folds = range(int(scorer.folds.max()) + 1)
        # All the notes together come first.
        self.cohorts = [each for each in scorer.cohorts if each.group != UNKNOWN]

    def ordinary_words(self) -> NDArray[np.intp]:
        """Count each cohort's, in the fold where it has the fewest but some."""
        counts = np.array([[*map(len, self._ordinary(fold))] for fold in self.folds])
        return np.asarray(np.where(counts > 0, counts, counts.max(axis=0)).min(axis=0))

    def lowest(
        self, outcomes: Arrays, max_fprs: Floats, least_precisions: Sequence[float] | None = None
    ) -> Floats:
        """Find, for each cost and fold, the lowest threshold that keeps to it in every group.

        `least_precisions` has one for each fold, or only for those that the outcomes cover.
        """
        least_precisions = least_precisions or [0.0] * len(self.folds)
        found = np.full((len(max_fprs), len(least_precisions)), np.nan)
        if (probabilities := outcomes.get("probabilities")) is None:
            return found
        for fold, least_precision in enumerate(least_precisions):
            ordinary = [probabilities[each] for each in self._ordinary(fold)]
            cost = np.max([_reaching(each) / max(len(each), 1) for each in ordinary], axis=0)
            hits = _reaching(probabilities[self._sensitive(fold)])
            is_precise = hits >= least_precision * (hits + _reaching(ordinary[0]))
            allowed = (cost <= max_fprs[:, None]) & is_precise & (hits > 0)
            found[:, fold] = np.where(
                allowed.any(axis=1), CANDIDATES[allowed.argmax(axis=1)], np.nan
            )
        return found

    def missed_in_first_fold(self, outcomes: Arrays, threshold: float) -> int:
        return int(np.count_nonzero(outcomes["probabilities"][self._sensitive(0)] < threshold))

    def tokens(self, outcomes: Arrays, thresholds: Floats) -> NDArray[np.integer]:
        """Give each note's TP, FP, FN and TN."""
        is_own = np.isnan(thresholds)[self.scorer.folds]
        if is_own.all():
            return outcomes["tokens"]
        counts = self._tokens.by_threshold(self._hidden(outcomes, thresholds).astype(float), [1])
        return np.where(is_own[:, None], outcomes["tokens"], counts[:, 0])

    def counts(self, outcomes: Arrays, thresholds: Floats) -> Arrays:
        """Count each note's tokens, and its direct identifiers: hidden as TP, visible as FN."""
        is_own = np.isnan(thresholds)[self.scorer.folds]
        own = np.split(outcomes["spans"], np.cumsum(outcomes["spans_per_note"])[:-1])
        hidden = np.zeros(0, np.bool_) if is_own.all() else self._hidden(outcomes, thresholds)
        firsts = np.cumsum([0, *self._tokens.per_note()])
        direct = np.zeros((len(own), 4), np.int32)
        for index, (first, end) in enumerate(pairwise(firsts)):
            bounds = own[index] if is_own[index] else self._bounds[index][hidden[first:end]]
            direct[index, [TP, FN]] = self._direct(self.scorer.notes[index], bounds)
        return {"tokens": self.tokens(outcomes, thresholds), "direct": direct}

    def highest_fpr(
        self, tokens: NDArray[np.number], among: NDArray[np.bool_] | bool = True
    ) -> float:
        totals = (tokens[each.notes.chosen & among].sum(axis=0) for each in self.cohorts)
        return max(float(each[FP] / (each[FP] + each[TN] or 1)) for each in totals)

    def _direct(self, note: Note, bounds: NDArray[np.intp]) -> tuple[int, int]:
        spans = (Span(start, end, NO_LABEL) for start, end in bounds.tolist())
        left = Visibility(note.text, spans, self._kinds).kind_left
        direct = [
            span
            for span in note.spans
            if _is_direct(self._kinds.of(span.label, note.text[span.start : span.end]))
        ]
        visible = sum(_is_direct(left(span)) for span in direct)
        return len(direct) - visible, visible

    def _hidden(self, outcomes: Arrays, thresholds: Floats) -> NDArray[np.bool_]:
        return np.asarray(outcomes["probabilities"] >= thresholds[self.scorer.folds[self._note]])

    def _sensitive(self, fold: int) -> NDArray[np.intp]:
        return np.flatnonzero((self.scorer.folds == fold)[self._note] & self._tokens.sensitive)

    def _ordinary(self, fold: int) -> list[NDArray[np.intp]]:
        """Find each cohort's ordinary words in a fold."""
        in_fold, plain = self.scorer.folds == fold, ~self._tokens.sensitive
        return [
            np.flatnonzero((c.notes.chosen & in_fold)[self._note] & plain) for c in self.cohorts
        ]

    @cached_property
    def _bounds(self) -> list[NDArray[np.intp]]:
        return [np.column_stack(token_bounds(note.text)) for note in self.scorer.notes]


def _reaching(probabilities: Floats) -> NDArray[np.intp]:
    """Count the probabilities that reach each candidate."""
    return len(probabilities) - np.searchsorted(np.sort(probabilities), CANDIDATES)


def _is_direct(kind: str | None) -> bool:
    return kind is not None and COUNTED_TIERS[kind] == "direct"
