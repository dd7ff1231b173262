"""The result of an audit, and the rows of its tables."""

from dataclasses import dataclass
from math import nan

import pandas as pd

from deid_audit.core import UNKNOWN
from deid_audit.results.base import AttributeRow, CorpusResult, Schema, SkippedRow
from deid_audit.results.gates import Gate, check_gate, in_scope
from deid_audit.results.rows import ComparisonRow, GroupKey, OptionalCount, OptionalText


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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AuditResult(CorpusResult):
    """What `audit` found. It holds no note text.

    Each table is a DataFrame and a CSV file of that name. docs/results.md lists the columns.

    Args:
        groups: Each system's counts and rates, overall and in each group.
        gaps: Each group against its reference, rate by rate, with verdicts.
        blind_spots: The harms with a gap that their fairness metric does not show.
        labels: Recall on each gold label, in each group and against its reference.
        causes: Each recall gap, split into the mix of labels and the recall on the same label.
        differences: Each system against each one named before it, on the same patients.
        attributes: Where the values of each attribute came from.
        skipped: The notes that `skip_invalid` left out, by group.
        settings: The run's settings, with their defaults filled in.
        seed: The run's seed.
        versions: Those of deid-audit, Python and the numerical libraries.
        inputs: The path and digest of each input.
        systems: The name, SPEC and version of each anonymizer.
        warnings: What a reader should know, in English.
        notices: By a warning's text, its code and values, from which reports translate it.
    """

    groups: pd.DataFrame
    gaps: pd.DataFrame
    blind_spots: pd.DataFrame
    labels: pd.DataFrame
    causes: pd.DataFrame
    differences: pd.DataFrame

    def __repr__(self) -> str:
        names = [system["name"] for system in self.systems]
        return f"<AuditResult of {names} on {self.groups['notes'].iloc[0]} notes>"

    def gate(self, *, fail_on_gap: bool = False, require_margin: bool = False) -> Gate:
        """Apply the gates of `--fail-on-gap` and `--require-margin`.

        Args:
            fail_on_gap: Fail if any comparison's verdict is `gap`. A small sample passes this by
                deciding nothing.
            require_margin: Fail unless every comparison of recall is `within_margin`.

        Returns:
            An outcome with `passed`, which is also its truth value, and a message for each gate
            in `messages`. With no gate, it has passed.
        """
        gaps = in_scope(self.gaps, self.settings)
        known = self.groups[self.groups["group"] != UNKNOWN].groupby("attribute")["group"].nunique()
        undivided = [name for name in self.settings["by"] if known.get(name, 0) < 2]
        return check_gate(gaps, undivided, fail_on_gap=fail_on_gap, require_margin=require_margin)


AUDIT = Schema(
    "audit",
    AuditResult,
    groups=GroupRow,
    gaps=GapRow,
    blind_spots=BlindSpotRow,
    labels=LabelRow,
    causes=CauseRow,
    differences=DifferenceRow,
    attributes=AttributeRow,
    skipped=SkippedRow,
)
