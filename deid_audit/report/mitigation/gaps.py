"""Whether a gap between groups remains with the chosen arm."""

from collections.abc import Iterator

import pandas as pd

from deid_audit.core import UNKNOWN
from deid_audit.metrics import GAP, INCONCLUSIVE, UNDEFINED, WITHIN_MARGIN
from deid_audit.report.findings import Finding
from deid_audit.report.language import capitalized, message, say
from deid_audit.report.mitigation import wording
from deid_audit.report.mitigation.wording import groups, patients
from deid_audit.report.names import OfGroup
from deid_audit.report.numbers import percent
from deid_audit.results import (
    BASELINE,
    TEST,
    CellRow,
    ChangeRow,
    MeanRow,
    MitigationResult,
    rows_of,
)

_MOST_IN_FIGURES = 3


def gap_findings(result: MitigationResult) -> Iterator[Finding]:
    """Tell the audit of the chosen arm, beside the baseline's. A table has none."""
    if wording.is_table(result):
        return
    as_saved = result.cost_disparities if wording.has_points(result) else result.disparities
    before = rows_of(result.disparities, ChangeRow, method=BASELINE)
    after = rows_of(as_saved, ChangeRow, method=result.chosen)
    pairs = sorted(zip(before, after, strict=True), key=lambda pair: -pair[1].value)
    pairs = [pair for pair in pairs if any(map(_is_exposed, pair))]
    details = [_gap(old, new) for old, new in pairs[:_MOST_IN_FIGURES]]
    if others := [new for _, new in pairs[_MOST_IN_FIGURES:] if _is_exposed(new)]:
        details.append(say("Also more exposed: {groups}.", groups=groups(others)))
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
    lines = (*details, *doubts, *_unknown(result))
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
        "{group}: miss rate of {value}, against {other} in the other groups ({size}).",
        group=capitalized(patients(new)),
        value=percent(new.value),
        other=percent(new.reference_value),
        size=wording.size(new) if pd.notna(new.p) else say("not tested"),
    )
    if old.gap != new.gap:
        sentence += " " + say("Without a remedy: {size}.", size=wording.change(old.rate, old.gap))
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
    for row in worse[:_MOST_IN_FIGURES]:
        yield say(
            "{group}: miss rate of {value}, against {other} in the other groups ({size}).",
            group=capitalized(patients(row)),
            value=percent(row.value),
            other=percent(row.reference_value),
            size=say("not tested"),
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
