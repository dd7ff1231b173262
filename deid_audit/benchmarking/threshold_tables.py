"""What each threshold would do to each group, and the group that it would serve worst."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from deid_audit.auditing import Cohort
from deid_audit.benchmarking.fold import Tally
from deid_audit.benchmarking.score_tables import rate_cells
from deid_audit.core import UNKNOWN
from deid_audit.metrics import COUNT_NAMES, FN, RATES, Estimate
from deid_audit.results import Row

_RATES = [RATES[name] for name in ("recall", "fpr", "precision")]


def threshold_rows(
    tally: Tally, thresholds: Sequence[float], cohorts: Sequence[Cohort]
) -> list[Row]:
    if not tally.by_threshold:
        return []
    counts = np.concatenate(tally.by_threshold)
    rows = []
    for index, threshold in enumerate(thresholds):
        for cohort in cohorts:
            patients = cohort.notes.sums(counts[:, index])
            rows.append(
                cohort.heading(tally.system.name)
                | {"threshold": threshold, "patients": cohort.notes.patients}
                | dict(zip(COUNT_NAMES, patients.sum(axis=0).astype(int), strict=True))
                | {"patients_exposed": np.count_nonzero(patients[:, FN])}
                | rate_cells({rate.name: Estimate(rate, patients) for rate in _RATES})
            )
    return rows


def worst_rows(rows: Sequence[Row], min_patients: int) -> list[Row]:
    """At each threshold, the known group of enough patients that has the lowest recall."""
    worst = []
    for _, (total, *groups) in groupby(rows, lambda row: row["threshold"]):
        eligible = [
            row
            for row in groups
            if row["group"] != UNKNOWN and row["patients"] >= min_patients and row["tp"] + row["fn"]
        ]
        if eligible:
            lowest = min(eligible, key=lambda row: (row["recall"], row["recall_low"]))
            worst.append(lowest | {"overall_recall": total["recall"], "overall_fpr": total["fpr"]})
    return worst
