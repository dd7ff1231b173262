"""Columns of numbers and categories to floats that suit a diffusion model, and back."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_float_dtype, is_integer_dtype
from scipy.special import ndtr, ndtri

from deid_audit.core import InputError, in_order
from deid_audit.mcrage.diffusion import Floats

Codes = NDArray[np.intp]

MOST_CATEGORIES = 200
_MOST_QUANTILES = 1000
_MOST_DECIMALS = 6
# A numeric column with this few values, which repeat, is a scale: it gets no value in between.
_MOST_GRADES = 20
# Noise on a category's bits gives them a density, and is far too small to flip one.
_BLUR = 0.2


@dataclass(frozen=True)
class Numeric:
    """Ranks mapped to a normal curve. So a new value stays within the range of the real ones."""

    quantiles: list[float] = field(repr=False)
    decimals: int | None
    is_integer: bool
    is_graded: bool
    width = 1

    @classmethod
    def of(cls, column: "pd.Series[Any]") -> Self:
        values = column.to_numpy(dtype=np.float64)
        shares = np.linspace(0, 1, min(len(values), _MOST_QUANTILES))
        distinct = np.unique(values)
        return cls(
            np.quantile(values, shares, method="nearest").tolist(),
            _decimals(distinct.astype(np.float32) if _is_single(column) else distinct),
            is_integer_dtype(column),
            len(distinct) <= min(_MOST_GRADES, len(values) / 2),
        )

    def encode(self, column: "pd.Series[Any]", rng: np.random.Generator) -> Floats:
        # Ties are ranked at random, so a common value such as zero gets a stretch of the curve.
        order = np.lexsort((rng.random(len(column)), column.to_numpy(dtype=np.float64)))
        normal: Floats = ndtri((order.argsort() + 0.5) / len(column))
        return normal[:, None]

    def decode(self, floats: Floats, cells: Codes) -> NDArray[Any]:
        count = len(self.quantiles)
        places = ndtr(floats[:, 0]) * count - 0.5
        values: Floats = np.interp(
            places.round() if self.is_graded else places, range(count), self.quantiles
        )
        if self.is_integer:
            return values.round().astype(np.int64)
        return values if self.decimals is None else values.round(self.decimals)


@dataclass(frozen=True)
class Categorical:
    """Each category's number in binary. One-hot columns distort the shares of many categories."""

    levels: list[Any] = field(repr=False)

    @property
    def width(self) -> int:
        return (len(self.levels) - 1).bit_length()

    def encode(self, column: "pd.Series[Any]", rng: np.random.Generator) -> Floats:
        codes = {level: code for code, level in enumerate(self.levels)}
        bits = self._bits()[[codes[value] for value in column.tolist()]]
        return bits + _BLUR * rng.standard_normal(bits.shape)

    def decode(self, floats: Floats, cells: Codes) -> NDArray[Any]:
        return _pick(self.levels, (floats @ self._bits().T).argmax(axis=1))

    def _bits(self) -> Floats:
        digits = np.arange(len(self.levels))[:, None] >> np.arange(self.width) & 1
        return np.where(digits, 1.0, -1.0)


@dataclass(frozen=True)
class Implied:
    """A column with one value in each cell, such as a sensitive feature that is also in X."""

    of_cell: list[Any] = field(repr=False)
    width = 0

    def encode(self, column: "pd.Series[Any]", rng: np.random.Generator) -> Floats:
        return np.empty((len(column), 0))

    def decode(self, floats: Floats, cells: Codes) -> NDArray[Any]:
        return _pick(self.of_cell, cells)


Column = Numeric | Categorical | Implied


@dataclass(frozen=True)
class Encoding:
    names: list[Hashable]
    dtypes: list[Any]
    columns: list[Column]

    def decode(self, floats: Floats, cells: Codes) -> pd.DataFrame:
        edges = np.cumsum([column.width for column in self.columns])[:-1]
        blocks = np.split(floats, edges, axis=1)
        values = [
            pd.Series(column.decode(block, cells)).astype(dtype)
            for column, block, dtype in zip(self.columns, blocks, self.dtypes, strict=True)
        ]
        return pd.concat(values, axis=1).set_axis(self.names, axis=1)


def encode(
    table: pd.DataFrame, cells: Codes, categorical: Collection[int], rng: np.random.Generator
) -> tuple[Floats, Encoding]:
    """Turn a table into floats, and return the way back.

    `categorical` has the positions of the numeric columns whose numbers are only codes.
    """
    series = [column.infer_objects() for _, column in table.items()]
    columns = [_kind(column, cells, place in categorical) for place, column in enumerate(series)]
    floats = np.hstack([kind.encode(each, rng) for kind, each in zip(columns, series, strict=True)])
    if not floats.size:
        raise InputError("X has no column that varies within a cell, so there is nothing to learn")
    return floats, Encoding(list(table.columns), list(table.dtypes), columns)


def is_numeric(column: "pd.Series[Any]") -> bool:
    return is_float_dtype(column) or is_integer_dtype(column)


def _kind(column: "pd.Series[Any]", cells: Codes, is_categorical: bool) -> Column:
    if column.dtype.kind in "mMc":
        raise InputError(f"column {column.name!r} holds {column.dtype}; turn it into real numbers")
    try:
        codes, distinct = column.factorize()
    except TypeError:
        raise InputError(f"column {column.name!r} holds lists or other containers") from None
    firsts = np.unique(cells, return_index=True)[1]
    if (codes == codes[firsts][cells]).all():
        return Implied(column.iloc[firsts].tolist())
    if is_numeric(column) and not is_categorical:
        return Numeric.of(column)
    if len(distinct) > MOST_CATEGORIES:
        raise InputError(
            f"column {column.name!r} has {len(distinct):,} categories, over the limit of "
            f"{MOST_CATEGORIES}; drop it if it identifies rows, or convert it if it holds numbers"
        )
    return Categorical(in_order(distinct.tolist()))


def _is_single(column: "pd.Series[Any]") -> bool:
    return str(column.dtype).lower() == "float32"


def _decimals(values: NDArray[Any]) -> int | None:
    """The decimal places that the values are written with, if they are few."""
    with np.errstate(over="ignore"):
        places = range(_MOST_DECIMALS + 1)
        return next((each for each in places if (values.round(each) == values).all()), None)


def _pick(values: list[Any], codes: Codes) -> NDArray[Any]:
    return np.fromiter(values, dtype=object)[codes]
