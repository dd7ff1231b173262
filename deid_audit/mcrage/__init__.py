"""MCRAGE: a conditional diffusion model draws new rows until all cells of a table are equal."""

# ruff: noqa: E402 - the check must come before torch is imported
from deid_audit.core import require_extra as _require_extra

_require_extra("mcrage", "deid_audit.mcrage", ImportError)

from deid_audit.mcrage.diffusion import ConditionalDiffusion
from deid_audit.mcrage.quality import plot_manifolds, sample_quality
from deid_audit.mcrage.sampler import MCRAGE
from deid_audit.mcrage.settings import DiffusionSettings

__all__ = [
    "MCRAGE",
    "ConditionalDiffusion",
    "DiffusionSettings",
    "plot_manifolds",
    "sample_quality",
]
