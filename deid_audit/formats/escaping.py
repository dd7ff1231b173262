"""Fitting a note's text, labels and id to what a format or a file name can hold."""

import re
from pathlib import Path
from urllib.parse import unquote

from deid_audit.core import InputError, Note, Notice
from deid_audit.formats.records import Repairs

# Half of a UTF-16 character has no encoding, and zeros would pass for UTF-16.
UNFIT_IN_TEXT = re.compile("[\x00\ud800-\udfff]")

# Unsafe in a file name on some system. A leading dot would hide the file.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^\.')
_RESERVED = re.compile(
    # Windows takes these for devices, whatever extension follows.
    r"^(?=(?i:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(?:COM|LPT)[0-9¹²³]) *(?:\.|\Z))."
    # Our readers pass over Excel's lock files and UIMA's type system.
    r"|^(?=~\$|TypeSystem\Z)."
    # Windows drops these from the end of a name.
    r"|[. ]\Z"
)
_MOST_NAME_BYTES = 250


def storable(text: str, unfit: re.Pattern[str], note: Note, losses: Repairs) -> str:
    """Put a space for each character that the format cannot hold, so that offsets stay."""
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


def file_stem(note: Note, losses: Repairs) -> str:
    """The id, changed only if it could name another folder, a device or no file at all."""
    stem = _UNSAFE.sub(_percent_encoded, storable(note.id, UNFIT_IN_TEXT, note, losses))
    if len(stem) <= _MOST_NAME_BYTES:
        stem = _unreserved(stem)
    if not 0 < len(stem.encode()) <= _MOST_NAME_BYTES:
        raise InputError(f"note {note.id[:40]}: its id is empty or too long to name a file")
    if stem != note.id:
        losses.add(note.id, Notice("id_encoded"))
    return stem


def id_of_stem(stem: str) -> str:
    """Decode a reserved file name. Any other `%` is part of the id, as in a DOI."""
    name = unquote(stem)
    return name if name != stem and _unreserved(name) == stem else stem


def _unreserved(name: str) -> str:
    if _RESERVED.search(name) or id_of_stem(name) != name:
        return _RESERVED.sub(_percent_encoded, name.replace("%", "%25"))
    return name


def _percent_encoded(character: re.Match[str]) -> str:
    return f"%{ord(character[0]):02X}"
