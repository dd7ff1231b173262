"""A mitigation's report.html and its charts."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import pandas as pd

from deid_audit.core import ALL, UNKNOWN
from deid_audit.metrics import GAP, INCONCLUSIVE, WITHIN_MARGIN
from deid_audit.report.charts.model import (
    Chart,
    Column,
    Interval,
    Mark,
    Row,
    Word,
    difference_scale,
    ratio_scale,
)
from deid_audit.report.language import capitalized, plural, say
from deid_audit.report.mitigation import wording
from deid_audit.report.mitigation.curve import curve_chart
from deid_audit.report.mitigation.explaining import between_arms, diagnosis, diffusion
from deid_audit.report.mitigation.findings import as_trained, mitigation_answer
from deid_audit.report.mitigation.points import Group, Model, Points
from deid_audit.report.mitigation.wording import change, group_name
from deid_audit.report.names import OfGroup
from deid_audit.report.numbers import between, percent
from deid_audit.report.rendering import Page, page_environment
from deid_audit.results import (
    BASELINE,
    BETTER,
    TEST,
    WORSE,
    CellRow,
    ChangeRow,
    ChoiceRow,
    MeanRow,
    MissRow,
    MitigationResult,
    rows_of,
)

_MARKS = {BETTER: Mark.BETTER, WORSE: Mark.WORSE}
_MOST_LABELS = 8

Grouped = TypeVar("Grouped", bound=OfGroup)


def mitigation_page(result: MitigationResult) -> Page:
    found = Points(result) if wording.has_points(result) else None
    charts = {"curve": curve_chart(found)} if found and found.is_at_equal_cost else {}
    charts |= {"groups": group_chart(result), "overall": cost_chart(result)}
    if not result.disparities.empty:
        charts["gaps"] = disparity_chart(result)
    template = page_environment().get_template("mitigate.html")
    html = template.render(
        result=result,
        wording=wording,
        answers=mitigation_answer(result),
        found=found,
        Model=Model,
        Group=Group,
        diagnosis=list(diagnosis(result)),
        between=[*diffusion(found), *between_arms(found)] if found else [],
        as_trained=as_trained(result),
        charts=charts,
        choice=rows_of(result.choice, ChoiceRow),
        scores=_by_group(rows_of(result.means, MeanRow, split=TEST), "method", "rate"),
        cells=_by_group(rows_of(result.cells, CellRow), "method"),
        misses=_misses(result),
    )
    return Page(html, list(charts.values()))


def group_chart(result: MitigationResult) -> Chart:
    rate = wording.group_rate(result)

    def section(row: MeanRow) -> str:
        size = plural(row.patients, "{n} patient", "{n} patients")
        return f"{capitalized(group_name(row))} · {size}"

    before = rows_of(result.means, MeanRow, method=BASELINE, split=TEST, rate=rate)
    title = say("Each group's {rate} on the test set", rate=say(wording.RATES[rate]))
    return _change_chart(
        result, "groups", title, [r for r in before if r.group != UNKNOWN], section
    )


def cost_chart(result: MitigationResult) -> Chart:
    before = [
        row
        for rate in wording.overall_rates(result)
        for row in rows_of(
            result.means, MeanRow, method=BASELINE, split=TEST, attribute=ALL, rate=rate
        )
    ]
    title = say("All test patients together")
    return _change_chart(
        result, "overall", title, before, lambda row: capitalized(say(wording.RATES[row.rate]))
    )


def disparity_chart(result: MitigationResult) -> Chart:
    found = rows_of(result.disparities, ChangeRow)
    sections = dict.fromkeys(map(group_name, found))
    order = {name: place for place, name in enumerate(sections)}
    marks = {
        Mark.WORSE: say("more exposed"),
        Mark.BETTER: say("less exposed"),
        Mark.WITHIN: say("within margin"),
        Mark.OPEN: say("cannot tell"),
    }
    rows = []
    for row in sorted(found, key=lambda row: order[group_name(row)]):
        side = Mark.WORSE if row.gap > 1 else Mark.BETTER
        mark = {GAP: side, WITHIN_MARGIN: Mark.WITHIN}.get(row.verdict, Mark.OPEN)
        word = wording.verdict(row) if mark is Mark.OPEN else marks[mark]
        cells = [percent(row.value), percent(row.reference_value), *_comparison(row, mark, word)]
        rows.append(Row(row.method, cells, section=capitalized(group_name(row))))
    scale = ratio_scale(_ends(found), tuple(result.settings["ratio_margin"]))
    columns = [
        Column(say("Miss rate")),
        Column(say("Other groups")),
        *_comparison_columns(Column(say("Ratio"), weight=4.5, scale=scale)),
    ]
    title = say("Each group against the others, with each method")
    return Chart("gaps", title, columns, rows, marks, band=say("margin"), note=_note(result))


def _change_chart(
    result: MitigationResult,
    name: str,
    title: str,
    baselines: Sequence[MeanRow],
    section: Callable[[MeanRow], str],
) -> Chart:
    rows, shown = [], []
    for before in baselines:
        heading = section(before)
        rows.append(Row(BASELINE, [percent(before.value), "", "", "", ""], section=heading))
        same = {key: getattr(before, key) for key in ("attribute", "group", "rate")}
        for row in rows_of(result.changes, ChangeRow, **same):
            mark, word = _MARKS.get(row.verdict, Mark.OPEN), wording.verdict(row)
            cells = [percent(row.value), *_comparison(row, mark, word)]
            rows.append(Row(row.method, cells, section=heading))
            shown.append(row)
    if baselines[0].rate == "miss_rate":
        plot = Column(say("Ratio to none"), weight=4.5, scale=ratio_scale(_ends(shown)))
    else:
        plot = Column(say("Points from none"), weight=4.5, scale=difference_scale(_ends(shown)))
    marks = {
        mark: say(wording.VERDICTS[verdict])
        for verdict, mark in (_MARKS | {INCONCLUSIVE: Mark.OPEN}).items()
    }
    columns = [Column(say("Value")), *_comparison_columns(plot)]
    return Chart(name, title, columns, rows, marks, note=_note(result))


def _note(result: MitigationResult) -> str:
    """A saved chart is read without its page."""
    sentences = []
    if wording.is_at_equal_cost(result):
        sentences.append(say("Each method as trained, at its own threshold."))
    if len(result.settings["seeds"]) == 1:
        sentences.append(say("One seed: the intervals do not allow for chance in training."))
    return " ".join(sentences)


def _comparison_columns(plot: Column) -> list[Column]:
    return [
        plot,
        Column(weight=0.8),
        Column(say("95% interval"), weight=1.8),
        Column(say("Verdict"), weight=1.5, align="start"),
    ]


def _comparison(row: ChangeRow, mark: Mark, verdict: str) -> list[Interval | Word | str]:
    ends = change(row.rate, row.low), change(row.rate, row.high)
    return [
        # A dot with no line would look like the surest estimate of all.
        Interval(row.gap, row.low, row.high, mark) if pd.notna(row.low) else "",
        change(row.rate, row.gap),
        between(*ends) if pd.notna(row.low) else "",
        Word(verdict, mark),
    ]


def _ends(rows: Sequence[ChangeRow]) -> list[float]:
    return [end for row in rows for end in (row.gap, row.low, row.high)]


def _by_group(rows: list[Grouped], *columns: str) -> list[dict[tuple[str, ...], Grouped]]:
    """For each group, its rows by their values in `columns`."""
    groups: dict[tuple[str, str], dict[tuple[str, ...], Grouped]] = {}
    for row in rows:
        key = tuple(getattr(row, column) for column in columns)
        groups.setdefault((row.attribute, row.group), {})[key] = row
    return list(groups.values())


def _misses(result: MitigationResult) -> list[list[MissRow]]:
    """For the labels that the worst-served group leaks most, a row of each method."""
    labels: dict[str, list[MissRow]] = {}
    for row in rows_of(result.misses, MissRow, split=TEST, **wording.worst_served(result)):
        labels.setdefault(row.label, []).append(row)
    leaking = [rows for rows in labels.values() if any(row.missed for row in rows)]
    return sorted(leaking, key=lambda rows: -max(row.missed for row in rows))[:_MOST_LABELS]
