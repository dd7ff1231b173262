"""The hashes that stand for words and features in a stored model. Changing them breaks it."""

import unicodedata
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint32]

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
    mixed = first * np.uint32(0x9E3779B1)
    mixed ^= mixed >> np.uint32(15)
    mixed += second.astype(np.uint32, copy=False)
    mixed += np.uint32(1)
    return mixed


def find(known: Keys, wanted: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each wanted key stands among the sorted known ones, and whether it is there."""
    if not len(known):
        return np.zeros(wanted.shape, np.intp), np.zeros(wanted.shape, np.bool_)
    places = known.searchsorted(wanted)
    return places, known.take(places, mode="clip") == wanted


class KeyIndex:
    """A quicker `find` for keys that are searched often: their first bits mostly give the place."""

    def __init__(self, known: Keys) -> None:
        # The highest possible key closes the list, so that every place can be read.
        self._count, self._known = len(known), np.append(known, np.uint32(0xFFFFFFFF))
        bits = min(len(known).bit_length() + 3, 20)
        self._shift = np.uint32(32 - bits)
        counts = np.bincount(known >> self._shift, minlength=1 << bits)
        self._firsts = (counts.cumsum() - counts).astype(np.int32)

    def find(self, wanted: Keys) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        places = self._firsts.take(wanted >> self._shift)
        further = self._known.take(places) < wanted
        places[further] = self._known.searchsorted(wanted[further])
        return places, (self._known.take(places) == wanted) & (places < self._count)
