"""The ids and attributes that tell a made-up note from a real one, and what it was made from."""

import json
from collections.abc import Iterable, Iterator
from itertools import count

from deid_audit.core.errors import InputError
from deid_audit.core.notes import AttributeValue, Note

SYNTHETIC, SOURCE_IDS = "synthetic", "source_ids"


def synthetic_marks(sources: Iterable[str]) -> dict[str, AttributeValue]:
    """The attributes of a note made from `sources`, in JSON: an id may hold any separator."""
    ids = list(dict.fromkeys(sources))
    return {SYNTHETIC: True, SOURCE_IDS: json.dumps(ids, ensure_ascii=False)}


def is_synthetic(note: Note) -> bool:
    """Whether a note is made up. A format that stores text gives `True` back as a word."""
    return SOURCE_IDS in note.attributes and str(note.attributes.get(SYNTHETIC)).lower() == "true"


def source_ids(note: Note) -> list[str]:
    """The real notes whose text a synthetic note reuses; none for a real note."""
    if not is_synthetic(note):
        return []
    try:
        ids = json.loads(str(note.attributes[SOURCE_IDS]))
    except (ValueError, RecursionError):
        ids = None
    if not isinstance(ids, list):
        raise InputError(f"note {note.id}: '{SOURCE_IDS}' must be a JSON list of note ids")
    return list(map(str, ids))


def fresh_ids(prefix: str, notes: Iterable[Note]) -> Iterator[str]:
    """`prefix-1` and on, passing over those that `notes` have."""
    taken = {note.id for note in notes}
    return (name for number in count(1) if (name := f"{prefix}-{number}") not in taken)
