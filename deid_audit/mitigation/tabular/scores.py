"""A classifier's rates overall and per group, and their change between two ways of training."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr

from deid_audit.core import ALL, UNKNOWN
from deid_audit.metrics import Comparison, Floats, Spread, seed_spread, t_quantile, widened
from deid_audit.mitigation.tabular.rates import TABLE_RATES, Score, mean_score, scores
from deid_audit.mitigation.tabular.table import LabelledTable, Positions


def score_table(table: LabelledTable, probabilities: Floats) -> pd.DataFrame:
    """A row is given its likeliest class. The four counts are empty without a positive class."""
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
    """Each side has the probabilities of each seed. Its value is the mean over the seeds.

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
    reach = t_quantile(size - 1) * error
    return Comparison(gap, gap - reach, gap + reach, float(2 * stdtr(size - 1, -abs(gap) / error)))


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
