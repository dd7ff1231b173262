"""A conditional DDPM over rows of floats: training and sampling."""

import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from deid_audit.core import InputError, gpu_memory_errors, usable_devices
from deid_audit.mcrage.denoiser import Denoiser, Schedule
from deid_audit.mcrage.settings import DiffusionSettings

Floats = NDArray[np.float64]

_ROWS_AT_ONCE = 4096
_WARM_UP_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class ConditionalDiffusion:
    """A trained conditional DDPM over rows of floats. Make one with `train`.

    Random numbers are drawn on the CPU, so a seed means the same on every device.

    Args:
        settings: Its size, and how it was trained.
        denoiser: The network that estimates the noise in a row.
        centre, scale: Each column's mean and standard deviation in the training rows.
    """

    settings: DiffusionSettings
    denoiser: Denoiser = field(repr=False)
    centre: Floats = field(repr=False)
    scale: Floats = field(repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the weights on the CPU, so that a machine without the GPU can open them."""
        device = str(self.denoiser.clock.device)
        return vars(self) | {"denoiser": deepcopy(self.denoiser).cpu(), "device": device}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if _is_present(device := state.pop("device", "cpu")):
            state["denoiser"].to(device)
        vars(self).update(state)

    @classmethod
    def train(
        cls,
        rows: ArrayLike,
        cells: ArrayLike,
        settings: DiffusionSettings | None = None,
        *,
        seed: int = 0,
        device: str = "auto",
    ) -> Self:
        """Train a model, by minimising ‖ε − ε_θ(x_t, t, c)‖².

        Args:
            rows: A 2-D array of finite numbers.
            cells: Each row's cell, numbered from 0.
            settings: The model's size and training. By default, `DiffusionSettings()`.
            seed: For the first weights, the batches and the noise.
            device: A torch device, or `"auto"` for CUDA, else MPS, else the CPU.

        Returns:
            The trained model.

        Raises:
            InputError: If the rows or cells are not as above, or the device is absent.
        """
        settings = settings or DiffusionSettings()
        values, conditions = np.asarray(rows, dtype=np.float64), _cell_numbers(cells)
        if values.ndim != 2 or not values.size or len(values) != len(conditions):
            raise InputError("expected a 2-D array of rows, and one cell for each row")
        if not np.isfinite(values).all():
            raise InputError("the rows hold missing or infinite values")
        centre, scale = values.mean(axis=0), values.std(axis=0)
        standard = torch.from_numpy((values - centre) / np.where(scale > 0, scale, 1)).float()
        denoiser = new_denoiser(settings, values.shape[1], int(conditions.max()) + 1, seed)
        with gpu_memory_errors():
            _fit(denoiser.to(choose_device(device)), standard, conditions, settings, seed)
        return cls(settings, denoiser, centre, scale)

    def sample(self, cells: ArrayLike, *, seed: int = 0, guidance: float = 0.0) -> Floats:
        """Draw new rows.

        Args:
            cells: The cell of each row to draw.
            seed: For the noise.
            guidance: With w, the noise is taken as (1 + w)·ε_θ(x, t, c) − w·ε_θ(x, t), which
                draws rows that are more typical of their cell and less like the other cells.

        Returns:
            One row for each entry of `cells`, on the scale of the training rows.

        Raises:
            InputError: If a cell is unknown, `guidance` cannot be given, or sampling diverges.
        """
        self.settings.check_guidance(guidance)
        conditions = _cell_numbers(cells)
        if not len(conditions):
            return np.empty((0, len(self.centre)))
        if conditions.max() >= self.denoiser.no_cell:
            raise InputError(f"the model knows cells 0 to {self.denoiser.no_cell - 1} only")
        generator = _generator(seed, "sampling")
        parts = [
            self._draw(part, guidance, generator) for part in torch.split(conditions, _ROWS_AT_ONCE)
        ]
        standard: Floats = torch.cat(parts).double().numpy()
        if not np.isfinite(standard).all():
            raise InputError("sampling diverged; lower learning_rate or guidance")
        return standard * self.scale + self.centre

    @gpu_memory_errors()
    @torch.inference_mode()
    def _draw(self, cells: Tensor, guidance: float, generator: torch.Generator) -> Tensor:
        schedule, device = Schedule(self.settings.timesteps), self.denoiser.clock.device
        cells, shape = cells.to(device), (len(cells), len(self.centre))
        without_cell = torch.full_like(cells, self.denoiser.no_cell)
        rows = torch.randn(shape, generator=generator).to(device)
        for step in reversed(range(len(schedule))):
            steps = torch.full_like(cells, step)
            noise = self.denoiser(rows, steps, cells)
            if guidance:
                noise += guidance * (noise - self.denoiser(rows, steps, without_cell))
            fresh = torch.randn(shape, generator=generator).to(device)
            rows = schedule.previous(rows, step, noise, fresh)
        return rows.cpu()


def new_denoiser(settings: DiffusionSettings, columns: int, cells: int, seed: int) -> Denoiser:
    """Make an untrained denoiser, leaving torch's global generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.set_rng_state(_generator(seed, "weights").get_state())
        schedule = Schedule(settings.timesteps)
        return Denoiser(schedule, columns, cells, settings.width, settings.depth)


def choose_device(name: str) -> torch.device:
    usable = _devices()
    if name != "auto" and not _is_present(str(name)):
        raise InputError(f"device={name!r}: this machine has {', '.join(['auto', *usable])}")
    return torch.device(usable[0] if name == "auto" else name)


def _devices() -> list[str]:
    """List each kind of device, the fastest first, and then any further CUDA cards."""
    return [*usable_devices(), *(f"cuda:{at}" for at in range(1, torch.cuda.device_count()))]


def _is_present(device: str) -> bool:
    return device.removesuffix(":0") in _devices()


@torch.enable_grad()
def _fit(
    denoiser: Denoiser, rows: Tensor, cells: Tensor, settings: DiffusionSettings, seed: int
) -> None:
    schedule, device = Schedule(settings.timesteps), denoiser.clock.device
    generator, size = _generator(seed, "training"), (settings.batch_size,)
    optimizer = torch.optim.Adam(denoiser.parameters(), fused=True)
    for rate in _learning_rates(settings):
        chosen = torch.randint(len(rows), size, generator=generator)
        steps = torch.randint(len(schedule), size, generator=generator)
        noise = torch.randn((*size, rows.shape[1]), generator=generator)
        dropped = torch.rand(size, generator=generator) < settings.condition_dropout
        conditions = cells[chosen].masked_fill(dropped, denoiser.no_cell)
        noised = schedule.noised(rows[chosen], steps, noise)
        predicted = denoiser(noised.to(device), steps.to(device), conditions.to(device))
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        (predicted - noise.to(device)).square().mean().backward()
        optimizer.step()


def _learning_rates(settings: DiffusionSettings) -> Iterator[float]:
    """A short climb and a cosine descent to zero, which leaves no noise in the final weights."""
    for step in range(settings.train_steps):
        climb = min((step + 1) / (_WARM_UP_SHARE * settings.train_steps), 1)
        descent = (1 + math.cos(math.pi * step / settings.train_steps)) / 2
        yield settings.learning_rate * climb * descent


def _generator(seed: int, purpose: str) -> torch.Generator:
    """A stream for each purpose, so that one seed does not sample with the noise it trained on."""
    state = np.random.SeedSequence([seed, *purpose.encode()]).generate_state(1)
    return torch.Generator().manual_seed(int(state[0]))


def _cell_numbers(cells: ArrayLike) -> Tensor:
    numbers = np.asarray(cells)
    if numbers.ndim != 1 or (
        numbers.size and (numbers.dtype.kind not in "iub" or numbers.min() < 0)
    ):
        raise InputError("cells must be a list of whole numbers from 0")
    return torch.from_numpy(numbers.astype(np.int64))
