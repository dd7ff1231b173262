"""The rows of an audit's tables."""

from dataclasses import replace
from math import nan
from typing import Self

import pandas as pd

from deid_audit.core import ALL
from deid_audit.identifiers import COUNTED_TIERS
from deid_audit.metrics import TWO_OR_MORE, Answer, Contrast, rounded_up
from deid_audit.results.rows import ComparisonRow, GroupKey, OptionalCount, OptionalText, TableRow


class GroupRow(GroupKey):
    """A row of `groups`: a group's counts, and each of `RATES` with its interval."""

    notes: int
    patients: int
    tp: int
    fp: int
    fn: int
    tn: int
    notes_exposed: int
    patients_exposed: int
    recall: float
    recall_low: float
    recall_high: float
    precision: float
    precision_low: float
    precision_high: float
    f1: float
    f1_low: float
    f1_high: float
    fpr: float
    fpr_low: float
    fpr_high: float
    npv: float
    npv_low: float
    npv_high: float
    fn_fp_ratio: float
    fn_fp_ratio_low: float
    fn_fp_ratio_high: float
    miss_rate: float
    miss_rate_low: float
    miss_rate_high: float
    leaks_per_patient: float
    leaks_per_patient_low: float
    leaks_per_patient_high: float
    loss_rate: float
    loss_rate_low: float
    loss_rate_high: float
    omission_rate: float
    omission_rate_low: float
    omission_rate_high: float
    few_errors: OptionalText


class AuditComparisonRow(ComparisonRow):
    """The last columns of `gaps`, `labels` and `differences`."""

    patients_needed: OptionalCount = pd.NA
    few_errors: bool = False


class GapRow(GroupKey, AuditComparisonRow):
    """A row of `gaps`: one rate of a group against its reference."""

    reference: str
    metric: str
    rate: str
    value: float


class BlindSpotRow(GroupKey):
    """A row of `blind_spots`: a gap in a harm that its metric's rate does not show."""

    reference: str
    metric: str
    harm: str
    value: float
    reference_value: float
    gap: float
    low: float
    high: float
    p_adjusted: float
    rate: str
    rate_gap: float


class LabelRow(GroupKey, AuditComparisonRow):
    """A row of `labels`: a group's recall on one gold label."""

    label: str
    patients: int
    tp: int
    fn: int
    recall: float
    recall_low: float
    recall_high: float
    reference: OptionalText = nan
    contribution: float = nan


class CauseRow(GroupKey):
    """A row of `causes`: a recall gap, split into mix and same type."""

    reference: str
    gap: float = nan
    mix: float = nan
    mix_low: float = nan
    mix_high: float = nan
    same_type: float = nan
    same_type_low: float = nan
    same_type_high: float = nan


class DifferenceRow(AuditComparisonRow):
    """A row of `differences`: one rate of two systems, on the same patients."""

    system: str
    reference_system: str
    attribute: str
    group: str
    rate: str
    value: float


class ExposureRow(GroupKey, AuditComparisonRow):
    """A row of `exposure`: a group's patients who have one tier or kind of identifier visible."""

    tier: str
    kind: str
    patients: int
    patients_exposed: int
    share: float
    # Of the share. The gap's interval is `gap_low` to `gap_high`.
    low: float
    high: float
    # Those whose notes hold such an identifier, hidden or not.
    patients_with: int
    # Those of the warehouse that the patients stand for, if they have weights.
    patients_represented: float = nan
    reference: OptionalText = nan
    gap_low: float = nan
    gap_high: float = nan

    def answered(self, answer: Answer, **others: object) -> Self:
        judged = super().answered(answer, gap_low=answer.low, gap_high=answer.high, **others)
        return replace(judged, low=self.low, high=self.high)


class AnswerRow(TableRow):
    """The last columns of a row that asks whether one side is worse off than another."""

    value: float = nan
    reference_value: float = nan
    # A ratio for `miss_rate`, and else a difference.
    gap: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    p_adjusted: float = nan
    answer: str = ""
    patients: int = 0
    # To settle a `cannot_tell`: in the group, and in a whole sample that grows in step.
    patients_needed: OptionalCount = pd.NA
    sample_needed: OptionalCount = pd.NA

    def decided(self, contrast: Contrast, answer: Answer, sample_size: int) -> Self:
        """Copy the row, with what `decide` said of it."""
        needed = answer.patients_needed
        return replace(
            self,
            **{name: getattr(answer, name) for name in ("gap", "low", "high", "p", "p_adjusted")},
            value=contrast.group.value,
            reference_value=contrast.reference.value,
            answer=answer.verdict,
            patients=contrast.patients,
            patients_needed=needed or pd.NA,
            sample_needed=rounded_up(needed * sample_size / contrast.patients) if needed else pd.NA,
        )


class DecisionRow(GroupKey, AnswerRow):
    """A row of `decision` or `premarking`: whether a group is worse off than its reference."""

    question: str
    reference: str


class HeadToHeadRow(AnswerRow):
    """A row of `head_to_head`: whether a system protects a group worse than another does."""

    system: str
    reference_system: str
    attribute: str
    group: str
    question: str


class ChanceRow(GroupKey):
    """A row of `chance_matches`: what another patient's identifiers find in a group's notes."""

    patients: int
    patients_matched: int
    # Those who would pass for exposed in a direct identifier.
    patients_exposed: int
    share: float
    low: float
    high: float


class StratumRow(TableRow):
    """A row of `strata`: the patients of one stratum of a drawn sample."""

    stratum: str
    patients: int
    drawn: int
    annotated: int
    weight: float


def tier_and_kind(question: str) -> tuple[str, str]:
    """Name the row of `exposure` that a question other than `miss_rate` is about."""
    if question in COUNTED_TIERS.values():
        return question, ALL
    return "quasi" if question == TWO_OR_MORE else COUNTED_TIERS[question], question
