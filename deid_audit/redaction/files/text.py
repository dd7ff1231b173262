"""A text file that is one note."""

from collections.abc import Iterator
from operator import itemgetter

from deid_audit.core import InputError, Note
from deid_audit.io import read_text
from deid_audit.redaction.files.base import Row, Slot, StreamedFile


class TextFile(StreamedFile):
    def _parts(self) -> Iterator[Slot]:
        note = plain_note(self.path.stem, read_text(self.path), str(self.path))
        yield Slot(Row(note.id, {"text": note.text}), itemgetter("text"))


def plain_note(note_id: str, text: str, origin: str) -> Note:
    # An anonymizer would find nothing in these, and the copy would pass for redacted.
    if "\0" in text or text.startswith(("%PDF-", "{\\rtf")):
        raise InputError(f"{origin}: is not plain text; export the note as text first")
    return Note(note_id, text)
