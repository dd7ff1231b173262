"""A probe's report.html and its charts."""

from collections.abc import Iterator

import pandas as pd

from deid_audit.probing import LEAST_SIZE
from deid_audit.report.charts.comparing import side_by_side, verdict_legend, verdict_mark
from deid_audit.report.charts.model import (
    Cell,
    Chart,
    Column,
    Interval,
    Mark,
    Row,
    Word,
    difference_scale,
    score_scale,
)
from deid_audit.report.language import capitalized, listed, say
from deid_audit.report.numbers import Format, between, column, out_of, percent, points
from deid_audit.report.probe import names as probe_names
from deid_audit.report.probe.answer import compared_rows
from deid_audit.report.probe.findings import (
    about_probes,
    gap_format,
    next_steps,
    probe_findings,
    source_of,
    starred,
    verdict_of,
    worst_case,
)
from deid_audit.report.probe.parts import leak_of, part_grids, scored_parts
from deid_audit.report.rendering import Page, page_environment
from deid_audit.results import FactorRow, ProbeResult, ProbeRow, rows_of

_NAMES_SHOWN = 15


def probe_page(result: ProbeResult) -> Page:
    systems = [system["name"] for system in result.systems]
    levels = [chart for name in result.settings["vary"] for chart in factor_charts(result, name)]
    gaps = [gap_chart(result, system) for system in systems]
    findings = {system: probe_findings(result, system) for system in systems}
    worst = [worst_case(result, system) for system in systems]
    template = page_environment().get_template("probe.html")
    html = template.render(
        result=result,
        answers=[found[0] for found in findings.values()],
        worst_cases=worst,
        worst_format=column(percent, (each.missed / each.words for each in worst)),
        next_steps=list(next_steps(result)),
        findings={system: found[1:] for system, found in findings.items()},
        source=source_of(result),
        about_data=list(about_probes(result)),
        charts={"levels": levels, "gaps": gaps},
        grids={system: part_grids(result, system) for system in systems},
        leak_of=leak_of,
        probe_names=probe_names,
        least_size=LEAST_SIZE,
        names_shown=_NAMES_SHOWN,
    )
    return Page(html, [*levels, *gaps])


def factor_charts(result: ProbeResult, factor: str) -> Iterator[Chart]:
    """The systems share a scale, so that they can be compared."""
    systems = [system["name"] for system in result.systems]
    lows = [row.recall_low for row in rows_of(result.probes, ProbeRow, factor=factor)]

    def panel(system: str) -> tuple[list[Column], list[list[Cell]]]:
        rows = rows_of(result.probes, ProbeRow, system=system, factor=factor)
        scale = score_scale(lows, line=rows[0].reference_recall)
        shown = column(percent, (row.recall for row in rows))
        cells: list[list[Cell]] = [
            [shown(row.recall), Interval(row.recall, row.recall_low, row.recall_high, _mark(row))]
            for row in rows
        ]
        return [Column(), Column(weight=2.8 if len(systems) > 2 else 4.5, scale=scale)], cells

    spreads = (
        f"{row.system} {points(row.mean_absolute_gap, '')}"
        for row in rows_of(result.factors, FactorRow, factor=factor)
    )
    levels = rows_of(result.probes, ProbeRow, system=systems[0], factor=factor)
    chart = Chart(
        f"hidden-{factor}",
        say("Share hidden, by {factor}", factor=probe_names.factor(factor)),
        (),
        [Row(probe_names.level(row.level), ()) for row in levels],
        marks=verdict_legend(),
        note=say(
            "Scored: {scored}. Mean absolute gap, in points: {gaps}.",
            scored=listed(map(probe_names.part, scored_parts(result, factor))),
            gaps=listed(spreads, separator="; "),
        ),
    )
    return side_by_side(chart, systems, panel)


def gap_chart(result: ProbeResult, system: str) -> Chart:
    rows, margin = compared_rows(result, system=system), result.settings["margin"]
    scale = difference_scale((end for row in rows for end in (row.low, row.high)), margin)
    shown = gap_format(margin)
    return Chart(
        f"gaps-{system}",
        say("{system}: each level against its reference", system=system),
        [
            Column(say("Notes exposed"), 1.5),
            Column(say("Gap in points")),
            Column(say("95% interval"), 1.8),
            Column(say("{unit}: ← worse", unit=say("points")), 3.8, scale),
            Column(say("Verdict"), 2),
        ],
        [_gap_row(row, shown) for row in rows],
        marks=verdict_legend(),
        band=say("margin: ±{margin} points", margin=points(margin, "")),
        note=" ".join(starred(rows)),
    )


def _gap_row(row: ProbeRow, shown: Format) -> Row:
    cells: list[Cell] = [
        out_of(row.notes_exposed, row.notes),
        shown(row.gap),
        between(shown(row.low), shown(row.high)) if pd.notna(row.low) else "",
        Interval(row.gap, row.low, row.high, _mark(row)),
        Word(verdict_of(row), _mark(row)),
    ]
    section = say(
        "{factor}, against {reference}",
        factor=capitalized(probe_names.factor(row.factor)),
        reference=probe_names.level(row.reference),
    )
    return Row(probe_names.level(row.level), cells, section)


def _mark(row: ProbeRow) -> Mark:
    return (
        Mark.REFERENCE
        if row.level == row.reference
        else verdict_mark(str(row.verdict), row.gap < 0)
    )
