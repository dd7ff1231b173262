"""`deid-audit-model.json`: it marks a folder as a finished model, and says how it was made."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deid_audit.core import InputError
from deid_audit.io import private_file, read_text

MANIFEST_NAME = "deid-audit-model.json"
FORMAT = 1
# That of a model with a `threshold`, which an earlier release would pass over in silence.
THRESHOLD_FORMAT = 2
KINDS = ("fast", "spacy", "hf")
# Where `train` works, inside the model's folder, until the model is complete.
UNFINISHED_NAME = "unfinished"


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST_NAME
    if not path.is_file():
        if (folder / UNFINISHED_NAME).is_dir():
            raise InputError(f"{folder}: its training has not finished; see train --resume")
        raise InputError(
            f"{folder}: has no {MANIFEST_NAME}, so `train` did not write it; "
            "for other folders write spacy:PATH, hf:PATH or predictions:PATH"
        )
    text = read_text(path)
    try:
        manifest = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{path}: not valid JSON") from None
    if not isinstance(manifest, dict) or type(manifest.get("format")) is not int:
        raise InputError(f"{path}: has no format number")
    if manifest["format"] > THRESHOLD_FORMAT:
        raise InputError(
            f"{path}: has format {manifest['format']}, and this deid-audit reads up to "
            f"{THRESHOLD_FORMAT}; upgrade deid-audit"
        )
    if manifest.get("kind") not in KINDS:
        raise InputError(f"{path}: its kind is none of {', '.join(KINDS)}; upgrade deid-audit")
    threshold = manifest.get("threshold", 1)
    if type(threshold) not in (int, float) or not 0 < threshold <= 1:
        raise InputError(f"{path}: its threshold is not a probability above 0, up to 1")
    return manifest


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    number = THRESHOLD_FORMAT if "threshold" in manifest else FORMAT
    with private_file(folder / MANIFEST_NAME) as draft:
        draft.write_text(json.dumps({**manifest, "format": number}, indent=2) + "\n", "utf-8")
