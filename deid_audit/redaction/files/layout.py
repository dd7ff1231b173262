"""A row's notes and id, and what becomes of the cells beside them."""

from collections.abc import Sequence
from pathlib import Path

from deid_audit.core import InputError
from deid_audit.formats import Fields, TableScan, cell_id, columns, has_offsets
from deid_audit.redaction.files.base import Row
from deid_audit.redaction.files.leftovers import Leftovers
from deid_audit.redaction.hidden import Hidden


def row_of(fields: Fields, keys: Sequence[str], origin: str) -> Row:
    for key in keys:
        if not isinstance(fields[key], str | None):
            raise InputError(f"{origin}: '{key}' must be text")
    if columns.find(fields, (*columns.LABEL, *columns.QUOTE)) and has_offsets(fields):
        raise InputError(
            f"{origin}: is one span, not one note; `corpus convert` gives a line for each note"
        )
    id_key = columns.find((name for name in fields if name not in keys), columns.ID)
    return Row(cell_id(fields[id_key]) if id_key else "", {key: fields[key] or "" for key in keys})


class TableLayout(TableScan):
    def __init__(self, path: Path, wanted: Sequence[str], leftovers: Leftovers) -> None:
        super().__init__(path, wanted)
        self._leftovers = leftovers

    def row(self, cells: Sequence[str], line: int) -> Row:
        if self.titles:
            self._leftovers.keep("the rows above the header")
        fields = dict(zip(self.header, cells, strict=True))
        return row_of(fields, list(self.keys.values()), f"{self.path}, line {line}")

    def copied(self, index: int, cell: str, hidden: Hidden) -> str:
        """What the copy has for a cell beside the notes. One that holds annotations is emptied."""
        name = self.header[index] or f"column {index + 1}"
        if stand_in := self._leftovers.known.stand_in(name, cell):
            return stand_in
        return cell if not cell.strip() or self._leftovers.passes(name, cell, hidden) else ""
