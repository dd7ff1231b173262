"""SMOTE: a new row lies on the line from a real row to one of its nearest neighbours."""

import numpy as np
from numpy.typing import NDArray

from deid_audit.metrics import Floats

NEIGHBOURS = 5


def interpolate(
    rows: Floats, count: int, rng: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """For each of `count` new rows: its two real rows, and how far from the first it lies."""
    from sklearn.neighbors import NearestNeighbors

    first = second = rng.integers(len(rows), size=count, dtype=np.intp)
    if known := min(NEIGHBOURS, len(rows) - 1):
        nearest = NearestNeighbors(n_neighbors=known).fit(rows).kneighbors(return_distance=False)
        second = nearest[first, rng.integers(known, size=count)]
    return first, second, rng.random(count)
