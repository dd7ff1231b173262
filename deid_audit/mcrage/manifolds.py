"""Several sets of rows side by side, on one two-dimensional map."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from deid_audit.core import InputError, in_order
from deid_audit.mcrage.diffusion import Floats
from deid_audit.mcrage.inputs import as_table, cell_table
from deid_audit.mcrage.quality import standardised

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "o^sDv"
_PANEL_INCHES = 3.2


def plot_manifolds(
    sets: Mapping[str, tuple[Any, Any]],
    *,
    method: str = "pca",
    most_rows: int = 1000,
    seed: int = 0,
) -> "Figure":
    """A panel for each named `(X, y)`, coloured by class, with at most `most_rows` at random.

    `method` is `pca`, on the axes of the first set, or `tsne`, fitted on all the sets together.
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
