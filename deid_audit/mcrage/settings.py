"""The size of a diffusion model and how it is trained."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from deid_audit.core import InputError

_LEAST = {"train_steps": 1, "timesteps": 2, "width": 1, "depth": 1, "batch_size": 1}


@dataclass(frozen=True)
class DiffusionSettings:
    """The size of a diffusion model, and how it is trained.

    Args:
        train_steps: The number of updates.
        timesteps: The steps from a row to pure noise.
        width, depth: The units in a layer of the network, and its layers.
        batch_size: The rows in an update.
        learning_rate: Adam's highest rate.
        condition_dropout: The share of rows trained without their cell, which guidance needs.

    Raises:
        InputError: If a value is out of range.
    """

    train_steps: int = 2000
    timesteps: int = 100
    width: int = 128
    depth: int = 3
    batch_size: int = 256
    learning_rate: float = 3e-3
    condition_dropout: float = 0.1

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or int(value) < least:
                raise InputError(f"{name}={value!r}: expected a whole number from {least}")
        if not 0 < as_number(self.learning_rate) <= 1:
            raise InputError(f"learning_rate={self.learning_rate!r}: expected above 0, up to 1")
        if not 0 <= as_number(self.condition_dropout) < 1:
            raise InputError(
                f"condition_dropout={self.condition_dropout!r}: expected from 0, below 1"
            )

    def check_guidance(self, guidance: float) -> None:
        """Refuse a guidance that a model with these settings cannot give.

        Args:
            guidance: As in `ConditionalDiffusion.sample`.

        Raises:
            InputError: If it is negative, or above 0 without `condition_dropout`.
        """
        if not 0 <= as_number(guidance) < math.inf:
            raise InputError(f"guidance={guidance!r}: expected a number from 0")
        if guidance and not self.condition_dropout:
            raise InputError("guidance needs a model trained with condition_dropout above 0")


def steps_for(rows: int) -> int:
    """Plan about 250 passes over the rows. Many more would teach a small table by heart."""
    return min(max(rows, 300), 5000)


def learning_rate_for(width: int) -> float:
    """Lower the rate for a wide network, which diverges at the rate that suits a narrow one."""
    return 0.01 * min(128 / width, 1)


def as_number(value: object) -> float:
    """Return a float, or for what is no number NaN, which fails every comparison."""
    return float(value) if isinstance(value, Real) else math.nan
