"""`deid-audit report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import deid_audit as da
from deid_audit.cli import flags
from deid_audit.cli.terminal import print_line
from deid_audit.core import InputError


def command(
    result: Annotated[
        Path, Argument(metavar="RESULT", help="A folder of results, or the JSON file in it.")
    ],
    out: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="By default, report-LANG.html beside the result."),
    ] = None,
    lang: flags.Lang = "en",
    charts: flags.Charts = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Write the report of a stored result again, in either language or with its charts."""
    from jinja2 import UndefinedError

    page = out or (result if result.is_dir() else result.parent) / f"report-{lang}.html"
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{page}: --out takes the name of an .html file")
    stored = da.read_result(result)
    try:
        da.write_report(stored, page, lang=lang, charts=charts)
    except InputError:
        raise
    # What a page raises on a result that no run wrote.
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        TypeError,
        UndefinedError,
        ValueError,
    ) as error:
        raise InputError(
            f"{result}: its tables and settings do not fit together ({type(error).__name__}); "
            "if it was edited, run its command again"
        ) from None
    print_line(f"Report: {page}")
