"""What every kind of file can do: give its notes, and write a copy with other texts in them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path

from deid_audit.formats import plain_text
from deid_audit.io import BOM, file_encoding, read_opening, read_text
from deid_audit.redaction.files.leftovers import Leftovers

# Called with each note's text, in the order of `rows()`.
Redact = Callable[[str], str]
# A row's notes, by the name of their column or key.
Texts = Mapping[str, str]


@dataclass(slots=True, repr=False)
class Row:
    """A row of a table, a JSON line or a text file. Its id is empty if it states none."""

    id: str
    texts: Texts

    def redacted(self, redact: Redact) -> Texts:
        return {name: redact(text) for name, text in self.texts.items()}


class NoteFile(ABC):
    """A file of notes. `wanted` names their keys or columns, where the usual names do not serve."""

    def __init__(self, path: Path, wanted: Sequence[str], leftovers: Leftovers) -> None:
        self.path = path
        self._wanted = wanted
        self._leftovers = leftovers

    @abstractmethod
    def rows(self) -> Iterator[Row]: ...

    @abstractmethod
    def write(self, target: Path, redact: Redact) -> None:
        """Write the redacted copy, and fill in the leftovers."""


@dataclass(slots=True, repr=False)
class Slot:
    """A row's stretch of a file, and how to write it again with other texts for its notes."""

    row: Row
    store: Callable[[Texts], str]


class StreamedFile(NoteFile):
    """A text file, taken as rows and the strings between them."""

    @abstractmethod
    def _parts(self) -> Iterator[Slot | str]: ...

    def rows(self) -> Iterator[Row]:
        return (part.row for part in self._parts() if isinstance(part, Slot))

    def write(self, target: Path, redact: Redact) -> None:
        # Only a label can hold a character that the file's own encoding lacks.
        with target.open("x", encoding=self._encoding, errors="replace", newline="") as file:
            for part in self._parts():
                file.write(part if isinstance(part, str) else part.store(part.row.redacted(redact)))

    @cached_property
    def _encoding(self) -> str:
        return file_encoding(self.path)

    def _bom(self) -> str:
        """The file's BOM, if it has one, which `read_lines` leaves out."""
        opening = read_opening(self.path, 4).decode(self._encoding, "ignore")
        return BOM if opening.startswith(BOM) else ""


class TextFile(StreamedFile):
    """A text file that is one note."""

    def _parts(self) -> Iterator[Slot]:
        text = plain_text(read_text(self.path), str(self.path), or_rtf=True)
        yield Slot(Row(self.path.stem, {"text": text}), itemgetter("text"))
