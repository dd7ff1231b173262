"""imbalanced-learn's `sampling_strategy`, with cells in the place of classes."""

from collections.abc import Hashable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from deid_audit.core import Cells, InputError, Key, cell_name, listing
from deid_audit.mcrage.columns import Codes
from deid_audit.mcrage.settings import as_number


def rows_to_add(cells: Cells, strategy: Any) -> Codes:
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
    """A cell is its class alone, or a tuple of its class and its sensitive features."""
    return key[0] if len(key) == 1 else key


def cell_number(keys: list[Key], cell: Hashable) -> int:
    shown = [as_shown(key) for key in keys]
    if cell not in shown:
        filled = listing(f"({cell_name(key)})" for key in keys)
        raise InputError(f"no real row is in the cell {cell!r}; the cells are {filled}")
    return shown.index(cell)
