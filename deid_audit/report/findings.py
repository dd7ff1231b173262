"""A finding, and the rows of a table that findings are made from."""

from collections import namedtuple
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Cases(NamedTuple):
    """Several like cases: a table on a page, and a sentence each in plain text."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    sentences: Sequence[str]


@dataclass(frozen=True)
class Finding:
    # "overall", "gap", "better", "no_gap", "leak", "lead", "open", "systems" or "steps".
    kind: str
    headline: str
    details: tuple[str, ...] = ()
    # Details that each answer a question: ("How sure", "...").
    facts: tuple[tuple[str, str], ...] = ()
    cases: Cases | None = None

    def lines(self) -> Iterator[str]:
        """What stands under the headline, as plain text."""
        yield from (f"{question}: {answer}" for question, answer in self.facts)
        yield from self.cases.sentences if self.cases else ()
        yield from self.details


def rows_of(table: pd.DataFrame, **equal: str) -> list[Any]:
    chosen = np.ones(len(table), dtype=bool)
    for column, value in equal.items():
        chosen &= table[column].to_numpy() == value
    return list(map(_row_type(*table.columns)._make, table[chosen].to_numpy(dtype=object).tolist()))


@cache
def _row_type(*columns: str) -> Any:
    """A page asks for hundreds of selections, and `itertuples` would make a class for each."""
    return namedtuple("Row", columns, rename=True)
