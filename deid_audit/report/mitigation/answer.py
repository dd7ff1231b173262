"""What a mitigation of notes opens with: which model to use, what it gains and what it costs."""

import math
import shlex
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import pandas as pd

from deid_audit.metrics import TOO_SMALL
from deid_audit.report.findings import Finding, file_name
from deid_audit.report.language import listed, message, say
from deid_audit.report.mitigation import wording
from deid_audit.report.mitigation.gaps import absent_groups
from deid_audit.report.mitigation.points import BEFORE, EVERYONE, Group, Model, Points
from deid_audit.report.mitigation.wording import groups, patients
from deid_audit.report.names import OfGroup
from deid_audit.report.numbers import percent, points, short
from deid_audit.results import (
    BASELINE,
    BETTER,
    THRESHOLD,
    WORSE,
    ChoiceRow,
    CostContrastRow,
    MitigationResult,
    rows_of,
)

_MOST_FIGURES = 4
_AT_EQUAL_COST = {
    BETTER: message("At equal cost, {method} is shown to beat that ({size})."),
    WORSE: message("At equal cost, {method} is worse than that ({size})."),
}
_NOT_SHOWN = message("At equal cost, {method} is not shown to beat that ({size}).")


def chosen_model(found: Points, folder: Path | None) -> Finding:
    kind, judgement = _judgement(found)
    headline = " ".join(filter(None, [_choice(found, is_advised=kind == "better"), judgement]))
    facts = {
        say("Model"): [*_how_to_use(found.result, folder), *_ruled_out(found)],
        **_gains(found),
        say("Cost"): list(_cost(found)),
        say("Threshold alone"): list(_threshold_alone(found)),
        say("Your model today"): list(_today(found)),
        say("Beware"): [
            *losses(found.contrasts(found.after.method, BEFORE)),
            *_perhaps_worse(found, BEFORE),
            *_untested(found),
        ],
    }
    told = tuple((name, " ".join(sentences)) for name, sentences in facts.items() if sentences)
    return Finding(kind, headline, tuple(_about_figures(found.result)), told)


def losing_precision(result: MitigationResult) -> Iterator[str]:
    if lost := [row.method for row in rows_of(result.choice, ChoiceRow) if not row.keeps_precision]:
        yield say(
            "Ruled out for losing more than {margin} points of precision: {methods}.",
            margin=points(result.settings["precision_margin"], sign="-"),
            methods=listed(lost),
        )


def losses(rows: Iterable[wording.Compared]) -> Iterator[str]:
    if worse := [row for row in rows if row.verdict == WORSE]:
        yield say("The chosen model is worse in: {ways}.", ways=wording.ways(worse))


def _is_unchanged(found: Points) -> bool:
    """Whether the chosen model is the baseline as it was trained."""
    return _is_baselines_model(found) and not found.thresholds(found.after.method)


def _is_baselines_model(found: Points) -> bool:
    return found.after.method == BASELINE or (found.after.method == THRESHOLD and not found.today)


def _choice(found: Points, *, is_advised: bool) -> str:
    method = found.after.method
    if method not in (BASELINE, THRESHOLD):
        if is_advised:
            return say("Use the model of {method}.", method=method)
        return say("Chosen on the dev set: {method}.", method=method)
    are_others = bool(set(found.methods) - {BASELINE, THRESHOLD})
    if not found.thresholds(method):
        return say("No remedy was chosen." if are_others else "No remedy was tried.")
    if are_others and not _is_baselines_model(found):
        sentence = message("No other remedy did better on dev than a new threshold for {model}.")
        return say(sentence, model=file_name(found.result.settings["from"]))
    if are_others:
        return say("No other remedy did better on dev than moving the threshold.")
    return say("No remedy was tried but moving the threshold.")


def _judgement(found: Points) -> tuple[str, str]:
    """Give the finding's kind and a sentence. A loss is told before any gain."""
    method, who = found.after.method, patients(found.worst)
    rows = found.contrasts(method, BEFORE)
    misses = [row for row in rows if row.rate == "miss_rate"]
    if all(row.verdict == TOO_SMALL for row in misses):
        return "open", say("The test set is too small to judge any method.")
    if _is_unchanged(found):
        return _against_today(found) or ("open", "")
    if any(row.verdict == WORSE for row in rows):
        return "gap", say("For some patients it is worse than no remedy.")
    if any(row.verdict == WORSE for row in found.contrasts(method, Model(BASELINE))):
        return "gap", say("For some patients it is worse than a threshold alone.")
    if doubt := _against_today(found):
        return doubt
    if found.verdict(method, BEFORE, found.worst) == BETTER:
        return "better", say("It misses less for {group}.", group=who)
    if gains := [row for row in misses if row.verdict == BETTER]:
        sentence = message("A gain is shown for {groups}, but not for {group}.")
        return "open", say(sentence, groups=groups(gains), group=who)
    return "open", say("The test set does not confirm a gain, so this may be chance.")


