"""Counts and rates per group, and their gaps between groups and between systems."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from deid_audit.auditing.cohorts import Cohort, Notes
from deid_audit.auditing.families import Family, apportioned
from deid_audit.auditing.settings import AuditSettings
from deid_audit.core import UNKNOWN
from deid_audit.metrics import (
    FN,
    GAP,
    GAP_ROWS,
    METRICS,
    RATES,
    Counts,
    Estimate,
    Floats,
    Rate,
)
from deid_audit.results import (
    BlindSpotRow,
    DifferenceRow,
    GapRow,
    GroupRow,
    rate_columns,
)

_PER_PATIENT = "leaks_per_patient"
_BETWEEN_SYSTEMS = [RATES[name] for name in ("recall", "precision", "f1", "fpr", "miss_rate")]


def group_rows(
    system: str,
    tokens: NDArray[np.int64],
    cohorts: Sequence[Cohort],
    measured: Collection[str] = RATES,
) -> Iterator[GroupRow]:
    for cohort in cohorts:
        patients, notes = cohort.notes.matrix(tokens), tokens[cohort.notes.chosen]
        estimates = {
            name: _estimate(rate, patients, cohort.notes, measured) for name, rate in RATES.items()
        }
        tp, fp, fn, tn = notes.sum(axis=0)
        yield GroupRow(
            system=system,
            attribute=cohort.attribute,
            group=cohort.group,
            notes=cohort.notes.count,
            patients=cohort.notes.patients,
            tp=tp,
            fp=fp,
            fn=fn,
            tn=tn,
            notes_exposed=int(np.count_nonzero(notes[:, FN])),
            patients_exposed=int(np.count_nonzero(patients[:, FN])),
            **rate_columns(estimates),
        )


def gap_rows(
    system: str, tokens: NDArray[np.int64], cohorts: Sequence[Cohort], settings: AuditSettings
) -> list[GapRow]:
    """Compare each group with its reference. All of a system's comparisons are one family."""
    family = Family[GapRow](settings)
    for cohort in cohorts:
        if cohort.reference is None:
            continue
        matrices = cohort.notes.matrix(tokens), cohort.reference.matrix(tokens)
        sizes = cohort.notes.patients, cohort.reference.patients
        split, measured = apportioned(cohort.notes, cohort.reference, matrices), settings.measured
        for metric, name in GAP_ROWS:
            ours, theirs = (
                _estimate(RATES[name], each, cohort.notes, measured) for each in matrices
            )
            row = GapRow(
                system=system,
                attribute=cohort.attribute,
                group=cohort.group,
                reference=cohort.reference_name,
                metric=metric,
                rate=name,
                value=ours.value,
            )
            check = split if name == _PER_PATIENT else None
            family.add(row, (ours, theirs), sizes, cohort.pair, check)
    return family.judged()


def blind_spot_rows(gaps: Sequence[GapRow], settings: AuditSettings) -> Iterator[BlindSpotRow]:
    """Find the metrics whose estimated gap is inside the margin while their harm has a `gap`."""
    by_rate = {(row.attribute, row.group, row.rate): row for row in gaps}
    metric_of_harm = {metric.harm: metric for metric in METRICS}
    for harm in gaps:
        if harm.verdict == GAP and (metric := metric_of_harm.get(harm.rate)):
            seen = by_rate[harm.attribute, harm.group, metric.blind_rate].gap
            if settings.margin_for(RATES[metric.blind_rate]).holds(seen):
                yield BlindSpotRow.like(
                    harm,
                    metric=metric.name,
                    harm=metric.harm,
                    rate=metric.blind_rate,
                    rate_gap=seen,
                )


def difference_rows(
    counts: Mapping[str, Counts], cohorts: Sequence[Cohort], settings: AuditSettings
) -> Iterator[DifferenceRow]:
    """Compare each system with each one named before it. A pair of systems is one family."""
    for earlier, later in combinations(counts, 2):
        family = Family[DifferenceRow](settings)
        for cohort in cohorts:
            if cohort.group == UNKNOWN:
                continue
            notes = cohort.notes
            matrices = notes.matrix(counts[later].tokens), notes.matrix(counts[earlier].tokens)
            for rate in _BETWEEN_SYSTEMS:
                ours, theirs = (
                    _estimate(rate, each, notes, settings.measured) for each in matrices
                )
                row = DifferenceRow(
                    system=later,
                    reference_system=earlier,
                    attribute=cohort.attribute,
                    group=cohort.group,
                    rate=rate.name,
                    value=ours.value,
                )
                family.add(row, (ours, theirs), (notes.patients, notes.patients), notes.identity)
        yield from family.judged()


def _estimate(rate: Rate, patients: Floats, notes: Notes, measured: Collection[str]) -> Estimate:
    counts = patients if rate.name in measured else np.zeros_like(patients)
    return Estimate(rate, counts, notes.weights)
