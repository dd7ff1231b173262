"""The result of `mitigate`, and the rows of its tables."""

from dataclasses import dataclass, field
from functools import partial
from math import nan
from typing import Any

import pandas as pd

from deid_audit.results.base import ResultMetadata, Schema
from deid_audit.results.rows import (
    ComparisonRow,
    OptionalCount,
    OptionalText,
    TableRow,
    columns,
    empty_table,
)

# The arm without a remedy.
BASELINE = "none"
# The arm that only moves a model's threshold.
THRESHOLD = "threshold"
# The rates of which more is worse. They are compared as ratios.
HARMS = ("miss_rate", "direct_miss_rate", "direct_exposed")
DEV, TEST = "dev", "test"
# The verdicts on a change, besides those that an audit also has.
BETTER, WORSE = "better", "worse"
# An arm's operating points: as it was trained, and at the threshold that `--max-fpr` allows.
OWN, EQUAL_COST = "own", "equal_cost"
# What a group's gap looks like. Under `SAME_TYPE`, the group has many training notes, and still
# more is missed of the same labels.
SCARCITY, MIX, SAME_TYPE, NO_GAP = "scarcity", "mix", "same_type", "no_gap"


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
    """A row of `choice`: an arm's standing on dev, and the group that it serves worst.

    The columns up to `f1` are at the arm's own threshold, and those from `cost_attribute` on at
    equal cost. Those are empty where the choice was not made at equal cost. `keeps_precision` is
    at the own threshold too, unless a margin that the user gave binds the choice at equal cost.
    """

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
    cost_attribute: OptionalText = nan
    cost_group: OptionalText = nan
    cost_miss_rate: float = nan
    # The highest of any group.
    cost_fpr: float = nan


class CellRow(TableRow):
    """A row of `cells`: what an arm was trained on, in one cell."""

    method: str
    attribute: str
    group: str
    real: int
    synthetic: int


class ArmThresholdRow(TableRow):
    """A row of `thresholds`: the one that dev gave a model. One without probabilities has none."""

    method: str
    seed: int
    fold: int
    threshold: float
    # Whether the model then keeps to `--max-fpr` on dev, and to a `--precision-margin` if given.
    within_cost: bool


class PointRow(MeanRow):
    """A row of `operating_points`: as in `means`, at an arm's own threshold or at equal cost."""

    point: str


class CostContrastRow(ComparisonRow):
    """A row of `cost_contrasts`: an arm at equal cost against another, on the test patients."""

    method: str
    reference: str
    reference_point: str
    attribute: str
    group: str
    rate: str
    value: float


class CurveRow(TableRow):
    """A row of `cost_curve`: a group's rates, had the thresholds been set for another `max_fpr`."""

    method: str
    split: str
    max_fpr: float
    attribute: str
    group: str
    miss_rate: float
    fpr: float
    # Whether no group has a higher miss rate there.
    is_worst: bool


class DiagnosisRow(TableRow):
    """A row of `diagnosis`: where a group's gap under the baseline comes from, on dev.

    `mix_part` and `same_type_part` add up to `miss_rate` less `reference_miss_rate`.
    """

    attribute: str
    group: str
    training_notes: int
    patients: int
    miss_rate: float
    reference_miss_rate: float
    mix_part: float
    same_type_part: float
    cause: str


# The tables that results before format 4 lack.
_LATER_TABLES: dict[str, type[TableRow]] = {
    "thresholds": ArmThresholdRow,
    "operating_points": PointRow,
    "cost_contrasts": CostContrastRow,
    "cost_disparities": ChangeRow,
    "cost_curve": CurveRow,
    "diagnosis": DiagnosisRow,
}


def _no_rows(name: str) -> pd.DataFrame:
    return empty_table(_LATER_TABLES[name])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MitigationResult(ResultMetadata):
    """What `mitigate` found. It holds no note text.

    Each table is a DataFrame and a CSV file of that name. docs/mitigation.md lists the columns.
    Those up to `misses` are at each arm's own threshold. Those from `thresholds` on are for notes.

    Args:
        mitigation: The counts and rates of each arm and seed, on dev and test, in each group.
        means: Each rate's mean over the seeds, with its interval and range.
        changes: Each arm against the baseline, on test.
        contrasts: Every pair of arms, on dev and test.
        disparities: Each group's miss rate against that of the other groups, on test.
        misses: The tokens missed of each gold label.
        choice: Each arm's standing on dev, and which was chosen.
        cells: The real and synthetic notes or rows that each arm was trained on.
        thresholds: The threshold of equal cost of each arm, seed and fold.
        operating_points: Each arm's misses, cost and exposure, as trained and at that threshold.
        cost_contrasts: Each arm at equal cost against the baseline as trained, and against every
            other arm at equal cost, on test.
        cost_disparities: As `disparities`, at equal cost.
        cost_curve: Each group's misses at other costs.
        diagnosis: Whether each group's gap looks like one of scarce examples or of its identifiers.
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
    thresholds: pd.DataFrame = field(default_factory=partial(_no_rows, "thresholds"))
    operating_points: pd.DataFrame = field(default_factory=partial(_no_rows, "operating_points"))
    cost_contrasts: pd.DataFrame = field(default_factory=partial(_no_rows, "cost_contrasts"))
    cost_disparities: pd.DataFrame = field(default_factory=partial(_no_rows, "cost_disparities"))
    cost_curve: pd.DataFrame = field(default_factory=partial(_no_rows, "cost_curve"))
    diagnosis: pd.DataFrame = field(default_factory=partial(_no_rows, "diagnosis"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        types = columns(ChoiceRow)
        added = {name: types[name] for name in types if name not in state["choice"]}
        choice = state["choice"].assign(**dict.fromkeys(added, nan)).astype(added)
        super().__setstate__(state | {"choice": choice})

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
    **_LATER_TABLES,
)
