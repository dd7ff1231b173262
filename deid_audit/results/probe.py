"""The result of a probe, and the rows of its tables."""

from dataclasses import dataclass
from math import nan
from typing import Any

import pandas as pd

from deid_audit.results.base import ResultMetadata, Schema
from deid_audit.results.gates import Gate, check_gate
from deid_audit.results.rows import AnsweredRow, OptionalText, TableRow


class ProbeRow(AnsweredRow):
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
    # The part whose own test gave the verdict, where the pooled recall alone would give another.
    decided_by: OptionalText = nan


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


class PartRow(AnsweredRow):
    """A row of `parts`: a level's recall on one part, tested if that is an identifier by itself."""

    system: str
    factor: str
    level: str
    part: str
    tp: int
    fn: int
    recall: float
    gap: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    p_adjusted: float = nan
    verdict: OptionalText = nan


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
    """What `probe` found. It holds no note text and none of the user's names.

    Each table is a DataFrame and a CSV file of that name. docs/probes.md lists the columns.

    Args:
        probes: Each level's recall, against that of its factor's reference, with verdicts.
        factors: How far apart the levels of each factor are.
        parts: Each level's recall on each part of an identifier, such as the surname. Those
            of `id-country` have verdicts too.
        names: The shipped names that leaked, the worst first.
        settings, seed, versions, inputs, systems, warnings, notices: As in `AuditResult`.
    """

    probes: pd.DataFrame
    factors: pd.DataFrame
    parts: pd.DataFrame
    names: pd.DataFrame

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickles of earlier releases lack the tests of parts.
        for name, types in PROBE.tables.items():
            new = {column: kind for column, kind in types.items() if column not in state[name]}
            state[name] = state[name].assign(**dict.fromkeys(new, nan)).astype(new)
        super().__setstate__(state)

    def __repr__(self) -> str:
        names = [system["name"] for system in self.systems]
        return f"<ProbeResult of {names} on {self.settings['notes']} notes>"

    def gate(self, *, fail_on_gap: bool = False, require_margin: bool = False) -> Gate:
        """Apply the gates of `--fail-on-gap` and `--require-margin`.

        Args:
            fail_on_gap: Fail if any comparison's verdict is `gap`. A small sample passes this by
                deciding nothing.
            require_margin: Fail unless every comparison is `within_margin`.

        Returns:
            An outcome with `passed`, which is also its truth value, and a message for each gate
            in `messages`. With no gate, it has passed.
        """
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
