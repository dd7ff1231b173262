"""The result of a probe: tidy tables that hold no note text and none of the user's names."""

from dataclasses import dataclass

import pandas as pd

from deid_audit.results.audit import ResultMetadata
from deid_audit.results.gates import Gate, check_gate


def _typed(dtype: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), dtype)


# The columns of each table, in order, with their types.
TABLES = {
    "probes": _typed("str", "system factor level reference")
    | _typed("float64", "recall gap low high p p_adjusted")
    | _typed("str", "verdict")
    | _typed("float64", "recall_low recall_high reference_recall")
    | _typed("int64", "templates names notes notes_exposed tp fn"),
    "factors": _typed("str", "system factor")
    | _typed("int64", "levels")
    | _typed("float64", "pooled_recall mean_absolute_gap spread")
    | _typed("str", "best_level worst_level"),
    "parts": _typed("str", "system factor level part")
    | _typed("int64", "tp fn")
    | _typed("float64", "recall"),
    "names": _typed("str", "system name name_list part")
    | _typed("int64", "mentions missed")
    | _typed("float64", "miss_rate"),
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
