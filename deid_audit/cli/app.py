"""The `deid-audit` command and its subcommands."""

import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

import deid_audit
from deid_audit.cli import (
    audit,
    benchmark,
    corpus,
    demo,
    mitigate,
    preview,
    probe,
    rebalance,
    redact,
    report,
    sample,
    tag,
    train,
)
from deid_audit.cli.exit_status import BAD_INPUT, exit_status
from deid_audit.core import InputError, Notice, warn
from deid_audit.io import lock_output


class Command(TyperCommand):
    """Warns of a repeated flag that takes one value, and keeps other runs out of its `--out`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        warn(
            Notice("flag_repeated", flag=flag.opts[0], times=times)
            for flag, times in Counter(given).items()
            if times > 1 and isinstance(flag, TyperOption) and not flag.multiple
        )
        words = list(args)
        try:
            return super().parse_args(ctx, args)
        except typer.TyperException as error:
            if "extra argument" not in error.format_message():
                raise
            raise InputError(f"{error.format_message()}; {self._advice(words)}") from None

    def _advice(self, words: Sequence[str]) -> str:
        """What to type for `--by sex age`."""
        repeatable = {name for flag in self.params if flag.multiple for name in flag.opts}
        quote = "put a value with spaces in quotes (see --help)"
        for flag, first, second in reversed(list(zip(words, words[1:], words[2:], strict=False))):
            if flag in repeatable and not second.startswith("-"):
                example = shlex.join([flag, first, flag, second])
                return f"repeat the flag for each value, as in {example}, and {quote}"
        return quote

    def invoke(self, ctx: Any) -> Any:
        out = ctx.params.get("out")
        with lock_output(Path(out)) if out else nullcontext():
            return super().invoke(ctx)


# Tracebacks with local variables would print note text.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (
    demo,
    audit,
    sample,
    probe,
    benchmark,
    report,
    preview,
    redact,
    tag,
    train,
    rebalance,
    mitigate,
):
    app.command(module.__name__.rpartition(".")[2], cls=Command)(module.command)

_corpus = typer.Typer(help="Describe, convert or fetch a corpus.", rich_markup_mode=None)
for function in (corpus.describe, corpus.convert, corpus.fetch):
    _corpus.command(cls=Command)(function)
app.add_typer(_corpus, name="corpus")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"deid-audit {deid_audit.__version__}")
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
