"""The two parts of a diffusion model: the noise schedule, and the network that undoes it."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

_OFFSET = 0.008
_LARGEST_BETA = 0.999


class Schedule:
    """The cosine schedule, which ends in pure noise whatever the number of steps.

    Steps count from 0: `alpha_bars[t]` is the product of 1 − β up to and including step t.
    """

    def __init__(self, timesteps: int) -> None:
        times = torch.linspace(0, 1, timesteps + 1, dtype=torch.float64)
        curve = torch.cos((times + _OFFSET) / (1 + _OFFSET) * math.pi / 2) ** 2
        self.betas = (1 - curve[1:] / curve[:-1]).clamp(max=_LARGEST_BETA)
        self.alpha_bars = torch.cumprod(1 - self.betas, dim=0)
        self.signal = self.alpha_bars.sqrt().float()
        self.spread = (1 - self.alpha_bars).sqrt().float()

    def __len__(self) -> int:
        return len(self.betas)

    def noised(self, rows: Tensor, steps: Tensor, noise: Tensor) -> Tensor:
        """x_t = √ᾱ_t·x_0 + √(1−ᾱ_t)·ε, with a step for each row."""
        return self.signal[steps, None] * rows + self.spread[steps, None] * noise

    def previous(self, rows: Tensor, step: int, predicted: Tensor, fresh: Tensor) -> Tensor:
        """A draw of x_(t−1), with mean μ_θ and variance β_t. The last step gives the mean."""
        beta = float(self.betas[step])
        mean = (rows - beta / float(self.spread[step]) * predicted) / math.sqrt(1 - beta)
        return mean + math.sqrt(beta) * fresh if step else mean


_FREQUENCIES = torch.tensor([0.125, 0.25, 0.5, 1.0, 2.0])


class Denoiser(nn.Module):
    """ε_θ(x_t, t, c): a residual MLP that estimates the noise in a row, given its step and cell.

    It learns only the correction to √(1−ᾱ_t)·x_t, the exact answer for standard normal rows. So
    sampling is stable without clipping, also after little training or with many columns.
    """

    signal: Tensor
    spread: Tensor
    clock: Tensor

    def __init__(self, schedule: Schedule, columns: int, cells: int, width: int, depth: int):
        super().__init__()
        self.no_cell = cells
        angles = (schedule.signal / schedule.spread).log()[:, None] * _FREQUENCIES
        self.register_buffer("clock", torch.cat([angles.sin(), angles.cos()], 1), persistent=False)
        self.register_buffer("signal", schedule.signal[:, None], persistent=False)
        self.register_buffer("spread", schedule.spread[:, None], persistent=False)
        self.of_step = nn.Linear(2 * len(_FREQUENCIES), width)
        self.of_cell = nn.Embedding(cells + 1, width)
        self.first = nn.Linear(columns, width)
        self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
        self.last = nn.Linear(width, columns)
        for parameter in (self.of_cell.weight, *self.last.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, rows: Tensor, steps: Tensor, cells: Tensor) -> Tensor:
        context = self.of_step(self.clock[steps]) + self.of_cell(cells)
        hidden = self.first(rows)
        for layer in self.layers:
            hidden = hidden + layer(silu(hidden + context))
        correction: Tensor = self.last(silu(hidden))
        return self.spread[steps] * rows + self.signal[steps] * correction
