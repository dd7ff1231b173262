"""The rows of an unannotated export, and the ids that every command gives their notes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from deid_audit.core import InputError
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.files import Located, refuse_cut_cells, refuse_repeated_columns
from deid_audit.formats.rows.note_columns import TableScan, check_found, is_header, text_keys
from deid_audit.formats.rows.row import Fields, with_default_ids
from deid_audit.formats.rows.values import is_blank
from deid_audit.io import (
    MOST_TITLE_ROWS,
    check_note_length,
    delimited_rows,
    header_index,
    is_workbook,
    read_opening,
    read_sheets,
    read_text,
    refuse_old_excel,
    sniff_delimiter,
)

# A file's rows, and the stem that names them if they have no id: None for a file on its own.
Part = tuple[Located, str | None]
Sheet = Iterable[tuple[int, list[str]]]

# A sentence, a label, a long number or a date.
_DATA_CELL = re.compile(r"^(?:\S+\s+){7}|\s\w{5,}\.$|\]\.|\d{6}|\d[-/]\d\d?[-/]\d")


@dataclass(slots=True, repr=False)
class ExportRow:
    """A row of a table, a JSON object or a text file."""

    origin: str
    id: str
    # The id that it states, or its file's name. Empty if it has only a position.
    key: str
    # Its notes, by the name of their column.
    texts: dict[str, str]
    # All else that it holds.
    fields: Fields


def note_id(row_id: str, column: str, wanted: Sequence[str]) -> str:
    """The id of a row's note. With several columns, it names the column too: `7.plan`."""
    return f"{row_id}.{column}" if len(wanted) > 1 else row_id


def distinct_ids() -> Callable[[str], str]:
    """Make a function that numbers the ids that it has met before: `7`, `7#2`."""
    times: Counter[str] = Counter()

    def distinct(id: str) -> str:
        times[id] += 1
        while times[id] > 1:
            times[id := f"{id}#{times[id]}"] += 1
        return id

    return distinct


def export_rows(parts: Iterable[Part], wanted: Sequence[str], source: str) -> Iterator[ExportRow]:
    """Give each row its id and its notes. `wanted` names their columns, if not `text`."""
    distinct, found = distinct_ids(), set[str]()
    names: tuple[str, ...] = ()
    keys: list[str] = []
    id_key = None
    for located, stem in parts:
        for default_id, (origin, fields) in with_default_ids(located, stem):
            if tuple(fields) != names:
                names = tuple(fields)
                # A JSON line may leave out an empty note.
                is_empty = wanted and found and not is_header(names, wanted)
                keys = [] if is_empty else text_keys(names, wanted, origin)
                found.update(keys)
                id_key = columns.find((name for name in names if name not in keys), columns.ID)
            texts = {key: _text(fields.pop(key), key, origin) for key in keys}
            key = cell_id(fields[id_key] if id_key else None) or (default_id if stem else "")
            yield ExportRow(origin, distinct(key or default_id), key, texts, fields)
    if found:
        check_found(found, wanted, source, names)


def cell_id(value: object) -> str:
    """The id that a cell states. pandas makes floats of a column of numbers with a gap."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if isinstance(value, str | int) else ""


def _text(value: object, key: str, origin: str) -> str:
    if isinstance(value, str):
        check_note_length(value, f"{origin}: '{key}'")
        return value
    if isinstance(value, list | dict | bytes):
        raise InputError(f"{origin}: '{key}' must be text")
    return "" if is_blank(value) else cell_id(value) or str(value)


def table_fields(path: Path, wanted: Sequence[str], *, any_columns: bool = False) -> Located:
    """The rows of a CSV or TSV file, or of each sheet that has one of the wanted columns.

    With `any_columns`, the wanted names only help to find the header.
    """
    refuse_old_excel(path)
    likeness = partial(is_header, wanted=wanted)
    sheets: Iterable[Sheet]
    if is_sheet := is_workbook(read_opening(path, 4)):
        sheets = read_sheets(path, hidden=True)
    else:
        sheets = [delimited_rows(path, *sniff_delimiter(path, likeness))]
    if any_columns:
        sheets, wanted = _from_likeliest_header(sheets, likeness)
    found: set[str] = set()
    choices: list[str] = []
    for sheet in sheets:
        scan, named = TableScan(path, wanted), list[tuple[int, str]]()
        for line, cells in sheet:
            if is_sheet:
                cells += [""] * (len(scan.header) - len(cells))
            if not scan.holds_note(cells):
                continue
            if not named:
                named = [(index, name) for index, name in enumerate(scan.header) if name]
                refuse_repeated_columns([name for _, name in named], str(path))
            if is_sheet:
                refuse_cut_cells(cells, path, line)
            else:
                scan.check_width(cells, line)
            yield f"{path}, line {line}", {name: cells[index] for index, name in named}
        found.update(scan.keys.values())
        choices = max(choices, list(filter(None, scan.header)) or scan.fullest_title, key=len)
    # An empty file lacks notes, not a column.
    if choices:
        check_found(found, wanted, str(path), choices)


def _from_likeliest_header(
    sheets: Iterable[Sheet], likeness: Callable[[Sequence[str]], int]
) -> tuple[list[Sheet], list[str]]:
    """The sheets that have the likeliest header of any, from there down, and its names."""
    found = []
    for sheet in sheets:
        rows = (row for row in sheet if any(map(str.strip, row[1])))
        if head := list(islice(rows, MOST_TITLE_ROWS)):
            cells = [[cell.strip() for cell in each] for _, each in head]
            start = header_index(cells, None) or 0
            # A title such as `Informe` is narrower than the table.
            index = start + (header_index(cells[start:], likeness) or 0)
            if likeness(cells[index]) <= max(likeness(cells[start]), 1):
                index = start
            if any(map(_DATA_CELL.search, cells[index])) and not likeness(cells[index]):
                # No header: these cells are a patient's, and must name nothing.
                index, width = 0, max(map(len, cells))
                cells.insert(0, [f"column {n}" for n in range(1, width + 1)])
                head.insert(0, (0, cells[0]))
            merit = likeness(cells[index]), sum(map(len, chain(*cells)))
            found.append((merit, list(filter(None, cells[index])), chain(head[index:], rows)))
    names = max(found, key=lambda each: each[0])[1] if found else []
    return [rows for _, header, rows in found if set(header) == set(names)], names


def text_fields(path: Path) -> Located:
    """A text file as the one row that it is."""
    yield str(path), {"id": path.stem, "text": plain_text(read_text(path), str(path))}


def plain_text(text: str, origin: str, *, or_rtf: bool = False) -> str:
    """Refuse a PDF or the like, in which an anonymizer would find nothing."""
    if "\0" in text or text.startswith("%PDF-") or (text.startswith("{\\rtf") and not or_rtf):
        raise InputError(f"{origin}: is not plain text; export the note as text first")
    return text
