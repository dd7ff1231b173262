"""Cutting a text into the pieces that get a tag: words, numbers, signs and line breaks.

Each of the audit's tokens is one piece or several: `NHC12345` and `RuizCorreo` are two each. A
BOM, the kind of line end and the way that accents are stored change offsets and nothing else.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

LINE_BREAK = "\n"
# What stands between a piece and the one before it.
JOINED, SPACED, APART, TABBED = range(4)

_LOWER, _UPPER, _DIGIT, _MARK, _SIGN, _BREAK, _SPACE, _TAB, _INVISIBLE = range(9)
_BASIC_PLANE = 0x10000
# How wide each kind makes a gap. One tab outweighs any number of spaces.
_TAB_WIDTH = 1 << 32
_WIDTHS = np.array([{_SPACE: 1, _TAB: _TAB_WIDTH}.get(kind, 0) for kind in range(_INVISIBLE + 1)])
_GAP_WIDTHS = np.array([1, 2, _TAB_WIDTH])


@dataclass(frozen=True)
class Pieces:
    """The first and the last are always line breaks, even if the text has none there."""

    words: list[str]
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    gaps: NDArray[np.intp]
    # The code point that each word starts with.
    initials: NDArray[np.uint32]

    def __len__(self) -> int:
        return len(self.words)

    def are(self, signs: str) -> NDArray[np.bool_]:
        """Which pieces are one of these signs, or `LINE_BREAK`."""
        found: NDArray[np.bool_] = self.initials == ord(signs[0])
        for sign in signs[1:]:
            found |= self.initials == ord(sign)
        return found


def split(text: str) -> Pieces:
    padded = f"\n{text}\n"
    codes = np.frombuffer(padded.encode("utf-32-le", "surrogatepass"), dtype="<u4")
    kinds = _kinds(padded, codes)
    before, after = kinds[:-1], kinds[1:]
    cuts = np.ones(len(codes) + 1, np.bool_)
    cuts[1:-1] = (after > _DIGIT) | (before != after) & ((before != _UPPER) | (after != _LOWER))
    visible = kinds < _SPACE
    starts, ends = (cuts[:-1] & visible).nonzero()[0], (cuts[1:] & visible).nonzero()[0] + 1

    # Line breaks with no word between them are one piece.
    is_break = kinds[starts] == _BREAK
    apart = np.ones(len(starts) + 1, np.bool_)
    apart[1:-1] = ~(is_break[:-1] & is_break[1:])
    starts, ends, is_break = starts[apart[:-1]], ends[apart[1:]], is_break[apart[:-1]]

    words = [padded[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    for index in is_break.nonzero()[0].tolist():
        words[index] = LINE_BREAK
    initials = codes[starts]
    initials[is_break] = ord(LINE_BREAK)

    blank = _WIDTHS.take(kinds).cumsum()[starts]
    gaps = np.full(len(starts), SPACED)
    gaps[1:] = _GAP_WIDTHS.searchsorted(blank[1:] - blank[:-1], side="right")
    gaps[1:][is_break[1:] | is_break[:-1]] = SPACED
    starts, ends = np.maximum(starts - 1, 0), np.minimum(ends - 1, len(text))
    return Pieces(words, starts, ends, gaps, initials)


def _kinds(text: str, codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Each character's kind. An accent has that of the letter or digit that it sits on."""
    kinds = _basic_plane_kinds().take(codes, mode="clip")
    for position in (codes >= _BASIC_PLANE).nonzero()[0].tolist():
        kinds[position] = _kind(text[position])
    for position in (kinds == _MARK).nonzero()[0].tolist():
        # An accent with nothing to sit on is a token of the audit, so it must be a piece too.
        kinds[position] = kinds[position - 1] if kinds[position - 1] <= _DIGIT else _LOWER
    return kinds


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in "\n\r\v\f\x85\u2028\u2029":
        return _BREAK
    if character.isspace():
        return _TAB if character == "\t" else _SPACE
    if category in ("Cf", "Cc"):
        return _INVISIBLE
    if category in ("Lu", "Lt"):
        return _UPPER
    return {"L": _LOWER, "N": _DIGIT, "M": _MARK}.get(category[0], _SIGN)


@cache
def _basic_plane_kinds() -> NDArray[np.uint8]:
    return np.array([_kind(chr(code)) for code in range(_BASIC_PLANE)], dtype=np.uint8)
