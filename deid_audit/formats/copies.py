"""The rows of an anonymizer's copy of some notes, whose columns are not known beforehand."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from deid_audit.core import InputError
from deid_audit.formats.detection import is_of_a_tool, plain_parts, read_records
from deid_audit.formats.escaping import id_of_stem
from deid_audit.formats.export_rows import cell_id, table_fields
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.row import Fields, with_default_ids, with_metadata
from deid_audit.io import numbering_files, read_text, visible_files


class CopyRow(NamedTuple):
    origin: str
    # What may be its id: its key `id`, and the one that a reader of notes would take. Or empty.
    ids: tuple[str, str]
    # Its texts and numbers. A text that is null is absent.
    cells: dict[str, str]


def copy_rows(path: Path, wanted: Sequence[str], hints: Sequence[str]) -> Iterator[CopyRow]:
    """Read the texts alone, since spans that come with them may be stale or in any shape.

    `wanted` are the notes' columns in the original, if known. `hints` help to find the header.
    """
    files = sorted(visible_files(path)) if os.path.isdir(path) else []  # noqa: PTH112
    texts = [file for file in files if file.suffix.lower() == ".txt"]
    # A lone text file beside a table is its README.
    if len(texts) > bool(wanted and len(files) > 1):
        for number, file in enumerate(texts, start=1):
            # Its name may be a record number.
            origin = f"{path}, file {number} in order of name"
            with numbering_files(path):
                text = read_text(file)
            yield CopyRow(origin, (id_of_stem(file.stem),) * 2, {"text": text})
        return
    table = partial(table_fields, wanted=[*wanted, *hints, *columns.TEXT], any_columns=True)
    parts = plain_parts(path, wanted, None, table)
    located = (
        (origin, fields, default_id if stem else "")
        for rows, stem in parts or ()
        for default_id, (origin, fields) in with_default_ids(rows, stem)
    )
    first = next(located, None)
    if parts and first is None:
        raise InputError(f"{path}: holds no notes")
    if first and not is_of_a_tool(first[1]):
        yield from (_row(*each) for each in chain([first], located))
        return
    for record in read_records(path):
        stated = {"text": record.text, "text_sha256": record.text_sha256}
        cells = {name: value for name, value in stated.items() if value is not None}
        yield CopyRow(record.origin, (record.id, record.id), cells)


def _row(origin: str, stated: Fields, default_id: str) -> CopyRow:
    fields = with_metadata(stated, origin)
    cells = {
        name: value if isinstance(value, str) else cell_id(value) or str(value)
        for name, value in fields.items()
        if isinstance(value, str | int | float)
    }
    usual = cells.get(columns.find(fields, columns.ID) or "", "").strip() or default_id
    return CopyRow(origin, (cells.get("id", "").strip() or usual, usual), cells)
