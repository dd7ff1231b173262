"""A checkpoint is one NumPy archive, replaced in one step. Reading it runs no code."""

import json
import os
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deid_audit.core import InputError

Arrays = dict[str, NDArray[Any]]


def write_checkpoint(path: Path, standing: Mapping[str, Any], parts: Mapping[str, Arrays]) -> None:
    arrays = {f"{part}/{name}": parts[part][name] for part in parts for name in parts[part]}
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        partial.chmod(0o600)
        np.savez(file, allow_pickle=False, standing=json.dumps(standing), **arrays)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def read_checkpoint(path: Path) -> tuple[dict[str, Any], dict[str, Arrays]]:
    parts: dict[str, Arrays] = defaultdict(dict)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            for key in archive.files:
                part, _, name = key.partition("/")
                parts[part][name] = archive[key]
        return json.loads(str(parts.pop("standing")[""])), parts
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
        raise InputError(f"{path}: the checkpoint is damaged; delete it to start again") from None
