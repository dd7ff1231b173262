"""A probe in plain sentences, worst first."""

from collections.abc import Iterator
from typing import NamedTuple

from deid_audit.metrics import GAP, INCONCLUSIVE, TOO_SMALL, WITHIN_MARGIN
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, listed, plural, say
from deid_audit.report.numbers import out_of, percent, points
from deid_audit.report.probe.names import FACTORS, factor, level, part
from deid_audit.report.probe.parts import (
    LEAKS,
    leaking_rows,
    part_findings,
    parts_and_levels,
    parts_behind,
    scored_parts,
    uneven_parts,
)
from deid_audit.results import PartRow, ProbeResult, ProbeRow, rows_of

_MOST_DETAILS = 4
_MOST_TIES = 3


class Outcome(NamedTuple):
    system: str
    # The words left visible, and all the words, of the parts and levels with the lowest recall.
    missed: int
    words: int
    case: str
    # "gap", "open" or "within".
    state: str
    verdict: str
    rest: list[str]


def compared_rows(result: ProbeResult, **equal: str) -> list[ProbeRow]:
    return [row for row in rows_of(result.probes, ProbeRow, **equal) if row.level != row.reference]


def probe_findings(result: ProbeResult, system: str) -> list[Finding]:
    """What stays in doubt comes last, with the kind "open"."""
    rows = compared_rows(result, system=system)
    found = [_gap_finding(result, gaps) for gaps in _gaps_by_factor(rows).values()]
    return [
        _overall(result, system),
        *part_findings(result, system),
        *(found or [Finding("no_gap", _no_gap(rows), tuple(uneven_parts(result, system)))]),
        *_open_questions(result, rows),
        *_left_out(result, system),
    ]


def outcome(result: ProbeResult, system: str) -> Outcome:
    every = rows_of(result.parts, PartRow, system=system)
    lowest = min(row.recall for row in every)
    ties = [row for row in every if row.recall == lowest]
    missed, words = sum(row.fn for row in ties), sum(row.tp + row.fn for row in ties)
    case = parts_and_levels(result, ties) if missed else say("all cases alike")
    worst = system, missed, words, capitalized(case)
    rows = compared_rows(result, system=system)
    some = sum(row.verdict not in (GAP, WITHIN_MARGIN) for row in rows)
    rest = [say("Undecided: {some} comparisons.", some=out_of(some, len(rows)))] if some else []
    if gaps := _gaps_by_factor(rows):
        factors = capitalized(listed(map(factor, gaps), separator="; "))
        return Outcome(*worst, "gap", say("Gap found."), [f"{factors}.", *rest])
    uneven = uneven_parts(result, system)
    if some:
        return Outcome(*worst, "open", _no_gap(rows), [*uneven, *rest])
    within = say("Every comparison is within the margin.")
    return Outcome(*worst, "within", _no_gap(rows), [within, *uneven])


def next_steps(result: ProbeResult) -> Iterator[tuple[str, str]]:
    """What to do, and why."""
    systems = [each["name"] for each in result.systems]
    steps = {
        say(leak.advice): [parts_and_levels(result, leaking_rows(result, s, leak)) for s in systems]
        for leak in LEAKS
    }
    again = say("Until the anonymizer is mended, check these cases a second time.")
    steps[again] = [_weaker_cases(result, system) for system in systems]
    for action, cases in steps.items():
        reasons = [
            say("With {system}: {who}.", system=system, who=who)
            for system, who in zip(systems, cases, strict=True)
            if who
        ]
        if reasons:
            yield action, " ".join(reasons)
    yield (
        say("Confirm with an audit of annotated notes."),
        say(
            "A probe shows what can change the outcome, not how many of your patients are exposed."
        ),
    )


def advice(result: ProbeResult) -> Finding:
    """Give the next steps as one finding, for plain text."""
    return Finding("steps", say("What to do next"), tuple(map(" ".join, next_steps(result))))


def about_probes(result: ProbeResult) -> Iterator[str]:
    settings, inputs = result.settings, result.inputs
    source = next((inputs[k]["path"] for k in ("probes", "corpus", "templates") if k in inputs), "")
    if source:
        yield say("The templates come from {source}.", source=source)
    else:
        yield say("The templates are shipped with the tool, model-written and fictitious.")
    yield say(
        """Templates: {templates}; probe notes made with them: {notes}. Only the swapped words are
        scored, so hiding too much costs nothing here.""",
        templates=settings["templates"],
        notes=settings["notes"],
    )
    if settings["from_corpus"] and "name-sex" in settings["vary"]:
        yield say(
            "To swap sexes, the words that mark gender were changed by rule, which misses some."
        )
    yield say("The shipped name lists are model-compiled. A name does not tell a person's origin.")


def _gaps_by_factor(rows: list[ProbeRow]) -> dict[str, list[ProbeRow]]:
    gaps: dict[str, list[ProbeRow]] = {}
    for row in sorted((row for row in rows if row.verdict == GAP), key=lambda row: -abs(row.gap)):
        gaps.setdefault(row.factor, []).append(row)
    return gaps


