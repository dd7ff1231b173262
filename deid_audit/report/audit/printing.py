"""Keeping the brief on two sheets of A4 or Letter, with no script to measure it."""

import math
from typing import NamedTuple

from markupsafe import Markup

from deid_audit.report import wording
from deid_audit.report.audit import questions, standing
from deid_audit.report.audit.brief import Brief
from deid_audit.report.audit.figures import GroupTable, group_table
from deid_audit.report.rendering import page_environment
from deid_audit.results import AuditResult

# In points. Below the second, the table of groups is left to the annex.
_LARGEST, _COMFORTABLE, _SMALLEST = 10.0, 7.8, 7.0
# What two sheets hold, in characters at a size of one point, and what a table's row costs besides
# its text, with more for a system's. All were fitted in Chromium, with Arial's widths.
_ROOM, _ROW, _SYSTEM_ROW = 660_000, 70, 90


class Printed(NamedTuple):
    html: Markup
    size: float


def printed_brief(result: AuditResult, brief: Brief) -> Printed:
    """Render the brief, and choose the size of its type. Beyond four systems it may run on."""
    table = group_table(result)
    printed = _rendered(result, brief, table)
    return _rendered(result, brief, None) if table and printed.size < _COMFORTABLE else printed


def _rendered(result: AuditResult, brief: Brief, table: GroupTable | None) -> Printed:
    template = page_environment().get_template("audit_brief.html")
    modules = {"wording": wording, "questions": questions, "standing": standing}
    html = Markup(template.render(result=result, brief=brief, group_table=table, **modules))
    length = len(html.striptags()) + _ROW * html.count("<tr")
    length += _SYSTEM_ROW * html.count('scope="row"')
    if table:
        # Beside many columns, a long name takes several lines.
        columns = sum(map(len, table.by_system.values()))
        length += sum(map(len, table.names)) * columns // 2
    size = min(max(math.sqrt(_ROOM / length), _SMALLEST), _LARGEST)
    return Printed(html, round(size, 1))
