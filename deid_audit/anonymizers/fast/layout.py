"""Which word names the form field or the table column that a piece stands in."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.pieces import APART, LINE_BREAK, TABBED, Pieces

# A field's name says little about what comes later than this, in pieces.
_REACH = 14
_LONGEST_HEADING = 7
_CELL_MARKS = "|│;"
_FILLERS = frozenset(("n", "nº", "no", "nro", "num", "núm", "número", "numero", "de", "del"))


def field_names(pieces: Pieces) -> NDArray[np.intp]:
    """For each piece, the index of that word; 0, a line break, where there is none."""
    names = np.zeros(len(pieces), np.intp)
    for _, headings, cells in table_rows(pieces):
        for cell, heading in zip(cells, headings, strict=True):
            names[cell.start : cell.stop] = heading
    _name_after_colons(pieces, names)
    return names


def table_rows(pieces: Pieces) -> Iterator[tuple[range, list[int], list[range]]]:
    """For each row of a table: the line that heads it, the headings there, and its own cells."""
    words, breaks = pieces.words, pieces.are(LINE_BREAK).nonzero()[0]
    may_cut = pieces.are(_CELL_MARKS) | (pieces.gaps >= APART)
    # Only a line with two cuts has enough cells.
    lines = (np.add.reduceat(may_cut, breaks, dtype=np.intp) >= 2).nonzero()[0]
    head, last = range(0), 0
    headings: list[int] = []
    for before, end in zip(breaks[lines].tolist(), breaks[lines + 1].tolist(), strict=True):
        line = range(before + 1, end)
        if not any(words[index].isalnum() for index in line):
            continue  # A table's rule.
        if headings and any(words[index].isalnum() for index in range(last, before)):
            headings = []
        cells, last = _cells(pieces, line), end
        if len(cells) == len(headings):
            yield head, headings, cells
        else:
            head, headings = line, _headings(words, cells)


def _cells(pieces: Pieces, line: range) -> list[range]:
    words = pieces.words[line.start : line.stop]
    for mark in _CELL_MARKS:
        if words.count(mark) > (mark == ";"):
            cuts = [index for index, word in enumerate(words, line.start) if word == mark]
            edges = [line.start - 1, *cuts, line.stop]
            return [range(left + 1, right) for left, right in pairwise(edges)]
    gaps = pieces.gaps[line.start : line.stop].tolist()
    for gap in (TABBED, APART):
        if gap in gaps:
            cuts = [index for index, each in enumerate(gaps, line.start) if each == gap]
            return [range(*pair) for pair in pairwise([line.start, *cuts, line.stop])]
    return [line]


def _headings(words: list[str], cells: list[range]) -> list[int]:
    """Each cell's first telling word, if the line looks like the head of a table."""
    if sum(map(bool, cells)) < 3 or any(
        len(cell) > _LONGEST_HEADING or any(words[i].isdigit() or words[i] == ":" for i in cell)
        for cell in cells
    ):
        return []
    return [
        next((i for i in cell if words[i].isalpha() and words[i].lower() not in _FILLERS), 0)
        for cell in cells
    ]


def _name_after_colons(pieces: Pieces, names: NDArray[np.intp]) -> None:
    words = pieces.words
    colons, breaks = pieces.are(":").nonzero()[0], pieces.are(LINE_BREAK).nonzero()[0]
    ends = np.minimum(colons + 1 + _REACH, breaks[breaks.searchsorted(colons)])
    for colon, end in zip(colons.tolist(), ends.tolist(), strict=True):
        if not words[colon - 1].isdigit():
            name = colon - 1
            while name > colon - 3 and words[name] != LINE_BREAK and not words[name].isalpha():
                name -= 1
            names[colon + 1 : end] = name if words[name].isalpha() else 0
