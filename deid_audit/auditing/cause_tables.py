"""Where a recall gap comes from: recall per label, and the split into mix and same type."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array, csr_array

from deid_audit.auditing.cohorts import Cohort, Notes
from deid_audit.auditing.families import Family
from deid_audit.auditing.settings import AuditSettings
from deid_audit.metrics import (
    FN,
    MEMBER,
    RATES,
    TP,
    Counts,
    Estimate,
    Floats,
    Weights,
    split_recall_gap,
)
from deid_audit.results import CauseRow, LabelRow


def label_rows(
    system: str,
    counts: Counts,
    labels: Sequence[str],
    cohorts: Sequence[Cohort],
    settings: AuditSettings,
) -> list[LabelRow]:
    """Give each group's recall on each label. All of a system's comparisons are one family."""
    family = Family[LabelRow](settings)
    rows = []
    hits, misses = csr_array(counts.label_tp), csr_array(counts.label_fn)
    weights = cohorts[0].notes.weights
    for cohort in cohorts:
        sides = [
            (side.sparse_sums(hits), side.sparse_sums(misses))
            for side in (cohort.notes, cohort.reference)
            if side
        ]
        tp, fn = (sums.sum(axis=0) for sums in sides[0])
        if cohort.reference:
            contributions = _share_missed(*sides[1], weights) - _share_missed(*sides[0], weights)
        for index, label in enumerate(labels):
            recall, *others = _recalls(sides, index, weights)
            row = LabelRow(
                system=system,
                attribute=cohort.attribute,
                group=cohort.group,
                label=label,
                patients=recall.size,
                tp=int(tp[index]),
                fn=int(fn[index]),
                recall=recall.value,
                recall_low=recall.interval[0],
                recall_high=recall.interval[1],
                reference=cohort.reference_name if others else math.nan,
                contribution=contributions[index] if others else math.nan,
                few_errors=recall.has_few_errors,
            )
            for other in others:
                family.add(row, (recall, other), (recall.size, other.size), (cohort.pair, label))
            rows.append(row)
    judged = iter(family.judged())
    return [next(judged) if isinstance(row.reference, str) else row for row in rows]


def cause_rows(
    system: str, counts: Counts, cohorts: Sequence[Cohort], min_patients: int
) -> Iterator[CauseRow]:
    """Split each group's recall gap. A side of under `min_patients` leaves it without intervals."""
    for cohort in cohorts:
        if cohort.reference is None:
            continue
        row = CauseRow(
            system=system,
            attribute=cohort.attribute,
            group=cohort.group,
            reference=cohort.reference_name,
        )
        ours, theirs = _by_label(cohort.notes, counts), _by_label(cohort.reference, counts)
        if ours.any() and theirs.any():
            gap = ours[:, 0].sum() / ours.sum() - theirs[:, 0].sum() / theirs.sum()
            mix, same_type = split_recall_gap(ours, theirs)
            row = replace(row, gap=gap, mix=mix.value, same_type=same_type.value)
            if min(cohort.notes.patients, cohort.reference.patients) >= min_patients:
                row = replace(row, mix_low=mix.low, mix_high=mix.high)
                row = replace(row, same_type_low=same_type.low, same_type_high=same_type.high)
        yield row


def _by_label(notes: Notes, counts: Counts) -> Floats:
    """Add up each patient's TP and FN by label, in the shape (patients, 2, labels)."""
    sums = np.stack([notes.sums(counts.label_tp), notes.sums(counts.label_fn)], axis=1)
    return sums * notes.weights.of_patient[:, None, None] if notes.weights else sums


def _recalls(
    sides: Sequence[tuple[csc_array, csc_array]], label: int, weights: Weights | None
) -> list[Estimate]:
    """Estimate each side's recall on a label. Patients without it change no figure, and go."""
    cells = {
        (number, outcome): (sums, slice(*sums.indptr[label : label + 2]))
        for number, side in enumerate(sides)
        for outcome, sums in zip((TP, FN), side, strict=True)
    }
    # In a drawn sample they stay, as a part of their stratum.
    having = np.full(sides[0][0].shape[0], weights is not None)
    for sums, column in cells.values():
        having[sums.indices[column]] = True
    row_of = np.cumsum(having) - 1
    patients = np.zeros((len(sides), MEMBER + 1, row_of[-1] + 1))
    for place, (sums, column) in cells.items():
        patients[place][row_of[sums.indices[column]]] = sums.data[column]
    return [Estimate(RATES["recall"], each.T, weights) for each in patients]


def _share_missed(hits: csc_array, misses: csc_array, weights: Weights | None) -> Floats:
    """Each label's misses over all the sensitive tokens; together they are the miss rate."""
    worth = weights.of_patient if weights else np.ones(hits.shape[0])
    hit, missed = worth @ hits, worth @ misses
    shares: Floats = missed / (hit.sum() + missed.sum() or math.nan)
    return shares
