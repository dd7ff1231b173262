"""A fitted MCRAGE as one safetensors file: arrays, and a JSON header. Opening it runs no code."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from safetensors import safe_open
from safetensors.torch import save

from deid_audit.core import InputError, Key, gpu_memory_errors
from deid_audit.io import private_file
from deid_audit.mcrage.columns import Categorical, Encoding, Implied, Numeric
from deid_audit.mcrage.diffusion import ConditionalDiffusion, choose_device, new_denoiser
from deid_audit.mcrage.settings import DiffusionSettings

FORMAT = 1

_HEADER = "deid_audit.mcrage"
_KINDS = {kind.__name__: kind for kind in (Numeric, Categorical, Implied)}


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that sampling needs."""

    diffusion: ConditionalDiffusion
    encoding: Encoding
    keys: list[Key]
    from_table: bool


def write_model(fitted: Fitted, parameters: dict[str, Any], path: Path) -> None:
    diffusion, encoding = fitted.diffusion, fitted.encoding
    header = {
        "format": FORMAT,
        "parameters": parameters,
        "settings": asdict(diffusion.settings),
        "keys": fitted.keys,
        "from_table": fitted.from_table,
        "names": encoding.names,
        "dtypes": [_dtype_as_json(dtype) for dtype in encoding.dtypes],
        "columns": [(type(column).__name__, asdict(column)) for column in encoding.columns],
    }
    tensors = {name: weights.cpu() for name, weights in diffusion.denoiser.state_dict().items()}
    tensors |= {"centre": torch.tensor(diffusion.centre), "scale": torch.tensor(diffusion.scale)}
    content = save(tensors, metadata={_HEADER: json.dumps(header, default=_plain)})
    with private_file(path) as draft:
        draft.write_bytes(content)


def read_model(path: Path, device: str) -> tuple[Fitted, dict[str, Any]]:
    """The model, and the parameters that it was made with."""
    chosen = choose_device(device)
    if not (path.is_file() and os.access(path, os.R_OK)):
        raise InputError(f"{path}: is not a file that can be read")
    try:
        with safe_open(path, framework="pt") as file:
            header = json.loads(file.metadata()[_HEADER])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if (found := header["format"]) == FORMAT:
            fitted, parameters = _fitted(header, tensors), dict(header["parameters"])
    except Exception:
        raise InputError(f"{path}: is damaged, or is not what MCRAGE.save writes") from None
    if found != FORMAT:
        raise InputError(
            f"{path}: has format {found!r}, and this release reads {FORMAT}; upgrade it"
        )
    with gpu_memory_errors():
        fitted.diffusion.denoiser.to(chosen)
    return fitted, parameters


def _fitted(header: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Fitted:
    centre, scale = tensors.pop("centre").numpy(), tensors.pop("scale").numpy()
    settings = DiffusionSettings(**header["settings"])
    keys = [tuple(key) for key in header["keys"]]
    denoiser = new_denoiser(settings, len(centre), len(keys), seed=0)
    denoiser.load_state_dict(tensors)
    encoding = Encoding(
        [tuple(name) if isinstance(name, list) else name for name in header["names"]],
        [_dtype_from_json(dtype) for dtype in header["dtypes"]],
        [_KINDS[kind](**fields) for kind, fields in header["columns"]],
    )
    diffusion = ConditionalDiffusion(settings, denoiser, centre, scale)
    return Fitted(diffusion, encoding, keys, header["from_table"])


def _dtype_as_json(dtype: Any) -> Any:
    if isinstance(dtype, pd.CategoricalDtype):
        return {"categories": dtype.categories.tolist(), "ordered": dtype.ordered}
    if isinstance(dtype, pd.SparseDtype):
        return str(dtype.subtype)
    return "object" if isinstance(dtype, pd.IntervalDtype) else str(dtype)


def _dtype_from_json(stored: Any) -> Any:
    if isinstance(stored, dict):
        return pd.CategoricalDtype(**stored)
    return pd.api.types.pandas_dtype(stored)


def _plain(value: Any) -> Any:
    """A value that JSON lacks, such as an interval, is stored as its text."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray | pd.Index) else str(value)
