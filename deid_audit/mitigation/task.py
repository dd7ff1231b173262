"""What the parts of `mitigate` give each other: a remedy's trainer, its fit, a scorer, the task."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

import pandas as pd

from deid_audit.core import Notice
from deid_audit.groups import GroupSettings
from deid_audit.metrics import Comparison
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.training import Arrays, Progress

if TYPE_CHECKING:
    from deid_audit.mitigation.notes.starting_point import StartingPoint
    from deid_audit.mitigation.notes.unannotated import Unannotated

# Training notes with their cells, or a training table.
TrainingSet = TypeVar("TrainingSet")
# The columns of a result's row that are known without the arm, the split and the seed.
Row = dict[str, Any]
# An arm, or the name that its fits are stored under, and a seed.
Run = tuple[str, int]


@dataclass(frozen=True, repr=False)
class Trained(Generic[TrainingSet]):
    """What a remedy yields."""

    # What dev and test are scored with: whatever `audit` takes as an anonymizer, or a table's
    # scikit-learn Pipeline. For notes, the trainer's folder is saved, and must behave as this does.
    model: Any
    # What it learnt from. The result gets its cells and its warnings.
    data: TrainingSet
    updates: int | None = None


@dataclass(frozen=True, repr=False)
class Trainer(Generic[TrainingSet]):
    """All that a remedy is given, for one seed. The test set is no part of it."""

    data: TrainingSet
    # `train(data, **changes)` fits the user's model. The changes are arguments of `train` for
    # notes, and of `fit_classifier` for a table.
    train: Callable[..., Trained[TrainingSet]]
    # To tune on: notes, or a `LabelledTable`.
    dev: Any
    groups: GroupSettings
    # The task's, such as `model` and `embedding`.
    settings: Mapping[str, Any]
    seed: int
    # Where the product goes.
    folder: Path
    progress: Progress
    # For notes: the model to go on from, if an arm needs one, and the groups' unannotated notes.
    start: "StartingPoint | None" = None
    unannotated: "Unannotated | None" = None


Remedy = Callable[[Trainer[TrainingSet]], Trained[TrainingSet]]


@dataclass(frozen=True)
class Fit:
    """What is kept of one arm and seed: enough to rebuild every table, and no text."""

    # By split, arrays with one row a note, or one a token or a span.
    outcomes: Mapping[str, Arrays] = field(repr=False)
    cells: list[Row]
    updates: int | None = None
    warnings: Sequence[Notice] = ()


@dataclass(frozen=True)
class Difference:
    """One rate on two sides: a group under two arms, or a group and the other groups."""

    attribute: str
    group: str
    rate: str
    value: float
    reference_value: float
    comparison: Comparison
    # Of the smaller side.
    patients: int
    # Between groups: the same for a against b as for b against a.
    pair: Hashable = None


class Scorer(Protocol):
    """Dev or test data in their groups. It takes a `Fit`'s outcomes, of one seed or of each."""

    def scores(self, outcomes: Arrays) -> Iterable[Row]:
        """Give each group's counts and rates, for a `FitRow`."""

    def means(self, seeds: Sequence[Arrays]) -> Iterable[Row]:
        """Give each group's rates over the seeds, for a `MeanRow`."""

    def misses(self, seeds: Sequence[Arrays]) -> Iterable[Row]:
        """Give each group's misses of each gold label, for a `MissRow`."""

    def changes(self, ours: Sequence[Arrays], theirs: Sequence[Arrays]) -> Iterable[Difference]:
        """Compare two arms on the same patients, in each group and rate."""

    def disparities(self, seeds: Sequence[Arrays]) -> Iterable[Difference]:
        """Compare each group with the other groups."""


class Task(Protocol):
    """Training, dev and test data that are known to be apart, and a model to fit."""

    # The user's settings, with the arms that can run.
    given: MitigationSettings
    # All that it reads, which `--out` must not replace.
    paths: list[Path]
    # What reading the data has warned of already.
    notices: list[Notice]
    # Settings that a fit depends on, and what a result records of the data.
    settings: dict[str, Any]
    inputs: dict[str, Any]

    @property
    def scorers(self) -> Mapping[str, Scorer]:
        """One for dev and one for test."""

    def stored_as(self, method: str, seed: int) -> Run:
        """Say which stored fit serves an arm and seed. Several may share one."""

    def fit(self, method: str, seed: int, product: Path, progress: Progress) -> Fit:
        """Apply an arm's remedy, leave its model in `product`, and score dev and test."""


def frame_rows(frame: pd.DataFrame) -> list[Row]:
    return [{str(key): value for key, value in row.items()} for row in frame.to_dict("records")]
