"""The gaps that an audit found, worst first: who, by how much, how sure, and through what."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from deid_audit.metrics import GAP, RATES, WITHIN_MARGIN, Metric
from deid_audit.report import evidence, names, wording
from deid_audit.report.audit.questions import DIRECT, exposure, who, whom
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, say
from deid_audit.report.numbers import out_of, percent, points, rate_value
from deid_audit.results import (
    AuditResult,
    BlindSpotRow,
    CauseRow,
    GapRow,
    GroupKey,
    LabelRow,
    distinct_rows,
    in_scope,
    rows_of,
)

_MOST_IN_FULL = 3
_LEAST_CONTRIBUTION = 0.1
ABOUT_LEAKS = ("miss_rate", "recall", "leaks_per_patient", "omission_rate", "npv")


class GroupGap(NamedTuple):
    """One group's gaps in one direction, the gravest first."""

    rows: list[GapRow]
    is_worse: bool

    @property
    def lead(self) -> GapRow:
        return self.rows[0]

    @property
    def is_about_leaks(self) -> bool:
        return self.lead.rate in ABOUT_LEAKS


def _comparisons(result: AuditResult, system: str) -> pd.DataFrame:
    return distinct_rows(in_scope(result.gaps[result.gaps["system"] == system], result.settings))


def group_gaps(result: AuditResult, system: str) -> list[GroupGap]:
    table = _comparisons(result, system)
    by_group: dict[tuple[str, str], dict[object, GapRow]] = {}
    found = sorted(
        rows_of(table, GapRow, verdict=GAP), key=lambda row: wording.RATE_ORDER.index(row.rate)
    )
    for row in found:
        # One row for each test; a harm's ratio reads better than its rate's difference.
        by_group.setdefault((row.attribute, row.group), {}).setdefault(
            RATES[row.rate].odds_key, row
        )
    # With two groups, the other one's row tells the same from the worse side.
    mirrors = {(row.attribute, row.rate, row.reference_value, row.value) for row in found}
    return sorted(
        (
            gap
            for tests in by_group.values()
            for gap in _by_direction(list(tests.values()))
            if gap.is_worse or _sides(gap.lead) not in mirrors
        ),
        key=_rank,
    )


def gap_findings(result: AuditResult, system: str) -> Iterator[Finding]:
    gaps = group_gaps(result, system)
    # Groups that fare better mostly mirror those that fare worse.
    in_full = ([gap for gap in gaps if gap.is_worse] or gaps)[:_MOST_IN_FULL]
    yield from (_in_full(result, gap) for gap in in_full)
    for is_worse, rest in groupby(gaps[len(in_full) :], key=lambda gap: gap.is_worse):
        details = tuple(
            f"{_headline(result, gap)} {capitalized(evidence.measured(gap.lead))}"
            f"{evidence.in_brackets(gap.lead)}."
            for gap in rest
        )
        if is_worse:
            yield Finding("gap", say("Other groups that are worse off."), details)
        else:
            yield Finding("better", say("Groups that are better off."), details)


def blind_spots(result: AuditResult, metric: str) -> Iterator[Finding]:
    """The worst few of each system's."""
    for system in result.systems:
        spots = rows_of(result.blind_spots, BlindSpotRow, system=system["name"], metric=metric)
        spots.sort(key=lambda spot: -spot.gap)
        for index, spot in enumerate(spots[:_MOST_IN_FULL], start=1):
            details = [blind_spot_sentence(spot)]
            if index == _MOST_IN_FULL < len(spots):
                details.append(say("blind_spots.csv has {n} more.", n=len(spots) - index))
            kind = "gap" if evidence.is_worse(spot.harm, spot) else "better"
            yield Finding(kind, f"{spot.system}, {who(spot)}:", tuple(details))


def no_blind_spot(result: AuditResult, metric: Metric) -> str:
    """What it is worth that none was found."""
    rates = rows_of(result.gaps, GapRow, metric=metric.name, rate=metric.blind_rate)
    harms = rows_of(result.gaps, GapRow, rate=metric.harm)
    checked = [
        harm
        for harm, row in zip(harms, rates, strict=True)
        if pd.notna(harm.low) and pd.notna(row.gap)
    ]
    if not checked:
        return say("Not checked: the metric or its harm could not be compared in any group.")
    if some := len(harms) - sum(harm.verdict in (GAP, WITHIN_MARGIN) for harm in checked):
        return say(
            "None found in this sample. Undecided: {some} comparisons.",
            some=out_of(some, len(harms)),
        )
    return say("None found in this sample.")


