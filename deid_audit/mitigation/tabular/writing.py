"""A table back to a file, with its new rows marked."""

import csv
import io
import re
from os import PathLike
from pathlib import Path

from deid_audit.core import InputError
from deid_audit.io import MOST_CELL_CHARACTERS, check_destination, private_file
from deid_audit.mitigation.tabular.columns import as_float, is_number
from deid_audit.mitigation.tabular.table import SYNTHETIC, LabelledTable

_SUFFIXES = (".csv", ".tsv", ".xlsx")
_MOST_SHEET_ROWS = 2**20
# Results such as "-" and "++" can run nothing, and stay as they are.
_FORMULA = re.compile(r"[=+\-@].*\w", re.DOTALL)


def check_table_destination(table: LabelledTable, path: str | PathLike[str]) -> None:
    """Refuse a path that cannot take the table, before a model is trained."""
    path = Path(path)
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a table is written as {', '.join(_SUFFIXES)}; change --out")
    check_destination(path.parent, [path.name], [Path(table.source)])


def write_table(table: LabelledTable, path: str | PathLike[str]) -> None:
    """Write the table in the format of the path's suffix, readable by its owner alone."""
    check_table_destination(table, path)
    path = Path(path)
    marked = table.text.assign(
        **{SYNTHETIC: ["true" if new else "false" for new in table.synthetic]}
    )
    rows = [list(marked.columns), *marked.to_numpy().tolist()]
    if path.suffix.lower() == ".xlsx":
        content = _workbook(rows, [name in table.layout.styles for name in marked.columns], path)
    else:
        delimiter = "\t" if path.suffix.lower() == ".tsv" else table.layout.delimiter or ","
        content = _delimited(rows, delimiter)
    with private_file(path) as draft:
        draft.write_bytes(content)


def _delimited(rows: list[list[str]], delimiter: str) -> bytes:
    """Write CSV, with an apostrophe before each cell that a spreadsheet would run as a formula."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [f"'{cell}" if _FORMULA.match(cell) and not is_number(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode()


def _workbook(rows: list[list[str]], is_numeric: list[bool], path: Path) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(rows) > _MOST_SHEET_ROWS or any(
        len(cell) > MOST_CELL_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(cell)
        for row in rows
        for cell in row
    ):
        raise InputError(
            f"{path}: xlsx cannot hold so many rows, so long a cell, or a control character; "
            "write a .csv"
        )
    book = Workbook()
    sheet = book.worksheets[0]
    for line, row in enumerate(rows, start=1):
        for place, (text, numeric) in enumerate(zip(row, is_numeric, strict=True), start=1):
            if numeric and line > 1:
                sheet.cell(line, place, as_float(text))
            elif text:
                sheet.cell(line, place, text).data_type = "s"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
