"""The result of a benchmark: tidy tables that hold no note text."""

from dataclasses import dataclass

import pandas as pd

from deid_audit.results.audit import TABLES as AUDIT_TABLES
from deid_audit.results.audit import CorpusResult


def _typed(dtype: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), dtype)


def _rates(*names: str) -> dict[str, str]:
    return {name + end: "float64" for name in names for end in ("", "_low", "_high")}


_SCORES = (
    _typed("float64", "precision recall f1")
    | _rates("precision", "recall", "f1")
    | _typed("int64", "tp fp fn")
)

# The columns of each table, in order, with their types.
TABLES = {
    "benchmark": _typed("str", "system measure label")
    | _SCORES
    | {"predicted_tp": "int64", "few_errors": "str"},
    "summary": {"system": "str"}
    | _typed("int64", "notes patients")
    | _typed("float64", "typed_f1 span_f1 merged_f1 token_f1")
    | _rates("leak")
    | _typed("float64", "auroc threshold notes_per_second")
    | {"few_errors": "str"},
    "groups": _typed("str", "system attribute group measure")
    | _typed("int64", "notes patients")
    | _SCORES
    | {"few_errors": "str"},
    "thresholds": {"system": "str", "threshold": "float64"}
    | _typed("str", "attribute group")
    | _typed("int64", "patients tp fp fn tn patients_exposed")
    | _rates("recall", "fpr", "precision")
    | {"few_errors": "str"},
    "worst_groups": {"system": "str", "threshold": "float64"}
    | _typed("str", "attribute group")
    | {"patients": "int64"}
    | _rates("recall", "fpr")
    | _typed("float64", "overall_recall overall_fpr")
    | {"few_errors": "str"},
    "attributes": AUDIT_TABLES["attributes"],
    "skipped": AUDIT_TABLES["skipped"],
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
