"""What an audit leaves open: undecided comparisons, and leads to follow up."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from deid_audit.core import ALL, UNKNOWN
from deid_audit.metrics import ALPHA, GAP, INCONCLUSIVE, TOO_SMALL, UNDEFINED, WITHIN_MARGIN
from deid_audit.report import evidence, names, wording
from deid_audit.report.audit.gaps import comparisons, group_gaps, main_contributors, where
from deid_audit.report.findings import Cases, Finding
from deid_audit.report.language import capitalized, count, listed, plural, say
from deid_audit.report.numbers import EMPTY, between, out_of, p_value, percent, points
from deid_audit.results import AuditResult, GapRow, GroupRow, LabelRow, rows_of

_MOST_OPEN_QUESTIONS = 3
# Beyond the first, a difference that chance gives this often is not worth a reader's time.
_DULL_P = 0.5
_MANY_UNKNOWN = 0.1
_MOST_LEADS = 3


def doubts(result: AuditResult, system: str) -> Iterator[Finding]:
    yield from _open_questions(result, system)
    yield from _many_unknown(result, system)


def leads(result: AuditResult, system: str) -> Iterator[Finding]:
    yield from _about_untested(result, system)
    yield from _about_labels(result, system)


def lead_lines(result: AuditResult, system: str) -> Iterator[str]:
    """To stand beside the system's verdict."""
    if groups := _exposed_untested(result, system):
        who = listed(map(evidence.who, groups), _MOST_LEADS, "; ")
        yield say("Not tested, but seem more exposed: {who}.", who=who)
    if rows := _label_gaps(result, system):
        labels = listed(dict.fromkeys(names.label(row.label) for row in rows), _MOST_LEADS)
        yield say("Leads in single types of identifier: {labels}.", labels=labels)


def undecided(result: AuditResult, system: str) -> tuple[int, int]:
    """How many of the comparisons, and of how many."""
    verdicts = comparisons(result, system)["verdict"]
    return int((~verdicts.isin([GAP, WITHIN_MARGIN])).sum()), len(verdicts)


def likeliest_gaps(result: AuditResult, system: str) -> list[GapRow]:
    """The undecided comparisons of recall that come closest to showing a group more exposed."""
    # A chosen reference has no row of its own, so there a group that does better tells of it.
    fixed = result.settings["reference"]
    rows = rows_of(comparisons(result, system), GapRow, rate="recall", verdict=INCONCLUSIVE)
    worse = sorted((r for r in rows if r.gap <= 0 or r.attribute in fixed), key=lambda r: r.p)
    return worse[:1] + [row for row in worse[1:_MOST_OPEN_QUESTIONS] if row.p < _DULL_P]


def untested_groups(result: AuditResult, system: str) -> list[GapRow]:
    return rows_of(comparisons(result, system), GapRow, rate="recall", verdict=TOO_SMALL)


def patients_needed(result: AuditResult, row: GapRow, who: str) -> str:
    """How large the group must be to settle the comparison, if any size would."""
    if pd.isna(row.patients_needed):
        return ""
    return say(
        "For {who}, about {n} patients would probably settle the question; the sample has {now}.",
        who=who,
        n=int(row.patients_needed),
        now=_size(result, row),
    )


def seen(result: AuditResult, row: GapRow) -> str:
    """A comparison of recall, as the shares left visible. The sentence lacks its full stop."""
    return say(
        "{value} of their sensitive words stay visible, against {other} for {whom}",
        whom=evidence.whom(result, row),
        value=percent(1 - row.value),
        other=percent(1 - row.reference_value),
    )


