"""Results to disk."""

from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path

from deid_audit.core import InputError, Notice, shortlist, warn
from deid_audit.io import check_destination, write_files
from deid_audit.report.audit.page import audit_page
from deid_audit.report.benchmark.page import benchmark_page
from deid_audit.report.charts.files import CHART_FORMATS, chart_files, check_chart_format
from deid_audit.report.language import ENGLISH, LANGUAGES, use_language
from deid_audit.report.mitigation.page import mitigation_page
from deid_audit.report.probe.page import probe_page
from deid_audit.report.rendering import Page
from deid_audit.results import (
    KINDS,
    AuditResult,
    Kind,
    MitigationResult,
    ProbeResult,
    Result,
    kind_of,
    result_files,
)

REPORT_NAME = "report.html"
CHARTS_FOLDER = "charts"


def check_results_folder(folder: Path, kind: Kind, inputs: Iterable[Path]) -> None:
    """Commands share file names, so one folder holds the results of one command."""
    check_destination(folder, (REPORT_NAME, *kind.file_names), inputs)
    for other in KINDS.values():
        if other is not kind and (folder / other.json_name).exists():
            raise InputError(
                f"{folder}: holds the results of `{other.command}`, and some would be "
                "overwritten; change --out"
            )


def write_results(
    result: Result, folder: str | PathLike[str], *, lang: str = ENGLISH, charts: str | None = None
) -> None:
    """Write the CSV tables, the JSON file and `report.html`: all of them, or none.

    `lang` is "en" or "es". With `charts="svg"` or `"png"`, the charts then go to `charts/`.
    """
    kind, out = kind_of(result), Path(folder)
    check_chart_format(charts)
    check_results_folder(out, kind, [Path(each["path"]) for each in result.inputs.values()])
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
    """Write the report alone, or with `charts/` beside it. The options are `write_results`'s."""
    check_chart_format(charts)
    with use_language(lang):
        page = _page(result)
        write_files(Path(path).parent, {Path(path).name: page.html})
        _save_charts(page, Path(path).parent, charts)


def _save_charts(page: Page, folder: Path, extension: str | None) -> Collection[str]:
    if extension is None:
        return ()
    files = chart_files(page.charts, extension)
    write_files(folder / CHARTS_FOLDER, files)
    return files.keys()


def _page(result: Result) -> Page:
    if isinstance(result, ProbeResult):
        return probe_page(result)
    if isinstance(result, AuditResult):
        return audit_page(result)
    if isinstance(result, MitigationResult):
        return mitigation_page(result)
    return benchmark_page(result)
