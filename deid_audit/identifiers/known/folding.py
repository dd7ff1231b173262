"""A note without case or accents, in which a place maps back to the text as stored."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from deid_audit.core import INVISIBLE, Span, folded

# Letters that Unicode does not take apart, and signs that people type for one another.
_SPECIAL = {
    **dict(zip("łøđðħıŧº", "loddhit°", strict=True)),
    **{"æ": "ae", "œ": "oe", "þ": "th", "\n": "\n", "\0": " "},
    **dict.fromkeys("’‘´`ʼʻ′", "'"),
    **dict.fromkeys("‐‑‒–—−", "-"),
    **dict.fromkeys(INVISIBLE, ""),
}
_FOLDED_RANGES = (range(0x2200), range(0xFB00, 0xFB07))
_TOKEN = re.compile(r"([^\W\d_]+|[0-9]+)")
_SENTENCE_BREAK = re.compile(r"[.:\n]")
_NOT_ALPHANUMERIC = bytes(code for code in range(256) if not bytes([code]).isalnum())
_IS_ALPHANUMERIC = bytes(code not in _NOT_ALPHANUMERIC for code in range(256))
# With its gap.
_WIDEST_TOKEN = 30
# A shorter line was ended on purpose.
_SHORTEST_WRAPPED_LINE = 45

# A start and an end in a note's folded text.
Stretch = tuple[int, int]


class Token(NamedTuple):
    """A word or a number beside a place. `gap` parts it from what is nearer to that place."""

    key: str
    written: str
    gap: str
    start: int
    end: int


_NO_TOKEN = Token("", "", "\n", 0, 0)
# Several times quicker than `Token(...)`.
_token = cast("Callable[[tuple[str, str, str, int, int]], Token]", partial(tuple.__new__, Token))


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        plain = character = chr(code)
        if character.lower() in _SPECIAL:
            plain = _SPECIAL[character.lower()]
        elif character.isspace():
            plain = " "
        elif any(code in codes for codes in _FOLDED_RANGES) and _is_letter(character):
            plain = folded(character)
        self[code] = plain
        return plain


_FOLDING = _Folding()


def fold(value: str) -> str:
    """Write a short text as `FoldedNote.low` would. Unlike `folded`, `ł` becomes `l`."""
    return value.translate(_FOLDING)


def tokens_of(value: str) -> list[str]:
    """The words and numbers of a short text, folded."""
    return _TOKEN.findall(fold(value))


class FoldedNote:
    """A note in three forms of one length: `cased`, `low` (folded) and its letters alone."""

    def __init__(self, text: str) -> None:
        self._text = self.cased = text
        self._origins: NDArray[np.intp] | None = None
        self._codes = _fold_codes(text)
        self.low = _decoded(self._codes)
        if "\0" in self.low:
            self._even_out(occurrences(self.low, "\0"))
        self._letters = f" {_decoded(_tables()[1].take(self._codes))} "

    def _even_out(self, places: list[int]) -> None:
        """Replace the characters that fold to none or several, such as a loose accent or `ß`."""
        widths, pieces, done = np.ones(len(self._text), dtype=np.intp), [], 0
        for place in places:
            character = self._text[place]
            plain = fold(character)
            pieces += [self._text[done:place], plain.upper() if character.isupper() else plain]
            widths[place], done = len(plain), place + 1
        self.cased = "".join(pieces) + self._text[done:]
        self._origins = np.append(np.repeat(np.arange(len(widths)), widths), len(widths))
        self._codes = _fold_codes(self.cased)
        self.low = _decoded(self._codes)

    def span(self, start: int, end: int, label: str) -> Span:
        """A stretch of `low`, as offsets into the stored text."""
        if self._origins is None:
            return Span(start, end, label)
        last, following = self._origins[end - 1 : end + 1].tolist()
        return Span(int(self._origins[start]), max(last + 1, following), label)

    def spelling(self, start: int, end: int) -> str:
        """A stretch in lower case, with its accents."""
        if self._origins is None:
            return self._text[start:end].lower()
        span = self.span(start, end, "")
        return unicodedata.normalize("NFC", self._text[span.start : span.end]).lower()

    def is_wrapped(self, line_end: int) -> bool:
        """Whether the line that ends here is long enough to have been wrapped."""
        start = line_end - _SHORTEST_WRAPPED_LINE
        return start >= 0 and "\n" not in self.low[start:line_end]

    def is_lower_around(self, place: int) -> bool:
        """Whether its sentence has no capital so far, so that a name would have none either."""
        return _SENTENCE_BREAK.split(self.cased[max(place - 100, 0) : place + 1])[-1].islower()

    def words_like(self, word: str) -> set[str]:
        """The words that start or end as it does. One slip cannot change both ends."""
        letters, kept = self._letters, 1 + (len(word) > 5)
        found = set(_starting_with(word[:kept]).findall(letters))
        ending = f"{word[kept + 1 :]} "
        for at in occurrences(letters, ending) if len(word) > 4 else ():
            if start := letters.rfind(" ", max(at - kept - 3, 0), at + 1) + 1:
                found.add(letters[start : at + len(ending) - 1])
        return found

    def places_of(self, words: str) -> list[int]:
        """Where folded words start, whole and with one sign or space between them."""
        return occurrences(self._letters, f" {words} ")

    @cached_property
    def _ascii(self) -> bytes:
        return self.low.encode("ascii", "replace")

    @cached_property
    def _squeezed(self) -> str:
        return self._ascii.translate(None, _NOT_ALPHANUMERIC).decode()

    @cached_property
    def _squeezed_places(self) -> NDArray[np.intp]:
        return np.frombuffer(self._ascii.translate(_IS_ALPHANUMERIC), dtype=bool).nonzero()[0]

    def stretches_of(self, code: str) -> list[Stretch]:
        """Where letters and digits stand in this order, with any signs between them."""
        return [
            (int(self._squeezed_places[at]), int(self._squeezed_places[at + len(code) - 1]) + 1)
            for at in occurrences(self._squeezed, code)
        ]

    def before(self, place: int, count: int = 6) -> list[Token]:
        """The tokens that end before a place, the nearest first, padded with empty ones."""
        pieces = _TOKEN.split(self.low[max(place - _WIDEST_TOKEN * count, 0) : place][::-1], count)
        tokens = []
        for gap, key in zip(pieces[::2], pieces[1::2], strict=False):
            end = place - len(gap)
            place = end - len(key)
            tokens.append(_token((key[::-1], self.cased[place:end], gap[::-1], place, end)))
        return tokens + [_NO_TOKEN] * (count - len(tokens))

    def after(self, place: int, count: int = 4) -> list[Token]:
        """The tokens that start after a place, the nearest first, padded with empty ones."""
        pieces = _TOKEN.split(self.low[place : place + _WIDEST_TOKEN * count], count)
        tokens = []
        for gap, key in zip(pieces[::2], pieces[1::2], strict=False):
            start = place + len(gap)
            place = start + len(key)
            tokens.append(_token((key, self.cased[start:place], gap, start, place)))
        return tokens + [_NO_TOKEN] * (count - len(tokens))


def occurrences(text: str, part: str) -> list[int]:
    places, at = [], text.find(part)
    while at >= 0:
        places.append(at)
        at = text.find(part, at + 1)
    return places


@lru_cache(maxsize=1024)
def _starting_with(letters: str) -> re.Pattern[str]:
    return re.compile(f" ({re.escape(letters)}[^ ]*)")


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


@cache
def _tables() -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Two tables by code point, for folding and for telling letters.

    One has its folded form, or 0 if that is not one character. The other has itself, or a space
    if it is no letter.
    """
    same = np.arange(0x10000, dtype="<u4")
    low = same.copy()
    for code in (*_FOLDED_RANGES[0], *_FOLDED_RANGES[1], *map(ord, _SPECIAL), 0x3000):
        plain = _FOLDING[code]
        low[code] = ord(plain) if len(plain) == 1 else 0
    is_letter = [_is_letter(chr(code)) for code in range(0x10000)]
    return low, np.where(is_letter, same, ord(" ")).astype("<u4")


def _fold_codes(text: str) -> NDArray[np.uint32]:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")
    return _tables()[0].take(codes, mode="clip")


def _decoded(codes: NDArray[np.uint32]) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")
