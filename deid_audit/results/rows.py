"""Typed rows: one class declares a table's columns, in order and with their types.

    class SkippedRow(TableRow):
        attribute: str
        group: str
        notes: int

A row is a frozen dataclass, built with keywords. `rows_of` reads rows from a result's table:

    for gap in rows_of(result.gaps, GapRow, system="builtin", rate="recall"):
        print(gap.group, gap.low, gap.high)

A missing value is as pandas has it: NaN for a float or a text, and `pd.NA` for a count. Test for
it with `pd.isna` or `isinstance`, never by its truth.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from math import nan
from typing import Any, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from pandas.api.typing import NAType

from deid_audit.metrics import Answer, Estimate

OptionalText = str | float
OptionalCount = int | NAType

# The columns of a table, in order, with their pandas types.
Columns = dict[str, str]
_DTYPES: dict[object, str] = {
    str: "str",
    OptionalText: "str",
    int: "int64",
    OptionalCount: "Int64",
    float: "float64",
    bool: "bool",
}
_NOT_COMPARED: Any = nan


@dataclass_transform(kw_only_default=True, frozen_default=True)
class TableRow:
    """The base of every row. A column with a default may have no value."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def like(cls, other: object, /, **values: object) -> Self:
        """Make a row from `values`, and from the fields of `other` that are its columns too."""
        names = columns(cls)
        return cls(**{name: each for name, each in vars(other).items() if name in names} | values)


class GroupKey(TableRow):
    """The first columns of a row about one system and one group."""

    system: str
    attribute: str
    group: str


class AnsweredRow(TableRow):
    """A row that has the columns of an `Answer`, wherever they stand."""

    def answered(self, answer: Answer, **others: object) -> Self:
        """Copy the row, with what `judge` said of it and with any other columns."""
        names = ("gap", "low", "high", "p", "p_adjusted", "verdict")
        return replace(self, **{name: getattr(answer, name) for name in names}, **others)


class ComparisonRow(AnsweredRow):
    """The last columns of a row that tests a value against a reference."""

    reference_value: float = nan
    gap: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    p_adjusted: float = nan
    # Missing only in `labels`, for the groups that have no reference.
    verdict: str = _NOT_COMPARED


AnyRow = TypeVar("AnyRow", bound=TableRow)


def rows_of(table: pd.DataFrame, row_type: type[AnyRow], /, **equal: object) -> list[AnyRow]:
    """Read the rows of `table` whose columns have the values in `equal`, in their order."""
    chosen = np.ones(len(table), dtype=bool)
    for column, value in equal.items():
        chosen &= table[column].to_numpy() == value
    # A user may have added columns of their own.
    places = {name: table.columns.get_loc(name) for name in columns(row_type)}
    return [
        row_type(**{name: values[place] for name, place in places.items()})
        for values in table[chosen].to_numpy(dtype=object).tolist()
    ]


def columns(row_type: type[Any]) -> Columns:
    """List a row's columns as declared, with those that it inherits as a comparison last."""
    bases = [base for base in row_type.__bases__ if hasattr(base, "p_adjusted")]
    last = {each.name for base in bases for each in fields(base)}
    own = {name: place for place, name in enumerate(row_type.__annotations__)}
    ordered = sorted(
        fields(row_type), key=lambda each: own.get(each.name, len(own) if each.name in last else -1)
    )
    return {each.name: _DTYPES[each.type] for each in ordered}


def empty_table(row_type: type[TableRow]) -> pd.DataFrame:
    types = columns(row_type)
    return pd.DataFrame(columns=list(types)).astype(types)


def rate_columns(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    """Give each rate its column, its `_low` and `_high`, and if need be a place in `few_errors`."""
    values: dict[str, Any] = {}
    for name, estimate in estimates.items():
        low, high = estimate.interval
        values |= {name: estimate.value, f"{name}_low": low, f"{name}_high": high}
    rough = [name for name, estimate in estimates.items() if estimate.has_few_errors]
    return values | {"few_errors": " ".join(rough) or nan}
