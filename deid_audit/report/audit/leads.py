"""What no verdict on a group's totals shows, yet a reader should follow up."""

from collections.abc import Iterator
from typing import Any

from deid_audit.core import ALL, UNKNOWN
from deid_audit.metrics import GAP
from deid_audit.report import evidence, names
from deid_audit.report.audit.doubts import untested_groups
from deid_audit.report.audit.gaps import group_gaps, where
from deid_audit.report.findings import Finding, rows_of
from deid_audit.report.language import capitalized, listed, say
from deid_audit.report.numbers import percent
from deid_audit.results import AuditResult

_MOST_TOLD = 3


def leads(result: AuditResult, system: str) -> Iterator[Finding]:
    yield from _about_untested(result, system)
    yield from _about_labels(result, system)


def lead_lines(result: AuditResult, system: str) -> Iterator[str]:
    """To stand beside the system's verdict."""
    if groups := _exposed_untested(result, system):
        who = listed(map(evidence.who, groups), _MOST_TOLD, "; ")
        yield say("Not tested, but seem more exposed: {who}.", who=who)
    if rows := _label_gaps(result, system):
        labels = listed(dict.fromkeys(names.label(row.label) for row in rows), _MOST_TOLD)
        yield say("Leads in single types of identifier: {labels}.", labels=labels)


def _exposed_untested(result: AuditResult, system: str) -> list[Any]:
    """Small and unknown groups whose whole interval for misses lies above that of all patients."""
    (total,) = rows_of(result.groups, system=system, attribute=ALL)
    small = [where(row) for row in untested_groups(result, system)]
    rows = [
        row
        for row in rows_of(result.groups, system=system)
        if (row.group == UNKNOWN or where(row) in small)
        and row.miss_rate_low > total.miss_rate_high
    ]
    return sorted(rows, key=lambda row: -row.miss_rate)


def _about_untested(result: AuditResult, system: str) -> Iterator[Finding]:
    (total,) = rows_of(result.groups, system=system, attribute=ALL)
    details = tuple(
        f"{capitalized(evidence.who(row))}: "
        + say(
            "{value} of their sensitive words stay visible, against {other} overall.",
            value=percent(row.miss_rate),
            other=percent(total.miss_rate),
        )
        + f" {evidence.exposure(row)}"
        for row in _exposed_untested(result, system)
    )
    if details:
        headline = say(
            "Leads to follow up: groups that could not be tested, but seem more exposed."
        )
        yield Finding("lead", headline, details)


def _label_gaps(result: AuditResult, system: str) -> list[Any]:
    """Gaps in one type of identifier, which a group's totals can hide. The surest come first."""
    gaps = group_gaps(result, system)
    told = [where(gap.lead) for gap in gaps if gap.is_about_leaks and gap.is_worse]
    found = rows_of(result.labels, system=system, verdict=GAP)
    return sorted((r for r in found if r.gap < 0 and where(r) not in told), key=lambda r: r.p)


def _about_labels(result: AuditResult, system: str) -> Iterator[Finding]:
    rows = _label_gaps(result, system)
    surest: dict[str, Any] = {}
    for row in rows:
        surest.setdefault(row.label, row)
    details = [
        say(
            "{label}: {value} stays visible for {who}, against {other} for {whom}.",
            label=capitalized(names.label(row.label)),
            who=evidence.who(row),
            whom=evidence.whom(result, row),
            value=percent(1 - row.recall),
            other=percent(1 - row.reference_value),
        )
        for row in list(surest.values())[:_MOST_TOLD]
    ]
    if more := len(rows) - len(details):
        details[-1] += " " + say("The heat map has {n} more like this.", n=more)
    if details:
        headline = say("Leads to follow up: gaps in single types of identifier (exploratory).")
        yield Finding("lead", headline, tuple(details))
