"""A table's rows, as they were written and as a classifier sees them."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deid_audit.core import Notice
from deid_audit.groups import Grouping
from deid_audit.mitigation.tabular.columns import NumberStyle

Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]

# The column that marks new rows in a written table.
SYNTHETIC = "synthetic"


@dataclass(frozen=True)
class Layout:
    """The part that each column plays."""

    # None for a workbook.
    delimiter: str | None
    # Each numeric feature's way of writing numbers. The other features are categories.
    styles: dict[str, NumberStyle]
    # The columns named `id` or `patient_id`, and the one of them that tells patients apart.
    keys: list[str]
    patient: str | None


@dataclass(frozen=True, eq=False)
class LabelledTable:
    source: str
    sha256: str
    target: str
    classes: list[str]
    # None with more than two classes.
    positive: str | None
    layout: Layout = field(repr=False)
    text: pd.DataFrame = field(repr=False)
    features: pd.DataFrame = field(repr=False)
    # The group of each row, under the name of each --by column.
    groups: pd.DataFrame = field(repr=False)
    groupings: list[Grouping] = field(repr=False)
    # Each row's place in `classes`.
    labels: Positions = field(repr=False)
    patients: NDArray[np.object_] = field(repr=False)
    synthetic: Mask = field(repr=False)
    warnings: list[Notice] = field(repr=False)

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Positions) -> Self:
        """These rows, in this order."""
        groupings = []
        for grouping in self.groupings:
            of_row = [grouping.of_note[row] for row in rows]
            groups = list(filter(set(of_row).__contains__, grouping.groups))
            groupings.append(Grouping(grouping.attribute, groups, of_row))
        return replace(
            self,
            text=self.text.iloc[rows].reset_index(drop=True),
            features=self.features.iloc[rows].reset_index(drop=True),
            groups=self.groups.iloc[rows].reset_index(drop=True),
            groupings=groupings,
            labels=self.labels[rows],
            patients=self.patients[rows],
            synthetic=self.synthetic[rows],
        )

    def encoder(self) -> Any:
        """Numbers in standard deviations of this table's real rows, and its categories one-hot."""
        from sklearn.compose import ColumnTransformer
        from sklearn.preprocessing import OneHotEncoder, StandardScaler

        real, numeric = self.features[~self.synthetic], self.layout.styles
        scaler, one_hot = StandardScaler(), OneHotEncoder(handle_unknown="ignore")
        steps = [
            (str(place), scaler if name in numeric else one_hot, [name])
            for place, name in enumerate(real.columns)
        ]
        encoder = ColumnTransformer(steps, sparse_threshold=0).fit(real)
        for _, step, (name,) in encoder.transformers_:
            if name in numeric and real[name].nunique() > 1:
                # A sample's deviation, where scikit-learn takes a population's.
                step.mean_[0], step.scale_[0] = real[name].mean(), real[name].std()
        return encoder
