"""Whether a mitigation leaves a group more exposed, and the groups of which that is unknown."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from deid_audit.core import UNKNOWN
from deid_audit.metrics import GAP, INCONCLUSIVE, UNDEFINED, WITHIN_MARGIN
from deid_audit.report.findings import Finding, rows_of
from deid_audit.report.language import capitalized, message, say
from deid_audit.report.mitigation import wording
from deid_audit.report.mitigation.wording import MOST_NAMED, groups, patients
from deid_audit.report.numbers import percent
from deid_audit.results import BASELINE, TEST, MitigationResult


def gap_findings(result: MitigationResult) -> Iterator[Finding]:
    """Tell the audit of the chosen arm, beside the baseline's. A table has none."""
    if wording.is_table(result):
        return
    before, after = (rows_of(result.disparities, method=m) for m in (BASELINE, result.chosen))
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


def absent_groups(result: MitigationResult) -> list[Any]:
    """Find a row for each known group that dev or the training set has, and the test set lacks."""
    tested = {(row.attribute, row.group) for row in rows_of(result.means, split=TEST)}
    attributes = {attribute for attribute, _ in tested}
    rows = [*rows_of(result.means, method=BASELINE), *rows_of(result.cells, method=BASELINE)]
    absent = {
        (row.attribute, row.group): row
        for row in rows
        if row.attribute in attributes and row.group != UNKNOWN
    }
    return [row for key, row in absent.items() if key not in tested]


def _gap(old: Any, new: Any) -> str:
    sentence = say(
        "{group}, miss rate against the other groups: {sizes}.",
        group=capitalized(patients(new)),
        sizes="; ".join(dict.fromkeys(f"{row.method} {wording.size(row)}" for row in (old, new))),
    )
    if new.verdict in (GAP, WITHIN_MARGIN):
        return sentence
    return f"{sentence} {say('That does not show that the gap has closed.')}"


def _doubts(result: MitigationResult, rows: list[Any]) -> Iterator[str]:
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
    if untested := [*worse, *(r for r in untested if r not in worse), *absent_groups(result)]:
        yield say(
            "Not compared, for lack of cases, so they may be more exposed: {groups}.",
            groups=groups(untested),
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
    if rows := rows_of(result.means, method=BASELINE, split=TEST, group=UNKNOWN, rate="recall"):
        yield say("Not compared, as their group is unknown: {groups}.", groups=groups(rows))


def _is_exposed(row: Any) -> bool:
    return bool(row.verdict == GAP and row.gap > 1)
