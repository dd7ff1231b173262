"""What a probe's report opens with: is any kind of name or way of writing protected worse?"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deid_audit.metrics import GAP, INCONCLUSIVE, TOO_SMALL, WITHIN_MARGIN
from deid_audit.probing import MOST_REPEATS, MOST_ROUNDS
from deid_audit.report.findings import Finding
from deid_audit.report.language import listed, plural, say
from deid_audit.report.numbers import percent, points, short
from deid_audit.report.probe.names import FACTORS, case, factor
from deid_audit.report.probe.parts import (
    MOST,
    SOME,
    deciding_row,
    leaking_rows,
    parts_and_levels,
    parts_behind,
    uneven_parts,
)
from deid_audit.results import PartRow, ProbeResult, ProbeRow, rows_of

# With no miss at all, the interval's half-width is about this over the number of names.
_NO_ERROR_BOUND = 4


class Difference(NamedTuple):
    """The worse side of a comparison and the better, each with its share of visible words."""

    worse: str
    visible: float
    better: str
    other: float


def compared_rows(result: ProbeResult, **equal: str) -> list[ProbeRow]:
    return [row for row in rows_of(result.probes, ProbeRow, **equal) if row.level != row.reference]


def probe_answer(result: ProbeResult, system: str) -> Finding:
    """Answer for one system. The kind is "gap", "open", "leak" (alike, but badly) or "within"."""
    rows = compared_rows(result, system=system)
    leaks = tuple(_leaks(result, system))
    # A gap that no part shows comes from the parts' lengths, and protects nobody worse.
    if gaps := [row for row in rows if row.verdict == GAP and parts_behind(result, row)]:
        causes = dict.fromkeys(
            say(FACTORS[row.factor].cause) for row in sorted(gaps, key=lambda row: -abs(row.gap))
        )
        details = (
            say("The largest difference found: {figures}.", figures=_largest(result, gaps)),
            say("Protection depends on: {causes}.", causes="; ".join(causes)),
            *leaks,
            *_undecided(rows),
        )
        return Finding("gap", say("{system} protects some cases worse.", system=system), details)
    if unsettled := [row for row in rows if row.verdict != WITHIN_MARGIN]:
        headline = say(
            "It cannot be told yet whether {system} protects some cases worse.", system=system
        )
        return Finding("open", headline, (*_seen(result, unsettled), *leaks, *_undecided(rows)))
    alike = say(
        "In these notes, no case differs from its reference by more than {n} words in 100.",
        n=short(100 * result.settings["margin"]),
    )
    details = (alike, _weakest(result, system), *leaks, *uneven_parts(result, system))
    if leaks:
        headline = say("{system} treats the cases alike, but leaves much visible.", system=system)
        return Finding("leak", headline, details)
    headline = say("{system} protects none of the cases tried worse.", system=system)
    return Finding("within", headline, details)


def larger_probe(result: ProbeResult) -> Iterator[tuple[str, str]]:
    """Say what would settle the undecided comparisons, if there are any."""
    rows = [row for row in compared_rows(result) if row.verdict in (INCONCLUSIVE, TOO_SMALL)]
    if not rows:
        return
    settings = result.settings
    factors = list(dict.fromkeys(row.factor for row in rows))
    reasons = [say("Still open: {factors}.", factors=listed(map(factor, factors), separator="; "))]
    used = settings.get("repeats", 1)
    repeats = min(3 * used, MOST_REPEATS, MOST_ROUNDS // settings["templates"])
    if repeats > used and any(row.verdict == INCONCLUSIVE for row in rows):
        reasons.append(say("Try --repeats {n}.", n=repeats))
    least = round(_NO_ERROR_BOUND / settings["margin"])
    if any(0 < row.names < least for row in rows):
        reasons.append(say("Each case needs some {n} different names in its notes.", n=least))
    reasons.append(
        say("If that is not enough, give more templates: --corpus, --templates, --max-templates.")
    )
    yield say("Settle the undecided cases with a larger probe."), " ".join(reasons)


def _difference(result: ProbeResult, row: ProbeRow) -> Difference:
    """Take the figures of the part that differs most, where the parts are tested one by one."""
    tested = deciding_row(result, row)
    part = tested.part if isinstance(tested, PartRow) else None
    ours = case(row.factor, row.level, part), 1 - tested.recall
    # Rounded, or a reference with no miss would show a trace of one.
    theirs = case(row.factor, row.reference, part), round(1 - tested.recall + tested.gap, 12)
    return Difference(*ours, *theirs) if tested.gap < 0 else Difference(*theirs, *ours)


def _largest(result: ProbeResult, rows: Sequence[ProbeRow]) -> str:
    found = max((_difference(result, row) for row in rows), key=lambda d: d.visible - d.other)
    return say(
        "with {worse}, {visible} of the sensitive words stay visible, against {other} with "
        "{better}",
        worse=found.worse,
        visible=percent(found.visible),
        other=percent(found.other),
        better=found.better,
    )


def _seen(result: ProbeResult, rows: Sequence[ProbeRow]) -> Iterator[str]:
    tested = [deciding_row(result, row) for row in rows]
    if all(row.verdict == GAP for row in rows):
        yield say("The largest difference found: {figures}.", figures=_largest(result, rows))
        yield say("No single part shows this gap: it comes from how many words each part has.")
    elif any(abs(row.gap) > 1e-12 for row in tested):
        figures = _largest(result, rows)
        yield say("The largest difference seen, still unconfirmed: {figures}.", figures=figures)
    elif ends := [max(-row.low, row.high) for row in tested if row.verdict == INCONCLUSIVE]:
        yield say(
            "No difference was seen, but one of up to {n} words in 100 could have been missed.",
            n=points(max(ends), ""),
        )
    else:
        yield say("There were too few templates or names to compare.")


def _weakest(result: ProbeResult, system: str) -> str:
    rows = rows_of(result.probes, ProbeRow, system=system)
    row, second, *_ = sorted(rows, key=lambda row: row.recall)
    if not row.fn:
        return say("It hid every swapped word.")
    # To name one of several levels that tie would single it out for nothing.
    if row.recall == second.recall:
        visible = percent(1 - row.recall)
        return say("At worst, {visible} of the sensitive words stay visible.", visible=visible)
    return say(
        "At worst, with {case}, {visible} of the sensitive words stay visible.",
        case=case(row.factor, row.level),
        visible=percent(1 - row.recall),
    )


def _leaks(result: ProbeResult, system: str) -> Iterator[str]:
    """Equal is not good: a system that hides nothing treats all cases alike."""
    if rows := leaking_rows(result, system, MOST):
        parts = parts_and_levels(result, rows, most=3)
        yield say("It leaves more than half visible of: {parts}.", parts=parts)
    elif rows := leaking_rows(result, system, SOME):
        parts = parts_and_levels(result, rows, most=3)
        yield say("It leaves a tenth or more visible of: {parts}.", parts=parts)


def _undecided(rows: Sequence[ProbeRow]) -> Iterator[str]:
    if undecided := sum(row.verdict not in (GAP, WITHIN_MARGIN) for row in rows):
        yield plural(
            undecided,
            "{n} of {total} comparisons stays undecided, which is no evidence of equal protection.",
            "{n} of {total} comparisons stay undecided, which is no evidence of equal protection.",
            total=len(rows),
        )
