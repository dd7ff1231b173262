"""The result of `mitigate`, and the rows of its tables."""

from dataclasses import dataclass
from math import nan

import pandas as pd

from deid_audit.results.base import ResultMetadata, Schema
from deid_audit.results.rows import ComparisonRow, OptionalCount, TableRow

# The arm that is not rebalanced.
BASELINE = "none"
DEV, TEST = "dev", "test"
# The verdicts on a change, besides those that an audit also has.
BETTER, WORSE = "better", "worse"


class FitRow(TableRow):
    """A row of `mitigation`: one arm and seed in one group.

    A result on notes has no accuracy or AUROC, and one on a table has only a classifier's rates.
    """

    method: str
    seed: int
    split: str
    attribute: str
    group: str
    notes: int
    patients: int
    tp: OptionalCount = pd.NA
    fp: OptionalCount = pd.NA
    fn: OptionalCount = pd.NA
    tn: OptionalCount = pd.NA
    notes_exposed: OptionalCount = pd.NA
    patients_exposed: OptionalCount = pd.NA
    recall: float = nan
    precision: float = nan
    f1: float = nan
    fpr: float = nan
    npv: float = nan
    fn_fp_ratio: float = nan
    miss_rate: float = nan
    leaks_per_patient: float = nan
    loss_rate: float = nan
    omission_rate: float = nan
    typed_f1: float = nan
    accuracy: float = nan
    auroc: float = nan
    updates: OptionalCount = pd.NA


class MeanRow(TableRow):
    """A row of `means`: one rate of an arm in one group, over its seeds."""

    method: str
    split: str
    attribute: str
    group: str
    rate: str
    patients: int
    value: float
    low: float = nan
    high: float = nan
    seed_min: float
    seed_max: float


class ChangeRow(ComparisonRow):
    """A row of `changes`, against the baseline, or of `disparities`, against other groups."""

    method: str
    attribute: str
    group: str
    rate: str
    value: float


class ContrastRow(ComparisonRow):
    """A row of `contrasts`: one rate of two arms, on the same patients."""

    method: str
    reference: str
    split: str
    attribute: str
    group: str
    rate: str
    value: float


class MissRow(TableRow):
    """A row of `misses`: a group's tokens of one label, and the mean number missed."""

    method: str
    split: str
    attribute: str
    group: str
    label: str
    tokens: int
    missed: float


class ChoiceRow(TableRow):
    """A row of `choice`: an arm's standing on dev, and the group that it serves worst."""

    method: str
    attribute: str
    group: str
    patients: int
    worst_recall: float
    recall: float
    precision: float
    f1: float
    keeps_precision: bool
    chosen: bool


class CellRow(TableRow):
    """A row of `cells`: what an arm was trained on, in one cell."""

    method: str
    attribute: str
    group: str
    real: int
    synthetic: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MitigationResult(ResultMetadata):
    """What `mitigate` found. It holds no note text.

    Each table is a DataFrame and a CSV file of that name. docs/mitigation.md lists the columns.

    Args:
        mitigation: The counts and rates of each arm and seed, on dev and test, in each group.
        means: Each rate's mean over the seeds, with its interval and range.
        changes: Each arm against the baseline, on test.
        contrasts: Every pair of arms, on dev and test.
        disparities: Each group's miss rate against that of the other groups, on test.
        misses: The tokens missed of each gold label.
        choice: Each arm's standing on dev, and which was chosen.
        cells: The real and synthetic notes or rows that each arm was trained on.
        settings, seed, versions, inputs, systems, warnings, notices: As in `AuditResult`.
    """

    mitigation: pd.DataFrame
    means: pd.DataFrame
    changes: pd.DataFrame
    contrasts: pd.DataFrame
    disparities: pd.DataFrame
    misses: pd.DataFrame
    choice: pd.DataFrame
    cells: pd.DataFrame

    def __repr__(self) -> str:
        return f"<MitigationResult of {self.settings['methods']}, which chose {self.chosen!r}>"

    @property
    def chosen(self) -> str:
        """The name of the arm that did best on dev."""
        return str(self.choice.loc[self.choice["chosen"], "method"].iloc[0])


MITIGATE = Schema(
    "mitigate",
    MitigationResult,
    mitigation=FitRow,
    means=MeanRow,
    changes=ChangeRow,
    contrasts=ContrastRow,
    disparities=ChangeRow,
    misses=MissRow,
    choice=ChoiceRow,
    cells=CellRow,
)
