"""The hashes that stand for words and features in a stored model. Changing them breaks it."""

import unicodedata
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint32]

# Arrays, which NumPy takes up more quickly than scalars.
_STIR, _SHIFT, _ONE = (np.array(each, np.uint32) for each in (0x9E3779B1, 15, 1))
_CLASH = -1
_SAME_SIGN = str.maketrans("‐‑‒–—−’‘´`“”«»°│¦", "------''''\"\"\"\"o||")


def plain(word: str) -> str:
    """Without case, accents, invisible characters or typographic variants."""
    if word.isascii() and word.isalnum():
        return word.lower()
    decomposed = unicodedata.normalize("NFKD", word.translate(_SAME_SIGN)).casefold()
    return "".join(each for each in decomposed if unicodedata.category(each) not in ("Mn", "Cf"))


def key(text: str) -> int:
    return crc32(text.encode("utf-8", "surrogatepass"))


def combined(first: Keys, second: NDArray[np.generic]) -> Keys:
    """A key for each ordered pair."""
    mixed = first * _STIR
    mixed ^= mixed >> _SHIFT
    mixed += second.astype(np.uint32, copy=False)
    mixed += _ONE
    return mixed


def find(known: Keys, wanted: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each wanted key stands among the sorted known ones, and whether it is there."""
    if not len(known):
        return np.zeros(wanted.shape, np.intp), np.zeros(wanted.shape, np.bool_)
    places = known.searchsorted(wanted)
    return places, known.take(places, mode="clip") == wanted


class KeyIndex:
    """A quicker `find` for keys that are searched often: a hash table, with a search on a clash."""

    def __init__(self, known: Keys) -> None:
        bits = min(len(known).bit_length() + 3, 21)
        self._known, self._shift = known, np.uint32(32 - bits)
        cells, places = self._cells(known), np.arange(len(known), dtype=np.int32)
        self._places = np.zeros(1 << bits, np.int32)
        self._places[cells] = places
        self._places[cells[self._places[cells] != places]] = _CLASH

    def find(self, wanted: Keys) -> tuple[NDArray[np.integer], NDArray[np.bool_]]:
        if not len(self._known):
            return find(self._known, wanted)
        places = self._places.take(self._cells(wanted))
        clashes = places == _CLASH
        places[clashes] = self._known.searchsorted(wanted[clashes])
        return places, self._known.take(places, mode="clip") == wanted

    def _cells(self, keys: Keys) -> Keys:
        return keys * _STIR >> self._shift
