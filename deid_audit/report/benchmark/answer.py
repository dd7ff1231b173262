"""What a benchmark's report opens with: the best system, whom it serves worst, and a threshold."""

from collections.abc import Iterator, Sequence

from deid_audit.benchmarking import worst_served
from deid_audit.core import ALL
from deid_audit.report import names
from deid_audit.report.findings import Finding
from deid_audit.report.language import listed, say
from deid_audit.report.numbers import out_of, percent, short
from deid_audit.results import (
    BenchmarkResult,
    GroupScoreRow,
    ScoreRow,
    SummaryRow,
    ThresholdRow,
    WorstGroupRow,
    rows_of,
)

# The recall whose price is also told, where raising the worst-served group falls short of it.
_HIGH_RECALL = 0.99


def benchmark_answer(result: BenchmarkResult) -> list[Finding]:
    """Name the best system, and then a threshold for each system that has probabilities."""
    totals = ranked(result)
    if not totals[0].tp + totals[0].fn:
        return [Finding("open", say("The notes have no sensitive word, so recall is undefined."))]
    return [_best(result, totals), *_thresholds(result, totals)]


def ranked(result: BenchmarkResult) -> list[ScoreRow]:
    """Order the systems by the sensitive words left visible, then by the ordinary ones hidden."""
    totals = rows_of(result.benchmark, ScoreRow, measure="token", label=ALL)
    return sorted(totals, key=lambda row: (row.fn, row.fp))


def worst_group(result: BenchmarkResult, system: str) -> GroupScoreRow | None:
    rows = rows_of(result.groups, GroupScoreRow, system=system, measure="token")
    return worst_served(rows, result.settings["min_patients"])


def _best(result: BenchmarkResult, totals: Sequence[ScoreRow]) -> Finding:
    best, *others = totals
    values = {"system": best.system, "share": percent(1 - best.recall)}
    ties = [row.system for row in totals if row.fn == best.fn]
    if not others:
        headline = say("{system} leaves {share} of the sensitive words visible.", **values)
    elif len(ties) > 1:
        headline = say(
            "{systems} tie for best: each leaves {share} of the sensitive words visible.",
            systems=listed(ties),
            share=values["share"],
        )
    else:
        headline = say(
            "{system} protects best here: it leaves {share} of the sensitive words visible.",
            **values,
        )
    details = list(_whom(result, best))
    if best.tp + best.fp:
        details.append(
            say(
                "Of the words that {system} hides, {share} are ordinary text ({words}).",
                system=best.system,
                share=percent(1 - best.precision),
                words=out_of(best.fp, best.tp + best.fp),
            )
        )
    if others and len(ties) == 1:
        second = others[0]
        values = {"system": second.system, "share": percent(1 - second.recall)}
        details.append(say("Next comes {system}, which leaves {share} visible.", **values))
        if second.recall_high >= best.recall_low:
            details.append(say("That is close enough to be chance; an audit of both tests it."))
    return Finding("overall", headline, tuple(details))


def _whom(result: BenchmarkResult, total: ScoreRow) -> Iterator[str]:
    worst = worst_group(result, total.system)
    if worst is None:
        yield say("Who is served worst cannot be said: {reason}.", reason=_why_no_group(result))
    elif worst.fn:
        yield say(
            "{system} does worst with {who}: {share} stays visible ({words} words).",
            system=total.system,
            who=names.patients(worst.attribute, worst.group),
            share=percent(1 - worst.recall),
            words=out_of(worst.fn, worst.tp + worst.fn),
        )
    else:
        yield say("It missed nothing in any group of {n} patients or more.", n=_least(result))


def _least(result: BenchmarkResult) -> int:
    return int(result.settings["min_patients"])


def _why_no_group(result: BenchmarkResult) -> str:
    if not result.settings["by"]:
        return say("no groups were given (add --by)")
    return say("no known group has {n} patients and a sensitive word", n=_least(result))


def _thresholds(result: BenchmarkResult, totals: Sequence[ScoreRow]) -> Iterator[Finding]:
    scoring = [row for row in totals if row.system in set(result.thresholds["system"])]
    if scoring and len(result.worst_groups):
        for total in scoring:
            if worst := worst_group(result, total.system):
                yield _threshold(result, total, worst)
        return
    reason = (
        _why_no_group(result)
        if scoring
        else say("that takes a probability for each word, and no system of this run gives one")
    )
    headline = say("No threshold can be advised for the worst-served group.")
    yield Finding("open", headline, (say("The reason: {reason}.", reason=reason),))


