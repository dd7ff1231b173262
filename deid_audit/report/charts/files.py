"""Charts as files."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from deid_audit.core import InputError
from deid_audit.report.charts.model import Chart
from deid_audit.report.charts.png import png_file
from deid_audit.report.charts.svg import svg_file

CHART_FORMATS = {"svg": svg_file, "png": png_file}
_LONGEST_STEM = 80


def check_chart_format(name: str | None) -> str | None:
    if name is not None and name not in CHART_FORMATS:
        raise InputError(f"--charts {name}: give {' or '.join(CHART_FORMATS)}")
    return name


def chart_files(charts: Iterable[Chart], extension: str) -> dict[str, bytes]:
    """File names and their contents."""
    files: dict[str, bytes] = {}
    for chart in charts:
        plain = unicodedata.normalize("NFKD", chart.name).encode("ascii", "ignore").decode()
        stem = "-".join(re.findall("[a-z0-9]+", plain.lower()))[:_LONGEST_STEM]
        names = (f"{stem}{f'-{n}' if n > 1 else ''}.{extension}" for n in count(1))
        files[next(name for name in names if name not in files)] = CHART_FORMATS[extension](chart)
    return files
