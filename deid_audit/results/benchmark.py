"""The result of a benchmark: tidy tables that hold no note text."""

from dataclasses import dataclass

import pandas as pd

from deid_audit.results.base import CORPUS_TABLES, CorpusResult, columns, with_intervals

_SCORES = columns(float64="precision recall f1") | columns(
    float64=with_intervals("precision", "recall", "f1"), int64="tp fp fn"
)
_AT_THRESHOLD = columns(str="system", float64="threshold") | columns(str="attribute group")

TABLES = {
    "benchmark": columns(str="system measure label")
    | _SCORES
    | columns(int64="predicted_tp", str="few_errors"),
    "summary": columns(str="system", int64="notes patients")
    | columns(float64="typed_f1 span_f1 merged_f1 token_f1 leak leak_low leak_high")
    | columns(float64="auroc threshold notes_per_second", str="few_errors"),
    "groups": columns(str="system attribute group measure", int64="notes patients")
    | _SCORES
    | columns(str="few_errors"),
    "thresholds": _AT_THRESHOLD
    | columns(int64="patients tp fp fn tn patients_exposed")
    | columns(float64=with_intervals("recall", "fpr", "precision"), str="few_errors"),
    "worst_groups": _AT_THRESHOLD
    | columns(int64="patients", float64=with_intervals("recall", "fpr"))
    | columns(float64="overall_recall overall_fpr", str="few_errors"),
    **CORPUS_TABLES,
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BenchmarkResult(CorpusResult):
    """Each table is also a CSV file of the same name; docs/benchmark.md lists the columns."""

    benchmark: pd.DataFrame
    summary: pd.DataFrame
    groups: pd.DataFrame
    thresholds: pd.DataFrame
    worst_groups: pd.DataFrame

    def __repr__(self) -> str:
        names = [system["name"] for system in self.systems]
        return f"<BenchmarkResult of {names} on {self.summary['notes'].iloc[0]} notes>"
