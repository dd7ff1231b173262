"""A probe in plain sentences, worst first."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from deid_audit.metrics import GAP, INCONCLUSIVE, TOO_SMALL, WITHIN_MARGIN
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, listed, say
from deid_audit.report.numbers import Format, column, out_of, percent, points
from deid_audit.report.probe.answer import compared_rows, larger_probe, probe_answer
from deid_audit.report.probe.names import FACTORS, case, factor, level, part
from deid_audit.report.probe.parts import (
    LEAKS,
    deciding_row,
    leaking_rows,
    part_findings,
    parts_and_levels,
    parts_behind,
    scored_parts,
    uneven_parts,
)
from deid_audit.report.wording import VERDICTS
from deid_audit.results import PartRow, ProbeResult, ProbeRow, rows_of

_MOST_DETAILS = 4
_MOST_TIES = 3


class WorstCase(NamedTuple):
    system: str
    # The words left visible, and all the words, of the parts and levels with the lowest recall.
    missed: int
    words: int
    case: str


def probe_findings(result: ProbeResult, system: str) -> list[Finding]:
    """The answer comes first, and what stays in doubt last, with the kind "open"."""
    rows = compared_rows(result, system=system)
    found = [_gap_finding(result, gaps) for gaps in _gaps_by_factor(rows).values()]
    return [
        probe_answer(result, system),
        _overall(result, system),
        *part_findings(result, system),
        *(found or [Finding("no_gap", _no_gap(rows), tuple(uneven_parts(result, system)))]),
        *_open_questions(result, rows),
        *_left_out(result, system),
    ]


def worst_case(result: ProbeResult, system: str) -> WorstCase:
    every = rows_of(result.parts, PartRow, system=system)
    lowest = min(row.recall for row in every)
    ties = [row for row in every if row.recall == lowest]
    missed, words = sum(row.fn for row in ties), sum(row.tp + row.fn for row in ties)
    named = parts_and_levels(result, ties) if missed else say("all cases alike")
    return WorstCase(system, missed, words, capitalized(named))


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
    yield from larger_probe(result)
    yield (
        say("Confirm with an audit of annotated notes."),
        say(
            "A probe shows what can change the outcome, not how many of your patients are exposed."
        ),
    )


def advice(result: ProbeResult) -> Finding:
    """Give the next steps as one finding, for plain text."""
    return Finding("steps", say("What to do next"), tuple(map(" ".join, next_steps(result))))


def gap_format(margin: float) -> Format:
    """Give a column of gaps the decimals that it takes to set them against the margin."""
    return column(points, [margin / 10])


def verdict_of(row: ProbeRow) -> str:
    """Word a level's verdict, with a star if a part gave it."""
    return say(VERDICTS[str(row.verdict)]) + "*" * isinstance(row.decided_by, str)


def starred(rows: Iterable[ProbeRow]) -> Iterator[str]:
    """Explain the stars of `verdict_of`, if there are any."""
    by_part = [case(r.factor, r.level, r.decided_by) for r in rows if isinstance(r.decided_by, str)]
    if by_part:
        cases = listed(by_part, separator="; ")
        yield say("* The verdict is that of one part, not of the total: {cases}.", cases=cases)


def source_of(result: ProbeResult) -> str:
    """Name the file that the templates came from, or say that they are the shipped ones."""
    inputs = result.inputs
    if kind := next((each for each in ("probes", "corpus", "templates") if each in inputs), None):
        return say("templates from {source}", source=inputs[kind]["path"] or say("your notes"))
    return say("fictitious templates, model-written and shipped with the tool")


def about_probes(result: ProbeResult) -> Iterator[str]:
    settings = result.settings
    yield say("This probe used {source}.", source=source_of(result))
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
            for row, other in parts_behind(result, gap):
                loser = gap.factor, gap.level if row.recall < other.recall else gap.reference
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
        if isinstance(gap.decided_by, str):
            yield say("The total masks it, so the verdict is the part's.")
    else:
        yield say("No single part shows this gap: it comes from how many words each part has.")


def _open_questions(result: ProbeResult, rows: list[ProbeRow]) -> Iterator[Finding]:
    if undecided := [row for row in rows if row.verdict == INCONCLUSIVE]:
        # An interval that reaches above zero leaves room for a loss of the reference's.
        tested, worst = max(
            ((each, row) for row in undecided for each in (row, deciding_row(result, row))),
            key=lambda pair: max(-pair[0].low, pair[0].high),
        )
        loser, other, loss, seen = (
            (worst.level, worst.reference, -tested.low, tested.gap)
            if -tested.low >= tested.high
            else (worst.reference, worst.level, tested.high, -tested.gap)
        )
        of_part = tested.part if isinstance(tested, PartRow) else None
        loss_not_ruled_out = say(
            """The largest loss not ruled out is {loss} points, for {loser} against {other}
            (seen: {seen}).""",
            loss=points(loss, ""),
            loser=case(worst.factor, loser, of_part),
            other=case(worst.factor, other, of_part),
            seen=points(seen),
        )
        cases = listed((level(row.level) for row in undecided), most=30, separator="; ")
        yield Finding("open", say("Undecided: {levels}.", levels=cases), (loss_not_ruled_out,))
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
