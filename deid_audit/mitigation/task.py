"""What `mitigate` needs of its data, whether notes or a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from deid_audit.core import Notice
from deid_audit.results import Row
from deid_audit.training import Arrays, Progress


@dataclass(frozen=True)
class Fit:
    """What is kept of one arm and seed: enough to rebuild every table, and no text."""

    # By split, arrays with one row a note.
    outcomes: Mapping[str, Arrays] = field(repr=False)
    cells: list[Row]
    updates: int | None = None
    warnings: Sequence[Notice] = ()


class Task(Protocol):
    """Training, dev and test data that are known to be apart, and a model to fit."""

    # Settings that a fit depends on, and what a result records of the data.
    settings: dict[str, Any]
    inputs: dict[str, Any]

    def fit(self, method: str, seed: int, product: Path, progress: Progress) -> Fit:
        """Rebalance, train, write the model to `product`, and score dev and test."""

    def scores(self, fit: Fit, split: str) -> list[Row]:
        """One row a group, with its counts and rates."""

    def means(self, fits: Sequence[Fit], split: str) -> list[Row]:
        """One row a group and rate, over the seeds."""

    def changes(self, ours: Sequence[Fit], theirs: Sequence[Fit], split: str) -> list[Row]:
        """One row a group and rate: two arms on the same patients."""

    def disparities(self, fits: Sequence[Fit]) -> list[Row]:
        """Each group of the test set against the other groups."""

    def misses(self, fits: Sequence[Fit], split: str) -> list[Row]:
        """One row a group and gold label."""


def frame_rows(frame: pd.DataFrame) -> list[Row]:
    return [{str(key): value for key, value in row.items()} for row in frame.to_dict("records")]
