"""The gates on how well a system protects: `--max-exposed`, `--min-recall`, `--no-worse-than`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from deid_audit.core import ALL, InputError, listing
from deid_audit.metrics import NOT_WORSE, TOO_SMALL, WORSE_OFF
from deid_audit.results.audit_rows import ExposureRow, GroupRow, HeadToHeadRow
from deid_audit.results.gates import GateCheck


@dataclass(frozen=True)
class _Reading:
    """A group's value, and the end of its interval that is nearest to failing."""

    attribute: str
    group: str
    value: float
    bound: float


def max_exposed_check(
    system: str, rows: Sequence[ExposureRow], limit: float, min_patients: int
) -> GateCheck:
    """Hold the share of patients with a direct identifier visible to `limit`."""
    readings = [
        _Reading(row.attribute, row.group, row.share, row.high)
        for row in rows
        if (row.tier, row.kind) == ("direct", ALL)
        and (row.attribute == ALL or row.patients >= min_patients)
    ]
    return _check("max_exposed", system, readings, limit, sign=1)


def min_recall_check(
    system: str, rows: Sequence[GroupRow], limit: float, min_patients: int
) -> GateCheck:
    readings = [
        _Reading(row.attribute, row.group, row.recall, row.recall_low)
        for row in rows
        if not math.isnan(row.recall) and (row.attribute == ALL or row.patients >= min_patients)
    ]
    return _check("min_recall", system, readings, limit, sign=-1)


def no_worse_check(system: str, rows: Sequence[HeadToHeadRow], other: str) -> GateCheck:
    """Fail if any row shows `system` to be worse than `other`, or if none could be tested."""
    tested = [row for row in rows if row.answer != TOO_SMALL]
    if not tested:
        return GateCheck("no_worse_than", system, other, passed=False)
    worse = [row for row in tested if row.answer == WORSE_OFF]
    # The total comes first, and says the most.
    row = (worse or tested)[0]
    return GateCheck(
        "no_worse_than",
        system,
        other,
        passed=not worse,
        is_certain=bool(worse) or all(each.answer == NOT_WORSE for each in tested),
        attribute=row.attribute,
        group=row.group,
        question=row.question,
        value=row.value,
        bound=row.reference_value,
    )


def unbounded(check: GateCheck) -> GateCheck:
    """Take the certainty from a pass, where a whole stratum of the warehouse went unseen."""
    if not check.passed:
        return check
    bound = {"max_exposed": 1.0, "min_recall": 0.0}.get(check.gate, check.bound)
    return replace(check, is_certain=bound == check.limit, bound=bound)


def check_limits(
    systems: Sequence[str], max_exposed: float | None, min_recall: float | None, other: str | None
) -> None:
    """Refuse gates that could never be applied."""
    for flag, share in (("--max-exposed", max_exposed), ("--min-recall", min_recall)):
        if share is not None and not 0 <= share <= 1:
            raise InputError(f"{flag} {share:g}: give a share from 0 to 1, such as 0.05 for 5%")
    if other is not None and other not in systems:
        raise InputError(
            f"--no-worse-than {other}: no anonymizer has that name; they are: {listing(systems)}"
        )
    if other is not None and len(systems) < 2:
        raise InputError(f"--no-worse-than {other}: add the anonymizer to set against it with -a")


def messages(checks: Sequence[GateCheck], *, is_partial: bool) -> Iterator[str]:
    """Word each check. `is_partial` says that the audit covered only some identifiers."""
    for check in checks:
        outcome = "passed" if check.passed else "failed"
        scope = " Only some identifiers were audited." if is_partial and check.passed else ""
        flag = "--" + check.gate.replace("_", "-")
        yield f"{flag} {outcome} for {check.system}: {_reason(check)}.{scope}"


def _check(
    gate: str, system: str, readings: Sequence[_Reading], limit: float, sign: int
) -> GateCheck:
    """Find the worst group. `sign` is 1 where the limit is a maximum, and -1 for a minimum."""
    if not readings:
        return GateCheck(gate, system, limit, passed=False)
    worst = max(readings, key=lambda each: sign * each.value)
    passed = sign * (worst.value - limit) <= 1e-12
    bound = sign * max(sign * each.bound for each in readings)
    return GateCheck(
        gate,
        system,
        limit,
        passed=passed,
        is_certain=not passed or sign * (bound - limit) <= 0,
        attribute=worst.attribute,
        group=worst.group,
        question="direct" if sign > 0 else "recall",
        value=worst.value,
        bound=bound,
    )


def _reason(check: GateCheck) -> str:
    where = "overall" if check.attribute == ALL else f"in {check.attribute} = {check.group}"
    if check.gate == "no_worse_than":
        if not check.question:
            return f"too few patients to set it against {check.limit}"
        if check.passed:
            doubt = "" if check.is_certain else ", though this sample cannot rule it out"
            return f"not shown to be worse than {check.limit}{doubt}"
        harm = "miss rate" if check.question == "miss_rate" else f"{check.question} exposure"
        return f"{harm} is {check.value:.2%} {where}, against {check.bound:.2%} for {check.limit}"
    if check.gate == "max_exposed":
        if not check.question:
            return "the gold spans hold no direct identifier to check"
        found = f"at worst {check.value:.1%} of patients have a direct identifier visible, {where}"
        doubt = f"; the sample cannot rule out {check.bound:.1%} in some group"
    else:
        if not check.question:
            return "the gold spans hold no identifier to check"
        found = f"at worst recall is {check.value:.4f}, {where}"
        doubt = f"; the sample cannot rule out {check.bound:.4f} in some group"
    return found if check.is_certain else found + doubt
