"""A text as words and signs. NumPy does the work, so that a word that was kept costs no Python."""

import sys
from array import array
from collections.abc import Callable
from functools import lru_cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from deid_audit.core import folded, is_token_character

# Equal neighbours make one unit. A sign's kind is `_SIGN` plus its code, and 0 is not yet known.
_SPACE, _LETTER, _SIGN = 1, 2, 3
# A unit has the traits of all its characters. An irregular one is not spelled as one letter.
_WORD, _NOT_X, _NOT_ALPHA, _LOWER, _UPPER, _IRREGULAR = 1, 2, 4, 8, 16, 32
# By code point, filled in as characters are met.
_KINDS = np.zeros(sys.maxunicode + 1, np.uint32)
_TRAITS = np.zeros(sys.maxunicode + 1, np.uint8)
_LETTER_SUMS = np.zeros(sys.maxunicode + 1, np.uint64)

# A word's number is its spelling read as digits in this base. Any large odd number would do.
_BASE, _MODULUS = 0x9E3779B97F4A7C15, 2**64
# One table of powers serves all texts of up to 2**15 characters.
_FEWEST_BITS = 15
_SHORTEST_ORDINARY = 5


def _having(traits: int, without: int = 0) -> bytes:
    """A table for `bytes.translate`, from a unit's traits to 1 or 0."""
    return bytes(each & (traits | without) == traits for each in range(256))


_IS_WORD, _IS_NOT_X, _IS_IRREGULAR = map(_having, (_WORD, _NOT_X, _IRREGULAR))
_IS_ALPHA = _having(_WORD, without=_NOT_ALPHA)
_IS_LOWER = _having(_LOWER, without=_UPPER | _NOT_ALPHA)
_IS_UPPER = _having(_UPPER, without=_LOWER | _NOT_ALPHA)


class _Spellings(dict[int, str]):
    """A table for `str.translate`, filled in as characters are met."""

    def __init__(self, spell: Callable[[str], str]) -> None:
        self._spell = spell

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._spell(chr(code)))


# Folded twice, since a decomposition may bring a capital: "№" gives "No".
_LETTERS = _Spellings(lambda each: "".join(filter(str.isalnum, folded(folded(each)))))
_WORDS = _Spellings(lambda each: spelling(each) if is_token_character(each) else " ")
_BARE = _Spellings(lambda each: "" if each.isspace() else spelling(each) or each)


def spelling(word: str) -> str:
    """The letters and digits, in lower case and without accents."""
    return word.lower() if word.isascii() and word.isalnum() else word.translate(_LETTERS)


def spelled_words(text: str) -> list[str]:
    """The spelling of each word, as `Units` has them."""
    return text.translate(_WORDS).split()


def bare(text: str) -> str:
    """The spelling of the words and the signs among them, without spaces."""
    return text.translate(_BARE)


