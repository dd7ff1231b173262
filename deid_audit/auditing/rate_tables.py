"""Counts and rates per group, and their gaps between groups and between systems."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deid_audit.auditing.cohorts import Cohort, Notes
from deid_audit.auditing.settings import AuditSettings
from deid_audit.core import UNKNOWN
from deid_audit.metrics import (
    FN,
    GAP,
    GAP_ROWS,
    MEMBER,
    METRICS,
    RATES,
    Comparison,
    Counts,
    Estimate,
    Floats,
    Question,
    Rate,
    compare,
    judge,
    observed_gap,
    stricter,
)
from deid_audit.results import (
    AuditComparisonRow,
    BlindSpotRow,
    DifferenceRow,
    GapRow,
    GroupRow,
    rate_columns,
)

_PER_PATIENT = "leaks_per_patient"
_BETWEEN_SYSTEMS = [RATES[name] for name in ("recall", "precision", "f1", "fpr", "miss_rate")]

_Row = TypeVar("_Row", bound=AuditComparisonRow)


class Family(Generic[_Row]):
    """Collects rows whose comparisons are corrected together."""

    def __init__(self, settings: AuditSettings) -> None:
        self._settings = settings
        self._rows: list[tuple[_Row, float, bool]] = []
        self._questions: list[Question] = []

    def add(
        self,
        row: _Row,
        sides: tuple[Estimate, Estimate],
        patients: tuple[int, int],
        subject: Hashable,
        check: tuple[Estimate, Estimate] | None = None,
    ) -> None:
        """Compare a group with its reference, whose sizes are `patients`.

        Rows with one `subject`, whose rates share their odds, are one test. With `check`, a gap
        must also hold between that second pair of sides.
        """
        group, reference = sides
        # A patient with no sensitive token tells nothing about recall.
        telling = [side.size for side in sides if side.rate.is_proportion and side.size]
        is_too_small = min(*patients, *telling) < self._settings.min_patients
        if is_too_small:
            comparison = Comparison(observed_gap(group, reference))
        else:
            comparison = stricter(compare(*sides), compare(*check)) if check else compare(*sides)
        key, margin = (subject, group.rate.odds_key), self._settings.margin_for(group.rate)
        self._questions.append(Question(key, comparison, margin, is_too_small, patients[0]))
        few_errors = group.has_few_errors or reference.has_few_errors
        self._rows.append((row, reference.value, few_errors))

    def judged(self) -> list[_Row]:
        """Give the rows in their order, with their verdicts."""
        answers = judge(self._questions, keys_agree=True)
        return [
            row.answered(
                answer,
                reference_value=reference_value,
                patients_needed=answer.patients_needed or pd.NA,
                few_errors=few_errors,
            )
            for (row, reference_value, few_errors), answer in zip(self._rows, answers, strict=True)
        ]


def group_rows(
    system: str, tokens: NDArray[np.int64], cohorts: Sequence[Cohort], *, is_narrowed: bool = False
) -> Iterator[GroupRow]:
    for cohort in cohorts:
        patients, notes = cohort.notes.matrix(tokens), tokens[cohort.notes.chosen]
        estimates = {name: _estimate(rate, patients, is_narrowed) for name, rate in RATES.items()}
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
        apportioned = _apportioned(cohort.notes, cohort.reference, matrices)
        for metric, name in GAP_ROWS:
            ours, theirs = (_estimate(RATES[name], each, settings.is_narrowed) for each in matrices)
            row = GapRow(
                system=system,
                attribute=cohort.attribute,
                group=cohort.group,
                reference=cohort.reference_name,
                metric=metric,
                rate=name,
                value=ours.value,
            )
            check = apportioned if name == _PER_PATIENT else None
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
                ours, theirs = (_estimate(rate, each, settings.is_narrowed) for each in matrices)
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


def _estimate(rate: Rate, patients: Floats, is_narrowed: bool) -> Estimate:
    # A false positive has no gold label, so a narrowed audit has no rate with FP in it.
    return Estimate(rate, np.zeros_like(patients) if is_narrowed and rate.needs_fp else patients)


def _apportioned(
    group: Notes, reference: Notes, matrices: tuple[Floats, Floats]
) -> tuple[Estimate, Estimate] | None:
    """Estimate leaks per patient, splitting a patient on both sides by their number of notes.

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
