"""The four fairness metrics at a glance, and each system's gravest blind spot."""

from collections.abc import Iterator

from deid_audit.metrics import GAP, METRICS, WITHIN_MARGIN, Metric
from deid_audit.report import evidence, wording
from deid_audit.report.audit.gaps import blind_spot_sentence, group_gaps
from deid_audit.report.audit.questions import who
from deid_audit.report.audit.standing import worse_off
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, plural, say
from deid_audit.report.numbers import out_of
from deid_audit.results import AuditResult, BlindSpotRow, GapRow, measured_rates, rows_of

_BY_NAME = {metric.name: metric for metric in METRICS}
# In the order of the page.
SHOWN_METRICS = {name: _BY_NAME[name] for name in wording.METRICS}


def is_measured(result: AuditResult, metric: Metric) -> bool:
    return set(metric.rates) <= set(measured_rates(result.settings))


def glance(result: AuditResult, system: str) -> list[Finding]:
    """One verdict for each metric."""
    return [_verdict(result, system, metric) for metric in SHOWN_METRICS.values()]


def gravest(result: AuditResult, system: str) -> Iterator[str]:
    """The worst blind spot, or failing that the worst gap that the brief has not told yet."""
    spots = _blind_spots(result, system)
    if spots:
        spot = max(spots, key=lambda each: each.gap)
        yield say(
            "Blind spot of {metric}, for {who}: {what}",
            metric=say(wording.METRICS[spot.metric].title).lower(),
            who=who(spot),
            what=blind_spot_sentence(spot),
        )
        return
    told = {(row.attribute, row.group, row.question) for row in worse_off(result, system)}
    untold = [
        gap
        for gap in group_gaps(result, system)
        if gap.is_worse and (gap.lead.attribute, gap.lead.group, gap.lead.rate) not in told
    ]
    for gap in untold[:1]:
        yield f"{capitalized(who(gap.lead))}: {evidence.measured(gap.lead)}."


def _blind_spots(result: AuditResult, system: str, **equal: str) -> list[BlindSpotRow]:
    return rows_of(result.blind_spots, BlindSpotRow, system=system, **equal)


def _verdict(result: AuditResult, system: str, metric: Metric) -> Finding:
    if not is_measured(result, metric):
        return Finding("none", say("Cannot be measured"))
    verdicts: dict[tuple[str, str], set[str]] = {}
    for row in rows_of(result.gaps, GapRow, system=system, metric=metric.name):
        verdicts.setdefault((row.attribute, row.group), set()).add(row.verdict)
    gaps = sum(GAP in each for each in verdicts.values())
    undecided = sum(each != {WITHIN_MARGIN} for each in verdicts.values())
    groups = say("in {some} groups", some=out_of(gaps or undecided, len(verdicts)))
    spots = len(_blind_spots(result, system, metric=metric.name))
    blind = plural(spots, "{n} blind spot", "{n} blind spots")
    if gaps:
        return Finding("gap", capitalized(say("gap")), (groups, blind) if spots else (groups,))
    if spots:
        return Finding(
            "gap", say("Blind spot"), (say("in {some} groups", some=out_of(spots, len(verdicts))),)
        )
    if undecided or not verdicts:
        return Finding("open", capitalized(say("undecided")), (groups,) if verdicts else ())
    return Finding("within", capitalized(say("within margin")))
