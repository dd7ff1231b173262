"""A mitigation in plain sentences: what was chosen, whether it helped, and what it cost."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import pandas as pd

from deid_audit.core import ALL, UNKNOWN
from deid_audit.metrics import GAP, INCONCLUSIVE, UNDEFINED, WITHIN_MARGIN
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, listed, message, say
from deid_audit.report.mitigation import wording
from deid_audit.report.mitigation.wording import MOST_NAMED, groups, patients
from deid_audit.report.names import OfGroup
from deid_audit.report.numbers import percent, points
from deid_audit.results import (
    BASELINE,
    BETTER,
    TEST,
    WORSE,
    CellRow,
    ChangeRow,
    ChoiceRow,
    ContrastRow,
    MeanRow,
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
    others = [method for method in result.settings["methods"] if method != BASELINE]
    others.sort(key=lambda method: method != result.chosen)
    return [
        *_answer(result),
        *_one_seed(result),
        _choice(result),
        *(_effect(result, method) for method in others),
        *_ties(result),
        *gap_findings(result),
    ]


def gap_findings(result: MitigationResult) -> Iterator[Finding]:
    """Tell the audit of the chosen arm, beside the baseline's. A table has none."""
    if wording.is_table(result):
        return
    before, after = (
        rows_of(result.disparities, ChangeRow, method=m) for m in (BASELINE, result.chosen)
    )
    pairs = sorted(zip(before, after, strict=True), key=lambda pair: -pair[1].value)
    details = [_gap(old, new) for old, new in pairs if _is_exposed(old) or _is_exposed(new)]
    doubts = list(_doubts(result, after))
    if any(map(_is_exposed, after)):
        headline = message("With {method}, some groups are more exposed than others.")
    elif all(pd.isna(row.p) for row in after):
        headline = message("With {method}, no group could be compared with the others.")
    elif doubts:
        headline = message("With {method}, the test set cannot tell if a group is more exposed.")
    else:
        headline = message("With {method}, no known group is more exposed than the margin allows.")
    kind = "gap" if any(map(_is_exposed, after)) else "open" if doubts else "no_gap"
    lines = (*details[:MOST_NAMED], *doubts, *_unknown(result))
    yield Finding(kind, say(headline, method=result.chosen), lines)


def absent_groups(result: MitigationResult) -> list[OfGroup]:
    """Find a row for each known group that dev or the training set has, and the test set lacks."""
    tested = {(row.attribute, row.group) for row in rows_of(result.means, MeanRow, split=TEST)}
    attributes = {attribute for attribute, _ in tested}
    rows: list[OfGroup] = [
        *rows_of(result.means, MeanRow, method=BASELINE),
        *rows_of(result.cells, CellRow, method=BASELINE),
    ]
    absent = {
        (row.attribute, row.group): row
        for row in rows
        if row.attribute in attributes and row.group != UNKNOWN
    }
    return [row for key, row in absent.items() if key not in tested]


def _gap(old: ChangeRow, new: ChangeRow) -> str:
    sentence = say(
        "{group}, miss rate against the other groups: {sizes}.",
        group=capitalized(patients(new)),
        sizes="; ".join(dict.fromkeys(f"{row.method} {wording.size(row)}" for row in (old, new))),
    )
    if new.verdict in (GAP, WITHIN_MARGIN):
        return sentence
    return f"{sentence} {say('That does not show that the gap has closed.')}"


def _doubts(result: MitigationResult, rows: list[ChangeRow]) -> Iterator[str]:
    """Name the groups that may be more exposed, for all that the test set shows."""
    clean = [r for r in rows if r.verdict == UNDEFINED and r.value == r.reference_value == 0]
    if clean:
        yield say(
            "Nothing was missed in this sample, so there are no misses to compare: {groups}.",
            groups=groups(clean),
        )
    untested = [row for row in rows if pd.isna(row.p) and row not in clean]
    worse = [row for row in untested if row.value > row.reference_value]
    worse.sort(key=lambda row: -row.value)
    unknown: list[OfGroup] = [*worse, *(r for r in untested if r not in worse)]
    if unknown := unknown + absent_groups(result):
        yield say(
            "Not compared, for lack of cases, so they may be more exposed: {groups}.",
            groups=groups(unknown),
        )
    for row in worse[:MOST_NAMED]:
        yield say(
            "{group}: miss rate of {value}, against {other} in the other groups (not tested).",
            group=capitalized(patients(row)),
            value=percent(row.value),
            other=percent(row.reference_value),
        )
    if undecided := [row for row in rows if row.verdict == INCONCLUSIVE]:
        yield say(
            "Undecided, which is no evidence of equal protection: {groups}.",
            groups=groups(sorted(undecided, key=lambda row: -row.gap)),
        )


def _unknown(result: MitigationResult) -> Iterator[str]:
    if rows := rows_of(
        result.means, MeanRow, method=BASELINE, split=TEST, group=UNKNOWN, rate="recall"
    ):
        yield say("Not compared, as their group is unknown: {groups}.", groups=groups(rows))


def _is_exposed(row: ChangeRow) -> bool:
    return bool(row.verdict == GAP and row.gap > 1)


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
    if lost := [row.method for row in rows_of(result.choice, ChoiceRow) if not row.keeps_precision]:
        details.append(
            say(
                "Ruled out for losing more than {margin} points of precision: {methods}.",
                margin=points(result.settings["precision_margin"], sign="-"),
                methods=listed(lost),
            )
        )
    return Finding("overall", headline, tuple(details))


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
        headline = message("The test set cannot tell {method} from no rebalancing.")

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
        details.append(say("Also worse: {ways}.", ways=_ways(also)))
    if also := _told_apart(by_key.values(), BETTER):
        details.append(say("Also better: {ways}.", ways=_ways(also)))
    kind = "gap" if worse else "better" if better else "open"
    return Finding(kind, say(headline, method=method), tuple(details))


def _distinct(result: MitigationResult, changes: list[Change]) -> list[Change]:
    """Recall and the miss rate are one test, and are told once."""
    return changes if wording.is_table(result) else [row for row in changes if row.rate != "recall"]


def _told_apart(changes: Iterable[Change], verdict: str) -> list[Change]:
    return [row for row in changes if row.verdict == verdict]


def _ways(changes: Iterable[Change]) -> str:
    named = (f"{say(wording.RATES[row.rate])} ({patients(row)})" for row in changes)
    return listed(named, MOST_NAMED, "; ")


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
                names = {"ahead": ahead, "behind": behind, "ways": _ways(won)}
                details.append(say("{ahead} beats {behind} in: {ways}.", **names))
        if not wins and not losses:
            tied.append(f"{reference} / {method}")
    if details:
        if tied:
            details.append(say("Cannot be told apart: {pairs}.", pairs="; ".join(tied)))
        yield Finding("systems", say("Some methods differ from each other."), tuple(details))
    elif tied:
        yield Finding("open", say("The test set cannot tell the methods from each other."))
