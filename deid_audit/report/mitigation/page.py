"""The report of `mitigate`."""

from typing import Any

from deid_audit.report.findings import rows_of
from deid_audit.report.mitigation import wording
from deid_audit.report.mitigation.charts import cost_chart, disparity_chart, group_chart
from deid_audit.report.mitigation.findings import mitigation_findings
from deid_audit.report.rendering import Page, page_environment
from deid_audit.results import TEST, MitigationResult

_MOST_LABELS = 8


def mitigation_page(result: MitigationResult) -> Page:
    charts = {"groups": group_chart(result), "overall": cost_chart(result)}
    if not result.disparities.empty:
        charts["gaps"] = disparity_chart(result)
    template = page_environment().get_template("mitigate.html")
    html = template.render(
        result=result,
        wording=wording,
        findings=mitigation_findings(result),
        charts=charts,
        choice=rows_of(result.choice),
        scores=_by_group(rows_of(result.means, split=TEST), "method", "rate"),
        cells=_by_group(rows_of(result.cells), "method"),
        misses=_misses(result),
    )
    return Page(html, list(charts.values()))


def _by_group(rows: list[Any], *columns: str) -> list[dict[tuple[str, ...], Any]]:
    """For each group, its rows by their values in `columns`."""
    groups: dict[tuple[str, str], dict[tuple[str, ...], Any]] = {}
    for row in rows:
        key = tuple(getattr(row, column) for column in columns)
        groups.setdefault((row.attribute, row.group), {})[key] = row
    return list(groups.values())


def _misses(result: MitigationResult) -> list[list[Any]]:
    """For the labels that the worst-served group leaks most, a row of each method."""
    labels: dict[str, list[Any]] = {}
    for row in rows_of(result.misses, split=TEST, **wording.worst_served(result)):
        labels.setdefault(row.label, []).append(row)
    leaking = [rows for rows in labels.values() if any(row.missed for row in rows)]
    return sorted(leaking, key=lambda rows: -max(row.missed for row in rows))[:_MOST_LABELS]
