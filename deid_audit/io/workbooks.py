"""The visible sheets of an xlsx file, with each cell as the text that Excel shows."""

import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from deid_audit.core import DeidAuditError, InputError
from deid_audit.io.limits import check_size
from deid_audit.io.text import read_bytes, read_opening

# Excel cuts a longer text without a word.
MOST_CELL_CHARACTERS = 32_767
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s/>]")


def is_workbook(opening: bytes) -> bool:
    return opening.startswith(b"PK\x03\x04")


def refuse_old_excel(path: Path) -> None:
    if read_opening(path, 4) == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path}: an old or encrypted Excel file; save it as .xlsx or CSV")


@contextmanager
def open_workbook(path: Path, **options: bool) -> Iterator[Any]:
    """Open an xlsx file. Sheets are read lazily, so any error while it is open is the file's."""
    from openpyxl import load_workbook

    packed = io.BytesIO(read_bytes(path))
    try:
        check_size(sum(part.file_size for part in zipfile.ZipFile(packed).infolist()), str(path))
        with warnings.catch_warnings(action="ignore"):
            yield load_workbook(packed, **options)
    except DeidAuditError:
        raise
    except Exception as error:
        raise InputError(f"{path}: not a readable xlsx file ({type(error).__name__})") from None


def read_sheets(path: Path, *, hidden: bool = False) -> list[list[tuple[int, list[str]]]]:
    """Each sheet's numbered rows. A cell that is merged over several rows stands in each."""
    with open_workbook(path, read_only=True, data_only=True) as book:
        marks = _sheet_marks(path)
        sheets = []
        for sheet in book.worksheets:
            if hidden or sheet.sheet_state == "visible":
                merged, has_formulas = marks[sheet.title]
                formulas = cache(partial(_typed_rows, path, sheet.title)) if has_formulas else None
                sheets.append(_filled_down(_rows(sheet, formulas), merged))
        return sheets


def _sheet_marks(path: Path) -> dict[str, tuple[list[str], bool]]:
    """Each sheet's merged ranges, and whether it has a formula.

    openpyxl would first make an object of every cell.
    """
    from openpyxl.reader.excel import ExcelReader

    reader = ExcelReader(io.BytesIO(read_bytes(path)), read_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_workbook()
    contents = (
        (sheet.name, reader.archive.read(part.target))
        for sheet, part in reader.parser.find_sheets()
        if part.target in reader.valid_files
    )
    return {
        name: ([each.decode() for each in _MERGED.findall(xml)], bool(_FORMULA.search(xml)))
        for name, xml in contents
    }


def _typed_rows(path: Path, title: str) -> list[tuple[object, ...]]:
    """A sheet's cells as they were typed, with formulas in place of their results."""
    with open_workbook(path, read_only=True) as book:
        book[title].reset_dimensions()
        return list(book[title].iter_rows(values_only=True))


def _filled_down(
    rows: list[tuple[int, list[str]]], ranges: list[str]
) -> list[tuple[int, list[str]]]:
    """Copy merged cells into the rows that hold anything. Sideways, a title would be a header."""
    from openpyxl.utils.cell import coordinate_to_tuple

    filled = [(line, cells) for line, cells in rows if any(cells)]
    lines = [line for line, _ in filled]
    for corners in ranges:
        (top, column), (bottom, _) = map(coordinate_to_tuple, corners.split(":"))
        covered = filled[bisect_left(lines, top) : bisect_right(lines, bottom)]
        if covered and covered[0][0] == top and len(first := covered[0][1]) >= column:
            for _, cells in covered[1:]:
                cells += [""] * (column - len(cells))
                cells[column - 1] = cells[column - 1] or first[column - 1]
    return rows


def _rows(
    sheet: Any, formulas: Callable[[], list[tuple[object, ...]]] | None
) -> list[tuple[int, list[str]]]:
    """A sheet's numbered rows, with a formula that has no result as its own text.

    pandas stores the text `=x` that way, and it would read as empty.
    """
    from openpyxl.cell.read_only import EMPTY_CELL

    # Some programs state a wrong size, and rows past it would be lost.
    sheet.reset_dimensions()
    rows = []
    for line, row in enumerate(sheet.iter_rows(), start=1):
        cells = []
        for index, cell in enumerate(row):
            has_no_result = cell.value is None and cell.data_type == "n" and cell is not EMPTY_CELL
            value = formulas()[line - 1][index] if formulas and has_no_result else cell.value
            cells.append(cell_text(value, cell.number_format))
        if cells:
            rows.append((line, cells))
    return rows


def cell_text(value: object, number_format: str) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and set(number_format) == {"0"}:
        # Excel shows the id 007 but stores 7.
        return str(value).zfill(len(number_format))
    # A carriage return is stored as _x000D_.
    return "" if value is None else str(unescape(str(value)))
