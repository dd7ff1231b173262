"""What an audit leaves open: undecided comparisons, and leads to follow up."""

from collections.abc import Iterator

from deid_audit.core import UNKNOWN
from deid_audit.metrics import GAP, INCONCLUSIVE, TOO_SMALL, UNDEFINED, WITHIN_MARGIN
from deid_audit.report import names, wording
from deid_audit.report.audit import questions
from deid_audit.report.audit.gaps import exposed_sentence, group_gaps, where
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, count, plural, say
from deid_audit.report.numbers import percent
from deid_audit.results import AuditResult, GapRow, GroupRow, LabelRow, in_scope, rows_of

_MOST_LEADS = 3


def doubts(result: AuditResult, system: str) -> Iterator[Finding]:
    """Count the system's rows of gaps.csv, as a reader who opens it would."""
    table = result.gaps[result.gaps["system"] == system]
    verdicts = table["verdict"]
    if in_scope(table, result.settings)["verdict"].isin([GAP, WITHIN_MARGIN]).all():
        return
    headline = plural(
        int((~verdicts.isin([GAP, WITHIN_MARGIN])).sum()),
        "{n} of {total} comparisons stays undecided, which is no evidence of equal protection.",
        "{n} of {total} comparisons stay undecided, which is no evidence of equal protection.",
        total=len(table),
    )
    counts = (
        f"{say(wording.VERDICTS[each])}: {count(n)}"
        for each in (GAP, WITHIN_MARGIN, INCONCLUSIVE, TOO_SMALL, UNDEFINED)
        if (n := int((verdicts == each).sum()))
    )
    yield Finding(
        "open", headline, (say("Its rows of gaps.csv: {counts}.", counts="; ".join(counts)),)
    )


def leads(result: AuditResult, system: str) -> Iterator[Finding]:
    yield from _about_untested(result, system)
    yield from _about_labels(result, system)


def exposed_untested(result: AuditResult, system: str) -> list[GroupRow]:
    """Small and unknown groups whose whole interval for misses lies above that of all patients."""
    total = questions.total(result, system)
    untested = rows_of(result.gaps, GapRow, system=system, rate="recall", verdict=TOO_SMALL)
    small = list(map(where, untested))
    rows = [
        row
        for row in rows_of(result.groups, GroupRow, system=system)
        if (row.group == UNKNOWN or where(row) in small)
        and row.miss_rate_low > total.miss_rate_high
    ]
    return sorted(rows, key=lambda row: -row.miss_rate)


def _about_untested(result: AuditResult, system: str) -> Iterator[Finding]:
    total = questions.total(result, system)
    details = tuple(
        f"{capitalized(questions.who(row))}: "
        + say(
            "{value} of their sensitive words stay visible, against {other} overall.",
            value=percent(row.miss_rate),
            other=percent(total.miss_rate),
        )
        + exposed_sentence(result, row)
        for row in exposed_untested(result, system)
    )
    if details:
        headline = say(
            "Leads to follow up: groups that could not be tested, but seem more exposed."
        )
        yield Finding("lead", headline, details)


def _label_gaps(result: AuditResult, system: str) -> list[LabelRow]:
    """Gaps in one type of identifier, which a group's totals can hide. The surest come first."""
    gaps = group_gaps(result, system)
    told = [where(gap.lead) for gap in gaps if gap.is_about_leaks and gap.is_worse]
    found = rows_of(result.labels, LabelRow, system=system, verdict=GAP)
    return sorted((r for r in found if r.gap < 0 and where(r) not in told), key=lambda r: r.p)


def _about_labels(result: AuditResult, system: str) -> Iterator[Finding]:
    rows = _label_gaps(result, system)
    surest: dict[str, LabelRow] = {}
    for row in rows:
        surest.setdefault(row.label, row)
    details = [
        say(
            "{label}: {value} stays visible for {who}, against {other} for {whom}.",
            label=capitalized(names.label(row.label)),
            who=questions.who(row),
            whom=questions.whom(result, row),
            value=percent(1 - row.recall),
            other=percent(1 - row.reference_value),
        )
        for row in list(surest.values())[:_MOST_LEADS]
    ]
    if more := len(rows) - len(details):
        details[-1] += " " + say("The heat map has {n} more like this.", n=more)
    if details:
        headline = say("Leads to follow up: gaps in single types of identifier (exploratory).")
        yield Finding("lead", headline, tuple(details))
