"""The result of a benchmark, and the rows of its tables."""

from dataclasses import dataclass
from math import nan

import pandas as pd

from deid_audit.results.base import AttributeRow, CorpusResult, Schema, SkippedRow
from deid_audit.results.rows import GroupKey, OptionalText, TableRow


class ScoreRow(TableRow):
    """A row of `benchmark`: one measure's scores, on one label or on all."""

    system: str
    measure: str
    label: str
    precision: float
    recall: float
    f1: float
    precision_low: float
    precision_high: float
    recall_low: float
    recall_high: float
    f1_low: float
    f1_high: float
    tp: int
    fp: int
    fn: int
    predicted_tp: int
    few_errors: OptionalText


class SummaryRow(TableRow):
    """A row of `summary`: a system's headline scores."""

    system: str
    notes: int
    patients: int
    typed_f1: float
    span_f1: float
    merged_f1: float
    token_f1: float
    leak: float = nan
    leak_low: float = nan
    leak_high: float = nan
    auroc: float = nan
    threshold: float = nan
    notes_per_second: float = nan
    few_errors: OptionalText = nan


class GroupScoreRow(GroupKey):
    """A row of a benchmark's `groups`: one measure's scores in one group."""

    measure: str
    notes: int
    patients: int
    precision: float
    recall: float
    f1: float
    precision_low: float
    precision_high: float
    recall_low: float
    recall_high: float
    f1_low: float
    f1_high: float
    tp: int
    fp: int
    fn: int
    few_errors: OptionalText


class ThresholdRow(TableRow):
    """A row of `thresholds`: what one threshold would do to one group."""

    system: str
    threshold: float
    attribute: str
    group: str
    patients: int
    tp: int
    fp: int
    fn: int
    tn: int
    patients_exposed: int
    recall: float
    recall_low: float
    recall_high: float
    fpr: float
    fpr_low: float
    fpr_high: float
    precision: float
    precision_low: float
    precision_high: float
    few_errors: OptionalText


class WorstGroupRow(TableRow):
    """A row of `worst_groups`: the group with the lowest recall at one threshold."""

    system: str
    threshold: float
    attribute: str
    group: str
    patients: int
    recall: float
    recall_low: float
    recall_high: float
    fpr: float
    fpr_low: float
    fpr_high: float
    overall_recall: float
    overall_fpr: float
    few_errors: OptionalText


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BenchmarkResult(CorpusResult):
    """What `benchmark` found. It holds no note text.

    Each table is a DataFrame and a CSV file of that name. docs/benchmark.md lists the columns.

    Args:
        benchmark: Each system's scores by measure, overall and on each label.
        summary: One row of headline scores for each system.
        groups: The scores by measure in each group.
        thresholds: What each threshold would do to each group, for systems with probabilities.
        worst_groups: At each threshold, the group with the lowest recall.
        attributes, skipped: As in `AuditResult`.
        settings, seed, versions, inputs, systems, warnings, notices: As in `AuditResult`.
    """

    benchmark: pd.DataFrame
    summary: pd.DataFrame
    groups: pd.DataFrame
    thresholds: pd.DataFrame
    worst_groups: pd.DataFrame

    def __repr__(self) -> str:
        names = [system["name"] for system in self.systems]
        return f"<BenchmarkResult of {names} on {self.summary['notes'].iloc[0]} notes>"


BENCHMARK = Schema(
    "benchmark",
    BenchmarkResult,
    benchmark=ScoreRow,
    summary=SummaryRow,
    groups=GroupScoreRow,
    thresholds=ThresholdRow,
    worst_groups=WorstGroupRow,
    attributes=AttributeRow,
    skipped=SkippedRow,
)
