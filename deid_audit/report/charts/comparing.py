"""The pieces that charts of comparisons share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from deid_audit.core import ALL
from deid_audit.metrics import GAP, WITHIN_MARGIN
from deid_audit.report import names
from deid_audit.report.charts.model import Cell, Chart, Column, Mark, Row
from deid_audit.report.language import capitalized, say
from deid_audit.report.names import OfGroup

_MOST_PANELS = 3


def group_row(row: OfGroup, cells: Sequence[Cell] = ()) -> Row:
    """For a table's row that has an `attribute` and a `group`."""
    is_total = row.attribute == ALL
    section = "" if is_total else capitalized(names.attribute(row.attribute))
    return Row(names.group(row.attribute, row.group), cells, section, is_total)


def verdict_mark(verdict: str, is_worse: bool) -> Mark:
    if verdict == GAP:
        return Mark.WORSE if is_worse else Mark.BETTER
    return Mark.WITHIN if verdict == WITHIN_MARGIN else Mark.OPEN


def verdict_legend() -> dict[Mark, str]:
    return {
        Mark.REFERENCE: say("reference"),
        Mark.WORSE: say("gap: worse"),
        Mark.BETTER: say("gap: better"),
        Mark.WITHIN: say("within margin"),
        Mark.OPEN: say("undecided"),
    }


def side_by_side(
    chart: Chart,
    systems: Sequence[str],
    panel: Callable[[str], tuple[Sequence[Column], Sequence[Sequence[Cell]]]],
) -> Iterator[Chart]:
    """`chart`, whose rows have no cells yet, with each system's columns and their cells.

    Systems that do not fit in one chart go in further ones.
    """
    charts = -(-len(systems) // _MOST_PANELS)
    for part in range(charts):
        shown = systems[len(systems) * part // charts : len(systems) * (part + 1) // charts]
        panels = {name: panel(name) for name in shown}
        columns = [replace(each, panel=name) for name in shown for each in panels[name][0]]
        rows = [
            replace(row, cells=[cell for name in shown for cell in panels[name][1][index]])
            for index, row in enumerate(chart.rows)
        ]
        yield replace(chart, columns=columns, rows=rows)


def rough(row: object, rate: str) -> str:
    """The dagger of a rate that rests on few errors, for a row that lists those rates."""
    rates = getattr(row, "few_errors", None)
    return "†" if isinstance(rates, str) and rate in rates.split() else ""
