"""Which columns or keys hold the notes, and what the others are."""

from collections.abc import Collection, Sequence
from pathlib import Path

from deid_audit.core import InputError, listing
from deid_audit.formats import Fields, columns, has_offsets, is_blank
from deid_audit.io import MOST_TITLE_ROWS
from deid_audit.redaction.files.base import Row
from deid_audit.redaction.files.leftovers import Leftovers
from deid_audit.redaction.hidden import Hidden

# Not `informe` or `nota`: as a title or a kind of document, either would pass for the header.
_USUAL_NAMES = ("text", "texto", "note_text", "full_text", "source_text")


def is_header(cells: Sequence[str], wanted: Sequence[str]) -> int:
    """How many of the wanted columns the row names."""
    return sum(bool(_candidates(cells, column)) for column in wanted or [""])


def check_found(names: Collection[str], wanted: Sequence[str], origin: str) -> None:
    """Refuse names that lack a wanted column, since a slip would leave it unredacted.

    The error lists no columns: in a table without a header, they would be a note.
    """
    if not wanted and not names:
        raise InputError(
            f"{origin}: has no column or key 'text'; name that of the notes in --column"
        )
    if missing := [f"'{each}'" for each in wanted if not _candidates(list(names), each)]:
        hint = "; for several, repeat --column" if any("," in each for each in missing) else ""
        raise InputError(f"{origin}: has no column or key {listing(missing)}{hint}")


def text_keys(names: Sequence[str], wanted: Sequence[str], origin: str) -> list[str]:
    """The names that stand for the wanted columns, in their own order. One at least."""
    keys: set[str] = set()
    for column in wanted or [""]:
        if len(found := _candidates(names, column)) > 1:
            raise InputError(
                f"{origin}: the notes could be in {listing(found)}; "
                "give --column a name that only one has"
            )
        keys.update(found)
    if not keys:
        check_found(keys, wanted, origin)
    return [name for name in names if name in keys]


def row_of(fields: Fields, keys: Sequence[str], origin: str) -> Row:
    others = {name: value for name, value in fields.items() if name not in keys}
    if columns.find(fields, (*columns.LABEL, *columns.QUOTE)) and has_offsets(fields):
        raise InputError(
            f"{origin}: is one span, not one note; `corpus convert` gives a line for each note"
        )
    id_key = columns.find(others, columns.ID)
    stated = others.pop(id_key) if id_key else None
    attributes = {
        name: value
        for name, value in others.items()
        if isinstance(value, str | int | float) and not is_blank(value)
    }
    row_id = str(stated).strip() if isinstance(stated, str | int) else ""
    return Row(row_id, {key: fields[key] or "" for key in keys}, attributes)


def _candidates(names: Sequence[str], column: str) -> Sequence[str]:
    """Without a column, those with a usual name."""
    exact = [name for name in names if column and name == column]
    return exact or columns.find_all(filter(None, names), (column,) if column else _USUAL_NAMES)


class TableLayout:
    """Follows a table's rows from the top. `header` is empty until it has been met."""

    def __init__(self, path: Path, wanted: Sequence[str], leftovers: Leftovers) -> None:
        self._path, self._wanted, self._leftovers = path, wanted, leftovers
        self.header: list[str] = []
        # The names of the notes' columns, by position.
        self.keys: dict[int, str] = {}
        self._titles = self._widest_title = 0

    def holds_note(self, cells: Sequence[str]) -> bool:
        """False for a title, the header or its repeat, and an empty row."""
        stripped = [cell.strip() for cell in cells]
        if not any(stripped) or stripped == self.header:
            return False
        width = sum(map(bool, stripped))
        if self.header:
            if width > sum(map(bool, self.header)) == 1 and is_header(stripped, self._wanted):
                raise InputError(f"{self._path}: its title could be its header; delete the title")
            if sorted(stripped) == sorted(self.header):
                raise InputError(
                    f"{self._path}: the header comes again with its columns in another order; "
                    "split the table there"
                )
            return True
        # A row as full as this one was the real header, and this one is data.
        is_data = not self._wanted and self._widest_title >= max(width, 2)
        if self._titles < MOST_TITLE_ROWS and not is_data and is_header(stripped, self._wanted):
            self.header = stripped
            keys = text_keys(stripped, self._wanted, str(self._path))
            self.keys = {stripped.index(key): key for key in keys}
            if self._titles:
                self._leftovers.keep("the rows above the header")
        else:
            self._titles += 1
            self._widest_title = max(self._widest_title, width)
        return False

    def row(self, cells: Sequence[str], line: int) -> Row:
        fields = dict(zip(self.header, cells, strict=True))
        return row_of(fields, list(self.keys.values()), f"{self._path}, line {line}")

    def keeps(self, index: int, cell: str, hidden: Hidden) -> bool:
        """Whether a cell beside the notes stays. One that holds annotations is emptied."""
        name = self.header[index] or f"column {index + 1}"
        return not cell.strip() or self._leftovers.passes(name, cell, hidden)
