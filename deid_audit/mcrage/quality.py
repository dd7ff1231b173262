"""How close synthetic rows are to real rows that the model never saw, and whether they copy."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from deid_audit.core import InputError
from deid_audit.mcrage.columns import is_numeric
from deid_audit.mcrage.diffusion import Floats
from deid_audit.mcrage.inputs import as_table

_MOST_ROWS = 1000
_FOLDS = 5


@dataclass(frozen=True)
class SampleQuality:
    """Distances are Euclidean, in standard deviations of the training rows."""

    # Wasserstein-1 to the held-out rows. Two finite samples never reach 0, so `wasserstein_floor`
    # gives what as many real training rows reach.
    wasserstein: float
    wasserstein_floor: float
    # Of a cross-validated forest that tells synthetic from held-out rows. 0.5: it cannot.
    detection_auroc: float
    # The median distance to the nearest training row, from synthetic and from held-out rows.
    nearest: float
    nearest_held_out: float
    # The share of synthetic rows that equal a training row.
    copies: float

    @property
    def nearest_ratio(self) -> float:
        """Near 1 for new rows, and towards 0 for copies."""
        return self.nearest / self.nearest_held_out if self.nearest_held_out else math.nan


def sample_quality(synthetic: Any, training: Any, held_out: Any, *, seed: int = 0) -> SampleQuality:
    """Give the three sets of one cell: a mixture of cells can hide a cell that is wrong."""
    from sklearn.neighbors import NearestNeighbors

    sets = {"training": training, "synthetic": synthetic, "held_out": held_out}
    seen, new, unseen = standardised(sets)
    for name, rows in zip(sets, (seen, new, unseen), strict=True):
        if len(rows) < _FOLDS:
            raise InputError(f"{name} has {len(rows)} rows, and quality needs {_FOLDS}")
    rng = np.random.default_rng(seed)
    some_seen, some_new, some_unseen = (
        rng.permutation(r)[:_MOST_ROWS] for r in (seen, new, unseen)
    )
    size = min(len(some_seen), len(some_new), len(some_unseen))
    neighbours = NearestNeighbors(n_neighbors=1).fit(seen)
    # Measured again directly, since the search's own distances are not exactly 0 for a copy.
    from_new, from_unseen = (
        np.linalg.norm(rows - seen[neighbours.kneighbors(rows)[1][:, 0]], axis=1)
        for rows in (new, unseen)
    )
    return SampleQuality(
        wasserstein=wasserstein(some_new[:size], some_unseen[:size]),
        wasserstein_floor=wasserstein(some_seen[:size], some_unseen[:size]),
        detection_auroc=_detection(some_new, some_unseen, seed),
        nearest=float(np.median(from_new)),
        nearest_held_out=float(np.median(from_unseen)),
        copies=float(np.mean(from_new == 0)),
    )


def wasserstein(first: Floats, second: Floats) -> float:
    """Exact for two sets of one size: the mean distance in their cheapest pairing."""
    distances = cdist(first, second)
    return float(distances[linear_sum_assignment(distances)].mean())


def standardised(sets: dict[str, Any]) -> list[Floats]:
    """Numbers in standard deviations of the first set. Two categories lie 1 apart."""
    tables = [as_table(rows, name) for name, rows in sets.items()]
    for name, table in zip(sets, tables, strict=True):
        if list(table.columns) != list(tables[0].columns):
            raise InputError(f"{name} has other columns than {next(iter(sets))}")
    blocks = []
    for _, column in pd.concat(tables).infer_objects().items():
        if is_numeric(column):
            values = column.to_numpy(dtype=np.float64)[:, None]
            first = values[: len(tables[0])]
            blocks.append((values - first.mean()) / (first.std() if np.ptp(first) else 1))
        else:
            blocks.append(pd.get_dummies(column).to_numpy(dtype=np.float64) / math.sqrt(2))
    return np.split(np.hstack(blocks), np.cumsum([len(table) for table in tables])[:-1])


def _detection(new: Floats, real: Floats, seed: int) -> float:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import cross_val_score

    size = min(len(new), len(real))
    rows, is_new = np.vstack([new[:size], real[:size]]), np.repeat([True, False], size)
    forest = RandomForestClassifier(n_estimators=50, min_samples_leaf=3, random_state=seed)
    return float(cross_val_score(forest, rows, is_new, cv=_FOLDS, scoring="roc_auc").mean())
