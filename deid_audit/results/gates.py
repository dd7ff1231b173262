"""Pass or fail, for continuous integration."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import nan

import pandas as pd

from deid_audit.core import Notice, counted, warn
from deid_audit.metrics import GAP, RATES, TOO_SMALL, UNDEFINED, WITHIN_MARGIN


@dataclass(frozen=True)
class GateCheck:
    """One gate on one system, as a report words it."""

    # An argument of `AuditResult.gate`, and its value.
    gate: str
    system: str
    limit: float | str
    passed: bool
    # False for a pass that the intervals do not bear out, and where nothing could be checked.
    is_certain: bool = False
    # The worst group and its figure. Empty for the gates on gaps, and where nothing was checked.
    attribute: str = ""
    group: str = ""
    question: str = ""
    value: float = nan
    # The worst end of any group's interval; for `no_worse_than`, the other system's value.
    bound: float = nan


@dataclass(frozen=True)
class Gate:
    """The outcome of a result's gates: true if all passed, with a message for each."""

    passed: bool
    messages: tuple[str, ...]
    checks: tuple[GateCheck, ...] = field(default=(), repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.passed


def distinct_rows(gaps: pd.DataFrame) -> pd.DataFrame:
    """Keep one row for each comparison: recall stands under two metrics."""
    return gaps.drop_duplicates(["system", "attribute", "group", "rate"])


def in_scope(gaps: pd.DataFrame, settings: Mapping[str, object]) -> pd.DataFrame:
    """Leave out the rates that an audit with these settings cannot measure."""
    return gaps[gaps["rate"].isin(measured_rates(settings))]


def is_narrowed(settings: Mapping[str, object]) -> bool:
    """Whether an audit with these settings looked for only some identifiers."""
    return any(map(settings.get, ("only_labels", "ignore_labels", "partial_gold")))


def measured_rates(settings: Mapping[str, object]) -> list[str]:
    """A false positive has no label to narrow by, and partial gold tells no ordinary word."""
    if settings.get("partial_gold"):
        return [name for name, rate in RATES.items() if not rate.needs_whole_gold]
    return [name for name, rate in RATES.items() if not (is_narrowed(settings) and rate.needs_fp)]


def gap_checks(
    gaps: pd.DataFrame, systems: Sequence[str], fail_on_gap: bool, require_margin: bool
) -> Iterator[GateCheck]:
    """Apply the gates of `check_gate` to each system by itself."""
    for system in systems:
        rows = gaps[gaps["system"] == system]
        verdicts = set(rows["verdict"])
        if fail_on_gap:
            is_certain = GAP in verdicts or verdicts == {WITHIN_MARGIN}
            yield GateCheck("fail_on_gap", system, True, GAP not in verdicts, is_certain)
        if require_margin:
            recalls = set(rows.loc[rows["rate"] == "recall", "verdict"])
            passed = recalls == {WITHIN_MARGIN}
            yield GateCheck("require_margin", system, True, passed, passed or GAP in recalls)


def check_gate(
    gaps: pd.DataFrame, undivided: Sequence[str] = (), *, fail_on_gap: bool, require_margin: bool
) -> Gate:
    """Apply the gates, and warn where nothing was compared. `undivided` have a single group."""
    rows = distinct_rows(gaps)
    if fail_on_gap or require_margin:
        warn(_nothing_compared(rows, undivided))
    outcomes = []
    if fail_on_gap:
        # Counted by row, as a reader of the CSV file would.
        found = int((gaps["verdict"] == GAP).sum())
        undecided = int((~gaps["verdict"].isin([GAP, WITHIN_MARGIN])).sum())
        summary = f"{found} with a gap and {undecided} undecided"
        outcomes.append(
            ("--fail-on-gap", not found, f"of {counted(len(gaps), 'comparison')}, {summary}")
        )
    if require_margin:
        recall = rows[rows["rate"] == "recall"]
        inside = int((recall["verdict"] == WITHIN_MARGIN).sum())
        # With nothing compared, nothing was shown to be within the margin.
        outcomes.append(
            (
                "--require-margin",
                0 < inside == len(recall),
                f"{inside} of {counted(len(recall), 'recall comparison')} within the margin",
            )
        )
    return Gate(
        all(passed for _, passed, _ in outcomes),
        tuple(f"{flag} {'passed' if ok else 'failed'}: {why}." for flag, ok, why in outcomes),
    )


def _nothing_compared(rows: pd.DataFrame, undivided: Sequence[str]) -> Iterator[Notice]:
    for attribute in dict.fromkeys([*undivided, *rows["attribute"]]):
        verdicts = set(rows.loc[rows["attribute"] == attribute, "verdict"])
        if attribute in undivided:
            cause = Notice("no_two_groups")
        elif not verdicts <= {TOO_SMALL, UNDEFINED}:
            continue
        elif TOO_SMALL in verdicts:
            cause = Notice("groups_too_small")
        else:
            cause = Notice("rates_undefined")
        yield Notice("gate_compared_nothing", attribute=attribute, cause=cause)