def _weaker_cases(result: ProbeResult, system: str) -> str:
    """Name the losing side of each gap, with the parts behind it unless that is all of them."""
    losers: dict[tuple[str, str], dict[str, None]] = {}
    for gaps in _gaps_by_factor(compared_rows(result, system=system)).values():
        for gap in gaps:
            loser = gap.factor, gap.level if gap.gap < 0 else gap.reference
            for row, _ in parts_behind(result, gap):
                losers.setdefault(loser, {})[row.part] = None
    cases = (
        level(name)
        if len(parts) == len(scored_parts(result, of_factor))
        else f"{level(name)} ({listed(map(part, parts))})"
        for (of_factor, name), parts in losers.items()
    )
    return listed(cases, most=6, separator="; ")


def _case(rows: list[ProbeRow], row: ProbeRow) -> str:
    """To name one of several levels that tie would single it out for nothing."""
    ties = [level(each.level) for each in rows if each.recall == row.recall]
    return "; ".join(ties) if len(ties) <= _MOST_TIES else say("{n} levels alike", n=len(ties))


def _no_gap(rows: list[ProbeRow]) -> str:
    if any(row.verdict in (WITHIN_MARGIN, INCONCLUSIVE) for row in rows):
        return say("No gap found in these probes.")
    return say("No levels could be compared.")


def _overall(result: ProbeResult, system: str) -> Finding:
    rows = sorted(rows_of(result.probes, ProbeRow, system=system), key=lambda row: row.recall)
    worst, best = rows[0], rows[-1]
    values = {"system": system, "most": percent(best.recall)}
    if worst.recall == best.recall:
        return Finding("overall", say("{system} hid {most} of the swapped words.", **values))
    headline = say(
        "{system} hid between {least} ({worst}) and {most} ({best}) of the swapped words.",
        least=percent(worst.recall),
        worst=_case(rows, worst),
        best=_case(rows, best),
        **values,
    )
    return Finding("overall", headline)


def _gap_finding(result: ProbeResult, rows: list[ProbeRow]) -> Finding:
    details = [" ".join(_gap_sentences(result, row)) for row in rows[:_MOST_DETAILS]]
    if others := [f"{level(row.level)} ({points(row.gap)})" for row in rows[_MOST_DETAILS:]]:
        details.append(say("Smaller gaps: {levels}.", levels=listed(others)))
    cause = say(FACTORS[rows[0].factor].cause)
    headline = say(
        "What {system} leaves visible depends on {cause}.", system=rows[0].system, cause=cause
    )
    return Finding("gap", headline, tuple(details))


def _gap_sentences(result: ProbeResult, gap: ProbeRow) -> Iterator[str]:
    yield say(
        """{level}: {value} hidden, against {other} for {reference} ({gap} points; 95% interval
        {low} to {high}).""",
        level=capitalized(level(gap.level)),
        value=percent(gap.recall),
        other=percent(gap.reference_recall),
        reference=level(gap.reference),
        gap=points(gap.gap),
        low=points(gap.low),
        high=points(gap.high),
    )
    if len(scored_parts(result, gap.factor)) == 1:
        return
    parts = [
        say(
            "{part}, {value} hidden against {other}",
            part=part(row.part),
            value=percent(row.recall),
            other=percent(other.recall),
        )
        for row, other in parts_behind(result, gap)
    ]
    if parts:
        yield say("The difference is in: {parts}.", parts="; ".join(parts))
    else:
        yield say("No single part shows this gap: it comes from how many words each part has.")


def _open_questions(result: ProbeResult, rows: list[ProbeRow]) -> Iterator[Finding]:
    if undecided := [row for row in rows if row.verdict == INCONCLUSIVE]:
        # An interval that reaches above zero leaves room for a loss of the reference's.
        worst = max(undecided, key=lambda row: max(-row.low, row.high))
        loser, other, loss, seen = (
            (worst.level, worst.reference, -worst.low, worst.gap)
            if -worst.low >= worst.high
            else (worst.reference, worst.level, worst.high, -worst.gap)
        )
        details = (
            say(
                """The largest loss not ruled out is {loss} points, for {loser} against {other}
                (seen: {seen}).""",
                loss=points(loss, ""),
                loser=level(loser),
                other=level(other),
                seen=points(seen),
            ),
            say(
                "To fit inside the margin of {margin} points, its interval needs {more}.",
                margin=points(result.settings["margin"], ""),
                more=say("more templates and longer name lists")
                if worst.names
                else say("more templates"),
            ),
        )
        headline = plural(
            len(undecided),
            "{n} of {total} comparisons stays undecided, which is no evidence of equal protection.",
            "{n} of {total} comparisons stay undecided, which is no evidence of equal protection.",
            total=len(rows),
        )
        yield Finding("open", headline, details)
    if small := [level(row.level) for row in rows if row.verdict == TOO_SMALL]:
        levels = listed(small, most=8)
        yield Finding("open", say("Too few templates or names to test: {levels}.", levels=levels))


def _left_out(result: ProbeResult, system: str) -> Iterator[Finding]:
    details = []
    for name, count in result.settings["templates_left_out"].items():
        total = count + rows_of(result.probes, ProbeRow, system=system, factor=name)[0].templates
        is_sex = name == "name-sex"
        details.append(
            say(
                "{factor}: left out {some} templates, with {why}.",
                factor=capitalized(factor(name)),
                some=out_of(count, total),
                why=say("nothing to swap, or a fixed or unclear sex")
                if is_sex
                else say("nothing to swap"),
            )
        )
    if details:
        headline = say("Some of your notes could not serve every factor.")
        yield Finding("open", headline, tuple(details))
