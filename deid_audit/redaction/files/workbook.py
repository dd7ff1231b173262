"""The notes of an xlsx workbook, in every sheet that has one of their columns."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deid_audit.core import InputError, Notice
from deid_audit.formats import check_found
from deid_audit.io import MOST_CELL_CHARACTERS, cell_text, open_workbook
from deid_audit.redaction.files.base import NoteFile, Redact, Row
from deid_audit.redaction.files.layout import TableLayout

# What a cell stores as _x000D_, and text that would be taken for that.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)")
_COMMENTS = "cell comments"
_OTHER_PARTS = {
    "xl/comments": _COMMENTS,
    "xl/charts/": "charts",
    "xl/externalLinks/": "links to other workbooks",
}
_SETTINGS = "the workbook's properties, sheet names, page headers, links, defined names and rules"


@dataclass(slots=True, repr=False)
class _SheetRow:
    row: Row
    layout: TableLayout
    cells: Sequence[Any]
    shown: Sequence[str]


class WorkbookFile(NoteFile):
    def rows(self) -> Iterator[Row]:
        return (each.row for each in self._rows(self._opened()))

    def write(self, target: Path, redact: Redact) -> None:
        book = self._opened()
        for each in self._rows(book):
            texts = each.row.redacted(redact)
            hidden = self._leftovers.compare(each.row.texts, texts)
            for index, (cell, shown) in enumerate(zip(each.cells, each.shown, strict=True)):
                if cell.comment:
                    self._leftovers.keep_beside(_COMMENTS, cell.comment.text, hidden)
                key = each.layout.keys.get(index)
                text = each.layout.copied(index, shown, hidden) if key is None else texts[key]
                if text != shown:
                    self._store(cell, text)
        for sheet in book.worksheets:
            self._clear_filters(sheet)
        self._leftovers.keep(_SETTINGS)
        book.save(target)

    def _store(self, cell: Any, text: str) -> None:
        stored = _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
        if len(stored) > MOST_CELL_CHARACTERS:
            raise InputError(
                f"{self.path}: cell {cell.coordinate} would outgrow Excel's limit of "
                f"{MOST_CELL_CHARACTERS:,} characters; use --style mask, or save it as CSV"
            )
        # An e-mail address is often a link to itself as well.
        cell.hyperlink = None
        cell.value = stored or None
        # Not a formula, whatever it starts with.
        cell.data_type = "s" if stored else "n"

    def _clear_filters(self, sheet: Any) -> None:
        for each in (sheet.auto_filter, *(table.autoFilter for table in sheet.tables.values())):
            if each is not None and each.filterColumn:
                each.filterColumn = []
                self._leftovers.notice(Notice("filters_cleared"))

    def _opened(self) -> Any:
        with (
            open_workbook(self.path, rich_text=True) as book,
            zipfile.ZipFile(self.path) as archive,
        ):
            parts = archive.namelist()
        if any(part.startswith("xl/pivotCache/") for part in parts):
            raise InputError(
                f"{self.path}: has a pivot table, which keeps its own copy of the cells; "
                "delete it, or save the table as CSV"
            )
        for prefix, name in _OTHER_PARTS.items():
            if any(part.startswith(prefix) for part in parts):
                self._leftovers.keep(name)
        if any(part.startswith("xl/drawings/drawing") for part in parts):
            self._leftovers.notice(Notice("drawings_at_risk"))
        return book

    def _rows(self, book: Any) -> Iterator[_SheetRow]:
        found: set[str] = set()
        for sheet in book.worksheets:
            layout = TableLayout(self.path, self._wanted, self._leftovers)
            yield from self._sheet_rows(sheet, layout)
            found.update(layout.keys.values())
            if not layout.header and any(map(any, sheet.values)):
                self._leftovers.keep(f"the sheet '{sheet.title}'")
        check_found(found, self._wanted, str(self.path))

    def _sheet_rows(self, sheet: Any, layout: TableLayout) -> Iterator[_SheetRow]:
        for row in sheet.iter_rows():
            cells = [cell_text(cell.value, cell.number_format) for cell in row]
            formulas = [index for index, cell in enumerate(row) if cell.data_type == "f"]
            if formulas:
                self._leftovers.notice(Notice("formulas_without_values"))
            if not layout.holds_note(cells):
                continue
            if computed := [row[index] for index in formulas if index in layout.keys]:
                raise InputError(
                    f"{self.path}: cell {computed[0].coordinate} of '{sheet.title}' is a "
                    "formula, not a note; paste the column as values"
                )
            yield _SheetRow(layout.row(cells, row[0].row), layout, row, cells)
