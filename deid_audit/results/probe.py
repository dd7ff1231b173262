"""The result of a probe: tidy tables that hold no note text and none of the user's names."""

from dataclasses import dataclass

import pandas as pd

from deid_audit.results.base import ResultMetadata, columns
from deid_audit.results.gates import Gate, check_gate

TABLES = {
    "probes": columns(str="system factor level reference")
    | columns(float64="recall gap low high p p_adjusted", str="verdict")
    | columns(float64="recall_low recall_high reference_recall")
    | columns(int64="templates names notes notes_exposed tp fn"),
    "factors": columns(str="system factor", int64="levels")
    | columns(float64="pooled_recall mean_absolute_gap spread", str="best_level worst_level"),
    "parts": columns(str="system factor level part", int64="tp fn", float64="recall"),
    "names": columns(
        str="system name name_list part", int64="mentions missed", float64="miss_rate"
    ),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ProbeResult(ResultMetadata):
    """Each table is also a CSV file of the same name; docs/probes.md lists the columns."""

    probes: pd.DataFrame
    factors: pd.DataFrame
    parts: pd.DataFrame
    names: pd.DataFrame

    def __repr__(self) -> str:
        names = [system["name"] for system in self.systems]
        return f"<ProbeResult of {names} on {self.settings['notes']} notes>"

    def gate(self, *, fail_on_gap: bool = False, require_margin: bool = False) -> Gate:
        """The outcome of `--fail-on-gap` and `--require-margin`."""
        compared = self.probes[self.probes["level"] != self.probes["reference"]]
        gaps = compared.rename(columns={"factor": "attribute", "level": "group"})
        return check_gate(
            gaps.assign(rate="recall"), fail_on_gap=fail_on_gap, require_margin=require_margin
        )
