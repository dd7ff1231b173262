"""An audit's report.html, which opens with one line for each system and what to do next."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import pandas as pd

from deid_audit.core import ALL
from deid_audit.metrics import METRICS, RATES
from deid_audit.report import evidence, wording
from deid_audit.report.audit import charts as audit_charts
from deid_audit.report.audit.doubts import (
    lead_lines,
    likeliest_gaps,
    patients_needed,
    undecided,
    untested_groups,
)
from deid_audit.report.audit.findings import between_systems, no_gap_sentence, system_findings
from deid_audit.report.audit.gaps import (
    ABOUT_LEAKS,
    GroupGap,
    blind_spots,
    group_gaps,
    no_blind_spot,
)
from deid_audit.report.findings import data_sentences, scope_sentences
from deid_audit.report.language import listed, message, plural, say
from deid_audit.report.numbers import out_of, percent
from deid_audit.report.rendering import Page, page_environment
from deid_audit.results import AuditResult, GroupRow, rows_of

_MOST_NAMED = 3
_BETTER_OFF = message("Better off: {who}.")
_OTHER_BALANCE = message("Another balance of errors: {who}.")


class Outcome(NamedTuple):
    # The system's row of `groups` for all patients.
    total: GroupRow
    # "gap", "open" or "within".
    state: str
    verdict: str
    rest: list[str]


def audit_page(result: AuditResult) -> Page:
    systems = [each["name"] for each in result.systems]
    metrics = {metric.name: metric for metric in METRICS}
    exposure = [audit_charts.exposure_chart(result, system) for system in systems]
    gaps = {
        name: [audit_charts.metric_chart(result, system, metrics[name]) for system in systems]
        for name in wording.METRICS
    }
    heat = [chart for system in systems for chart in audit_charts.heat_maps(result, system)]
    together = list(audit_charts.systems_charts(result)) if len(systems) > 1 else []
    html = (
        page_environment()
        .get_template("audit.html")
        .render(
            result=result,
            outcomes=outcomes(result),
            next_steps=list(next_steps(result)),
            findings={system: system_findings(result, system) for system in systems},
            between_systems=between_systems(result),
            scope=list(scope_sentences(result)),
            about_data=list(data_sentences(result)),
            charts={"exposure": exposure, "gaps": gaps, "heat": heat, "systems": together},
            metrics=metrics,
            rates=RATES,
            wording=wording,
            blind_spots={name: list(blind_spots(result, name)) for name in metrics},
            no_blind_spot={name: no_blind_spot(result, each) for name, each in metrics.items()},
        )
    )
    return Page(html, [*exposure, *chain(*gaps.values()), *heat, *together])


def outcomes(result: AuditResult) -> list[Outcome]:
    return [_outcome(result, total) for total in rows_of(result.groups, GroupRow, attribute=ALL)]


def next_steps(result: AuditResult) -> Iterator[tuple[str, str]]:
    """What to do, and why."""
    totals = rows_of(result.groups, GroupRow, attribute=ALL)
    systems = [total.system for total in totals]
    steps = {
        say("Do not treat the redacted notes as anonymous without a further safeguard."): (
            _about_exposure(totals)
        ),
        say("Until the anonymizer is mended, check these patients' notes a second time."): (
            _harmed(result, ABOUT_LEAKS)
        ),
        say("Warn researchers that these patients' notes lose more clinical text."): (
            _harmed(result, ("loss_rate", "fpr"))
        ),
        say("Check that the redacted notes are still of use."): _about_lost_text(totals),
        say("Keep checking new notes."): _about_no_exposure(totals),
        say("Audit more notes before you conclude that protection is equal."): (
            _about_sample(result, systems)
        ),
    }
    for action, sentences in steps.items():
        if why := " ".join(sentences):
            yield action, why


def _outcome(result: AuditResult, total: GroupRow) -> Outcome:
    gaps = group_gaps(result, total.system)
    some, every = undecided(result, total.system)
    rest = list(lead_lines(result, total.system))
    if some:
        rest.append(say("Undecided: {some} comparisons.", some=out_of(some, every)))
    if gaps:
        return Outcome(total, "gap", say("Gap found."), [_about_gaps(result, gaps), *rest])
    verdict = no_gap_sentence(result, total.system)
    if some or not every:
        return Outcome(total, "open", verdict, rest)
    return Outcome(total, "within", verdict, [say("Every comparison is within the margin."), *rest])


def _about_gaps(result: AuditResult, gaps: list[GroupGap]) -> str:
    # A balance of errors has no better side.
    sided = [gap for gap in gaps if gap.lead.rate != "fn_fp_ratio"]
    if worse := _worse_off(result, sided):
        return say("Worse off: {who}.", who=worse)
    who = listed((evidence.who(gap.lead) for gap in sided or gaps), _MOST_NAMED, "; ")
    return say(_BETTER_OFF if sided else _OTHER_BALANCE, who=who)


def _worse_off(result: AuditResult, gaps: Iterable[GroupGap]) -> str:
    """A chosen reference has no row of its own, so a group that does better tells of it."""
    names = (
        evidence.who(gap.lead) if gap.is_worse else evidence.whom(result, gap.lead)
        for gap in gaps
        if gap.is_worse or gap.lead.attribute in result.settings["reference"]
    )
    return listed(dict.fromkeys(names), _MOST_NAMED, "; ")


def _harmed(result: AuditResult, rates: Collection[str]) -> Iterator[str]:
    for system in (each["name"] for each in result.systems):
        gaps = (gap for gap in group_gaps(result, system) if any(r.rate in rates for r in gap.rows))
        if who := _worse_off(result, gaps):
            yield say("With {system}: {who}.", system=system, who=who)


def _about_exposure(totals: list[GroupRow]) -> Iterator[str]:
    shares = {t.system: t.patients_exposed / t.patients for t in totals if t.patients_exposed}
    if len(shares) == len(totals) > 1:
        system = min(shares, key=shares.__getitem__)
        yield say(
            "Even {system}, which exposed the fewest, exposed {share} of the patients.",
            system=system,
            share=percent(shares[system]),
        )
        return
    for system, share in shares.items():
        yield say(
            "With {system}, {share} of the patients are exposed.",
            system=system,
            share=percent(share),
        )


def _about_lost_text(totals: list[GroupRow]) -> Iterator[str]:
    for total in totals:
        if total.precision < 0.5:
            yield say(
                "Most of what {system} hides is ordinary text, and {share} of that text is lost.",
                system=total.system,
                share=percent(total.fpr),
            )


def _about_no_exposure(totals: list[GroupRow]) -> Iterator[str]:
    for total in totals:
        if total.tp and not total.fn:
            yield say(
                """With {system} nobody in this sample is exposed, yet the data fit up to {share} of
                sensitive words staying visible in other notes.""",
                system=total.system,
                share=percent(total.miss_rate_high),
            )


def _about_sample(result: AuditResult, systems: list[str]) -> Iterator[str]:
    closest = [row for system in systems for row in likeliest_gaps(result, system)[:1]]
    # Where systems agree on a group, the largest need serves them all.
    sized = sorted(
        (r for r in closest if pd.notna(r.patients_needed)), key=lambda r: r.patients_needed
    )
    by_group = {evidence.who(row): row for row in sized}
    for who, row in list(by_group.items())[:2]:
        yield patients_needed(result, row, f"{who} ({row.system})" if len(systems) > 1 else who)
    if not by_group and not any(group_gaps(result, system) for system in systems):
        some, every = map(sum, zip(*(undecided(result, each) for each in systems), strict=True))
        if some:
            yield say("Undecided: {some} comparisons.", some=out_of(some, every))
    if small := len(untested_groups(result, systems[0])):
        yield plural(
            small, "{n} group was too small to test.", "{n} groups were too small to test."
        )
