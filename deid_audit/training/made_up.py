"""The made-up notes of a run: those that `--augment` adds, and those that a model rehearses."""

from collections.abc import Collection, Sequence

from deid_audit.core import Note
from deid_audit.identifiers import MEDDOCAN_LABELS
from deid_audit.training.data import flattened

_REHEARSED = 1_200


def augmentation(notes: Sequence[Note], seed: int, scheme: Collection[str] = ()) -> list[Note]:
    from deid_audit.training.augmentation import augment

    return flattened(augment(notes, seed=seed, scheme=scheme))


def rehearsal(seed: int) -> list[Note]:
    """Make notes without spans. They hold nothing of the new notes, which may correct a model."""
    from deid_audit.training.augmentation import augment

    notes = augment([], seed=seed + 1, scheme=MEDDOCAN_LABELS, count=_REHEARSED)
    return [Note(note.id, note.text) for note in notes]
