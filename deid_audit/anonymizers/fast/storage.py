"""A tagger's two files: its arrays, and a header with their format and digest."""

import hashlib
import io
import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from deid_audit.anonymizers.fast import features
from deid_audit.anonymizers.fast.lexicon import Lexicon
from deid_audit.anonymizers.fast.network import Network
from deid_audit.anonymizers.fast.tagger import Tagger
from deid_audit.anonymizers.fast.vectors import WordVectors
from deid_audit.core import InputError
from deid_audit.io import explain_read_errors

FORMAT = 2
HEADER, ARRAYS = "tagger.json", "tagger.npz"


def write_tagger(tagger: Tagger, folder: Path) -> None:
    arrays: dict[str, Any] = {
        "labels": np.array(tagger.labels),
        "lexicon_keys": tagger.lexicon.keys,
        "lexicon_lists": tagger.lexicon.lists,
        "letter_odds": tagger.lexicon.letter_odds,
        "vocabulary": tagger.vocabulary,
        "temperature": np.float32(tagger.temperature),
    }
    for field in fields(WordVectors):
        arrays[f"vector_{field.name}"] = getattr(tagger.lexicon.vectors, field.name)
    for field in fields(Network):
        array = getattr(tagger.network, field.name)
        arrays[field.name] = array.astype(np.float16) if array.dtype.kind == "f" else array
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    digest = hashlib.sha256(content.getvalue()).hexdigest()
    header = {"format": FORMAT, "features": features.VERSION, "sha256": digest}
    _write_private(folder / ARRAYS, content.getvalue())
    _write_private(folder / HEADER, (json.dumps(header, indent=2) + "\n").encode())


def read_tagger(folder: Path) -> tuple[Tagger, str]:
    """The tagger and its digest, which is checked before any array is opened."""
    digest = _read_header(folder / HEADER)
    content = _read(folder / ARRAYS)
    if hashlib.sha256(content).hexdigest() != digest:
        raise InputError(
            f"{folder / ARRAYS}: is damaged (its digest is not the one in {HEADER}); "
            "copy the model again or retrain it"
        )
    try:
        return _tagger(content), f"sha256:{digest}"
    except Exception:
        raise InputError(f"{folder / ARRAYS}: does not hold a fast tagger's arrays") from None


def _read_header(path: Path) -> str:
    content = _read(path)
    try:
        header = json.loads(content)
        versions, digest = (header["format"], header["features"]), str(header["sha256"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: is damaged; copy the model again or retrain it") from None
    if versions not in ((1, features.VERSION), (FORMAT, features.VERSION)):
        raise InputError(
            f"{path}: has format {versions[0]!r} and features {versions[1]!r}, and this release "
            f"reads up to {FORMAT} and {features.VERSION}; upgrade deid-audit"
        )
    return digest


def _tagger(content: bytes) -> Tagger:
    with np.load(io.BytesIO(content), allow_pickle=False) as stored:
        arrays = {name: stored[name] for name in stored.files}
    for name, array in arrays.items():
        if array.dtype.kind == "f":
            arrays[name] = np.asarray_chkfinite(array, np.float32)
    if "flag_embeddings" in arrays:
        arrays |= _from_format_1(arrays)
    vectors = WordVectors(*(arrays[f"vector_{field.name}"] for field in fields(WordVectors)))
    network = Network(**{field.name: arrays[field.name] for field in fields(Network)})
    lexicon = Lexicon(
        arrays["lexicon_keys"], arrays["lexicon_lists"], arrays["letter_odds"], vectors
    )
    labels, temperature = tuple(arrays["labels"].tolist()), float(arrays["temperature"])
    tagger = Tagger(labels, lexicon, arrays["vocabulary"], network, temperature)
    rows, tags = len(tagger.vocabulary) + len(features.SLOTS), 2 * len(tagger.labels) + 1
    if len(network.embeddings) != rows or network.transitions.shape != (tags, tags):
        raise ValueError
    if temperature <= 0:
        raise ValueError
    return tagger


def _from_format_1(arrays: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has no temperature, and no word vectors: the flags are its only dense inputs."""
    vectors = {f"vector_{name}": array for name, array in vars(WordVectors.none()).items()}
    return vectors | {"projection": arrays["flag_embeddings"], "temperature": 1.0}


def _read(path: Path) -> bytes:
    with explain_read_errors(path):
        return path.read_bytes()


def _write_private(path: Path, content: bytes) -> None:
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(content)
