"""CSV, TSV and xlsx tables as people save them. Every cell stays text."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from statistics import median_high

from deid_audit.core import InputError
from deid_audit.io.limits import MOST_LINE_CHARACTERS
from deid_audit.io.text import read_lines, read_opening
from deid_audit.io.workbooks import is_workbook, read_sheets, refuse_old_excel

# A line number, and the cells of the row that ends there.
NumberedRow = tuple[int, list[str]]
# How much a row is like the header: 0 or False for not at all.
IsHeader = Callable[[Sequence[str]], int]

# The comma comes last, since it also stands in decimals and in prose.
_DELIMITERS = "\t;|,"
MOST_TITLE_ROWS = 20
_SENTENCE = re.compile(r"(?:[^\t;|,]|[;,] )+\.")


class NoNotesError(InputError):
    """A file lacks a column that its reader looks for, so another reading may serve."""


@dataclass(frozen=True)
class Table:
    header: list[str]
    # As many cells in each row as in the header.
    rows: list[NumberedRow] = field(repr=False)
    delimiter: str = ","


def read_table(path: Path, is_key: Callable[[str], bool] | None = None, keys: str = "") -> Table:
    """Read a whole table, with its cells stripped.

    The header is the first row with a cell that `is_key`, or else the first of full width.
    """

    def has_key(cells: Sequence[str]) -> bool:
        return is_key is not None and sum(map(bool, cells)) > 1 and any(map(is_key, cells))

    wanted = f"{keys} and at least one more" if is_key else "at least two columns"
    header, rows, delimiter = stream_table(path, has_key if is_key else None, wanted, lenient=True)
    return Table(header, [(line, _stripped(cells)) for line, cells in rows], delimiter)


def stream_table(
    path: Path, is_header: IsHeader | None, wanted: str, *, lenient: bool = False
) -> tuple[list[str], Iterator[NumberedRow], str]:
    """The header, the rows below it with their cells as stored, and the delimiter.

    Unless the table is `lenient`, spaces after a delimiter belong to the cell, as offsets need,
    a row may not stop short, as one does where a note's line break is not quoted, and a second
    sheet of the same kind is refused, not passed over.
    """
    refuse_old_excel(path)
    opening = read_opening(path, 4)
    delimiter = ","
    if is_workbook(opening):
        sheets: Iterable[Iterable[NumberedRow]] = read_sheets(path)
    else:
        delimiter, has_spaces = sniff_delimiter(path, is_header)
        sheets = [delimited_rows(path, delimiter, lenient or has_spaces)]
    tables = filter(None, (_from_header(sheet, is_header) for sheet in sheets))
    if (table := next(tables, None)) is None:
        raise NoNotesError(f"{path}: no header row with {wanted}")
    if not lenient and next(tables, None):
        raise InputError(f"{path}: several sheets hold notes; put them all in one")
    header, rows = table
    below = _aligned(header, rows, path, may_stop_short=lenient or is_workbook(opening))
    return list(filter(None, header)), below, delimiter


def _from_header(
    sheet: Iterable[NumberedRow], is_header: IsHeader | None
) -> tuple[list[str], Iterator[NumberedRow]] | None:
    rows = (row for row in sheet if any(map(str.strip, row[1])))
    head = list(islice(rows, MOST_TITLE_ROWS))
    if (index := header_index([cells for _, cells in head], is_header)) is None:
        return None
    # Of a header on two rows, the lower names the columns. A cell merged over both stands in each.
    if is_header and index + 1 < len(head):
        upper, lower = (_stripped(cells) for _, cells in head[index : index + 2])
        shares_a_cell = any(a and a == b for a, b in zip(upper, lower, strict=False))
        is_fuller = sum(map(bool, lower)) > sum(map(bool, upper))
        index += shares_a_cell and is_fuller and is_header(lower) >= is_header(upper)
    return _stripped(head[index][1]), chain(head[index + 1 :], rows)


def _stripped(cells: Iterable[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def _width(cells: Sequence[str]) -> int:
    return max((number for number, cell in enumerate(cells, start=1) if cell.strip()), default=0)


def header_index(head: Sequence[Sequence[str]], is_header: IsHeader | None) -> int | None:
    """Which of a table's first rows is most like the header, or else the first of full width."""
    if is_header is None:
        usual = max(2, median_high([_width(cells) for cells in head] or [0]))
        found = [index for index, cells in enumerate(head) if _width(cells) >= usual]
        return found[0] if 2 * len(found) >= len(head) > 0 else None
    likeness = [is_header(_stripped(cells)) for cells in head]
    return likeness.index(max(likeness)) if any(likeness) else None


