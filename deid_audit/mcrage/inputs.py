"""The sampler's arguments: X, y and sensitive features in any container, and the strategy."""

from collections.abc import Hashable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_float_dtype, is_list_like
from scipy.sparse import issparse

from deid_audit.core import Cells, InputError, Key, cell_name, counted, listing
from deid_audit.mcrage.columns import Codes
from deid_audit.mcrage.settings import as_number


def as_table(rows: Any, name: str = "X") -> pd.DataFrame:
    if issparse(rows):
        raise InputError(f"{name} is sparse; pass a dense array or a DataFrame")
    if not isinstance(rows, pd.DataFrame):
        rows = np.asarray(rows, dtype=object if isinstance(rows, list | tuple) else None)
    if rows.ndim != 2 or not all(rows.shape):
        raise InputError(f"{name} must have rows and columns, and its shape is {rows.shape}")
    table = pd.DataFrame(rows).reset_index(drop=True)
    _refuse_missing(table, name)
    return table


def cell_table(
    table: pd.DataFrame, y: Any, sensitive_features: Any = None, sensitive_columns: Any = None
) -> pd.DataFrame:
    """Each row's class, and then its groups."""
    parts = {"y": _classes(y)}
    if places := positions(table, sensitive_columns, "sensitive_columns"):
        parts["sensitive_columns"] = table.iloc[:, places]
    if sensitive_features is not None:
        parts["sensitive_features"] = _as_columns(sensitive_features, "sensitive_features", "group")
    for name, part in parts.items():
        if len(part) != len(table):
            advice = "" if name == "y" else "; to name columns of X, use sensitive_columns"
            raise InputError(
                f"{name} has {counted(len(part), 'row')}, and X has {len(table):,}{advice}"
            )
    return pd.concat(parts.values(), axis=1)


def positions(table: pd.DataFrame, wanted: Any, parameter: str) -> list[int]:
    """Columns given by name, by position or as a mask."""
    if wanted is None:
        return []
    names: list[Any] = list(wanted) if is_list_like(wanted) else [wanted]
    columns = list(table.columns)
    if len(names) == len(columns) and all(isinstance(name, bool | np.bool_) for name in names):
        return [place for place, is_wanted in enumerate(names) if is_wanted]
    known = dict(enumerate(range(len(columns)))) | {name: at for at, name in enumerate(columns)}
    if absent := [repr(name) for name in names if name not in known]:
        raise InputError(f"{parameter}: X has no column {listing(absent, most=5)}")
    return [known[name] for name in names]


def with_rows(rows: Any, new: pd.DataFrame) -> Any:
    """`rows` as they were and then `new`, in the container and the dtypes of `rows`."""
    if isinstance(rows, pd.DataFrame):
        return pd.concat([rows, new.set_axis(rows.columns, axis=1)], ignore_index=True)
    if isinstance(rows, list | tuple):
        return [*map(list, rows), *new.to_numpy(dtype=object).tolist()]
    array = np.asarray(rows)
    return np.concatenate([array, new.to_numpy(dtype=array.dtype)])


def taken(y: Any, places: Codes) -> Any:
    if isinstance(y, pd.Series | pd.DataFrame):
        return y.iloc[places].reset_index(drop=True)
    if isinstance(y, list | tuple):
        return [y[place] for place in places]
    return np.asarray(y)[places]


def _classes(y: Any) -> pd.DataFrame:
    if y is None:
        raise InputError("y is required: its classes are what MCRAGE balances")
    table = _as_columns(y, "y", "class")
    if table.shape[1] > 1:
        if not (table.isin([0, 1]).all(axis=None) and (table.sum(axis=1) == 1).all()):
            raise InputError("Multilabel and multioutput targets are not supported.")
        return pd.DataFrame({"class": table.to_numpy().argmax(axis=1)})
    labels = table.iloc[:, 0].infer_objects()
    if is_float_dtype(labels) and (labels % 1 != 0).any():
        raise InputError("Unknown label type: y is continuous, and MCRAGE needs classes")
    return table


def _as_columns(values: Any, name: str, unnamed: str) -> pd.DataFrame:
    if isinstance(values, pd.Series):
        values = values.to_frame(unnamed if values.name is None else values.name)
    elif isinstance(values, dict):
        values = pd.DataFrame(values)
    elif not isinstance(values, pd.DataFrame):
        array = np.asarray(values, dtype=object)
        columns = array.T if array.ndim == 2 else [array.ravel()]
        names = [unnamed] if len(columns) == 1 else [f"{unnamed}_{n}" for n in range(len(columns))]
        values = pd.DataFrame(dict(zip(names, columns, strict=True))).infer_objects()
    return as_table(values, name)


def _is_missing(column: "pd.Series[Any]") -> NDArray[np.bool_]:
    if is_float_dtype(column):
        return ~np.isfinite(column.to_numpy(dtype=np.float64, na_value=np.nan))
    return column.isna().to_numpy(dtype=np.bool_)


def _refuse_missing(table: pd.DataFrame, name: str) -> None:
    missing = np.column_stack([_is_missing(column.infer_objects()) for _, column in table.items()])
    if missing.any():
        columns = listing(
            map(repr, table.columns[np.flatnonzero(missing.any(axis=0))].tolist()), most=5
        )
        rows = np.flatnonzero(missing.any(axis=1))
        raise InputError(
            f"{name} has missing or infinite values in {counted(len(rows), 'row')}, first at "
            f"position {rows[0]} (columns: {columns}); impute or drop them first"
        )


def rows_to_add(cells: Cells, strategy: Any) -> Codes:
    """Apply imbalanced-learn's `sampling_strategy`, with cells in the place of classes."""
    sizes = cells.sizes
    if isinstance(strategy, Mapping):
        added = np.zeros_like(sizes)
        for cell, wanted in strategy.items():
            number = cell_number(cells.keys, cell)
            if not isinstance(wanted, Integral) or int(wanted) < sizes[number]:
                raise InputError(
                    f"sampling_strategy asks for {wanted!r} rows of {cell!r}; expected a whole "
                    f"number from the {sizes[number]:,} that it has"
                )
            added[number] = int(wanted) - sizes[number]
        return added
    if strategy in ("auto", "all", "not majority"):
        return cells.lacking
    if strategy == "minority":
        return np.where(sizes == sizes.min(), cells.lacking, 0)
    if 0 < as_number(strategy) <= 1:
        return np.maximum(int(strategy * sizes.max()) - sizes, 0)
    raise InputError(
        f"sampling_strategy={strategy!r}: expected 'auto', 'minority', a share of the largest "
        "cell, or a dict from cells to their sizes"
    )


def as_shown(key: Key) -> Hashable:
    """Return a cell as users name it: its class, or a tuple of that and its sensitive features."""
    return key[0] if len(key) == 1 else key


def cell_number(keys: list[Key], cell: Hashable) -> int:
    shown = [as_shown(key) for key in keys]
    if cell not in shown:
        filled = listing(f"({cell_name(key)})" for key in keys)
        raise InputError(f"no real row is in the cell {cell!r}; the cells are {filled}")
    return shown.index(cell)
