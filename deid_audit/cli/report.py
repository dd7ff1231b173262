"""`deid-audit report`."""

from pathlib import Path
from typing import Annotated

from jinja2 import UndefinedError
from typer import Argument, Option

from deid_audit.cli.config import Config, Seed
from deid_audit.cli.report_flags import Charts, Lang
from deid_audit.cli.terminal import print_line
from deid_audit.core import InputError
from deid_audit.report import write_report
from deid_audit.results import read_result

# What a page raises on a result that no run wrote.
_MISFITS = (ArithmeticError, AttributeError, LookupError, TypeError, UndefinedError, ValueError)


def command(
    result: Annotated[
        Path, Argument(metavar="RESULT", help="A folder of results, or the JSON file in it.")
    ],
    out: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="By default, report-LANG.html beside the result."),
    ] = None,
    lang: Lang = "en",
    charts: Charts = None,
    seed: Seed = 0,
    config: Config = None,
) -> None:
    """Write the report of a stored result again, in either language or with its charts."""
    page = out or (result if result.is_dir() else result.parent) / f"report-{lang}.html"
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{page}: --out takes the name of an .html file")
    stored = read_result(result)
    try:
        write_report(stored, page, lang=lang, charts=charts)
    except InputError:
        raise
    except _MISFITS as error:
        raise InputError(
            f"{result}: its tables and settings do not fit together ({type(error).__name__}); "
            "if it was edited, run its command again"
        ) from None
    print_line(f"Report: {page}")
