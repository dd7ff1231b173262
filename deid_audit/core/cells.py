"""The cells of a table: every combination of a class and of protected groups."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from deid_audit.core.errors import InputError
from deid_audit.core.notices import Notice, shortlist

MOST_CELLS = 1000
TINY_BELOW = 10

Key = tuple[Hashable, ...]


@dataclass(frozen=True, eq=False)
class Cells:
    # The combinations that hold a row. A cell's number is its place here.
    keys: list[Key]
    empty: list[Key]
    of_row: NDArray[np.intp] = field(repr=False)

    @property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.of_row, minlength=len(self.keys))

    @property
    def lacking(self) -> NDArray[np.intp]:
        """n(π* − π_k): the rows that each cell needs to equal the largest."""
        lacking: NDArray[np.intp] = self.sizes.max(initial=0) - self.sizes
        return lacking

    def warnings(self, added: Iterable[int]) -> list[Notice]:
        notices = []
        if self.empty:
            names = shortlist(f"({cell_name(key)})" for key in self.empty)
            notices.append(Notice("cells_without_rows", cells=len(self.empty), names=names))
        if tiny := [
            f"({cell_name(key)}) n = {size}"
            for key, size, count in zip(self.keys, self.sizes, added, strict=True)
            if count and size < TINY_BELOW
        ]:
            notices.append(Notice("cells_with_few_rows", n=TINY_BELOW, names=shortlist(tiny)))
        return notices


def cross(columns: Sequence[Sequence[Hashable]]) -> Cells:
    """The Cartesian product of the values in `columns`, which have one entry a row."""
    levels = [in_order(column) for column in columns]
    if (count := prod(map(len, levels))) > MOST_CELLS:
        raise InputError(
            f"the classes and groups cross into {count:,} cells, over the limit of "
            f"{MOST_CELLS:,}; merge values into fewer groups"
        )
    of_row = list(zip(*columns, strict=True))
    filled = set(of_row)
    numbers = {key: n for n, key in enumerate(filter(filled.__contains__, product(*levels)))}
    empty = [key for key in product(*levels) if key not in filled]
    return Cells(list(numbers), empty, np.array([numbers[key] for key in of_row], dtype=np.intp))


def cell_name(key: Key) -> str:
    return ", ".join(map(str, key))


def in_order(values: Iterable[Hashable]) -> list[Hashable]:
    """The distinct values, sorted where they can be compared and as first met otherwise."""
    distinct = list(dict.fromkeys(values))
    try:
        return sorted(distinct)  # type: ignore[type-var]
    except TypeError:
        return distinct
