"""Digests of the notes that a model was trained on, so that it is never judged on one of them."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deid_audit.core import InputError, Note, folded, is_synthetic

LEARNT = "learnt.npy"

Digests = NDArray[np.uint64]


def write_learnt(folder: Path, notes: Iterable[Note], inherited: Digests) -> None:
    real = [_digest(note) for note in notes if note.spans and not is_synthetic(note)]
    np.save(folder / LEARNT, np.union1d(np.array(real, np.uint64), inherited))


def read_learnt(folder: Path) -> Digests:
    """Read a model's digests. One that an earlier release trained has none."""
    try:
        return np.asarray(np.load(folder / LEARNT, allow_pickle=False), np.uint64)
    except FileNotFoundError:
        return np.zeros(0, np.uint64)
    except (OSError, ValueError, EOFError):
        raise InputError(f"{folder / LEARNT}: is damaged; copy the model again") from None


def among_learnt(notes: Sequence[Note], learnt: Digests) -> list[Note]:
    """Find the notes that were learnt, under any id. `Sin cambios.` is many patients' note."""
    known = set(learnt.tolist())
    return [note for note in notes if note.spans and _digest(note) in known]


def _digest(note: Note) -> int:
    """Digest the letters and digits alone, which another export of the note keeps."""
    plain = "".join(filter(str.isalnum, folded(note.text)))
    return int.from_bytes(hashlib.sha256(plain.encode()).digest()[:8])
