"""Bringing the JSON of a result that an earlier release stored up to today's format.

To add a column or a table, declare it in its row or its `Schema`, and add a format to `UPGRADES`:

    5: [add_column("audit", "groups", "weight", 1.0), add_table("audit", "visits")],

A new table is also a field of the result's class, which defaults to an empty DataFrame.
"""

from collections.abc import Callable
from typing import Any

from deid_audit.core import notice_from_text, notice_to_json

Document = dict[str, Any]
Step = Callable[[Document], None]


def add_column(command: str, table: str, column: str, value: object = None) -> Step:
    """Give earlier rows `value`. None is a missing value, which `int64` and `bool` cannot hold."""

    def step(document: Document) -> None:
        if document["command"] == command:
            document[table] = [{**row, column: value} for row in document[table]]

    return step


def add_table(command: str, table: str) -> Step:
    """Give earlier results the table with no rows."""

    def step(document: Document) -> None:
        if document["command"] == command:
            document[table] = []

    return step


def _add_notices(document: Document) -> None:
    document["notices"] = [
        {"warning": text, **notice_to_json(notice_from_text(text))} for text in document["warnings"]
    ]


def _add_no_date(document: Document) -> None:
    document["date"] = None


# For each format, the steps that lead to it from the one before.
UPGRADES: dict[int, list[Step]] = {
    2: [_add_notices],
    3: [
        _add_no_date,
        add_table("audit", "exposure"),
        add_table("audit", "decision"),
        add_table("audit", "head_to_head"),
        add_table("audit", "chance_matches"),
        add_table("audit", "strata"),
        add_table("audit", "premarking"),
        add_column("probe", "probes", "decided_by"),
        *(
            add_column("probe", "parts", column)
            for column in ("gap", "low", "high", "p", "p_adjusted", "verdict")
        ),
    ],
    4: [
        add_table("mitigate", "thresholds"),
        add_table("mitigate", "operating_points"),
        add_table("mitigate", "cost_contrasts"),
        add_table("mitigate", "cost_disparities"),
        add_table("mitigate", "cost_curve"),
        add_table("mitigate", "diagnosis"),
        *(
            add_column("mitigate", "choice", column)
            for column in ("cost_attribute", "cost_group", "cost_miss_rate", "cost_fpr")
        ),
    ],
}


def latest_format() -> int:
    return max(UPGRADES)


def upgrade(document: Document) -> None:
    """Add, in place, only what later formats brought, so that a damaged file stays damaged."""
    for number in range(document["format"] + 1, latest_format() + 1):
        for step in UPGRADES[number]:
            step(document)
