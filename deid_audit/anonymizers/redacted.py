"""`redacted:PATH`: only the anonymized texts. The spans are recovered by alignment."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from deid_audit.anonymizers.alignment.fidelity import MisfitError
from deid_audit.anonymizers.alignment.recovery import recover
from deid_audit.anonymizers.base import Adapter, Coverage, path_digest, text_digest
from deid_audit.anonymizers.misfits import refuse_unmatched
from deid_audit.core import InputError, Notice, Span, Spool, refuse_repeated_ids
from deid_audit.formats import (
    Record,
    Row,
    as_rows,
    bare_record,
    id_of_stem,
    read_objects,
    read_records,
)
from deid_audit.io import read_text, visible_files

_NOUN = "anonymized text"


class RedactedTexts(Adapter):
    def __init__(self, spec: str, path: Path) -> None:
        ids = []
        self._texts: Spool[tuple[str, str | None]] = Spool()
        for record in _records(path):
            if record.text is None:
                raise InputError(
                    f"{record.origin}: note {record.id} has no text; for spans, use predictions:"
                )
            ids.append(record.id)
            self._texts.append((record.text, record.text_sha256))
        refuse_repeated_ids(ids, str(path))
        super().__init__(
            path.resolve().name if path.is_dir() else path.stem, spec, path_digest(path)
        )
        self._path = path
        self._positions = {note_id: position for position, note_id in enumerate(ids)}
        # So that `tag` need not align again what `coverage` did. By id and digest of the original.
        self._aligned: dict[tuple[str, str], int] = {}
        self._bounds: Spool[tuple[list[tuple[int, int]], bool]] = Spool()

    def predict(self, texts: Sequence[str]) -> list[list[Span]]:
        raise InputError(f"{self._path}: anonymized texts serve only the notes they were made from")

    def tag(self, ids: Sequence[str], texts: Sequence[str]) -> list[list[Span]]:
        refuse_unmatched(self._path, _NOUN, [each for each in ids if each not in self._positions])
        found = []
        for note_id, text in zip(ids, texts, strict=True):
            try:
                found.append([Span(*bounds) for bounds in self._recovered(note_id, text)[0]])
            except MisfitError as error:
                raise InputError(f"{self._path}: in note {note_id}, {error}") from None
        return found

    def coverage(self, notes: Iterable[tuple[str, str]]) -> Coverage:
        invalid, missing, reworded, unused = {}, [], [], dict(self._positions)
        with_stand_ins = unchanged = 0
        for note_id, text in notes:
            if unused.pop(note_id, None) is None:
                missing.append(note_id)
                continue
            try:
                bounds, has_stand_ins = self._recovered(note_id, text)
            except MisfitError as error:
                invalid[note_id] = str(error)
                continue
            with_stand_ins += has_stand_ins
            unchanged += not bounds
            if has_stand_ins and not self._names_its_original(note_id, text):
                reworded.append(note_id)
        refuse_unmatched(self._path, _NOUN, missing, unused)
        warnings = []
        if unchanged == len(self._positions):
            warnings.append(Notice("nothing_hidden", source=self._path))
        if with_stand_ins:
            what = Notice("stand_ins_count_as_hidden")
            warnings.append(Notice("in_notes", source=self._path, notes=with_stand_ins, what=what))
        return Coverage(invalid, warnings=warnings, reworded=reworded)

    def _names_its_original(self, note_id: str, text: str) -> bool:
        _, stated = self._texts[self._positions[note_id]]
        return (stated or "").lower() == text_digest(text)

    def _recovered(self, note_id: str, text: str) -> tuple[list[tuple[int, int]], bool]:
        digest = text_digest(text)
        if (note_id, digest) not in self._aligned:
            anonymized, stated = self._texts[self._positions[note_id]]
            if stated is not None and stated.lower() not in (digest, text_digest(anonymized)):
                raise MisfitError("its text_sha256 is not that of the note")
            found = recover(text, anonymized)
            self._aligned[note_id, digest] = len(self._bounds)
            self._bounds.append(([(s.start, s.end) for s in found.spans], found.has_stand_ins))
        return self._bounds[self._aligned[note_id, digest]]


def _records(path: Path) -> Iterator[Record]:
    """Read the texts alone. Spans that come with them may be stale or in any shape."""
    if path.suffix.lower() == ".jsonl" and path.is_file():
        return map(_line_record, as_rows(read_objects(path), str(path), None))
    files = sorted(visible_files(path)) if os.path.isdir(path) else []  # noqa: PTH112
    if texts := [file for file in files if file.suffix.lower() == ".txt"]:
        return (Record(id_of_stem(file.stem), str(file), (), read_text(file)) for file in texts)
    return read_records(path)


def _line_record(row: Row) -> Record:
    """Read a JSON line. A copy of a tool's export names its notes as the export does."""
    if isinstance(own := row.fields.get("id"), str) or (own is not None and "spans" in row.fields):
        row = replace(row, fields=row.fields | {"note_id": own})
    return bare_record(row)
