"""The made-up notes of a run: those that `--augment` adds, and those that a model rehearses."""

from collections.abc import Collection, Sequence

from deid_audit.core import Note, Span, fresh_ids
from deid_audit.identifiers import MEDDOCAN_LABELS
from deid_audit.training.completion import Teacher, as_tagged_by
from deid_audit.training.data import flattened

# Augmentation makes about a dozen notes for each that it is given.
_REHEARSAL_SEEDS = 100
_PLACEHOLDER = "placeholder"


def augmentation(notes: Sequence[Note], seed: int, scheme: Collection[str] = ()) -> list[Note]:
    """Augment the notes. `scheme` has labels to use even though a few notes may lack them."""
    return _augmented(notes, _placeholders(1 if scheme else 0, scheme, notes), seed)


def rehearsal(start: Teacher, seed: int) -> list[Note]:
    """Make notes as `start` tags them. They hold nothing of the new notes, which may correct it."""
    notes = _augmented([], _placeholders(_REHEARSAL_SEEDS, MEDDOCAN_LABELS, []), seed + 1)
    return as_tagged_by(start, notes)


def _augmented(notes: Sequence[Note], placeholders: Sequence[Note], seed: int) -> list[Note]:
    from deid_audit.training.augmentation import augment

    extra = augment([*notes, *placeholders], seed=seed)
    return flattened(note for note in extra if note.attributes != {_PLACEHOLDER: True})


def _placeholders(count: int, labels: Collection[str], beside: Sequence[Note]) -> list[Note]:
    """Make notes that only show augmentation these labels."""
    spans = tuple(Span(2 * at, 2 * at + 1, label) for at, label in enumerate(sorted(labels)))
    ids = fresh_ids(_PLACEHOLDER, beside)
    return [
        Note(next(ids), "0 " * len(spans), spans, attributes={_PLACEHOLDER: True})
        for _ in range(count)
    ]
