"""An export from a record system as a corpus: a note for each text cell, and no gold spans."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from deid_audit.core import (
    AttributeValue,
    Corpus,
    InputError,
    Note,
    Notice,
    Origin,
    revised,
    shortlist,
    without_attributes,
)
from deid_audit.formats.corpus import corpus_from_records
from deid_audit.formats.datasets import object_name
from deid_audit.formats.detection import (
    holds_marks,
    plain_parts,
    read_object,
    read_records,
    read_rows,
)
from deid_audit.formats.export_rows import ExportRow, distinct_ids, export_rows, note_id
from deid_audit.formats.records import Record
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.note_columns import candidates
from deid_audit.formats.rows.row import Row, with_metadata
from deid_audit.io import NoNotesError

# A longer value is prose: no group, and too much to keep in memory for each note.
_MOST_ATTRIBUTE_CHARACTERS = 200


class _AnnotatedError(Exception):
    """A row holds gold spans, so this is no bare export."""


def read_any(
    source: object, wanted: Sequence[str] = (), kept: Sequence[str] = (), apart: Path | None = None
) -> Corpus:
    """Read annotated notes or a bare export, whichever `source` is.

    `wanted` names the notes' columns. An export's other columns become attributes, and so do those
    in `kept`, which identify a patient, whatever their length or use. `apart` is a file in the
    folder that has another use.
    """
    name = str(source) if isinstance(source, Path) else object_name(source)
    refusal = None
    if (parts := plain_parts(source, wanted, apart)) is not None:
        try:
            return _bare_corpus(export_rows(parts, wanted, name), wanted, kept, name)
        except _AnnotatedError:
            if wanted:
                return _annotated_column(source, wanted, kept, apart, name)
        except InputError as error:
            if wanted:
                raise
            refusal = error
    is_path = isinstance(source, Path)
    try:
        records = read_records(Path(name), apart=apart) if is_path else read_object(source)
        return _annotated_corpus(records, kept, name)
    except NoNotesError as error:
        raise refusal or error from None


def _bare_corpus(
    rows: Iterable[ExportRow], wanted: Sequence[str], kept: Sequence[str], source: str
) -> Corpus:
    origins: list[Origin] = []
    prose: dict[str, None] = {}
    # One copy of each value, which thousands of rows may repeat.
    shared: dict[AttributeValue, AttributeValue] = {}

    def attributes_of(row: ExportRow) -> dict[str, AttributeValue]:
        attributes: dict[str, AttributeValue] = {}
        for name, value in with_metadata(row.fields, row.origin).items():
            if isinstance(value, str):
                if len(value) > _MOST_ATTRIBUTE_CHARACTERS and not _is_named(name, kept):
                    prose[name] = None
                elif text := value.strip():
                    attributes[name] = shared.setdefault(text, text)
            elif isinstance(value, int | float) and value == value:
                attributes[name] = value
        return attributes

    def notes() -> Iterator[Note]:
        for number, row in enumerate(rows, start=1):
            if holds_marks(row.fields | row.texts, surely=bool(wanted)):
                raise _AnnotatedError
            attributes = attributes_of(row)
            for column, text in row.texts.items():
                # An empty cell is no note: a patient who has no other could not be exposed.
                if text and not text.isspace():
                    origins.append(Origin(number, row.key, row.id, column))
                    yield Note(note_id(row.id, column, wanted), text, attributes=attributes)

    corpus = Corpus(notes(), source=source, gold="none")
    corpus = without_attributes(revised(corpus, origins=origins), prose)
    if prose:
        corpus.notices = (Notice("free_text_unread", source=source, names=shortlist(prose)),)
    return corpus


def _is_named(name: str, kept: Sequence[str]) -> bool:
    return any(candidates([name], each) for each in kept)


def _annotated_corpus(records: Iterable[Record], kept: Sequence[str], source: str) -> Corpus:
    """Number the notes from the start if their ids identify patients, as no error may show one."""
    if (column := columns.find(kept, columns.ID)) is None:
        return corpus_from_records(records, source)
    origins, distinct = [], distinct_ids()

    def numbered() -> Iterator[Record]:
        for number, record in enumerate(records, start=1):
            origin = Origin(number, record.id, distinct(record.id), "")
            if not record.unannotated:
                origins.append(origin)
            yield replace(
                record, id=str(number), attributes={column: record.id, **record.attributes}
            )

    return revised(corpus_from_records(numbered(), source), origins=origins)


def _annotated_column(
    source: object, wanted: Sequence[str], kept: Sequence[str], apart: Path | None, name: str
) -> Corpus:
    """Read a table whose notes have both spans and a column name of their own."""
    if len(wanted) > 1:
        raise InputError(f"{name}: has spans, which can belong to one --column only")

    def rows() -> Iterator[Row]:
        for row in export_rows(plain_parts(source, wanted, apart) or (), wanted, name):
            text = next(iter(row.texts.values()), "")
            yield Row(name, row.origin, row.fields | {"text": text}, row.id)

    return _annotated_corpus(read_rows([rows()], predicted=False), kept, name)
