"""Digests of the notes that a model was trained on, so that it is never judged on one of them."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers import MANIFEST_NAME
from deid_audit.core import InputError, Note, folded, is_synthetic

LEARNT = "learnt.npy"
# Stands for the notes of a model that kept no digests, and so passes to all that go on from it.
UNRECORDED = 0

Digests = NDArray[np.uint64]


def write_learnt(folder: Path, notes: Iterable[Note], inherited: Digests) -> None:
    real = [note_digest(note) for note in notes if not is_synthetic(note)]
    np.save(folder / LEARNT, np.union1d(np.array(real, np.uint64), inherited))


def read_learnt(folder: Path) -> Digests:
    """Read a model's digests. One that `train` did not write, such as an encoder, has none."""
    path = folder / LEARNT
    if not path.exists():
        return np.array([UNRECORDED] * (folder / MANIFEST_NAME).exists(), np.uint64)
    try:
        with path.open("rb") as file:
            return np.lib.format.read_array(file).astype(np.uint64, casting="equiv").ravel()
    except (OSError, ValueError, TypeError, MemoryError):
        raise InputError(f"{path}: is damaged; copy the model again") from None


def among_learnt(notes: Sequence[Note], learnt: Digests) -> list[Note]:
    """Find the notes that were learnt, under any id. `Sin cambios.` is many patients' note."""
    known = set(learnt.tolist())
    return [note for note in notes if note.spans and note_digest(note) in known]


def note_digest(note: Note) -> int:
    """Digest the letters and digits alone, which another export of the note keeps."""
    plain = "".join(filter(str.isalnum, folded(note.text)))
    return int.from_bytes(hashlib.sha256(plain.encode()).digest()[:8])
