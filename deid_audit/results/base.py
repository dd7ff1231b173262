"""What the results of all commands share: a schema, and the record of how they were made."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from deid_audit.core import Notice, as_notice
from deid_audit.results.rows import TableRow, columns, frame

Row = dict[str, Any]


class AttributeRow(TableRow):
    """A row of `attributes`: where the values of one attribute came from."""

    attribute: str
    source: str
    from_table: int
    from_corpus: int
    from_gold_spans: int
    unknown: int
    contradictory: int
    sources_disagree: int


class SkippedRow(TableRow):
    """A row of `skipped`: the notes of one group that were left out."""

    attribute: str
    group: str
    notes: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ResultMetadata:
    """What every result says of how it was made."""

    settings: dict[str, Any]
    seed: int
    versions: dict[str, str]
    inputs: dict[str, Any]
    systems: list[dict[str, Any]]
    warnings: list[str]
    # By its text, the notice behind each warning. `warnings` alone decides which are shown.
    notices: Mapping[str, Notice] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CorpusResult(ResultMetadata):
    """A result on annotated notes also says how they were grouped, and which were left out."""

    attributes: pd.DataFrame
    skipped: pd.DataFrame


class Schema:
    """A command's result: its class, and the row of each of its tables, in their stored order."""

    def __init__(
        self, command: str, result_class: type[ResultMetadata], **row_types: type[TableRow]
    ) -> None:
        self.command, self.result_class = command, result_class
        self.tables = {name: columns(row_type) for name, row_type in row_types.items()}
        self.json_name = f"{command}.json"
        self.file_names = (*(f"{name}.csv" for name in self.tables), self.json_name)

    def frames(self, rows: Mapping[str, Iterable[Row]]) -> dict[str, Any]:
        return {name: frame(rows[name], types) for name, types in self.tables.items()}


def warning_fields(notices: Iterable[Notice]) -> dict[str, Any]:
    """The `warnings` and `notices` of a new result."""
    worded = [(str(notice), notice) for notice in notices]
    return {"warnings": [text for text, _ in worded], "notices": dict(worded)}


def notices_of(result: ResultMetadata) -> list[Notice]:
    """One notice for each of a result's warnings, those that a user added among them."""
    return [result.notices.get(text) or as_notice(text) for text in result.warnings]