def _against_today(found: Points) -> tuple[str, str] | None:
    """Judge the chosen model against the user's own, unless it is shown to be better."""
    if not (today := found.today):
        return None
    if today == found.after:
        return "open", say("Your model stays as it is.")
    method, main = found.after.method, (found.worst, EVERYONE)
    gains = [found.value(today, each) - found.value(found.after, each) for each in main]
    if any(gain < 0 for gain in gains):
        return "gap", say("Your model as it stands today missed less on the test set.")
    rival = today if found.contrasts(method, today) else Model(THRESHOLD)
    if rival == found.after and any(gain > 0 for gain in gains):
        return "open", say("Your model then misses less than today, a gain that was not tested.")
    if any(row.verdict == WORSE for row in found.contrasts(method, rival)):
        return "gap", say("For some patients it is worse than your own model.")
    if BETTER not in (found.verdict(method, rival, each) for each in main):
        return "open", say("It is not shown to beat your model as it stands today.")
    return None


def _how_to_use(result: MitigationResult, folder: Path | None) -> Iterator[str]:
    saved = result.systems[0]
    path = shlex.quote(str(folder / saved["spec"])) if folder else f"DIR/{saved['spec']}"
    values = {"method": result.chosen, "path": path}
    if (threshold := saved.get("threshold")) is None:
        yield say("{method}, as -a {path}. No threshold was chosen for it.", **values)
    else:
        yield say(
            "{method}, as -a {path}, with its saved threshold of {threshold}.",
            threshold=short(threshold),
            **values,
        )
    if folder is None:
        yield say("DIR is the folder given as --out.")


def _ruled_out(found: Points) -> Iterator[str]:
    if not found.is_at_equal_cost:
        yield from losing_precision(found.result)
    elif beyond := list(filter(found.is_ruled_out, found.methods)):
        yield say("Ruled out for hiding too much on dev: {methods}.", methods=listed(beyond))


def _gains(found: Points) -> dict[str, list[str]]:
    def figures(group: Group, rate: str = "miss_rate", *, in_full: bool = False) -> dict[str, str]:
        row = found.contrast(found.after.method, BEFORE, group, rate)
        against = _against(row, in_full) if row and not _is_unchanged(found) else ""
        return {"value": percent(found.value(found.after, group, rate)), "against": against}

    first = say(
        "For {group}, {value} of sensitive words stay visible{against}.",
        group=patients(found.worst),
        **figures(found.worst, in_full=True),
    )
    visible = message("{value} stay visible{against}.")
    facts = {say("Overall"): [first]}
    if found.worst != EVERYONE:
        facts = {say("Worst group"): [first], say("Overall"): [say(visible, **figures(EVERYONE))]}
    direct = [say("The test notes hold none.")]
    if not math.isnan(found.value(found.after, EVERYONE, "direct_miss_rate")):
        exposed = figures(EVERYONE, "direct_exposed")
        direct = [
            say(visible, **figures(EVERYONE, "direct_miss_rate")),
            say("{value} of patients have one visible{against}.", **exposed),
        ]
    return facts | {say("Direct identifiers"): direct}


def _against(row: CostContrastRow, in_full: bool) -> str:
    before, verdict = percent(row.reference_value), _verdict(row)
    if not in_full:
        return say(", against {before} ({verdict})", before=before, verdict=verdict)
    if pd.notna(row.low) and row.value != row.reference_value:
        verdict = f"{wording.size(row)}: {verdict}"
    return say(", against {before} without a remedy ({verdict})", before=before, verdict=verdict)


def _verdict(row: CostContrastRow) -> str:
    return say("no change") if row.value == row.reference_value else wording.verdict(row)


def _cost(found: Points) -> Iterator[str]:
    def hidden(group: Group, model: Model = found.after) -> float:
        return found.value(model, group, "fpr")

    known = [each for each in found.known if not math.isnan(hidden(each))]
    costliest = sorted(known, key=hidden, reverse=True) or [EVERYONE]
    if _is_unchanged(found):
        highest = percent(hidden(costliest[0]), 2)
        yield say("It hides up to {cost} of a group's ordinary words.", cost=highest)
    else:
        changes = (_from_to(hidden(each, BEFORE), hidden(each), each, 2) for each in costliest)
        yield say(
            "Ordinary words hidden go {changes}.", changes=listed(changes, _MOST_FIGURES, "; ")
        )
    limit = found.result.settings["max_fpr"]
    over = [each for each in costliest if hidden(each) > limit]
    if over and found.is_at_equal_cost:
        yield say(
            "The test set exceeds the {limit} of --max-fpr for: {groups}.",
            limit=wording.share(limit),
            groups=groups(over),
        )


