"""A hospital's own lists of words and phrases: reading them, and finding them in a note."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from deid_audit.core import InputError, Notice, folded, is_missing, shortlist, warn
from deid_audit.io import BOM, cell_text, is_workbook, open_workbook, read_opening, read_text
from deid_audit.repair import repair

# The path of a file, or the entries themselves. Among entries, a `Path` stands for its file's.
Entries: TypeAlias = str | PathLike[str] | Iterable[str | PathLike[str]]

_SOFT_HYPHEN = "\u00ad"
_WORD = re.compile(rf"[^\W_](?:[^\W_]|[\u0300-\u036f{_SOFT_HYPHEN}])*")
_SIGN = re.compile(r"[^\w\s\u0300-\u036f\u00ad'’‐‑–-]")
_COMMENT = re.compile(r"\s*#(?!\d)")
_SEVERAL = re.compile(r"\w\W*?(?:[;\t|]|,(?!\d))\W*\w")
_NOT_TEXT = ("%PDF-", "{\\rtf")


class WordList:
    """Words and phrases, found as whole words whatever their case and accents.

    With `strict`, a sign that an entry lacks ends its phrase: `Cruz. Roja` is no `Cruz Roja`.
    """

    def __init__(self, entries: Entries, flag: str, *, strict: bool = False) -> None:
        self._strict = strict
        self._signs: dict[tuple[str, ...], set[str]] = {}
        self._openings: set[tuple[str, ...]] = set()
        given = [Path(entries)] if isinstance(entries, str | PathLike) else list(entries)
        self.files = [Path(each) for each in given if isinstance(each, PathLike)]
        written = list(_entries(given, flag))
        for entry in {*written, *(repair(each).text for each in written)}:
            if words := word_sequence(entry):
                self._signs.setdefault(words, set()).update(_SIGN.findall(entry))
                self._openings.update(words[:end] for end in range(1, len(words) + 1))

    def __bool__(self) -> bool:
        return bool(self._signs)

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """The start and end of every entry in the text, by their start. They may overlap."""
        if not self:
            return
        matches = list(_WORD.finditer(text))
        words = tuple(folded_word(match[0]) for match in matches)
        for first in range(len(words)):
            last = first
            while last < len(words) and (phrase := words[first : last + 1]) in self._openings:
                if (signs := self._signs.get(phrase)) is not None:
                    start, end = matches[first].start(), matches[last].end()
                    if not self._strict or signs.issuperset(_SIGN.findall(text, start, end)):
                        yield start, end
                last += 1


def word_sequence(text: str) -> tuple[str, ...]:
    return tuple(map(folded_word, _WORD.findall(text)))


@lru_cache(maxsize=2**16)
def folded_word(word: str) -> str:
    return folded(word.replace(_SOFT_HYPHEN, ""))


def _entries(given: Iterable[object], flag: str) -> Iterator[str]:
    for each in given:
        if isinstance(each, PathLike):
            yield from _read(Path(each))
        elif isinstance(each, str):
            yield each
        elif not is_missing(each):
            raise InputError(f"{flag}: expected words or a file, not {type(each).__name__}")


def _read(path: Path) -> list[str]:
    lines = _cells(path) if path.suffix.lower() == ".xlsx" else _lines(path)
    entries = {number: line for number, line in enumerate(lines, 1) if not _COMMENT.match(line)}
    if not any(map(_WORD.search, entries.values())):
        warn([Notice("list_empty", source=path)])
    if several := [str(number) for number, line in entries.items() if _SEVERAL.search(line)]:
        warn([Notice("list_lines_joined", source=path, lines=shortlist(several, 5))])
    return list(entries.values())


def _lines(path: Path) -> list[str]:
    # Word's files start as Excel's do.
    if is_workbook(read_opening(path, 4)) or (text := read_text(path)).startswith(_NOT_TEXT):
        raise InputError(f"{path}: is not plain text; save it as text, one word or phrase a line")
    return text.replace(BOM, "").splitlines()


def _cells(path: Path) -> list[str]:
    """A line for each row of each sheet."""
    with open_workbook(path) as book:
        rows = (row for sheet in book.worksheets for row in sheet.iter_rows())
        return ["\t".join(cell_text(c.value, c.number_format) for c in row) for row in rows]
