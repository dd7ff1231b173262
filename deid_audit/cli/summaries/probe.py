"""A probe in the terminal: the answers first, then each level and each part."""

from collections.abc import Iterator

from deid_audit.cli.summaries.layout import print_findings, print_sentences, print_table
from deid_audit.report import (
    EMPTY,
    Grid,
    about_probes,
    advice,
    column,
    gap_format,
    part_grids,
    percent,
    points,
    probe_findings,
    starred,
    verdict_of,
)
from deid_audit.results import FactorRow, NameRow, ProbeResult, ProbeRow, rows_of

_NAMES_SHOWN = 8


def print_summary(result: ProbeResult) -> None:
    systems = [system["name"] for system in result.systems]
    findings = {system: probe_findings(result, system) for system in systems}
    print_findings([*(found[0] for found in findings.values()), advice(result)])
    for system in systems:
        print_findings(findings[system][1:])
        rows = rows_of(result.probes, ProbeRow, system=system)
        headings = ("Factor and level", "Recall", "Gap", "95% interval", "Verdict")
        print_table(system, headings, _cells(rows, result.settings["margin"]))
        print_sentences(starred(rows))
        for grid in part_grids(result, system):
            title = f"{system}: left visible, by part"
            print_table(title, ("Factor and level", *grid.parts), _part_cells(grid))
        spreads = (
            f"{row.factor} {points(row.mean_absolute_gap, '')}"
            for row in rows_of(result.factors, FactorRow, system=system)
        )
        lines = [f"Mean absolute gap, in points: {', '.join(spreads)}."]
        if names := rows_of(result.names, NameRow, system=system)[:_NAMES_SHOWN]:
            missed = ", ".join(f"{row.name} ({row.missed}/{row.mentions})" for row in names)
            lines.append(f"Shipped names missed most: {missed}.")
        print_sentences(lines)
    print_sentences(about_probes(result))


def _part_cells(grid: Grid) -> Iterator[tuple[str, ...]]:
    last, shown = None, grid.visible_format()
    for (factor, level), rows in grid.rows.items():
        name = f"  {level}" if factor == last else f"{factor}: {level}"
        yield name, *(shown(1 - row.recall) if row else EMPTY for row in rows)
        last = factor


def _cells(rows: list[ProbeRow], margin: float) -> Iterator[tuple[str, ...]]:
    recall, gap = column(percent, (row.recall for row in rows)), gap_format(margin)
    for row in rows:
        if row.level == row.reference:
            yield f"{row.factor}: {row.level}", recall(row.recall), "", "", "reference"
        else:
            interval = f"{gap(row.low)} to {gap(row.high)}" if row.low == row.low else ""
            yield f"  {row.level}", recall(row.recall), gap(row.gap), interval, verdict_of(row)