def _threshold_alone(found: Points) -> Iterator[str]:
    if _is_baselines_model(found) or not found.thresholds(BASELINE):
        return
    alone = Model(BASELINE)
    before, moved, after = (found.value(each, found.worst) for each in (BEFORE, alone, found.after))
    if after < moved < before:
        gain = say(": {share} of the gain", share=percent((before - moved) / (before - after), 0))
    else:
        gain = say(": no gain") if moved >= before else ""
    yield say(
        "Moving the threshold of none leaves {value} visible for {group}{gain}.",
        value=percent(moved),
        group=patients(found.worst),
        gain=gain,
    )
    yield from _at_equal_cost(found, alone)


def _at_equal_cost(found: Points, rival: Model) -> Iterator[str]:
    method = found.after.method
    if row := found.contrast(method, rival, found.worst):
        size = wording.size(row) if pd.notna(row.low) else _verdict(row)
        yield say(_AT_EQUAL_COST.get(row.verdict, _NOT_SHOWN), method=method, size=size)
        if row.verdict != BETTER and found.verdict(method, rival, EVERYONE) == BETTER:
            yield say("Overall, it is shown to miss less.")
    told = (*found.worst, "miss_rate")
    others = (r for r in found.contrasts(method, rival) if (r.attribute, r.group, r.rate) != told)
    yield from losses(others)


def _today(found: Points) -> Iterator[str]:
    if not (today := found.today):
        return
    worst, overall, direct, cost = found.summary(today)
    yield say(
        """{model} leaves {worst} visible for {group}, {overall} overall and {direct} of direct
        identifiers, and hides up to {cost} of a group's ordinary words.""",
        model=file_name(found.result.settings["from"]),
        group=patients(found.worst),
        worst=percent(worst),
        overall=percent(overall),
        direct=percent(direct),
        cost=percent(cost, 2),
    )
    yield from losses(found.contrasts(found.after.method, today))
    yield from _perhaps_worse(found, today)
    if found.after.method != THRESHOLD and found.thresholds(THRESHOLD):
        moved = Model(THRESHOLD)
        yield say(
            "With a new threshold it leaves {value} for that group.",
            value=percent(found.value(moved, found.worst)),
        )
        yield from _at_equal_cost(found, moved)


def _perhaps_worse(found: Points, rival: Model) -> Iterator[str]:
    """Name the groups that lose by their figures, where no test shows it."""
    named = []
    for rate, group in product(("miss_rate", "direct_exposed"), found.known):
        before, after = (found.value(each, group, rate) for each in (rival, found.after))
        tested = found.contrast(found.after.method, rival, group, rate)
        if after > before and not (tested and tested.verdict == WORSE):
            named.append(f"{say(wording.RATES[rate])} {_from_to(before, after, group)}")
    if named:
        sentence = message("Worse with the chosen model, perhaps by chance: {figures}.")
        yield say(sentence, figures=listed(named, _MOST_FIGURES, "; "))


def _from_to(before: float, after: float, group: Group, decimals: int | None = None) -> str:
    return say(
        "from {before} to {after} ({group})",
        before=percent(before, decimals),
        after=percent(after, decimals),
        group=wording.group_name(group),
    )


def _untested(found: Points) -> Iterator[str]:
    unknown: list[OfGroup] = [
        group
        for group in found.known
        if found.verdict(found.after.method, BEFORE, group) == TOO_SMALL
        or math.isnan(found.value(found.after, group))
    ]
    unknown += absent_groups(found.result)
    if unknown and not _is_unchanged(found):
        sentence = message("Too few test cases to tell whether these gain or lose: {groups}.")
        yield say(sentence, groups=groups(unknown))


def _about_figures(result: MitigationResult) -> Iterator[str]:
    seeds, folds = len(result.settings["seeds"]), result.settings.get("folds")
    if result.chosen == THRESHOLD and wording.has_todays_model(result):
        if folds:
            yield say("These test figures pool the folds; the saved threshold is the first fold's.")
    elif folds:
        yield say(
            """These test figures are means over folds and seeds. The saved model is one more,
            trained on all but a dev share, and has no test figure of its own."""
        )
    elif seeds > 1:
        yield say(
            "These test figures are means of {n} seeds; the saved model is the first's.", n=seeds
        )
