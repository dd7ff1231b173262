"""The `deid-audit` command and its subcommands."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from deid_audit.cli import (
    audit,
    benchmark,
    corpus_convert,
    corpus_describe,
    corpus_fetch,
    demo,
    mitigate,
    preview,
    probe,
    rebalance,
    redact,
    report,
    train,
)
from deid_audit.cli.command import Command
from deid_audit.cli.exit_status import BAD_INPUT, exit_status

# Tracebacks with local variables would print note text.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command("demo", cls=Command)(demo.command)
app.command("audit", cls=Command)(audit.command)
app.command("probe", cls=Command)(probe.command)
app.command("benchmark", cls=Command)(benchmark.command)
app.command("report", cls=Command)(report.command)
app.command("preview", cls=Command)(preview.command)
app.command("redact", cls=Command)(redact.command)
app.command("train", cls=Command)(train.command)
app.command("rebalance", cls=Command)(rebalance.command)
app.command("mitigate", cls=Command)(mitigate.command)

corpus = typer.Typer(help="Describe, convert or fetch a corpus.", rich_markup_mode=None)
corpus.command("describe", cls=Command)(corpus_describe.command)
corpus.command("convert", cls=Command)(corpus_convert.command)
corpus.command("fetch", cls=Command)(corpus_fetch.command)
app.add_typer(corpus, name="corpus")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"deid-audit {version('deid-audit')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Does your anonymizer protect every patient group equally in Spanish clinical notes?

    Exit status: 0 done, 1 a gate failed, 2 bad input or usage, 3 an anonymizer failed,
    4 any other failure.
    """
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(BAD_INPUT)


def main(arguments: Sequence[str] | None = None) -> int:
    return exit_status(
        lambda: int(app(arguments, prog_name="deid-audit", standalone_mode=False) or 0)
    )
