"""A probe in the terminal: findings first, then each level and each part."""

from collections.abc import Iterator

from rich.console import Console

from deid_audit.cli.summaries.layout import plain, print_findings, print_table
from deid_audit.report import (
    EMPTY,
    VERDICTS,
    Grid,
    about_probes,
    advice,
    part_grids,
    percent,
    points,
    probe_findings,
)
from deid_audit.results import FactorRow, NameRow, ProbeResult, ProbeRow, rows_of

_NAMES_SHOWN = 8


def print_summary(result: ProbeResult) -> None:
    console = Console(highlight=False)
    systems = [system["name"] for system in result.systems]
    for system in systems:
        print_findings(console, probe_findings(result, system))
    print_findings(console, [advice(result)])
    for system in systems:
        headings = ("Factor and level", "Recall", "Gap", "95% interval", "Verdict")
        print_table(system, headings, map(_cells, rows_of(result.probes, ProbeRow, system=system)))
        for grid in part_grids(result, system):
            title = f"{system}: left visible, by part"
            print_table(title, ("Factor and level", *grid.parts), _part_cells(grid))
        spreads = (
            f"{row.factor} {points(row.mean_absolute_gap, '')}"
            for row in rows_of(result.factors, FactorRow, system=system)
        )
        console.print(plain(f"Mean absolute gap, in points: {', '.join(spreads)}."))
        if names := rows_of(result.names, NameRow, system=system)[:_NAMES_SHOWN]:
            missed = ", ".join(f"{row.name} ({row.missed}/{row.mentions})" for row in names)
            console.print(plain(f"Shipped names missed most: {missed}."))
        console.print()
    for sentence in about_probes(result):
        console.print(plain(sentence))
    console.print()


def _part_cells(grid: Grid) -> Iterator[tuple[str, ...]]:
    last = None
    for (factor, level), rows in grid.rows.items():
        name = f"  {level}" if factor == last else f"{factor}: {level}"
        yield name, *(percent(1 - row.recall) if row else EMPTY for row in rows)
        last = factor


def _cells(row: ProbeRow) -> tuple[str, ...]:
    if row.level == row.reference:
        return f"{row.factor}: {row.level}", percent(row.recall), "", "", "reference"
    interval = f"{points(row.low)} to {points(row.high)}" if row.low == row.low else ""
    gap = points(row.gap)
    return f"  {row.level}", percent(row.recall), gap, interval, VERDICTS[str(row.verdict)]
