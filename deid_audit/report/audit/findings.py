"""An audit in plain sentences: each system's findings, then the systems against each other."""

from collections.abc import Iterator

import pandas as pd

from deid_audit.core import ALL
from deid_audit.metrics import GAP, TOO_SMALL, WITHIN_MARGIN
from deid_audit.report import evidence, wording
from deid_audit.report.audit.doubts import doubts, leads, likeliest_gaps, seen
from deid_audit.report.audit.gaps import comparisons, gap_findings
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, listed, message, say
from deid_audit.report.numbers import out_of, percent, points
from deid_audit.results import AuditResult, DifferenceRow, GapRow, GroupRow, LabelRow, rows_of

_MORE = message("{system} hides more of the sensitive words than {other}.")
_FEWER = message("{system} hides fewer of the sensitive words than {other}.")
_UNDECIDED = message("This sample cannot tell {system} from {other} on recall.")
_NO_GAP = {
    WITHIN_MARGIN: message("The recall of {system} is within the margin of {other}."),
    TOO_SMALL: message("Too few patients to test {system} against {other}."),
}


def system_findings(result: AuditResult, system: str) -> list[Finding]:
    """Worst first. What stays in doubt comes last, with the kind "open"."""
    found = list(gap_findings(result, system))
    if not found:
        details = tuple(_without_gap(result, system))
        found = [Finding("no_gap", no_gap_sentence(result, system), details)]
    found = sorted([*found, *leads(result, system)], key=lambda each: each.kind == "better")
    return [_overall(result, system), *found, *doubts(result, system)]


def no_gap_sentence(result: AuditResult, system: str) -> str:
    if any(pd.notna(row.p) for row in rows_of(result.gaps, GapRow, system=system, rate="recall")):
        return say("No gap found in this sample.")
    return say("No groups could be compared.")


def between_systems(result: AuditResult) -> list[Finding]:
    findings = []
    for row in rows_of(result.differences, DifferenceRow, attribute=ALL, rate="recall"):
        pair = {"system": row.system, "reference_system": row.reference_system}
        (precision,) = rows_of(
            result.differences, DifferenceRow, attribute=ALL, rate="precision", **pair
        )
        if row.verdict == GAP:
            claim = _MORE if row.gap > 0 else _FEWER
        else:
            claim = _NO_GAP.get(row.verdict, _UNDECIDED)
        details = (
            say(
                "{rate} is {value} against {other}",
                rate=capitalized(say(wording.RATES[each.rate])),
                value=percent(each.value),
                other=percent(each.reference_value),
            )
            + f"{evidence.in_brackets(each)}."
            for each in (row, precision)
            if pd.notna(each.gap)
        )
        headline = say(claim, system=row.system, other=row.reference_system)
        findings.append(Finding("systems", headline, tuple(details)))
    return findings


def _overall(result: AuditResult, system: str) -> Finding:
    (total,) = rows_of(result.groups, GroupRow, system=system, attribute=ALL)
    if not total.tp + total.fn:
        return Finding("overall", say("The notes have no sensitive word, so recall is undefined."))
    headline = say(
        "{system} left {words} sensitive words visible, exposing {patients} patients.",
        system=system,
        words=out_of(total.fn, total.tp + total.fn),
        patients=out_of(total.patients_exposed, total.patients),
    )
    details = evidence.performance(
        total, rows_of(result.labels, LabelRow, system=system, attribute=ALL)
    )
    return Finding("overall", headline, tuple(details))


def _without_gap(result: AuditResult, system: str) -> Iterator[str]:
    # Of groups that tie, none is closest.
    for row in [row for row in likeliest_gaps(result, system) if row.gap][:1]:
        yield say(
            "The closest case, which may be chance, is that of {who}: {seen}.",
            who=evidence.who(row),
            seen=seen(result, row),
        )
    if rows := rows_of(comparisons(result, system), GapRow, rate="recall", verdict=WITHIN_MARGIN):
        yield say(
            "The share hidden is within the margin of {margin} points for: {groups}.",
            margin=points(result.settings["margin"], ""),
            groups=listed(map(evidence.who, rows), most=6, separator="; "),
        )
