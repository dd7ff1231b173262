"""Comparing synthetic rows with real ones: by distances, and on a two-dimensional map."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from deid_audit.core import InputError, in_order
from deid_audit.mcrage.columns import is_numeric
from deid_audit.mcrage.diffusion import Floats
from deid_audit.mcrage.inputs import as_table, cell_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 1000
_FOLDS = 5
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "o^sDv"
_PANEL_INCHES = 3.2


@dataclass(frozen=True)
class SampleQuality:
    """What `sample_quality` finds. Distances are Euclidean, in the training rows' deviations."""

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
    """Measure how close synthetic rows are to unseen real ones, and whether they are copies.

    Give the three sets of one cell: a mixture of cells can hide a cell that is wrong.

    Args:
        synthetic: The new rows, as an array or a DataFrame.
        training: The real rows that the model learnt from, with the same columns.
        held_out: Real rows that it never saw.
        seed: For the rows compared, and the forest that tells them apart.

    Returns:
        `wasserstein`, `wasserstein_floor`, `detection_auroc`, `nearest`, `nearest_held_out`,
        `nearest_ratio` and `copies`, as attributes.

    Raises:
        InputError: If a set has under 5 rows, missing values, or other columns.
    """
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


def plot_manifolds(
    sets: Mapping[str, tuple[Any, Any]],
    *,
    method: str = "pca",
    most_rows: int = 1000,
    seed: int = 0,
) -> "Figure":
    """Draw several sets of rows side by side, on one two-dimensional map.

    Args:
        sets: An `(X, y)` for each panel, under its title. Rows are coloured by class.
        method: `"pca"`, on the axes of the first set, or `"tsne"`, fitted on all of them.
        most_rows: The most rows in a panel, drawn at random.
        seed: For that draw, and for the map.

    Returns:
        A matplotlib figure.

    Raises:
        InputError: If the sets have different columns or missing values, or a setting is invalid.
    """
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    if method not in ("pca", "tsne"):
        raise InputError(f"method={method!r}: expected 'pca' or 'tsne'")
    if not sets or most_rows < 2:
        raise InputError("a plot needs at least one set, and most_rows from 2")
    rng = np.random.default_rng(seed)
    rows = standardised({name: X for name, (X, _) in sets.items()})
    labels = [cell_table(as_table(X), y).iloc[:, 0].to_numpy() for X, y in sets.values()]
    shown = [rng.permutation(len(each))[:most_rows] for each in rows]
    maps = _project([each[kept] for each, kept in zip(rows, shown, strict=True)], method, seed)
    classes = in_order(np.concatenate(labels).tolist())

    figure = Figure(figsize=(_PANEL_INCHES * len(sets), _PANEL_INCHES + 0.5), layout="constrained")
    panels = figure.subplots(1, len(sets), sharex=True, sharey=True, squeeze=False)[0]
    for panel, name, points, of_row, kept in zip(panels, sets, maps, labels, shown, strict=True):
        for number, label in enumerate(classes):
            own = points[of_row[kept] == label]
            panel.scatter(*own.T, s=7, alpha=0.55, linewidths=0, **_style(number))
        panel.set_title(f"{name} ({len(of_row):,} rows)", fontsize=11, parse_math=False)
        panel.set(xticks=[], yticks=[], xlabel="t-SNE 1" if method == "tsne" else "Component 1")
    panels[0].set_ylabel("t-SNE 2" if method == "tsne" else "Component 2")
    handles = [Line2D([], [], linestyle="", **_style(number)) for number in range(len(classes))]
    legend = figure.legend(
        handles, list(map(str, classes)), loc="outside lower center", ncols=6, frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def wasserstein(first: Floats, second: Floats) -> float:
    """Compute Wasserstein-1 for two sets of one size: the mean distance in the best pairing."""
    distances = cdist(first, second)
    return float(distances[linear_sum_assignment(distances)].mean())


def standardised(sets: dict[str, Any]) -> list[Floats]:
    """Scale numbers to standard deviations of the first set. Two categories lie 1 apart."""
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


def _project(sets: list[Floats], method: str, seed: int) -> list[Floats]:
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    if min(sets[0].shape) < 2:
        raise InputError("a map in two dimensions needs at least two rows and two columns")
    if method == "pca":
        return list(map(PCA(2, random_state=seed).fit(sets[0]).transform, sets))
    # A row that stands in several sets is placed once, so it has the same place in each panel.
    distinct, places = np.unique(np.vstack(sets), axis=0, return_inverse=True)
    tsne = TSNE(perplexity=min(30, len(distinct) / 3), random_state=seed)
    points = tsne.fit_transform(distinct)[places.ravel()]
    return np.split(points, np.cumsum([len(each) for each in sets])[:-1])


def _style(number: int) -> dict[str, Any]:
    return {"color": _COLOURS[number % len(_COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}
