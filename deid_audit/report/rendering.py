"""The template engine that every page uses. It escapes all text."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import cycle
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from deid_audit import results
from deid_audit.metrics import FEW_ERRORS_BELOW
from deid_audit.report import language, names, numbers
from deid_audit.report.charts.comparing import rough
from deid_audit.report.charts.model import Chart
from deid_audit.report.charts.svg import inline_svgs
from deid_audit.results import notices_of


class Page(NamedTuple):
    html: str
    # Those that it shows, which `--charts` saves.
    charts: Iterable[Chart]


def _with_code(text: str) -> Markup:
    """Set our commands, between backquotes, as code, and keep a bare flag on one line."""
    parts = re.split(r"`((?:deid-audit |--)[^`]*)`|(?<!\S)(--[a-z-]{1,20})", text)
    forms = cycle(map(Markup, ("{}", "<code>{}</code>", '<span class="flag">{}</span>')))
    return Markup().join(form.format(p) for p, form in zip(parts, forms, strict=False) if p)


@cache
def page_environment() -> Environment:
    """Render inside `language.use_language`."""
    environment = Environment(
        loader=PackageLoader("deid_audit.report"),
        autoescape=True,
        undefined=StrictUndefined,
        # It would format a constant once, in whichever language came first.
        optimized=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": numbers.percent,
        "points": numbers.points,
        "ratio": numbers.ratio,
        "short": numbers.short,
        "count": language.count,
        "day": language.day,
        "attribute_name": names.attribute,
        "capitalized": language.capitalized,
        "inline_svgs": inline_svgs,
        "with_code": _with_code,
    }
    environment.globals |= {
        "say": language.say,
        "plural": language.plural,
        "language": language.language,
        "names": names,
        "numbers": numbers,
        "notices_of": notices_of,
        "rows_of": results.rows_of,
        "rows": results,
        "rough": rough,
        "few_errors_below": FEW_ERRORS_BELOW,
    }
    # NaN alone differs from itself.
    environment.tests["known"] = lambda value: value == value
    return environment
