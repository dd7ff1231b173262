"""A table's columns of text: which are features, and how those of numbers are written."""

import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import pandas as pd

from deid_audit.core import InputError, counted, folded
from deid_audit.groups import LOOKS_MISSING

# A leading zero makes a code, such as 007, which stays text.
_NUMBER = re.compile(r"[+-]?(?:(?:0|[1-9]\d*)(?:[.,]\d+)?|[.,]\d+)(?:[eE][+-]?\d{1,3})?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_HUNDREDS = re.compile(r"[+-]?\d{3}")
_MOST_CATEGORIES = 100
# With more distinct numbers than this, a column that also holds a few words is a measurement.
_MOST_GRADES = 12
_OF_PATIENT = {"nhc", "dni", "nif", "nie", "cip", "cipa", "nuss", "nass", "mrn", "historia"}
_IDENTIFIERS = {*_OF_PATIENT, "id", "episodio", "telefono", "phone", "index"}


@dataclass(frozen=True)
class NumberStyle:
    mark: str
    decimals: int

    def written(self, value: float) -> str:
        # Adding zero turns -0.0 into 0.0.
        return f"{round(value, self.decimals) + 0.0:.{self.decimals}f}".replace(".", self.mark)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) and math.isfinite(as_float(text))


def as_float(text: str) -> float:
    return float(text.replace(",", "."))


def style_of(numbers: Collection[str]) -> NumberStyle | None:
    """Find a column's decimal mark and its number of decimals.

    None where a mark may separate thousands: `1.200` beside `950`, or beside `3,5`.
    """
    marked = [text for text in numbers if "." in text or "," in text]
    marks = {mark for mark in ".," if any(mark in text for text in marked)}
    in_thousands = bool(marked) and all(map(_MAYBE_THOUSANDS.fullmatch, marked))
    if len(marks) > 1 or (in_thousands and any(map(_HUNDREDS.fullmatch, numbers))):
        return None
    exponents = (int(Decimal(text.replace(",", ".")).as_tuple().exponent) for text in numbers)
    return NumberStyle(next(iter(marks), "."), max(0, -min(exponents)))


def names_patients(heading: str) -> bool:
    return bool(_words(heading) & _OF_PATIENT)


def is_numeric(column: "pd.Series[str]") -> bool:
    """Tell a column of numbers, also one with faulty cells, so that reading reports them."""
    values = [value for value in column.unique() if not _looks_missing(value)]
    numbers = sum(map(is_number, values))
    if any(re.match(r"0\d+$", value) for value in values):
        return False
    return 0 < numbers == len(values) or numbers > max(_MOST_GRADES, len(values) / 2)


def is_no_feature(column: "pd.Series[str]") -> bool:
    """Tell names, record numbers, dates and prose, which would give patients away in new rows."""
    filled = column[column != ""]
    distinct = filled.nunique()
    mostly_distinct = distinct > max(len(filled) / 2, 5)
    if not is_numeric(column):
        return not distinct or distinct > _MOST_CATEGORIES or mostly_distinct
    if _words(str(column.name)) & _IDENTIFIERS:
        return mostly_distinct or distinct > _MOST_CATEGORIES
    counts_rows = (
        column.tolist() == [str(n + first) for n in range(len(column))] for first in (0, 1)
    )
    return any(counts_rows)


def read_numbers(column: "pd.Series[str]", path: Path) -> tuple["pd.Series[float]", NumberStyle]:
    refuse_missing(column, path, _looks_missing)
    _refuse(column, path, lambda text: not is_number(text), "is not a number", "correct")
    style = style_of(column.unique().tolist())
    if style is None:
        raise InputError(
            f"{path}: '{column.name}' may hold thousands separators; write its numbers without "
            "them, and with one decimal mark"
        )
    return column.map(as_float).astype(float), style


def refuse_missing(
    column: "pd.Series[str]", path: Path, is_missing: Callable[[str], bool] = "".__eq__
) -> None:
    _refuse(column, path, is_missing, "has no value", "fill in")


def _refuse(
    column: "pd.Series[str]", path: Path, is_bad: Callable[[str], bool], cause: str, cure: str
) -> None:
    """The column's index holds line numbers."""
    lines = column.index[column.isin(list(filter(is_bad, column.unique())))]
    if len(lines):
        raise InputError(
            f"{path}, line {lines[0]}: '{column.name}' {cause} ({counted(len(lines), 'row')}); "
            f"{cure} or drop these rows, or leave a feature out with --ignore"
        )


def _words(heading: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", folded(heading)))


def _looks_missing(text: str) -> bool:
    return not text or folded(text) in LOOKS_MISSING
