"""A classifier's five rates, overall and per group, and their change between two arms."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from deid_audit.core import ALL, UNKNOWN
from deid_audit.metrics import Comparison, Floats, Spread, seed_spread, t_quantile, widened
from deid_audit.mitigation.tabular.table import LabelledTable, Mask, Positions

TABLE_RATES = ("accuracy", "precision", "recall", "f1", "auroc")


@dataclass(frozen=True, eq=False)
class Score:
    """A rate, or NaN, with every row's pull on it, from which intervals follow."""

    value: float
    # To first order, what each row adds to the value. They sum to zero.
    pulls: Floats
    # The rows that the value rests on. For AUROC, those of the rarer side.
    basis: Mask


def score_table(table: LabelledTable, probabilities: Floats) -> pd.DataFrame:
    """Score each group, giving a row its likeliest class. The counts need a positive class."""
    records, positive = [], _positive(table)
    for attribute, group, rows in _slices(table):
        labels = table.labels[rows]
        counts: Sequence[float] = [math.nan] * 4
        if positive is not None:
            actual, predicted = labels == positive, probabilities[rows].argmax(axis=1) == positive
            counts = np.bincount(2 * ~predicted + ~actual, minlength=4).tolist()
        rates = scores(labels, probabilities[rows], positive)
        sizes = (len(rows), len(set(table.patients[rows])))
        records.append((attribute, group, *sizes, *counts, *(rates[r].value for r in TABLE_RATES)))
    columns = ["attribute", "group", "rows", "patients", "tp", "fp", "fn", "tn", *TABLE_RATES]
    return pd.DataFrame(records, columns=columns)


def compare_scores(
    table: LabelledTable, ours: Sequence[Floats], reference: Sequence[Floats]
) -> pd.DataFrame:
    """Compare two arms, each with the probabilities of each seed, by their means over the seeds.

    The 95% interval is paired by patient, and widened by the spread between seeds.
    """
    records, positive = [], _positive(table)
    for attribute, group, rows in _slices(table):
        if group == UNKNOWN:
            continue
        patients = pd.factorize(table.patients[rows])[0]
        sides = [
            [scores(table.labels[rows], each[rows], positive) for each in side]
            for side in (ours, reference)
        ]
        for rate in TABLE_RATES:
            by_seed = [[each[rate] for each in side] for side in sides]
            first, second = map(mean_score, by_seed)
            change = _paired(first, second, patients)
            if not math.isnan(change.gap):
                change = widened(change, [_spread(side, patients) for side in by_seed])
            low, high = np.clip([change.low, change.high], -1, 1).tolist()
            values = (first.value, second.value, change.gap, low, high, change.p)
            records.append((attribute, group, rate, *values))
    columns = ["attribute", "group", "rate", "value", "reference_value", "gap", "low", "high", "p"]
    return pd.DataFrame(records, columns=columns)


def scores(labels: Positions, probabilities: Floats, positive: int | None) -> dict[str, Score]:
    """Work out the rates: without a positive class, as means over the classes in these rows."""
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
    """Give the share of `others` under each value. A tie counts for a half."""
    ranked = np.sort(others)
    twice = ranked.searchsorted(values, "left") + ranked.searchsorted(values, "right")
    return twice / (2 * len(others))


def _paired(ours: Score, reference: Score, patients: Positions) -> Comparison:
    gap = ours.value - reference.value
    if math.isnan(gap):
        return Comparison()
    size = min(len(np.unique(patients[side.basis])) for side in (ours, reference))
    if size < 2:
        return Comparison(gap, -1.0, 1.0, 1.0)
    pulls = np.bincount(patients, weights=ours.pulls - reference.pulls)
    # Agreeing on every patient proves no certainty: allow for one more who differs, each way.
    error = math.sqrt(float(pulls @ pulls) * size / (size - 1) + 2 / size**2)
    half_width = t_quantile(size - 1) * error
    return Comparison(
        gap, gap - half_width, gap + half_width, float(2 * stdtr(size - 1, -abs(gap) / error))
    )


def _spread(seeds: Sequence[Score], patients: Positions) -> Spread:
    mean = mean_score(seeds)
    sizes = np.bincount(patients, weights=mean.basis).astype(np.float64)
    pulls = [
        np.bincount(patients, weights=seed.pulls) + (seed.value - mean.value) * sizes / sizes.sum()
        for seed in seeds
    ]
    return seed_spread(np.array(pulls), sizes)


def _slices(table: LabelledTable) -> Iterator[tuple[str, str, Positions]]:
    yield ALL, ALL, np.arange(len(table))
    for grouping in table.groupings:
        of_row = np.array(grouping.of_note, dtype=object)
        for group in (*grouping.groups, UNKNOWN):
            if len(rows := np.flatnonzero(of_row == group)):
                yield grouping.attribute, group, rows


def _positive(table: LabelledTable) -> int | None:
    return None if table.positive is None else table.classes.index(table.positive)
