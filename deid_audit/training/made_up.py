"""The made-up notes of a run: those that `--augment` adds, and those that a model rehearses."""

from collections.abc import Collection, Sequence

from deid_audit.core import Note
from deid_audit.identifiers import MEDDOCAN_LABELS
from deid_audit.training.completion import Teacher, as_tagged_by
from deid_audit.training.data import flattened

_REHEARSED = 1_200


def augmentation(notes: Sequence[Note], seed: int, scheme: Collection[str] = ()) -> list[Note]:
    from deid_audit.training.augmentation import augment

    return flattened(augment(notes, seed=seed, scheme=scheme))


def rehearsal(start: Teacher, seed: int) -> list[Note]:
    """Make notes as `start` tags them. They hold nothing of the new notes, which may correct it."""
    from deid_audit.training.augmentation import augment

    return as_tagged_by(start, augment([], seed=seed + 1, scheme=MEDDOCAN_LABELS, count=_REHEARSED))