def _main_contributors(result: AuditResult, row: GapRow) -> dict[str, float]:
    """The types of identifier that make up most of a group's recall gap, with their shares."""
    labels = rows_of(result.labels, LabelRow, **where(row))
    gap = sum(each.contribution for each in labels)
    shares = sorted(((each.contribution / gap, each.label) for each in labels if gap), reverse=True)
    return {names.label(name): share for share, name in shares[:3] if share >= _LEAST_CONTRIBUTION}


def where(row: GroupKey) -> dict[str, str]:
    return {"system": row.system, "attribute": row.attribute, "group": row.group}


def exposed_sentence(result: AuditResult, row: GroupKey) -> str:
    """A space and the group's exposure in direct identifiers, if that was counted."""
    return "".join(
        " " + say("{share} of them have a direct identifier visible.", share=percent(each.share))
        for each in exposure(result, row.system, DIRECT, attribute=row.attribute, group=row.group)
    )


def blind_spot_sentence(spot: BlindSpotRow) -> str:
    return say(
        "{rate} looks equal, yet {harm} is {value} against {other}.",
        rate=say(wording.RATES[spot.rate]),
        harm=say(wording.RATES[spot.harm]),
        value=rate_value(spot.harm, spot.value),
        other=rate_value(spot.harm, spot.reference_value),
    )


def _sides(row: GapRow) -> tuple[str, str, float, float]:
    return row.attribute, row.rate, row.value, row.reference_value


def _by_direction(rows: list[GapRow]) -> Iterator[GroupGap]:
    directions = [evidence.is_worse(row.rate, row) for row in rows]
    for worse in (True, False):
        # A balance of errors has no better side, so it joins whatever harm the group suffers.
        same = [
            row
            for row, direction in zip(rows, directions, strict=True)
            if (any(directions) if row.rate == "fn_fp_ratio" else direction) == worse
        ]
        if same:
            yield GroupGap(same, worse)


def _rank(gap: GroupGap) -> tuple[bool, int, float]:
    lead = gap.lead
    if RATES[lead.rate].compared_as_ratio:
        distance = lead.gap if gap.is_worse else -lead.gap
    else:
        distance = abs(lead.gap)
    return not gap.is_worse, wording.RATE_ORDER.index(lead.rate), -distance


def _headline(result: AuditResult, gap: GroupGap) -> str:
    claim = wording.CLAIMS[gap.lead.rate][not gap.is_worse]
    return capitalized(say(claim, who=who(gap.lead), whom=whom(result, gap.lead)))


def _in_full(result: AuditResult, gap: GroupGap) -> Finding:
    lead, *others = gap.rows
    amount = f"{capitalized(evidence.measured(lead))} ({evidence.size(lead)})."
    if gap.is_about_leaks:
        amount += exposed_sentence(result, lead)
    tests = {RATES[row.rate].odds_key for row in gap.rows}
    spots = [
        f"{say(wording.METRICS[spot.metric].title)}: {blind_spot_sentence(spot)}"
        for spot in rows_of(result.blind_spots, BlindSpotRow, **where(lead))
        if RATES[spot.harm].odds_key in tests
    ]
    also = "; ".join(map(evidence.measured, others))
    facts = (
        (say("How much"), amount),
        (say("How sure"), evidence.sureness(lead)),
        (say("Which identifiers"), _identifiers(result, gap)),
        (say("Also"), also and f"{capitalized(also)}."),
        (say("Blind spots"), " ".join(spots)),
    )
    kind = "gap" if gap.is_worse else "better"
    return Finding(kind, _headline(result, gap), facts=tuple(fact for fact in facts if fact[1]))


def _identifiers(result: AuditResult, gap: GroupGap) -> str:
    lead = gap.lead
    if lead.rate not in ("miss_rate", "recall"):
        is_told = gap.is_about_leaks and gap.is_worse
        return (
            evidence.most_missed(rows_of(result.labels, LabelRow, **where(lead))) if is_told else ""
        )
    (cause,) = rows_of(result.causes, CauseRow, **where(lead))
    # Told in the direction of the gap, so that a part is negative only if it works against it.
    sign = 1 if cause.gap > 0 else -1
    split = say(
        """Of the gap of {gap} points, {mix} come from the mix of identifier types in their notes,
        and {same} from how well the same types are hidden.""",
        gap=points(sign * cause.gap, ""),
        mix=points(sign * cause.mix, ""),
        same=points(sign * cause.same_type, ""),
    )
    main = ", ".join(
        f"{name} ({points(share * abs(cause.gap), '')})"
        for name, share in _main_contributors(result, lead).items()
    )
    return f"{say('Mainly, in points: {labels}.', labels=main)} {split}" if main else split
