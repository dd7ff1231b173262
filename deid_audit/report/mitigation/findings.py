"""A mitigation in plain sentences: the answer, and then what each arm does."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import pandas as pd

from deid_audit.core import ALL
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, listed, message, say
from deid_audit.report.mitigation import wording
from deid_audit.report.mitigation.answer import chosen_model, losing_precision, losses
from deid_audit.report.mitigation.explaining import between_arms, diagnosis, diffusion
from deid_audit.report.mitigation.gaps import absent_groups, gap_findings
from deid_audit.report.mitigation.points import Points
from deid_audit.report.mitigation.wording import groups, patients
from deid_audit.report.names import OfGroup
from deid_audit.report.numbers import percent
from deid_audit.results import (
    BASELINE,
    BETTER,
    TEST,
    WORSE,
    ChangeRow,
    ChoiceRow,
    ContrastRow,
    MitigationResult,
    rows_of,
)

# By the rate, and by whether any method improves it.
_ANSWERS = {
    ("miss_rate", True): message("The test set shows fewer misses with: {methods}."),
    ("miss_rate", False): message("The test set does not show fewer misses with any method."),
    ("recall", True): message("The test set shows a higher recall with: {methods}."),
    ("recall", False): message("The test set does not show a higher recall with any method."),
}
_MERE_THRESHOLD = message(
    "It shows no gain in AUROC, so a lower threshold may do as well without any rebalancing."
)

Change = TypeVar("Change", ChangeRow, ContrastRow)


def mitigation_findings(result: MitigationResult) -> list[Finding]:
    """List the answer, and then what explains it."""
    return [*mitigation_answer(result), *explanation(result)]


def mitigation_answer(result: MitigationResult, folder: Path | None = None) -> list[Finding]:
    """Say which model to use and whether a gap remains. `folder` is the run's, if it is known."""
    if wording.has_points(result):
        return [chosen_model(Points(result), folder), *gap_findings(result), *_one_seed(result)]
    return [*_answer(result), *_one_seed(result), _choice(result), *gap_findings(result)]


def explanation(result: MitigationResult) -> list[Finding]:
    if not wording.has_points(result):
        return as_trained(result)
    points = Points(result)
    return [*diagnosis(result), *diffusion(points), *between_arms(points)]


def as_trained(result: MitigationResult) -> list[Finding]:
    """Tell each arm at its own threshold against the baseline, and against the others."""
    others = [method for method in result.settings["methods"] if method != BASELINE]
    others.sort(key=lambda method: method != result.chosen)
    return [*(_effect(result, method) for method in others), *_ties(result)]


def _answer(result: MitigationResult) -> Iterator[Finding]:
    """A gain for one group may be a loss for another."""
    changes = rows_of(result.changes, ChangeRow, rate=wording.group_rate(result))
    better, worse = _told_apart(changes, BETTER), _told_apart(changes, WORSE)
    gains = dict.fromkeys(row.method for row in better)
    details = []
    for method in result.settings["methods"]:
        won, lost = ([row for row in rows if row.method == method] for rows in (better, worse))
        if won and all(row.attribute != ALL for row in won):
            sentence = message("With {method}, the gain is shown only for: {groups}.")
            details.append(say(sentence, method=method, groups=groups(won)))
        if lost:
            sentence = message("With {method}, more is missed for: {groups}.")
            details.append(say(sentence, method=method, groups=groups(lost)))
    ranks_better = _told_apart(rows_of(result.changes, ChangeRow, rate="auroc"), BETTER)
    if gains and wording.is_table(result) and not ranks_better:
        details.append(say(_MERE_THRESHOLD))
    # Unlike the ratio of miss rates, a change in recall can be tested where nothing is missed.
    recalls = rows_of(result.changes, ChangeRow, rate="recall")
    untested = {(r.attribute, r.group): r for r in recalls if pd.isna(r.p) and r.attribute != ALL}
    unknown: list[OfGroup] = [*untested.values(), *absent_groups(result)]
    if unknown:
        sentence = message("Too few test cases to tell whether these gain or lose: {groups}.")
        details.append(say(sentence, groups=groups(unknown)))
    if not changes:
        return
    if all(pd.isna(row.p) for row in recalls):
        headline = say("The test set is too small to judge any method.")
    else:
        headline = say(_ANSWERS[wording.group_rate(result), bool(gains)], methods=listed(gains))
    yield Finding("gap" if worse else "better" if gains else "open", headline, tuple(details))


def _one_seed(result: MitigationResult) -> Iterator[Finding]:
    if len(result.settings["seeds"]) == 1:
        headline = say("Each method was trained only once (one seed).")
        detail = say(
            """The intervals and verdicts do not allow for chance in training, so another training
            may give another answer. Repeat with --seeds 5 before you act."""
        )
        yield Finding("open", headline, (detail,))


