"""The result of a probe: tidy tables that hold no note text and none of the user's names."""

from dataclasses import dataclass
from math import nan

import pandas as pd

from deid_audit.results.base import ResultMetadata, Schema
from deid_audit.results.gates import Gate, check_gate
from deid_audit.results.rows import OptionalText, TableRow


class ProbeRow(TableRow):
    """A row of `probes`: one level against its factor's reference, whose own row has no test."""

    system: str
    factor: str
    level: str
    reference: str
    recall: float
    gap: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    p_adjusted: float = nan
    verdict: OptionalText = nan
    recall_low: float
    recall_high: float
    reference_recall: float
    templates: int
    names: int
    notes: int
    notes_exposed: int
    tp: int
    fn: int


class FactorRow(TableRow):
    """A row of `factors`: how far apart a factor's levels are. A tie names no level."""

    system: str
    factor: str
    levels: int
    pooled_recall: float
    mean_absolute_gap: float
    spread: float
    best_level: OptionalText
    worst_level: OptionalText


class PartRow(TableRow):
    """A row of `parts`: a level's recall on one part of an identifier."""

    system: str
    factor: str
    level: str
    part: str
    tp: int
    fn: int
    recall: float


class NameRow(TableRow):
    """A row of `names`: a shipped name that leaked."""

    system: str
    name: str
    name_list: str
    part: str
    mentions: int
    missed: int
    miss_rate: float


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


PROBE = Schema(
    "probe",
    ProbeResult,
    probes=ProbeRow,
    factors=FactorRow,
    parts=PartRow,
    names=NameRow,
)