def _open_questions(result: AuditResult, system: str) -> Iterator[Finding]:
    some, total = undecided(result, system)
    if not some:
        return
    likeliest = likeliest_gaps(result, system)
    details = []
    if any(row.p < ALPHA for row in likeliest):
        details.append(
            say("Tested alone, some would stand out; among so many comparisons, it may be chance.")
        )
    if small := untested_groups(result, system):
        details.append(
            say(
                "Not tested, as the group or its reference has fewer than {n} patients: {groups}.",
                n=result.settings["min_patients"],
                groups=listed(map(evidence.who, small), most=8, separator="; "),
            )
        )
    open_rows = rows_of(comparisons(result, system), GapRow, verdict=INCONCLUSIVE)
    if open_rows and not likeliest:
        rates = dict.fromkeys(say(wording.RATES[row.rate]) for row in open_rows)
        details.append(say("What stays open is: {rates}.", rates=listed(rates, separator="; ")))
    if empty := len(rows_of(comparisons(result, system), GapRow, verdict=UNDEFINED)):
        details.append(say("Undefined, for want of anything to divide by: {n} of them.", n=empty))
    headline = plural(
        some,
        "{n} of {total} comparisons stays undecided, which is no evidence of equal protection.",
        "{n} of {total} comparisons stay undecided, which is no evidence of equal protection.",
        total=total,
    )
    cases = _open_cases(result, likeliest) if likeliest else None
    yield Finding("open", headline, tuple(details), cases=cases)


def _open_cases(result: AuditResult, rows: list[GapRow]) -> Cases:
    cells, sentences = [], []
    for row in rows:
        who = capitalized(evidence.who(row))
        # Told as the share left visible, like the gaps that were found.
        misses = replace(row, gap=-row.gap, low=-row.high, high=-row.low)
        needed = EMPTY if pd.isna(row.patients_needed) else f"≈{count(row.patients_needed)}"
        cells.append(
            (
                *(who, percent(1 - row.value), percent(1 - row.reference_value)),
                "†" * row.few_errors + between(points(misses.low), points(misses.high)),
                *(p_value(row.p_adjusted), count(_size(result, row)), needed),
                ", ".join(main_contributors(result, row)) or EMPTY,
            )
        )
        sentence = f"{who}: {seen(result, row)}{evidence.in_brackets(misses)}."
        sentences.append(f"{sentence} {patients_needed(result, row, say('this group'))}".strip())
    headings = (
        *(say("Closest cases"), say("Left visible"), say("In the reference")),
        *(say("Points more, 95% interval"), say("Adjusted p")),
        *(say("Patients now"), say("Patients needed"), say("Mainly through")),
    )
    return Cases(headings, cells, sentences)


def _size(result: AuditResult, row: GapRow) -> int:
    (group,) = rows_of(
        result.groups, GroupRow, system=row.system, attribute=row.attribute, group=row.group
    )
    return int(group.patients)


def _many_unknown(result: AuditResult, system: str) -> Iterator[Finding]:
    (total,) = rows_of(result.groups, GroupRow, system=system, attribute=ALL)
    for row in rows_of(result.groups, GroupRow, system=system, group=UNKNOWN):
        if row.patients >= _MANY_UNKNOWN * total.patients and "," not in row.attribute:
            headline = say(
                "{some} patients have an unknown {attribute}, and are in none of its comparisons.",
                some=out_of(row.patients, total.patients),
                attribute=names.attribute(row.attribute),
            )
            detail = say(
                "{value} of their sensitive words stay visible; overall, {overall}.",
                value=percent(row.miss_rate),
                overall=percent(total.miss_rate),
            )
            yield Finding("open", headline, (detail,) if row.tp + row.fn else ())


def _exposed_untested(result: AuditResult, system: str) -> list[GroupRow]:
    """Small and unknown groups whose whole interval for misses lies above that of all patients."""
    (total,) = rows_of(result.groups, GroupRow, system=system, attribute=ALL)
    small = [where(row) for row in untested_groups(result, system)]
    rows = [
        row
        for row in rows_of(result.groups, GroupRow, system=system)
        if (row.group == UNKNOWN or where(row) in small)
        and row.miss_rate_low > total.miss_rate_high
    ]
    return sorted(rows, key=lambda row: -row.miss_rate)


def _about_untested(result: AuditResult, system: str) -> Iterator[Finding]:
    (total,) = rows_of(result.groups, GroupRow, system=system, attribute=ALL)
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
            who=evidence.who(row),
            whom=evidence.whom(result, row),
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
