"""The result of an audit: tidy tables that hold no note text."""

from dataclasses import dataclass

import pandas as pd

from deid_audit.core import UNKNOWN
from deid_audit.metrics import RATES
from deid_audit.results.base import CORPUS_TABLES, CorpusResult, columns, with_intervals
from deid_audit.results.gates import Gate, check_gate, in_scope

_GROUP = columns(str="system attribute group")
_TEST = columns(float64="reference_value gap low high p p_adjusted") | columns(
    str="verdict", Int64="patients_needed", bool="few_errors"
)

TABLES = {
    "groups": _GROUP
    | columns(int64="notes patients tp fp fn tn notes_exposed patients_exposed")
    | columns(float64=with_intervals(*RATES), str="few_errors"),
    "gaps": _GROUP | columns(str="reference metric rate", float64="value") | _TEST,
    "blind_spots": _GROUP
    | columns(str="reference metric harm", float64="value reference_value gap low high p_adjusted")
    | columns(str="rate", float64="rate_gap"),
    "labels": _GROUP
    | columns(str="label", int64="patients tp fn", float64="recall recall_low recall_high")
    | columns(str="reference", float64="contribution")
    | _TEST,
    "causes": _GROUP
    | columns(str="reference", float64="gap mix mix_low mix_high")
    | columns(float64="same_type same_type_low same_type_high"),
    "differences": columns(str="system reference_system attribute group rate", float64="value")
    | _TEST,
    **CORPUS_TABLES,
}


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
