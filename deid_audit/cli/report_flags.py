"""Flags of the commands that write a page. A bad value stops the command before its work."""

from typing import Annotated

from typer import Option

from deid_audit.report import check_chart_format, check_language

Lang = Annotated[
    str, Option(metavar="en|es", callback=check_language, help="The language of the page.")
]
Charts = Annotated[
    str | None,
    Option(
        metavar="svg|png",
        callback=check_chart_format,
        help="Also save the charts as files, in charts/ beside the report.",
    ),
]
