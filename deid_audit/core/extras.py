"""What this installation has: optional dependencies, torch's devices, and versions."""

import platform
from importlib.util import find_spec

from deid_audit.core.errors import InputError

_MODULES_OF_EXTRAS = {
    "transformers": ("torch", "transformers", "datasets"),
    "presidio": ("presidio_analyzer",),
    "mcrage": ("torch", "safetensors"),
    "dask": ("distributed",),
}


def has_extra(extra: str) -> bool:
    return all(map(find_spec, _MODULES_OF_EXTRAS[extra]))


def require_extra(extra: str, needed_by: str, error: type[Exception] = InputError) -> None:
    """Raise `error`, saying how to install it, unless an optional dependency is there."""
    if not has_extra(extra):
        raise error(
            f"{needed_by}: needs deid-audit[{extra}]; in its clone, run pip install '.[{extra}]'"
        )


def usable_devices() -> list[str]:
    """List the kinds of device that this machine has, the fastest first. Loads torch."""
    import torch

    accelerators = {"cuda": torch.cuda, "mps": torch.backends.mps}
    return [*(kind for kind, backend in accelerators.items() if backend.is_available()), "cpu"]


def versions(*libraries: str) -> dict[str, str]:
    """Give the versions of deid-audit, NumPy, `libraries` and Python, for a result or a model."""
    # Slow to import, and `--help` loads this module.
    from importlib.metadata import version

    packages = {name: version(name) for name in ("deid-audit", "numpy", *libraries)}
    return packages | {"python": platform.python_version()}
