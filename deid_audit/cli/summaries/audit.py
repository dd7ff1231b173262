"""An audit in the terminal: findings first, then recall per group."""

from rich import box
from rich.console import Console
from rich.table import Table

from deid_audit.cli.summaries.layout import plain, print_findings
from deid_audit.core import ALL
from deid_audit.metrics import GAP
from deid_audit.report import (
    VERDICTS,
    Finding,
    between_systems,
    data_sentences,
    percent,
    scope_sentences,
    system_findings,
)
from deid_audit.results import AuditResult, GapRow, GroupRow, rows_of


def print_summary(result: AuditResult) -> None:
    console = Console(highlight=False)
    names = [system["name"] for system in result.systems]
    print_findings(console, [Finding("scope", line) for line in scope_sentences(result)])
    for name in names:
        print_findings(console, system_findings(result, name))
    print_findings(console, between_systems(result))
    for name in names:
        console.print(_recall_table(result, name))
    for sentence in data_sentences(result):
        console.print(plain(sentence))
    console.print()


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
            "all patients" if row.attribute == ALL else f"{row.attribute} {row.group}",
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
