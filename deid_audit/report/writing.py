"""Writing a result's tables, page and charts to disk."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import count
from os import PathLike
from pathlib import Path

from deid_audit.core import InputError, Notice, check_choice, shortlist, warn
from deid_audit.io import check_destination, write_files
from deid_audit.report.audit.page import audit_page
from deid_audit.report.benchmark.page import benchmark_page
from deid_audit.report.charts.model import Chart
from deid_audit.report.charts.png import png_file
from deid_audit.report.charts.svg import svg_file
from deid_audit.report.language import ENGLISH, LANGUAGES, use_language
from deid_audit.report.mitigation.page import mitigation_page
from deid_audit.report.probe.page import probe_page
from deid_audit.report.rendering import Page
from deid_audit.results import (
    SCHEMAS,
    AuditResult,
    MitigationResult,
    ProbeResult,
    Result,
    Schema,
    result_files,
    schema_of,
)

CHART_FORMATS = {"svg": svg_file, "png": png_file}
_LONGEST_STEM = 80
# In a user's name for something, one of these would turn round the figures that follow it.
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
REPORT_NAME = "report.html"
CHARTS_FOLDER = "charts"


def write_results(
    result: Result, folder: str | PathLike[str], *, lang: str = ENGLISH, charts: str | None = None
) -> None:
    """Write a result's CSV tables, its JSON file and `report.html`: all of them, or none.

    Args:
        result: What `audit`, `benchmark`, `probe`, `mitigate` or `read_result` returned.
        folder: Where to write. An earlier result of the same command there is replaced.
        lang: The report's language, `"en"` or `"es"`.
        charts: `"svg"` or `"png"`, to save the report's charts in `charts/` too.

    Raises:
        InputError: The folder cannot be written to, or holds another command's result.
    """
    schema, out = schema_of(result), Path(folder)
    check_choice("--charts", charts, CHART_FORMATS)
    check_results_folder(out, schema, [Path(each["path"]) for each in result.inputs.values()])
    with use_language(lang):
        page = _page(result)
        write_files(out, {REPORT_NAME: page.html} | result_files(result))
        saved = _save_charts(page, out, charts)
    earlier = [
        *(out / f"report-{each}.html" for each in LANGUAGES),
        *(file for each in CHART_FORMATS for file in (out / CHARTS_FOLDER).glob(f"*.{each}")),
    ]
    if left := sorted(file.name for file in earlier if file.name not in saved and file.exists()):
        warn([Notice("earlier_pages_left", folder=out, files=shortlist(left, most=3))])


def write_report(
    result: Result, path: str | PathLike[str], *, lang: str = ENGLISH, charts: str | None = None
) -> None:
    """Write a result's report alone: one offline page that holds no note text.

    Args:
        path: The HTML file to write.
        result, lang, charts: As in `write_results`. The charts go to `charts/` beside the page.

    Raises:
        InputError: The file cannot be written to.
    """
    check_choice("--charts", charts, CHART_FORMATS)
    with use_language(lang):
        page = _page(result)
        write_files(Path(path).parent, {Path(path).name: page.html})
        _save_charts(page, Path(path).parent, charts)


def check_results_folder(folder: Path, schema: Schema[Result], inputs: Iterable[Path]) -> None:
    """Commands share file names, so one folder holds the results of one command."""
    check_destination(folder, (REPORT_NAME, *schema.file_names), inputs)
    for other in SCHEMAS.values():
        if other is not schema and (folder / other.json_name).exists():
            raise InputError(
                f"{folder}: holds the results of `{other.command}`, and some would be "
                "overwritten; change --out"
            )


def chart_files(charts: Iterable[Chart], extension: str) -> dict[str, bytes]:
    """File names and their contents."""
    files: dict[str, bytes] = {}
    for chart in charts:
        plain = unicodedata.normalize("NFKD", chart.name).encode("ascii", "ignore").decode()
        stem = "-".join(re.findall("[a-z0-9]+", plain.lower()))[:_LONGEST_STEM]
        names = (f"{stem}{f'-{n}' if n > 1 else ''}.{extension}" for n in count(1))
        files[next(name for name in names if name not in files)] = CHART_FORMATS[extension](chart)
    return files


def _save_charts(page: Page, folder: Path, extension: str | None) -> Collection[str]:
    if extension is None:
        return ()
    files = chart_files(page.charts, extension)
    write_files(folder / CHARTS_FOLDER, files)
    return files.keys()


def _page(result: Result) -> Page:
    page = _rendered(result)
    return page._replace(html=_REORDERING.sub(lambda mark: ascii(mark[0])[1:-1], page.html))


def _rendered(result: Result) -> Page:
    if isinstance(result, ProbeResult):
        return probe_page(result)
    if isinstance(result, AuditResult):
        return audit_page(result)
    if isinstance(result, MitigationResult):
        return mitigation_page(result)
    return benchmark_page(result)
