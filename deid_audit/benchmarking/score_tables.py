"""Precision, recall and F1 per label and per group, and one line for each system."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers import LiveAdapter, ScoringAdapter
from deid_audit.auditing import Cohort, Notes
from deid_audit.benchmarking.fold import MEASURES, Tally
from deid_audit.core import ALL
from deid_audit.metrics import FN, FP, PREDICTED_TP, RATES, TN, TP, Estimate, Rate
from deid_audit.metrics.auroc import auroc
from deid_audit.results import Row

_PRECISION = Rate("precision", (PREDICTED_TP,), (FP,))
# Spans have no true negatives, so that column holds the sentences.
_LEAK = Rate("leak", (FN,), (TN,), is_proportion=False)


def label_rows(tally: Tally, labels: Sequence[str], notes: Notes) -> list[Row]:
    rows = []
    for measure in MEASURES:
        heading = {"system": tally.system.name, "measure": measure}
        rows.append(heading | {"label": ALL} | _scores(tally.total(measure), notes))
        rows += [
            heading | {"label": label} | _scores(counts, notes)
            for label, counts in zip(labels, tally.by_label(measure), strict=True)
            if counts.any()
        ]
    return rows


def group_rows(tally: Tally, cohorts: Sequence[Cohort]) -> list[Row]:
    totals = {measure: tally.total(measure) for measure in MEASURES}
    return [
        cohort.heading(tally.system.name)
        | {"measure": measure, "notes": cohort.notes.count, "patients": cohort.notes.patients}
        | _scores(counts, cohort.notes)
        for cohort in cohorts
        for measure, counts in totals.items()
    ]


def summary_row(
    tally: Tally, scores: Sequence[Row], notes: Notes, sentences: Sequence[int] | None
) -> Row:
    system = tally.system
    row: Row = {"system": system.name, "notes": notes.count, "patients": notes.patients}
    row |= {f"{each['measure']}_f1": each["f1"] for each in scores if each["label"] == ALL}
    if sentences is not None and not tally.lacks_labels:
        counts = tally.total("typed")
        counts[:, TN] = sentences
        row |= rate_cells({"leak": Estimate(_LEAK, notes.sums(counts))})
    if tally.histogram is not None:
        row["auroc"] = auroc(tally.histogram)
    if isinstance(system, ScoringAdapter):
        row["threshold"] = system.threshold
    if isinstance(system, LiveAdapter) and tally.seconds:
        row["notes_per_second"] = notes.count / tally.seconds
    return row


def rate_cells(estimates: Mapping[str, Estimate]) -> Row:
    row: Row = {}
    for name, estimate in estimates.items():
        low, high = estimate.interval
        row |= {name: estimate.value, f"{name}_low": low, f"{name}_high": high}
    rough = [name for name, estimate in estimates.items() if estimate.has_few_errors]
    return row | {"few_errors": " ".join(rough) or None}


def _scores(counts: NDArray[np.int64], notes: Notes) -> Row:
    patients = notes.sums(counts)
    totals = patients.sum(axis=0).astype(int)
    rates = {"precision": _PRECISION, "recall": RATES["recall"], "f1": RATES["f1"]}
    row = rate_cells({name: Estimate(rate, patients) for name, rate in rates.items()})
    if totals[TP] != totals[PREDICTED_TP]:
        # Some hits carry another label on the other side, so precision and recall count different
        # hits. Combining their bounds errs on the wide side.
        for end in ("", "_low", "_high"):
            row[f"f1{end}"] = _harmonic_mean(row[f"precision{end}"], row[f"recall{end}"])
    return row | dict(zip(("tp", "fp", "fn", "predicted_tp"), totals, strict=True))


def _harmonic_mean(first: float, second: float) -> float:
    if math.isnan(first + second):
        return math.nan
    return 2 * first * second / (first + second) if first + second else 0.0
