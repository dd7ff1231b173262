"""What writers share: changing what a format cannot hold, and saying so."""

import re
from pathlib import Path

from deid_audit.core import InputError, Note, Notice
from deid_audit.formats.offsets import Repairs

# Half of a UTF-16 character has no encoding, and zeros would pass for UTF-16.
UNFIT_IN_TEXT = re.compile("[\x00\ud800-\udfff]")


def storable(text: str, unfit: re.Pattern[str], note: Note, losses: Repairs) -> str:
    """A space for each character that the format cannot hold, so that offsets stay."""
    stored = unfit.sub(" ", text)
    if stored != text:
        losses.add(note.id, Notice("character_lost"))
    return stored


def one_word(label: str, note: Note, losses: Repairs) -> str:
    word = re.sub(r"\s", "_", storable(label, UNFIT_IN_TEXT, note, losses))
    if word != label:
        losses.add(note.id, Notice("label_space_lost"))
    return word


def write_new(path: Path, text: str, note: Note) -> None:
    if path.exists():
        raise InputError(f"note {note.id}: its file would have the name of another note's")
    path.write_bytes(text.encode())


def tell_lost_patient(note: Note, losses: Repairs) -> None:
    if note.patient_id or note.attributes:
        losses.add(note.id, Notice("patient_lost"))
