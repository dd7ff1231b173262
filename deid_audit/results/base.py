"""What the results of all commands share: typed columns, and the record of how they were made."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from deid_audit.core import Notice, as_notice

Row = dict[str, Any]
# The columns of a table, in order, with their pandas types.
Columns = dict[str, str]


def columns(**names_by_type: str) -> Columns:
    """Declare columns, as in `columns(str="system group", int64="notes")`. Join them with `|`."""
    return {name: dtype for dtype, names in names_by_type.items() for name in names.split()}


def with_intervals(*rates: str) -> str:
    """The names of these rates' columns, each followed by those of its bounds."""
    return " ".join(f"{rate} {rate}_low {rate}_high" for rate in rates)


def frame(rows: Iterable[Row], types: Columns) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(types), dtype=object).astype(types)


CORPUS_TABLES = {
    "attributes": columns(str="attribute source", int64="from_table from_corpus from_gold_spans")
    | columns(int64="unknown contradictory sources_disagree"),
    "skipped": columns(str="attribute group", int64="notes"),
}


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


def warning_fields(notices: Iterable[Notice]) -> dict[str, Any]:
    """The `warnings` and `notices` of a new result."""
    worded = [(str(notice), notice) for notice in notices]
    return {"warnings": [text for text, _ in worded], "notices": dict(worded)}


def notices_of(result: ResultMetadata) -> list[Notice]:
    """One notice for each of a result's warnings, those that a user added among them."""
    return [result.notices.get(text) or as_notice(text) for text in result.warnings]
