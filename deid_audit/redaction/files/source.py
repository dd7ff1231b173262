"""The file or folder to redact, and its copy in the same form."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path

from deid_audit.core import InputError, Notice, shortlist
from deid_audit.formats import columns, distinct_ids, looks_like_conll, with_default_ids
from deid_audit.io import (
    check_destination,
    check_new_folder,
    check_note_length,
    private_file,
    private_folder,
    read_start,
    visible_files,
)
from deid_audit.redaction.files.base import NoteFile, Redact, Row, TextFile
from deid_audit.redaction.files.delimited import DelimitedFile
from deid_audit.redaction.files.json_lines import JsonLinesFile
from deid_audit.redaction.files.known_columns import KnownColumns
from deid_audit.redaction.files.leftovers import Leftovers
from deid_audit.redaction.files.parquet import ParquetFile
from deid_audit.redaction.files.workbook import WorkbookFile
from deid_audit.redaction.hidden import Hidden
from deid_audit.redaction.masking import Style

# A folder is taken for the first of these kinds that it holds.
_KINDS: dict[str, type[NoteFile]] = {
    ".txt": TextFile,
    ".jsonl": JsonLinesFile,
    ".ndjson": JsonLinesFile,
    ".csv": DelimitedFile,
    ".tsv": DelimitedFile,
    ".xlsx": WorkbookFile,
    ".parquet": ParquetFile,
}
# In a folder, these are more likely to be a README or settings than notes.
_KINDS_ALONE = _KINDS | {"": TextFile, ".md": TextFile, ".text": TextFile, ".json": JsonLinesFile}
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"')
_XML_START = re.compile(r"<\?xml|<.*<TAGS", re.DOTALL)
_FORMS = (
    "text (.txt), JSON Lines (.jsonl) or a table (.csv, .tsv, .xlsx, .parquet); "
    "`corpus convert` turns an annotated corpus into JSON Lines"
)


class Source:
    """A file or folder of notes. `wanted` is as in `NoteFile`."""

    def __init__(
        self, path: Path, wanted: Iterable[str] = (), known: KnownColumns | None = None
    ) -> None:
        self.path = path
        self.wanted = list(dict.fromkeys(filter(None, wanted)))
        self.leftovers = Leftovers(known or KnownColumns({}, None, Style.MASK))
        self._is_folder = os.path.isdir(path)  # noqa: PTH112 - unlike Path.is_dir, it never raises
        if not os.path.lexists(path):
            hint = "; to redact standard input, save it first" if str(path) == "-" else ""
            raise InputError(f"{path}: no such file or folder{hint}")
        self._files: list[NoteFile] = []
        for each in self._folder_files() if self._is_folder else [path]:
            if (kind := _kind(each)) is None:
                raise InputError(f"{each}: cannot be redacted; expected {_FORMS}")
            self._files.append(kind(each, self.wanted, self.leftovers))
        if self.wanted and all(isinstance(file, TextFile) for file in self._files):
            raise InputError(f"{path}: is plain text, so it has no --column '{self.wanted[0]}'")

    def rows(self) -> Iterator[tuple[Row, str]]:
        """Each row under a distinct id, with the id that it or its file's name states, if any."""
        distinct = distinct_ids()
        for file in self._files:
            stem = file.path.stem if self._is_folder else None
            for default_id, row in with_default_ids(file.rows(), stem):
                for text in row.texts.values():
                    check_note_length(text, f"{file.path}: note {row.id or default_id}")
                key = row.id or (default_id if stem else "")
                yield replace(row, id=distinct(key or default_id)), key

    def check_out(self, out: Path, other_inputs: Iterable[Path]) -> None:
        if self._is_folder:
            if Path(os.path.realpath(out)).is_relative_to(self.path.resolve()):
                raise InputError(f"{out}: is the input folder or lies inside it; change --out")
            check_new_folder(out)
            return
        inputs = [self.path, self.path.with_suffix(".ann"), *other_inputs]
        check_destination(out.parent, [out.name], inputs)
        suffix = out.suffix.lower()
        is_other_kind = suffix in _KINDS and not isinstance(self._files[0], _KINDS[suffix])
        if is_other_kind and suffix != self.path.suffix.lower():
            raise InputError(f"{out}: the copy has the form of {self.path}; use its suffix")

    def draft(self, out: Path) -> AbstractContextManager[Path]:
        return private_folder(out) if self._is_folder else private_file(out)

    def write(self, draft: Path, redact: Redact) -> None:
        """Write the copy. Its names come from the files' own paths, never from an id."""
        for file in self._files:
            name = file.path.relative_to(self.path)
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            watched = partial(self._watching_name, name, redact)
            file.write(draft / name, watched if self._is_folder else redact)

    def _watching_name(self, name: Path, redact: Redact, text: str) -> str:
        result = redact(text)
        shown = str(name.with_suffix(""))
        self.leftovers.keep_beside("the names of the files", shown, Hidden([text], [result]))
        return result

    def _folder_files(self) -> list[Path]:
        files = sorted(visible_files(self.path))
        suffixes = {file.suffix.lower() for file in files}
        if self.wanted and suffixes & _KINDS.keys() != {".txt"}:
            suffixes.discard(".txt")
        kind = next((kind for suffix, kind in _KINDS.items() if suffix in suffixes), None)
        if kind is None:
            raise InputError(f"{self.path}: holds no notes as {_FORMS}")
        taken = [file for file in files if _KINDS.get(file.suffix.lower()) is kind]
        others = Counter(file.suffix.lower() or "other" for file in set(files) - set(taken))
        if others:
            kinds = shortlist(
                Notice("file_of_kind", n=n, suffix=suffix) for suffix, n in sorted(others.items())
            )
            self.leftovers.notice(Notice("files_not_copied", kinds=kinds))
        return taken


def _kind(path: Path) -> type[NoteFile] | None:
    kind = _KINDS_ALONE.get(path.suffix.lower())
    if kind is JsonLinesFile and read_start(path).lstrip().startswith("["):
        return None
    if kind is not TextFile:
        return kind
    # Taken as one note, an annotated corpus under this name would keep its gold spans.
    start = read_start(path).lstrip()
    if _JSON_START.match(start):
        return JsonLinesFile
    # A short note such as `Grupo O` looks like a token with its tag.
    if _XML_START.match(start) or (start.count("\n") > 2 and looks_like_conll(start)):
        return None
    cells = re.split("[,;\t|]", start.partition("\n")[0])
    is_table = columns.find(cells, columns.ID) and columns.find(cells, columns.TEXT)
    return DelimitedFile if is_table else TextFile
