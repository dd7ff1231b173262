"""An audit's details in sentences: each system's findings, then the systems against each other."""

import pandas as pd

from deid_audit.core import ALL
from deid_audit.metrics import GAP, TOO_SMALL, WITHIN_MARGIN
from deid_audit.report import evidence, wording
from deid_audit.report.audit.doubts import doubts, leads
from deid_audit.report.audit.gaps import gap_findings
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, message, say
from deid_audit.report.numbers import out_of, percent
from deid_audit.results import AuditResult, DifferenceRow, GroupRow, LabelRow, rows_of

_MORE = message("{system} hides more of the sensitive words than {other}.")
_FEWER = message("{system} hides fewer of the sensitive words than {other}.")
_UNDECIDED = message("This sample cannot tell {system} from {other} on recall.")
_NO_GAP = {
    WITHIN_MARGIN: message("The recall of {system} is within the margin of {other}."),
    TOO_SMALL: message("Too few patients to test {system} against {other}."),
}


def system_findings(result: AuditResult, system: str) -> list[Finding]:
    """Worst first. What stays in doubt comes last, with the kind "open"."""
    found = [*gap_findings(result, system), *leads(result, system)]
    found.sort(key=lambda each: each.kind == "better")
    return [_overall(result, system), *found, *doubts(result, system)]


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
        "{system} left {words} sensitive words of the sample visible.",
        system=system,
        words=out_of(total.fn, total.tp + total.fn),
    )
    details = evidence.performance(
        total, rows_of(result.labels, LabelRow, system=system, attribute=ALL)
    )
    return Finding("overall", headline, tuple(details))