class Units:
    """The tokens that are scored, and each run of one other sign, in reading order.

    Words that are spelled alike have the same number, a 64-bit hash, and so have runs of one sign.
    """

    def __init__(self, text: str) -> None:
        padded = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), "<u4")
        codes = padded.astype(np.intp)
        kinds = _KINDS.take(codes)
        if np.count_nonzero(kinds) < len(kinds):
            for code in set(codes[kinds == 0].tolist()):
                _learn(code)
            kinds = _KINDS.take(codes)
        previous, kinds, codes = kinds[:-1], kinds[1:], codes[1:]
        edges = (kinds != previous).nonzero()[0]
        runs = (kinds.take(edges) != _SPACE).nonzero()[0]
        starts, ends = edges.take(runs), edges[1:].take(runs)

        # Each letter times the base to the power of its place, first in the text, then in its word.
        letters = _LETTER_SUMS.take(codes)
        self._letter_sum = np.add.reduce(letters)
        powers, inverses = _powers(max(len(codes).bit_length(), _FEWEST_BITS))
        letters *= powers[: len(codes)]
        numbers = np.add.reduceat(letters, starts)
        numbers *= inverses.take(starts)
        numbers += kinds.take(starts)
        traits = np.bitwise_or.reduceat(_TRAITS.take(codes), starts)
        sizes = ends - starts
        if 1 in (irregular := traits.tobytes().translate(_IS_IRREGULAR)):
            for index in np.frombuffer(irregular, np.bool_).nonzero()[0].tolist():
                key = spelling(text[starts[index] : ends[index]])
                numbers[index], sizes[index] = _number(key), len(key)
            starts, ends, numbers, traits, sizes = (
                each[sizes > 0] for each in (starts, ends, numbers, traits, sizes)
            )

        self.text = text
        self.numbers = array("Q", numbers.tobytes())
        self._vocabulary: set[int] = set()
        # A word's size is that of its spelling.
        self.starts, self.ends, self.sizes = starts.data, ends.data, sizes.data
        self._traits, self._previous_kinds = traits, previous
        self.is_word = traits.tobytes().translate(_IS_WORD)
        # The words that are more than a row of X.
        self.is_legible = traits.tobytes().translate(_IS_NOT_X)

    def __len__(self) -> int:
        return len(self.numbers)

    def __contains__(self, key: str) -> bool:
        """Whether some word has this spelling."""
        self._vocabulary = self._vocabulary or set(self.numbers)
        return _number(key) in self._vocabulary

    def has_the_letters_of(self, other: "Units") -> bool:
        return self._letter_sum == other._letter_sum and self._letters() == other._letters()

    def _letters(self) -> str:
        return "".join(spelled_words(self.text))

    def written(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def between(self, before: int, after: int) -> str:
        """The text between two units. -1 and the length stand for the text's edges."""
        start = self.ends[before] if before >= 0 else 0
        return self.text[start : self.starts[after] if after < len(self.numbers) else None]

    def spaces(self, units: range) -> list[int]:
        """Count the spaces between each of these units and the next."""
        ends, starts = (
            self.ends[units.start : units.stop],
            self.starts[units.start + 1 : units.stop],
        )
        return list(map(self.text.count, repeat(" "), ends, starts))

    def long_words(self) -> tuple[bytes, bytes, bytes]:
        """Mark the words of five letters or more after a space: all, in lower case, in capitals."""
        is_long = np.asarray(self.sizes) >= _SHORTEST_ORDINARY
        is_long &= self._previous_kinds.take(self.starts) == _SPACE
        traits = (self._traits * is_long).tobytes()
        return traits.translate(_IS_ALPHA), traits.translate(_IS_LOWER), traits.translate(_IS_UPPER)


def _learn(code: int) -> None:
    character = chr(code)
    if not is_token_character(character):
        _KINDS[code] = _SPACE if character.isspace() else _SIGN + code
        return
    letters = spelling(character)
    _LETTER_SUMS[code] = sum(map(ord, letters))
    _TRAITS[code] = (
        _WORD
        + _NOT_X * (character != "X")
        + _NOT_ALPHA * (not f"a{letters}".isalpha())
        + _LOWER * (not f"A{character}".isupper())
        + _UPPER * (not f"a{character}".islower())
        + _IRREGULAR * (len(letters) != 1)
    )
    # Last, since another thread takes it to mean that the rest is there.
    _KINDS[code] = _LETTER


@lru_cache(maxsize=4096)
def _number(key: str) -> int:
    number = 0
    for letter in reversed(key):
        number = (number + ord(letter)) * _BASE % _MODULUS
    return (number + _LETTER) % _MODULUS


@lru_cache(maxsize=4)
def _powers(bits: int) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """The base's powers from the first, and what brings each back to the first."""
    powers = np.full(2**bits, _BASE, np.uint64).cumprod()
    return powers, np.full(2**bits, pow(_BASE, -1, _MODULUS), np.uint64).cumprod() * np.uint64(
        _BASE
    )
