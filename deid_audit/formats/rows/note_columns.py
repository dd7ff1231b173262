"""Which columns or keys of an export hold its notes, and which of its rows is the header."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path

from deid_audit.core import InputError, folded, listing
from deid_audit.formats.rows import columns
from deid_audit.io import MOST_TITLE_ROWS, NoNotesError

# Not `informe` or `nota`: as a title or a kind of document, either would pass for the header.
_USUAL_NAMES = ("text", "texto", "note_text", "full_text", "source_text")
_LONGEST_NAME = 255
_HEADER_WORD = re.compile(
    r"^(?:id|nhc|cip|dni|fecha|date|data|texto?|nombre|name|apellidos?|sexo?|edad|age|nota|note)"
    r"(?![a-z])"
)
_NO_COLUMN_NAME = re.compile(r"\d{3}|@|\d[-/]\d|.{61}|\.$", re.DOTALL)


def is_header(cells: Sequence[str], wanted: Sequence[str]) -> int:
    """How many of the wanted columns the row names."""
    names = [cell for cell in cells if len(cell) <= _LONGEST_NAME]
    return sum(bool(candidates(names, column)) for column in wanted or [""])


def candidates(names: Sequence[str], column: str) -> Sequence[str]:
    """The names that may stand for a column. Without one, those that notes usually have."""
    exact = [name for name in names if column and name == column]
    return exact or columns.find_all(filter(None, names), (column,) if column else _USUAL_NAMES)


def check_found(
    names: Collection[str], wanted: Sequence[str], origin: str, choices: Sequence[str] = ()
) -> None:
    """Refuse names that lack a wanted column, since a slip would leave its notes out."""
    offer = f". It has: {listing(choices, most=40)}" if _are_names(choices, wanted) else ""
    if not wanted and not names:
        raise NoNotesError(
            f"{origin}: has no column or key 'text'; name that of the notes in --column{offer}"
        )
    if missing := [f"'{each}'" for each in wanted if not candidates(list(names), each)]:
        hint = "; for several, repeat --column" if any("," in each for each in missing) else ""
        raise NoNotesError(f"{origin}: has no column or key {listing(missing)}{hint}{offer}")


def _are_names(cells: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether cells are safe to quote. In a table without a header, they are a patient's."""
    plain = list(map(folded, cells))
    is_telling = any(map(_HEADER_WORD.match, plain)) or any(
        get_close_matches(folded(each), plain, cutoff=0.8) for each in wanted
    )
    return is_telling and not any(map(_NO_COLUMN_NAME.search, cells))


def text_keys(names: Sequence[str], wanted: Sequence[str], origin: str) -> list[str]:
    """The names that stand for the wanted columns, in their own order. One at least."""
    keys: set[str] = set()
    for column in wanted or [""]:
        if len(found := candidates(names, column)) > 1:
            raise InputError(
                f"{origin}: the notes could be in {listing(found)}; "
                "give --column a name that only one has"
            )
        keys.update(found)
    if not keys:
        check_found(keys, wanted, origin, names)
    return [name for name in names if name in keys]


class TableScan:
    """Follows a table's rows from the top. `header` is empty until it has been met."""

    def __init__(self, path: Path, wanted: Sequence[str]) -> None:
        self.path, self._wanted = path, wanted
        self.header: list[str] = []
        # The names of the notes' columns, by position.
        self.keys: dict[int, str] = {}
        # How many rows stand above the header, and the first of the fullest among them.
        self.titles = 0
        self.fullest_title: list[str] = []

    def holds_note(self, cells: Sequence[str]) -> bool:
        """Whether the next row is data: not a title, the header or its repeat, or empty."""
        stripped = [cell.strip() for cell in cells]
        if not any(stripped) or stripped == self.header:
            return False
        width = sum(map(bool, stripped))
        if self.header:
            if width > sum(map(bool, self.header)) == 1 and is_header(stripped, self._wanted):
                raise InputError(f"{self.path}: its title could be its header; delete the title")
            if stripped[0] in self.header and sorted(stripped) == sorted(self.header):
                raise InputError(
                    f"{self.path}: the header comes again with its columns in another order; "
                    "split the table there"
                )
            return True
        # A row as full as this one was the real header, and this one is data.
        is_data = not self._wanted and len(self.fullest_title) >= max(width, 2)
        if self.titles < MOST_TITLE_ROWS and not is_data and is_header(stripped, self._wanted):
            self.header = stripped
            keys = text_keys(stripped, self._wanted, str(self.path))
            self.keys = {stripped.index(key): key for key in keys}
        else:
            self.titles += 1
            self.fullest_title = max(self.fullest_title, list(filter(None, stripped)), key=len)
        return False

    def check_width(self, cells: Sequence[str], line: int) -> None:
        """Refuse a CSV row in which a stray separator or line end moved part of a note."""
        if len(cells) != len(self.header):
            raise InputError(
                f"{self.path}, line {line}: the header has {len(self.header)} cells and "
                f"this row {len(cells)}; quote notes that hold the separator or a line end"
            )
