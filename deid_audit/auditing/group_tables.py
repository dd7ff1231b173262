"""Counts and rates per group, the gaps between groups, and the blind spots."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from deid_audit.auditing.cohorts import Cohort, Notes
from deid_audit.auditing.family import Family, estimate
from deid_audit.auditing.settings import AuditSettings
from deid_audit.metrics import (
    COUNT_NAMES,
    FN,
    GAP,
    GAP_ROWS,
    MEMBER,
    METRICS,
    RATES,
    Estimate,
    Floats,
)
from deid_audit.results import Row

_PER_PATIENT = "leaks_per_patient"


def group_rows(
    system: str, tokens: NDArray[np.int64], cohorts: Sequence[Cohort], settings: AuditSettings
) -> list[Row]:
    rows = []
    for cohort in cohorts:
        patients, notes = cohort.notes.matrix(tokens), tokens[cohort.notes.chosen]
        estimates = {name: estimate(rate, patients, settings) for name, rate in RATES.items()}
        row: Row = cohort.heading(system) | {
            "notes": cohort.notes.count,
            "patients": cohort.notes.patients,
            **dict(zip(COUNT_NAMES, notes.sum(axis=0), strict=True)),
            "notes_exposed": np.count_nonzero(notes[:, FN]),
            "patients_exposed": np.count_nonzero(patients[:, FN]),
            "few_errors": " ".join(name for name, e in estimates.items() if e.has_few_errors)
            or None,
        }
        for name, each in estimates.items():
            low, high = each.interval
            row |= {name: each.value, f"{name}_low": low, f"{name}_high": high}
        rows.append(row)
    return rows


def gap_rows(
    system: str, tokens: NDArray[np.int64], cohorts: Sequence[Cohort], settings: AuditSettings
) -> list[Row]:
    family = Family(settings)
    for cohort in cohorts:
        if cohort.reference is None:
            continue
        ours, theirs = cohort.notes.matrix(tokens), cohort.reference.matrix(tokens)
        heading = cohort.heading(system) | {"reference": cohort.reference_name}
        apportioned = _apportioned(cohort.notes, cohort.reference, (ours, theirs))
        for metric, name in GAP_ROWS:
            family.add(
                heading | {"metric": metric, "rate": name},
                (estimate(RATES[name], ours, settings), estimate(RATES[name], theirs, settings)),
                (cohort.notes.patients, cohort.reference.patients),
                cohort.pair,
                apportioned if name == _PER_PATIENT else None,
            )
    return family.judged()


def _apportioned(
    group: Notes, reference: Notes, matrices: tuple[Floats, Floats]
) -> tuple[Estimate, Estimate] | None:
    """Leaks per patient, with a patient who is on both sides split by their number of notes.

    Counted whole on each side, such patients make the side that holds more of their notes seem
    to leak more, even when notes fall into groups at random.
    """
    if not (matrices[0][:, MEMBER] * matrices[1][:, MEMBER]).any():
        return None
    notes = np.stack([side.sums(np.ones(len(side.chosen))) for side in (group, reference)])
    shares = notes / np.maximum(notes.sum(axis=0), 1)
    ours, theirs = (
        Estimate(RATES[_PER_PATIENT], np.column_stack([matrix[:, :MEMBER], share]))
        for matrix, share in zip(matrices, shares, strict=True)
    )
    return ours, theirs


def blind_spot_rows(gaps: Sequence[Row], settings: AuditSettings) -> list[Row]:
    """Metrics whose estimated gap is inside the margin while their harm's verdict is `gap`."""
    by_rate = {(row["attribute"], row["group"], row["rate"]): row for row in gaps}
    metric_of_harm = {metric.harm: metric for metric in METRICS}
    rows = []
    for harm in gaps:
        if harm["verdict"] == GAP and (metric := metric_of_harm.get(harm["rate"])):
            seen = by_rate[harm["attribute"], harm["group"], metric.blind_rate]["gap"]
            if settings.margin_for(RATES[metric.blind_rate]).holds(seen):
                names = {"metric": metric.name, "harm": metric.harm, "rate": metric.blind_rate}
                rows.append(harm | names | {"rate_gap": seen})
    return rows
