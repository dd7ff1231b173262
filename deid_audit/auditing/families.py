"""Comparisons that are corrected together, and the rows that take their answers."""

from collections.abc import Hashable
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from deid_audit.auditing.cohorts import Notes
from deid_audit.auditing.settings import AuditSettings
from deid_audit.metrics import (
    MEMBER,
    RATES,
    Comparison,
    Contrast,
    Estimate,
    Floats,
    Question,
    Share,
    compare,
    compare_counts,
    compare_shares,
    decide,
    judge,
    observed_gap,
    stricter,
)
from deid_audit.results import AnswerRow, AuditComparisonRow

Sides = tuple[Estimate, Estimate]

_Row = TypeVar("_Row", bound=AuditComparisonRow)
_Answer = TypeVar("_Answer", bound=AnswerRow)


class Family(Generic[_Row]):
    """Collects rows whose comparisons are corrected together."""

    def __init__(self, settings: AuditSettings) -> None:
        self._settings = settings
        self._rows: list[tuple[_Row, float, bool]] = []
        self._questions: list[Question] = []

    def add(
        self,
        row: _Row,
        sides: Sides,
        patients: tuple[int, int],
        subject: Hashable,
        check: Sides | None = None,
    ) -> None:
        """Compare a group with its reference, whose sizes are `patients`.

        Rows with one `subject`, whose rates share their odds, are one test. With `check`, a gap
        must also hold between that second pair of sides.
        """
        group, reference = sides
        comparison, is_too_small = _compared(sides, patients, check, self._settings)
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


class OneSidedFamily(Generic[_Answer]):
    """Collects rows that each ask whether a side is worse off. `add` is as that of `Family`."""

    def __init__(self, settings: AuditSettings, sample_size: int) -> None:
        self._settings, self._sample_size = settings, sample_size
        self._rows: list[_Answer] = []
        self._contrasts: list[Contrast] = []

    def add(
        self,
        row: _Answer,
        sides: Sides,
        patients: tuple[int, int],
        subject: Hashable,
        check: Sides | None = None,
    ) -> None:
        comparison, is_too_small = _compared(sides, patients, check, self._settings)
        is_too_small |= not all(side.is_defined for side in sides)
        ours, theirs = (side.summary() for side in sides)
        self._contrasts.append(
            Contrast(subject, ours, theirs, comparison, is_too_small, patients[0])
        )
        self._rows.append(row)

    def decided(self, *, tolerant: bool = True) -> list[_Answer]:
        """Give the rows in their order, with their answers. `tolerant` is as in `decide`."""
        margins = self._settings.margin, self._settings.ratio_margin[1]
        answers = decide(self._contrasts, *margins, tolerant=tolerant)
        return [
            row.decided(contrast, answer, self._sample_size)
            for row, contrast, answer in zip(self._rows, self._contrasts, answers, strict=True)
        ]


def apportioned(group: Notes, reference: Notes, counts: tuple[Floats, Floats]) -> Sides | None:
    """Estimate each side's FN per patient, splitting a patient on both sides by their notes.

    Counted whole on each side, such patients make the side that holds more of their notes seem
    to leak more, even when notes fall into groups at random. None if no patient is shared.
    """
    if not (group.members & reference.members).any():
        return None
    notes = np.stack([side.sums(np.ones(len(side.chosen))) for side in (group, reference)])
    shares = notes / np.maximum(notes.sum(axis=0), 1)
    ours, theirs = (
        Estimate(
            RATES["leaks_per_patient"], np.column_stack([each[:, :MEMBER], share]), group.weights
        )
        for each, share in zip(counts, shares, strict=True)
    )
    return ours, theirs


def _compared(
    sides: Sides, patients: tuple[int, int], check: Sides | None, settings: AuditSettings
) -> tuple[Comparison, bool]:
    """Give the comparison, and whether a side is too small for more than the gap."""
    # A patient with no sensitive token tells nothing about recall.
    telling = [side.size for side in sides if side.rate.is_proportion and side.size]
    if min(*patients, *telling) < settings.min_patients:
        return Comparison(observed_gap(*sides)), True
    group, reference = sides
    if isinstance(group, Share) and isinstance(reference, Share):
        found = compare_shares(group, reference)
        return stricter(found, compare_counts(*check), is_ratio=False) if check else found, False
    return stricter(compare(*sides), compare(*check)) if check else compare(*sides), False
