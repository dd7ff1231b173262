"""The result of an audit."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from deid_audit.core import UNKNOWN, InputError
from deid_audit.results.audit_rows import (
    BlindSpotRow,
    CauseRow,
    ChanceRow,
    DecisionRow,
    DifferenceRow,
    ExposureRow,
    GapRow,
    GroupRow,
    HeadToHeadRow,
    LabelRow,
    StratumRow,
)
from deid_audit.results.base import AttributeRow, CorpusResult, Schema, SkippedRow
from deid_audit.results.gates import Gate, GateCheck, check_gate, gap_checks, in_scope, is_narrowed
from deid_audit.results.limits import (
    check_limits,
    max_exposed_check,
    messages,
    min_recall_check,
    no_worse_check,
    unbounded,
)
from deid_audit.results.rows import TableRow, empty_table, rows_of

# The tables that results before format 3 lack.
_LATER_TABLES: dict[str, type[TableRow]] = {
    "exposure": ExposureRow,
    "decision": DecisionRow,
    "head_to_head": HeadToHeadRow,
    "chance_matches": ChanceRow,
    "strata": StratumRow,
    "premarking": DecisionRow,
}


def _no_rows(name: str) -> pd.DataFrame:
    return empty_table(_LATER_TABLES[name])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AuditResult(CorpusResult):
    """What `audit` found. It holds no note text.

    Each table is a DataFrame and a CSV file of that name. docs/results.md lists the columns.

    Args:
        exposure: The patients who have an identifier visible, by tier and kind, in each group.
        decision: Whether each group is worse off in the primary question.
        head_to_head: Whether each system protects worse than each other one.
        chance_matches: With known identifiers, the exposure that is owed to chance.
        strata: With a design, each stratum's patients and weight.
        premarking: With a design, whether the patients annotated without pre-marks fare worse.
        groups: Each system's counts and rates, overall and in each group.
        gaps: Each group against its reference, rate by rate, with verdicts.
        blind_spots: The harms with a gap that their fairness metric does not show.
        labels: Recall on each gold label, in each group and against its reference.
        causes: Each recall gap, split into the mix of labels and the recall on the same label.
        differences: Each system against each one named before it, on the same patients.
        attributes: Where the values of each attribute came from.
        skipped: The notes that `skip_invalid` left out, by group.
        settings: The run's settings, with their defaults filled in.
        date: The day of the run, as `2026-01-31`, or None in a result from before format 3.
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
    exposure: pd.DataFrame = field(default_factory=partial(_no_rows, "exposure"))
    decision: pd.DataFrame = field(default_factory=partial(_no_rows, "decision"))
    head_to_head: pd.DataFrame = field(default_factory=partial(_no_rows, "head_to_head"))
    chance_matches: pd.DataFrame = field(default_factory=partial(_no_rows, "chance_matches"))
    strata: pd.DataFrame = field(default_factory=partial(_no_rows, "strata"))
    premarking: pd.DataFrame = field(default_factory=partial(_no_rows, "premarking"))

    def __repr__(self) -> str:
        names = [system["name"] for system in self.systems]
        return f"<AuditResult of {names} on {self.groups['notes'].iloc[0]} notes>"

    def gate(
        self,
        *,
        fail_on_gap: bool = False,
        require_margin: bool = False,
        max_exposed: float | None = None,
        min_recall: float | None = None,
        no_worse_than: str | None = None,
    ) -> Gate:
        """Apply these gates to every system, or with no argument, those that `audit` was given.

        Args:
            fail_on_gap: Fail if any comparison's verdict is `gap`. A small sample passes this by
                deciding nothing.
            require_margin: Fail unless every comparison of recall is `within_margin`.
            max_exposed: Fail if a larger share of patients has a direct identifier visible,
                overall or in a group of at least `min_patients`.
            min_recall: Fail if recall is lower, overall or in such a group.
            no_worse_than: Fail if another system is shown to protect worse than this one.

        Returns:
            An outcome with `passed`, which is also its truth value, and a message for each gate
            in `messages`. With no gate, it has passed.

        Raises:
            InputError: A share or a name is wrong, or the result is too old for the gate.
        """
        limits = max_exposed, min_recall, no_worse_than
        is_bare = not fail_on_gap and not require_margin and limits == (None, None, None)
        if is_bare and (stated := self.settings.get("gates")):
            return self.gate(**stated)
        gaps = in_scope(self.gaps, self.settings)
        known = self.groups[self.groups["group"] != UNKNOWN].groupby("attribute")["group"].nunique()
        undivided = [name for name in self.settings["by"] if known.get(name, 0) < 2]
        equality = check_gate(
            gaps, undivided, fail_on_gap=fail_on_gap, require_margin=require_margin
        )
        names = [system["name"] for system in self.systems]
        check_limits(names, *limits)
        if "primary" not in self.settings and (max_exposed is not None or no_worse_than):
            raise InputError("this result is from before exposure was counted; audit again")
        checks = [check for name in names for check in self._checks(name, *limits)]
        unseen = self.strata.loc[self.strata["annotated"] == 0, "patients"]
        if (unseen >= self.settings["min_patients"]).any():
            checks = list(map(unbounded, checks))
        is_partial = is_narrowed(self.settings)
        return Gate(
            equality.passed and all(check.passed for check in checks),
            (*equality.messages, *messages(checks, is_partial=is_partial)),
            (*checks, *gap_checks(gaps, names, fail_on_gap, require_margin)),
        )

    def _checks(
        self, system: str, max_exposed: float | None, min_recall: float | None, other: str | None
    ) -> Iterator[GateCheck]:
        least = self.settings["min_patients"]
        if max_exposed is not None:
            exposure = rows_of(self.exposure, ExposureRow, system=system)
            yield max_exposed_check(system, exposure, max_exposed, least)
        if min_recall is not None:
            groups = rows_of(self.groups, GroupRow, system=system)
            yield min_recall_check(system, groups, min_recall, least)
        if other not in (None, system):
            rows = rows_of(self.head_to_head, HeadToHeadRow, system=system, reference_system=other)
            yield no_worse_check(system, rows, str(other))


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
    **_LATER_TABLES,
)
