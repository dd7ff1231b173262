"""A classifier's five rates, each with every row's pull on it, from which intervals follow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deid_audit.metrics import Floats
from deid_audit.mitigation.tabular.table import Mask, Positions

TABLE_RATES = ("accuracy", "precision", "recall", "f1", "auroc")


@dataclass(frozen=True, eq=False)
class Score:
    """NaN where undefined."""

    value: float
    # To first order, what each row adds to the value. They sum to zero.
    pulls: Floats
    # The rows that the value rests on. For AUROC, those of the rarer side.
    basis: Mask


def scores(labels: Positions, probabilities: Floats, positive: int | None) -> dict[str, Score]:
    """Without a positive class, rates are means over the classes that these rows hold."""
    predicted = probabilities.argmax(axis=1)
    classes = np.unique(labels).tolist() if positive is None else [positive]
    by_class = [_against_rest(labels == c, predicted == c, probabilities[:, c]) for c in classes]
    means = {rate: mean_score([each[rate] for each in by_class]) for rate in by_class[0]}
    return {"accuracy": _ratio(labels == predicted, np.ones(len(labels)))} | means


def mean_score(parts: Sequence[Score]) -> Score:
    return Score(
        float(np.mean([part.value for part in parts])),
        np.mean([part.pulls for part in parts], axis=0),
        min((part.basis for part in parts), key=np.count_nonzero),
    )


def _against_rest(actual: Mask, predicted: Mask, probability: Floats) -> dict[str, Score]:
    hits = actual & predicted
    return {
        "precision": _ratio(hits, predicted.astype(np.float64)),
        "recall": _ratio(hits, actual.astype(np.float64)),
        "f1": _ratio(hits, 0.5 * actual + 0.5 * predicted),
        "auroc": _auroc(actual, probability),
    }


def _ratio(hits: Mask, chances: Floats) -> Score:
    if not (total := float(chances.sum())):
        return Score(math.nan, chances, chances > 0)
    value = int(hits.sum()) / total
    return Score(value, (hits - value * chances) / total, chances > 0)


def _auroc(actual: Mask, probability: Floats) -> Score:
    """With DeLong's placements: the share of the other side that each row is in order with."""
    pulls, basis = np.zeros(len(actual)), min(actual, ~actual, key=np.count_nonzero)
    if not basis.any():
        return Score(math.nan, pulls, basis)
    ours, others = probability[actual], probability[~actual]
    above, below = _share_under(ours, others), 1 - _share_under(others, ours)
    value = float(above.mean())
    pulls[actual], pulls[~actual] = (above - value) / len(ours), (below - value) / len(others)
    return Score(value, pulls, basis)


def _share_under(values: Floats, others: Floats) -> Floats:
    """A tie counts for a half."""
    ranked = np.sort(others)
    twice = ranked.searchsorted(values, "left") + ranked.searchsorted(values, "right")
    return twice / (2 * len(others))
