"""What a preview reads: annotated notes where there are any, and otherwise bare texts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import IOBase
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

from deid_audit.core import Corpus, InputError, Note, as_corpus, is_missing, is_table, warn
from deid_audit.formats import read_notes, read_records
from deid_audit.groups import Grouping, with_ages, with_groups
from deid_audit.io import decode_text, limits
from deid_audit.redaction.files.base import plain_note
from deid_audit.redaction.files.source import Source, is_bare_text, with_distinct_ids

_STREAM = "standard input"


class PreviewInput(NamedTuple):
    corpus: Corpus
    has_gold: bool
    # Groups belong to rows, and with several columns a row has several notes.
    rows: Corpus
    row_of_note: Sequence[int]

    def by_note(self, grouping: Grouping) -> Grouping:
        """A grouping of the rows, as one of the notes."""
        return replace(grouping, of_note=[grouping.of_note[row] for row in self.row_of_note])


def read_preview_input(
    source: str | PathLike[str] | BinaryIO | Iterable[Note] | Iterable[str],
    wanted: Sequence[str] = (),
    groups: Path | None = None,
    **dates: str | None,
) -> PreviewInput:
    """Read what is to be previewed. `wanted` names the keys or columns of a file's notes."""
    if isinstance(source, IOBase):
        read = _one_note_a_row(_read(cast(BinaryIO, source)), has_gold=False)
    elif not isinstance(source, str | PathLike):
        if any(wanted):
            raise InputError("column is for a file; in memory, pass table[column]")
        corpus = _in_memory(source)
        return _one_note_a_row(corpus, has_gold=bool(corpus.facts.labels))
    elif any(wanted):
        read = _read_columns(Source(Path(source), wanted))
    else:
        read = _read_path(Path(source))
    rows = with_groups(read.rows, groups) if groups else read.rows
    read = read._replace(rows=with_ages(rows, **dates))
    warn(read.rows.notices)
    return read


def _one_note_a_row(corpus: Corpus, *, has_gold: bool) -> PreviewInput:
    return PreviewInput(corpus, has_gold, corpus, range(len(corpus)))


def _in_memory(notes: Iterable[Any]) -> Corpus:
    if isinstance(notes, Corpus) or is_table(notes):
        return as_corpus(notes)
    return Corpus(
        Note(f"#{number}", each) if isinstance(each, str) else each
        for number, each in enumerate(notes)
        if not is_missing(each)
    )


def _read(stream: BinaryIO) -> Corpus:
    data = bytearray()
    while chunk := stream.read(limits.MEGABYTE):
        data += chunk
        limits.check_size(len(data), _STREAM)
    text = decode_text(bytes(data), _STREAM)
    limits.check_note_length(text, _STREAM)
    if not text.strip():
        raise InputError(f"{_STREAM}: holds no text")
    return Corpus([plain_note("-", text, _STREAM)], source=_STREAM)


def _read_columns(source: Source) -> PreviewInput:
    rows: list[Note] = []
    row_of_note: list[int] = []

    def notes() -> Iterator[Note]:
        for row in source.rows():
            row_of_note.extend([len(rows)] * len(row.texts))
            rows.append(Note(row.id, "", attributes=row.attributes))
            yield from source.notes_of(row)

    corpus = Corpus(notes(), source=str(source.path))
    return PreviewInput(corpus, False, Corpus(rows, source=corpus.source), row_of_note)


def _read_path(path: Path) -> PreviewInput:
    is_bare = is_bare_text(path)
    if _is_annotated(path, may_be_bare=is_bare):
        return _one_note_a_row(read_notes(path), has_gold=True)
    if is_bare:
        notes = Source(path).notes()
    else:
        records = read_records(path)
        notes = with_distinct_ids(
            Note(r.id, r.text or "", (), r.patient_id, r.attributes) for r in records
        )
    return _one_note_a_row(Corpus(notes, source=str(path)), has_gold=False)


def _is_annotated(path: Path, *, may_be_bare: bool) -> bool:
    try:
        return any(not record.unannotated for record in read_records(path))
    except InputError:
        if may_be_bare:
            return False
        raise
