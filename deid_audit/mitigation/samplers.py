"""Ways to draw new vectors for each cell: SMOTE, diffusion, and noise as a control."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deid_audit.metrics import Floats

NEIGHBOURS = 5
# Apart from the defaults, which are chosen for tables of a few columns.
_DIFFUSION: dict[str, Any] = {
    "train_steps": 2000,
    "timesteps": 100,
    "width": 128,
    "depth": 3,
    "batch_size": 128,
    "learning_rate": 3e-3,
    "condition_dropout": 0.0,
}
# From each cell's real vectors, the number that each lacks and a seed, to each cell's new vectors.
Sampler = Callable[[Sequence[Floats], Sequence[int], int], list[Floats]]


def interpolate(
    rows: Floats, count: int, rng: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Plan new rows by SMOTE: each lies on the line from a real row to a near neighbour.

    Returns each one's two real rows, and how far from the first it lies.
    """
    from sklearn.neighbors import NearestNeighbors

    first = second = rng.integers(len(rows), size=count, dtype=np.intp)
    if known := min(NEIGHBOURS, len(rows) - 1):
        nearest = NearestNeighbors(n_neighbors=known).fit(rows).kneighbors(return_distance=False)
        second = nearest[first, rng.integers(known, size=count)]
    return first, second, rng.random(count)


def by_diffusion(cells: Sequence[Floats], counts: Sequence[int], seed: int) -> list[Floats]:
    from deid_audit.mcrage import ConditionalDiffusion, DiffusionSettings

    numbers = np.arange(len(cells))
    conditions = np.repeat(numbers, [len(rows) for rows in cells])
    settings = DiffusionSettings(**_DIFFUSION)
    model = ConditionalDiffusion.train(np.concatenate(cells), conditions, settings, seed=seed)
    samples = model.sample(np.repeat(numbers, counts), seed=seed)
    return np.split(samples, np.cumsum(counts)[:-1])


def by_smote(cells: Sequence[Floats], counts: Sequence[int], seed: int) -> list[Floats]:
    rng, samples = np.random.default_rng(seed), []
    for rows, count in zip(cells, counts, strict=True):
        first, second, step = interpolate(rows, count, rng)
        samples.append(rows[first] + step[:, None] * (rows[second] - rows[first]))
    return samples


def at_random(cells: Sequence[Floats], counts: Sequence[int], seed: int) -> list[Floats]:
    """Draw noise around each cell's mean, as wide as the corpus, knowing nothing else."""
    rng, spread = np.random.default_rng(seed), np.concatenate(cells).std(axis=0)
    return [
        rng.normal(rows.mean(axis=0), spread, (count, len(spread)))
        for rows, count in zip(cells, counts, strict=True)
    ]
