"""An audit in the terminal: findings first, then recall per group."""

from rich import box
from rich.console import Console
from rich.table import Table

from deid_audit.cli.summaries.layout import plain, print_findings, print_sentences
from deid_audit.metrics import GAP
from deid_audit.report import (
    VERDICTS,
    Finding,
    between_systems,
    data_sentences,
    group_name,
    percent,
    scope_sentences,
    system_findings,
)
from deid_audit.results import AuditResult, GapRow, GroupRow, rows_of


def print_summary(result: AuditResult) -> None:
    names = [system["name"] for system in result.systems]
    print_findings([Finding("scope", line) for line in scope_sentences(result)])
    for name in names:
        print_findings(system_findings(result, name))
    print_findings(between_systems(result))
    for name in names:
        Console(highlight=False).print(_recall_table(result, name))
    print_sentences(data_sentences(result))


def _recall_table(result: AuditResult, system: str) -> Table:
    table = Table(title=plain(system), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("Group", overflow="fold")
    for heading in ("Exposed", "Recall", "95% interval"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Recall gap", no_wrap=True)
    verdicts = {
        (row.attribute, row.group): _verdict(row)
        for row in rows_of(result.gaps, GapRow, system=system, rate="recall")
    }
    for row in rows_of(result.groups, GroupRow, system=system):
        cells = (
            group_name(row),
            f"{row.patients_exposed:,}/{row.patients:,}",
            percent(row.recall),
            f"{percent(row.recall_low)}–{percent(row.recall_high)}" if row.tp + row.fn else "",
            verdicts.get((row.attribute, row.group), ""),
        )
        table.add_row(*map(plain, cells))
    return table


def _verdict(row: GapRow) -> str:
    side = "" if row.verdict != GAP else ": worse" if row.gap < 0 else ": better"
    return VERDICTS[row.verdict] + side