def sniff_delimiter(path: Path, is_header: IsHeader | None) -> tuple[str, bool]:
    """The delimiter under which there is a header, and whether a space follows it there."""
    lines = list(islice(filter(str.strip, read_lines(path)), MOST_TITLE_ROWS))
    found = []
    for delimiter in _DELIMITERS:
        head = [_loosely_split(line, delimiter) for line in lines]
        if (index := header_index(head, is_header)) is not None:
            has_spaces = f"{delimiter} " in lines[index]
            if is_header is None:
                return delimiter, has_spaces
            # Under a wrong delimiter, words of a note further down may pass for a header.
            merit = (is_header(_stripped(head[index])), -index, _width(head[index]))
            found.append((merit, (delimiter, has_spaces)))
    if found:
        (_, _, width), best = max(reversed(found), key=lambda each: each[0])
        return (_of_one_column(path, lines) if width == 1 else None) or best
    # Under a wrong delimiter, a missing column would be blamed on the quotes.
    first = "".join(lines[:1])
    is_whole = all(len(_loosely_split(first, each)) == 1 for each in _DELIMITERS)
    if is_whole or _SENTENCE.fullmatch(first.strip()):
        return _of_one_column(path, lines) or (",", False)
    return max(reversed(_DELIMITERS), key=lambda each: _width(_loosely_split(first, each))), False


def _of_one_column(path: Path, lines: Sequence[str]) -> tuple[str, bool] | None:
    """A delimiter that splits no row. With `;` as its own, a program quotes no comma."""
    for delimiter in _DELIMITERS:
        widths = {len(_loosely_split(line, delimiter)) for line in lines[1:3]}
        # Prose has a space after its signs, so this is a table below a title.
        if len(widths) == 1 and widths != {1} and f"{delimiter} " not in lines[1]:
            return None
    for delimiter in reversed(_DELIMITERS):
        with suppress(InputError):
            if all(len(cells) <= 1 for _, cells in delimited_rows(path, delimiter, False)):
                return delimiter, False
    return None


def _loosely_split(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return []


def delimited_rows(path: Path, delimiter: str, padded: bool) -> Iterator[NumberedRow]:
    """Parse a CSV file's rows. If it is `padded`, spaces after a delimiter are dropped."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE_CHARACTERS))
    lines = read_lines(path, keep_ends=True)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader)
    except csv.Error as error:
        raise InputError(
            f"{path}, line {reader.line_num}: not valid CSV ({error}); is a quote left open?"
        ) from None


def _aligned(
    header: list[str], rows: Iterable[NumberedRow], path: Path, may_stop_short: bool
) -> Iterator[NumberedRow]:
    named = [index for index, name in enumerate(header) if name]
    for line, cells in rows:
        if any(_stripped(cells[named[-1] + 1 :])):
            raise InputError(
                f"{path}, line {line}: more cells than the header has columns; "
                "quote values that hold the separator, such as a decimal comma"
            )
        if len(cells) <= named[-1] and not may_stop_short:
            raise InputError(
                f"{path}, line {line}: fewer cells than the header has columns; "
                "quote texts that hold a line break, and remove rows that are no notes"
            )
        if _stripped(cells) != header:
            yield line, [cells[index] if index < len(cells) else "" for index in named]
