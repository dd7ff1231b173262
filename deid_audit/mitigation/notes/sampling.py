"""The three ways to draw new vectors for each cell."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from deid_audit.metrics import Floats
from deid_audit.mitigation.smote import interpolate

# From each cell's real vectors, the number that each lacks and a seed, to each cell's new vectors.
Sampler = Callable[[Sequence[Floats], Sequence[int], int], list[Floats]]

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


def _by_diffusion(cells: Sequence[Floats], counts: Sequence[int], seed: int) -> list[Floats]:
    from deid_audit.mcrage import ConditionalDiffusion, DiffusionSettings

    numbers = np.arange(len(cells))
    conditions = np.repeat(numbers, [len(rows) for rows in cells])
    settings = DiffusionSettings(**_DIFFUSION)
    model = ConditionalDiffusion.train(np.concatenate(cells), conditions, settings, seed=seed)
    samples = model.sample(np.repeat(numbers, counts), seed=seed)
    return np.split(samples, np.cumsum(counts)[:-1])


def _by_smote(cells: Sequence[Floats], counts: Sequence[int], seed: int) -> list[Floats]:
    rng, samples = np.random.default_rng(seed), []
    for rows, count in zip(cells, counts, strict=True):
        first, second, step = interpolate(rows, count, rng)
        samples.append(rows[first] + step[:, None] * (rows[second] - rows[first]))
    return samples


def _at_random(cells: Sequence[Floats], counts: Sequence[int], seed: int) -> list[Floats]:
    """Noise around each cell's mean, as wide as the corpus: it knows nothing else of the notes."""
    rng, spread = np.random.default_rng(seed), np.concatenate(cells).std(axis=0)
    return [
        rng.normal(rows.mean(axis=0), spread, (count, len(spread)))
        for rows, count in zip(cells, counts, strict=True)
    ]


SAMPLERS: dict[str, Sampler] = {"smote": _by_smote, "mcrage": _by_diffusion, "random": _at_random}