def _threshold(result: BenchmarkResult, total: ScoreRow, worst: GroupScoreRow) -> Finding:
    """Find the highest threshold that gives every group the recall that all patients have now."""
    sweep = rows_of(result.worst_groups, WorstGroupRow, system=total.system)
    sweep.sort(key=lambda row: -row.threshold)
    values = {"system": total.system, "who": names.patients(worst.attribute, worst.group)}
    better = [row for row in sweep if row.recall > worst.recall]
    if not worst.fn:
        return Finding(
            "overall", say("{system} needs no other threshold here.", system=total.system)
        )
    if not better:
        headline = say(
            "No threshold of {system} helps the worst-served group.", system=total.system
        )
        return Finding("open", headline, (say("It needs more training data, or another system."),))
    if chosen := next((row for row in better if row.recall >= total.recall), None):
        kind = "overall"
        headline = say(
            "With --threshold {threshold}, {system} protects {who} at least as well as it now "
            "protects the average patient.",
            threshold=_typed(chosen),
            **values,
        )
    else:
        kind, chosen = "open", max(better, key=lambda row: row.recall)
        headline = say(
            "With {system}, --threshold {threshold} does most for {who}, but no threshold brings "
            "every group up to today's average.",
            threshold=_typed(chosen),
            **values,
        )
    details = (
        say("With a lower threshold, a system also hides the words that it is less sure of."),
        _gain(result, worst, chosen),
        _cost(result, total, chosen),
        *_high_recall(sweep, chosen),
        say(
            "A threshold chosen on these notes looks better on them than it is. Confirm it on "
            "others, with audit --threshold {threshold}.",
            threshold=_typed(chosen),
        ),
    )
    return Finding(kind, headline, details)


def _typed(row: WorstGroupRow) -> str:
    """A flag takes a decimal point in every language."""
    return f"{row.threshold:g}"


def _at(result: BenchmarkResult, chosen: WorstGroupRow, attribute: str, group: str) -> ThresholdRow:
    where = {"system": chosen.system, "threshold": chosen.threshold}
    return rows_of(result.thresholds, ThresholdRow, attribute=attribute, group=group, **where)[0]


def _gain(result: BenchmarkResult, worst: GroupScoreRow, chosen: WorstGroupRow) -> str:
    then = _at(result, chosen, worst.attribute, worst.group)
    gain = say(
        "For {who}, the sensitive words left visible go from {now} to {then}.",
        who=names.patients(worst.attribute, worst.group),
        now=percent(1 - worst.recall),
        then=percent(1 - then.recall),
    )
    if chosen.recall == then.recall:
        return gain
    return f"{gain} " + say("No group is then above {share}.", share=percent(1 - chosen.recall))


def _cost(result: BenchmarkResult, total: ScoreRow, chosen: WorstGroupRow) -> str:
    then = _at(result, chosen, ALL, ALL)
    (summary,) = rows_of(result.summary, SummaryRow, system=total.system)
    ordinary = then.fp + then.tn
    return say(
        "The cost: ordinary words hidden go from {now} {setting} to {then}, or from {share_now} "
        "to {share} of the ordinary text.",
        now=total.fp,
        then=then.fp,
        share_now=percent(total.fp / ordinary if ordinary else 0),
        share=percent(then.fp / ordinary if ordinary else 0),
        setting=say("at the threshold of {threshold}", threshold=short(summary.threshold))
        if summary.threshold >= 0
        else say("by default"),
    )


def _high_recall(sweep: Sequence[WorstGroupRow], chosen: WorstGroupRow) -> Iterator[str]:
    if chosen.recall >= _HIGH_RECALL:
        return
    if found := next((row for row in sweep if row.recall >= _HIGH_RECALL), None):
        yield say(
            "To leave at most 1 word in 100 visible in every group takes --threshold {threshold}, "
            "which hides {share} of the ordinary text.",
            threshold=_typed(found),
            share=percent(found.overall_fpr),
        )
    else:
        yield say("No threshold tried leaves at most 1 word in 100 visible in every group.")
