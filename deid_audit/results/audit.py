"""The result of an audit: tidy tables that hold no note text."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from deid_audit.core import UNKNOWN
from deid_audit.metrics import RATES
from deid_audit.results.gates import Gate, check_gate, in_scope

Row = dict[str, Any]


def _columns(**names_by_type: str) -> dict[str, str]:
    return {name: dtype for dtype, names in names_by_type.items() for name in names.split()}


_GROUP = _columns(str="system attribute group")
_TEST = (
    _columns(float64="reference_value gap low high p p_adjusted")
    | _columns(str="verdict", Int64="patients_needed")
    | _columns(bool="few_errors")
)
_RATES = " ".join(f"{rate} {rate}_low {rate}_high" for rate in RATES)

# The columns of each table, in order, with their types.
TABLES = {
    "groups": _GROUP
    | _columns(int64="notes patients tp fp fn tn notes_exposed patients_exposed", float64=_RATES)
    | _columns(str="few_errors"),
    "gaps": _GROUP | _columns(str="reference metric rate", float64="value") | _TEST,
    "blind_spots": _GROUP
    | _columns(str="reference metric harm", float64="value reference_value gap low high p_adjusted")
    | _columns(str="rate", float64="rate_gap"),
    "labels": _GROUP
    | _columns(str="label", int64="patients tp fn", float64="recall recall_low recall_high")
    | _columns(str="reference", float64="contribution")
    | _TEST,
    "causes": _GROUP
    | _columns(str="reference", float64="gap mix mix_low mix_high")
    | _columns(float64="same_type same_type_low same_type_high"),
    "differences": _columns(str="system reference_system attribute group rate", float64="value")
    | _TEST,
    "attributes": _columns(str="attribute source", int64="from_table from_corpus from_gold_spans")
    | _columns(int64="unknown contradictory sources_disagree"),
    "skipped": _columns(str="attribute group", int64="notes"),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ResultMetadata:
    """What every result says of how it was made."""

    settings: dict[str, Any]
    seed: int
    versions: dict[str, str]
    inputs: dict[str, Any]
    systems: list[dict[str, Any]]
    warnings: list[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CorpusResult(ResultMetadata):
    """A result on annotated notes also says how they were grouped, and which were left out."""

    attributes: pd.DataFrame
    skipped: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AuditResult(CorpusResult):
    """Each table is also a CSV file of the same name; docs/results.md lists the columns."""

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
        """The outcome of `--fail-on-gap` and `--require-margin`."""
        gaps = in_scope(self.gaps, self.settings)
        known = self.groups[self.groups["group"] != UNKNOWN].groupby("attribute")["group"].nunique()
        undivided = [name for name in self.settings["by"] if known.get(name, 0) < 2]
        return check_gate(gaps, undivided, fail_on_gap=fail_on_gap, require_margin=require_margin)
