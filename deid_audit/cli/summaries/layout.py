"""Tables and findings in the terminal. Users' text is never read as Rich markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from deid_audit.cli.terminal import printable
from deid_audit.report import Finding


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def print_table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], names: int = 1
) -> None:
    """The first `names` columns are names. What does not fit is folded, never cut."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(
            plain(heading), justify="left" if index < names else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(plain, row))
    _print(plain(title, "bold"), table)


def print_sentences(sentences: Iterable[str]) -> None:
    """Print one a line, and then an empty line, if there are any."""
    if lines := list(sentences):
        _print(*map(plain, lines), "")


def print_findings(findings: Iterable[Finding], *, spaced: bool = True) -> None:
    for finding in findings:
        _print(
            plain(finding.headline, "bold yellow" if finding.kind == "gap" else "bold"),
            *(Padding(plain(detail), (0, 0, 0, 2), expand=False) for detail in finding.lines()),
            *[""] * spaced,
        )


def _print(*parts: RenderableType) -> None:
    """Print each under the last, without the spaces that Rich leaves at the end of a line."""
    console = Console(highlight=False)
    for part in parts:
        for segments in console.render_lines(part, pad=False):
            line = Text.assemble(*((each.text, each.style or "") for each in segments))
            line.rstrip()
            console.print(line, soft_wrap=True)
