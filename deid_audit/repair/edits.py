"""One pass of replacements over a text, and where it moves each offset."""

import io
import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# A start, an end, and what replaces the text between them.
Edit = tuple[int, int, str]
Edits = Iterator[Edit]
Offsets = NDArray[np.intp]
# Starts and ends.
Bounds = tuple[Offsets, Offsets]

LETTER = r"[^\W\d_]"
_LATIN = "".join(map(chr, (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))))
LOWER = "a-z" + "".join(filter(str.islower, _LATIN))
UPPER = "A-Z" + "".join(filter(str.isupper, _LATIN))
_LONGEST_WORD = 40
_LETTERS = re.compile(f"{LETTER}*")


@dataclass(frozen=True)
class Layer:
    """What a pass replaced: each edit's bounds in the text before it, and in the text after."""

    before: Bounds
    after: Bounds
    # Whether it took out formatting, which is no part of an identifier that it lies in.
    is_markup: bool

    def forward(self, bounds: Bounds) -> Bounds:
        return _moved(bounds, self.before, self.after)

    def back(self, bounds: Bounds) -> Bounds:
        return _moved(bounds, self.after, self.before)


def _moved(bounds: Bounds, source: Bounds, target: Bounds) -> Bounds:
    """Move stretches that are not empty. One that touches an edit takes in all of it."""

    def moved(characters: Offsets, side: int) -> Offsets:
        edit = np.searchsorted(source[0], characters, side="right") - 1
        beyond = characters - source[1][edit]
        found = np.where(beyond < 0, target[side][edit], target[1][edit] + beyond + side)
        return np.where(edit < 0, characters + side, found)

    return moved(bounds[0], 0), moved(bounds[1] - 1, 1)


def applied(text: str, edits: Iterable[Edit], *, is_markup: bool) -> tuple[str, Layer] | None:
    """Make the edits, which come in reading order. None if they change nothing."""
    copy, places, done, length = io.StringIO(), array("q"), 0, 0
    for start, end, new in edits:
        if start >= done and new != text[start:end]:
            length += copy.write(text[done:start])
            places.extend((start, end, length, length + len(new)))
            length += copy.write(new)
            done = end
    if not places:
        return None
    copy.write(text[done:])
    columns = np.frombuffer(places, np.int64).reshape(-1, 4).T.astype(np.intp, order="C")
    return copy.getvalue(), Layer((columns[0], columns[1]), (columns[2], columns[3]), is_markup)


def replacing(pattern: re.Pattern[str], decode: Callable[[str], str], text: str) -> Edits:
    """An edit for each match that can be decoded."""
    for match in pattern.finditer(text):
        try:
            yield *match.span(), decode(match[0])
        except (ValueError, OverflowError):
            continue


def letters_before(text: str, place: int, letters: re.Pattern[str] = _LETTERS) -> str:
    """The part of a word that ends here."""
    return letters_after(text[max(place - _LONGEST_WORD, 0) : place][::-1], 0, letters)[::-1]


def letters_after(text: str, place: int, letters: re.Pattern[str] = _LETTERS) -> str:
    """The part of a word that starts here."""
    match = letters.match(text, place, place + _LONGEST_WORD)
    return match[0] if match else ""
