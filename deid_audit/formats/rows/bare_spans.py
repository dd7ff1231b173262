"""Predictions saved as one JSON list of spans a note, as Presidio or a pipeline returns them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from deid_audit.core import InputError
from deid_audit.formats.file_names import id_of_stem
from deid_audit.formats.records import Record
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.files import json_rows
from deid_audit.formats.rows.layouts import has_offsets
from deid_audit.formats.rows.row import with_spans
from deid_audit.io import parse_json_values, read_start, read_text


def are_bare_spans(files: Sequence[Path]) -> bool:
    """Told from the first list that is not empty: it holds offsets, and names no note."""
    for path in files:
        if not read_start(path).lstrip().startswith("["):
            return False
        for _, fields in json_rows(path):
            return has_offsets(fields) and not columns.find(fields, columns.ID)
    return True


def read_bare_spans(files: Sequence[Path]) -> Iterator[Record]:
    for path in files:
        values = list(parse_json_values(read_text(path), str(path)))
        if len(values) != 1:
            raise InputError(
                f"{path}: expected one list of spans, for the note that the file is named after; "
                "for several notes, write an object with 'id' and 'spans' on each line"
            )
        yield with_spans(Record(id_of_stem(path.stem), str(path), ()), values[0])
