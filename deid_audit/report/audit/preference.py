"""Which system to prefer, from the tests of each against each other on the same patients."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

import pandas as pd

from deid_audit.core import ALL
from deid_audit.metrics import NOT_WORSE
from deid_audit.report.audit import questions, scope
from deid_audit.report.audit.questions import DIRECT, OWN_NAME
from deid_audit.report.findings import Finding
from deid_audit.report.language import joined, message, say
from deid_audit.report.numbers import column, percent
from deid_audit.results import AuditResult, HeadToHeadRow, rows_of

# "Much more" ordinary text: this many times as much, and this share of all of it more.
_MUCH_MORE, _NOTICEABLE = 2, 0.002

_ADVANTAGE = message("With {system}, for {who}: {figures}.")
_EVEN_SO = message("Even so, {system} does better for {who}: {figures}.")

# By system and the other one, where the first is shown to protect worse, the gravest first.
Losses = Mapping[tuple[str, str], Sequence[HeadToHeadRow]]


def contenders(result: AuditResult, fitness: Mapping[str, Finding]) -> list[str]:
    """The systems that no other beats, among those that pass the gates and spare the text."""
    every, losses = questions.systems(result), _losses(result)
    eligible = [name for name in fitness if fitness[name].kind != "gap"] or every
    eligible = [name for name in eligible if name not in questions.erasers(result)] or eligible
    unbeaten = [a for a in eligible if not any(_beats(losses, b, a) for b in eligible if b != a)]
    return unbeaten or eligible


def preference(result: AuditResult, fitness: Mapping[str, Finding]) -> Finding | None:
    if len(every := questions.systems(result)) < 2:
        return None
    best, losses = contenders(result, fitness), _losses(result)
    if len(best) == 1:
        headline, details = _one_best(result, best[0], fitness, losses)
    else:
        headline, details = _several_best(result, best, losses)
        if rest := [name for name in every if name not in best]:
            details.append(say("Set aside: {systems}.", systems=joined(rest)))
    if flattered := [name for name in best if name in scope.flattered(result)]:
        details.append(say("This audit flatters {systems}.", systems=joined(flattered)))
    return Finding("systems", headline, (*details, *_about_lost_text(result, best)))


def _losses(result: AuditResult) -> Losses:
    def gravity(row: HeadToHeadRow) -> tuple[bool, bool, bool, float]:
        order = row.attribute != ALL, row.question != DIRECT, row.question != OWN_NAME
        return *order, row.reference_value - row.value

    losses: dict[tuple[str, str], list[HeadToHeadRow]] = {
        (a, b): [] for a, b in permutations(questions.systems(result), 2)
    }
    for row in sorted(questions.shown_worse(result), key=gravity):
        losses[row.system, row.reference_system].append(row)
    return losses


def _beats(losses: Losses, system: str, other: str) -> bool:
    return bool(losses[other, system]) and not losses[system, other]


def _one_best(
    result: AuditResult, best: str, fitness: Mapping[str, Finding], losses: Losses
) -> tuple[str, list[str]]:
    others = sorted(
        (name for name in questions.systems(result) if name != best),
        key=lambda name: questions.total(result, name).miss_rate,
    )
    details = []
    if beaten := [name for name in others if _beats(losses, best, name)]:
        details += [
            say(
                "It protects better than {systems}, and for no group is it shown to do less well.",
                systems=joined(beaten),
            ),
            _advantage(losses[beaten[0], best][0]),
        ]
    rest = [name for name in others if name not in beaten]
    if erasers := [name for name in rest if name in questions.erasers(result)]:
        details.append(say("Set aside, for the text lost: {systems}.", systems=joined(erasers)))
    if failing := [name for name in rest if name not in erasers and _kind(fitness, name) == "gap"]:
        details.append(say("Set aside by the gates: {systems}.", systems=joined(failing)))
        details += [_advantage(rows[0], _EVEN_SO) for n in failing if (rows := losses[best, n])][:1]
    if _kind(fitness, best) == "gap":
        return say("{system} protects best, but does not pass the gates.", system=best), details
    if _kind(fitness, best) != "within":
        details.append(say("Being preferable does not make it fit."))
    return say("Prefer {system}.", system=best), details


def _kind(fitness: Mapping[str, Finding], system: str) -> str:
    return fitness[system].kind if system in fitness else ""


def _several_best(
    result: AuditResult, best: Sequence[str], losses: Losses
) -> tuple[str, list[str]]:
    systems = joined(best)
    for a, b in permutations(best, 2):
        if losses[a, b]:
            details = [_advantage(rows[0]) for rows in (losses[a, b], losses[b, a]) if rows]
            return say(
                "None of these is better on every count: {systems}.", systems=systems
            ), details
    rows = [
        row
        for row in rows_of(result.head_to_head, HeadToHeadRow, attribute=ALL)
        if row.system in best and row.reference_system in best
    ]
    if rows and all(row.answer == NOT_WORSE for row in rows):
        return say("These protect alike, within the margin: {systems}.", systems=systems), []
    return say(
        "This sample cannot tell which of these protects best: {systems}.", systems=systems
    ), []


def _advantage(row: HeadToHeadRow, sentence: str = _ADVANTAGE) -> str:
    """Told from the better side."""
    return say(
        sentence,
        system=row.reference_system,
        who=questions.who(row),
        figures=questions.harm(row.question, row.reference_value, row.value, row.system),
    )


def _about_lost_text(result: AuditResult, best: Sequence[str]) -> Iterator[str]:
    lost = {name: questions.total(result, name).fpr for name in questions.systems(result)}
    if any(map(pd.isna, lost.values())):
        yield say(
            "How much ordinary text each one hides was not measured; check it before you choose."
        )
        return
    most = max(best, key=lost.__getitem__)
    # A system that hides next to nothing loses no text, so the nearest rival comes first.
    rivals = sorted(lost, key=lambda n: (n not in best, questions.total(result, n).miss_rate))
    for other in rivals:
        if lost[most] >= max(_MUCH_MORE * lost[other], lost[other] + _NOTICEABLE):
            shown = column(percent, [lost[most], lost[other]])
            yield say(
                "But {system} hides much more ordinary text: {value}, against {other} for {rival}.",
                system=most,
                value=shown(lost[most]),
                other=shown(lost[other]),
                rival=other,
            )
            return