def _choice(result: MitigationResult) -> Finding:
    (chosen,) = rows_of(result.choice, ChoiceRow, method=result.chosen)
    (baseline,) = rows_of(result.choice, ChoiceRow, method=BASELINE)
    details = []
    if result.chosen == BASELINE:
        headline = say("Chosen on the dev set: none, the data as they are.")
    else:
        headline = say("Chosen on the dev set: {method}.", method=result.chosen)
        details.append(
            say(
                "The recall of its worst-served group there is {value} ({group}), against {before} "
                "({before_group}) without rebalancing.",
                value=percent(chosen.worst_recall),
                group=patients(chosen),
                before=percent(baseline.worst_recall),
                before_group=patients(baseline),
            )
        )
        changes = rows_of(
            result.changes, ChangeRow, method=result.chosen, rate=wording.group_rate(result)
        )
        if not _told_apart(changes, BETTER):
            details.append(say("The test set does not confirm a gain, so this may be chance."))
        details += losses(
            _distinct(result, rows_of(result.changes, ChangeRow, method=result.chosen))
        )
    return Finding("overall", headline, (*details, *losing_precision(result)))


def _effect(result: MitigationResult, method: str) -> Finding:
    changes = _distinct(result, rows_of(result.changes, ChangeRow, method=method))
    better, worse = _told_apart(changes, BETTER), _told_apart(changes, WORSE)
    if better and worse:
        headline = message("The method {method} brings both gains and losses.")
    elif better:
        headline = message("The method {method} brings gains.")
    elif worse:
        headline = message("The method {method} brings losses.")
    elif all(pd.isna(row.p) for row in changes):
        headline = message("The test set is too small to judge {method}.")
    else:
        headline = message("The test set cannot tell {method} from no remedy.")

    rate = wording.group_rate(result)
    costs = ("f1", "auroc") if wording.is_table(result) else ("typed_f1",)
    always = [
        (*wording.worst_served(result).values(), rate),
        (*wording.rarest(result), rate),
        *((ALL, ALL, name) for name in (rate, "precision", *costs)),
    ]
    by_key = {(row.attribute, row.group, row.rate): row for row in changes}
    details = [_evidence(by_key.pop(key)) for key in always if key in by_key]
    if also := _told_apart(by_key.values(), WORSE):
        details.append(say("Also worse: {ways}.", ways=wording.ways(also)))
    if also := _told_apart(by_key.values(), BETTER):
        details.append(say("Also better: {ways}.", ways=wording.ways(also)))
    kind = "gap" if worse else "better" if better else "open"
    return Finding(kind, say(headline, method=method), tuple(details))


def _distinct(result: MitigationResult, changes: list[Change]) -> list[Change]:
    """Recall and the miss rate are one test, and are told once."""
    return changes if wording.is_table(result) else [row for row in changes if row.rate != "recall"]


def _told_apart(changes: Iterable[Change], verdict: str) -> list[Change]:
    return [row for row in changes if row.verdict == verdict]


def _evidence(row: ChangeRow | ContrastRow) -> str:
    sentence = say(
        "{group}: {rate} from {before} to {after}",
        group=capitalized(patients(row)),
        rate=say(wording.RATES[row.rate]),
        before=percent(row.reference_value),
        after=percent(row.value),
    )
    verdict = say(wording.VERDICTS[row.verdict])
    if pd.isna(row.low):
        return f"{sentence} ({verdict})."
    if wording.is_hint(row):
        verdict = say("a hint, which may be chance among so many comparisons")
    return f"{sentence} ({wording.size(row)}: {verdict})."


def _ties(result: MitigationResult) -> Iterator[Finding]:
    """The rebalancing methods against each other."""
    table = result.contrasts
    table = table[(table["split"] == TEST) & (table["reference"] != BASELINE)]
    tied, details = [], []
    for (method, reference), pair in table.groupby(["method", "reference"], sort=False):
        rows = _distinct(result, rows_of(pair, ContrastRow))
        wins, losses = _told_apart(rows, BETTER), _told_apart(rows, WORSE)
        for won, ahead, behind in ((wins, method, reference), (losses, reference, method)):
            if won:
                names = {"ahead": ahead, "behind": behind, "ways": wording.ways(won)}
                details.append(say("{ahead} beats {behind} in: {ways}.", **names))
        if not wins and not losses:
            tied.append(f"{reference} / {method}")
    if details:
        if tied:
            details.append(say("Cannot be told apart: {pairs}.", pairs="; ".join(tied)))
        yield Finding("systems", say("Some methods differ from each other."), tuple(details))
    elif tied:
        yield Finding("open", say("The test set cannot tell the methods from each other."))
