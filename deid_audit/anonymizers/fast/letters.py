"""How much a word is spelt like a name, which helps with names that no list holds."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.hashing import Keys, combined, plain

TABLE_SIZE = 1 << 16
# Log-odds are stored as whole numbers, this many to the unit.
_SCALE = 16
_LEVELS = np.array([-1.5, -1.0, -0.6, -0.3, 0.0, 0.3, 0.6, 1.0, 1.5, 2.2]) * _SCALE
_EDGE = " "


def odds_table(names: Iterable[str], others: Iterable[str]) -> NDArray[np.int8]:
    """For each hashed run of three letters, the log-odds that it comes from a name."""
    shares = []
    for words in (names, others):
        runs, is_letter = _letter_runs(sorted({plain(word) for word in words}))
        counts = np.bincount(runs[is_letter], minlength=TABLE_SIZE)
        shares.append(counts / counts.sum() + 5e-6)
    odds: NDArray[np.float64] = np.log(shares[0] / shares[1]) * _SCALE
    return odds.clip(-100, 100).round().astype(np.int8)


def name_likeness(words: Sequence[str], table: NDArray[np.int8]) -> NDArray[np.intp]:
    """For each plain word of letters alone, the level of its letter runs' mean log-odds."""
    runs, is_letter = _letter_runs(words)
    sizes = np.fromiter(map(len, words), np.intp, len(words))
    firsts = (sizes + 1).cumsum() - (sizes + 1)
    totals = np.add.reduceat(table.take(runs) * is_letter, firsts, dtype=np.intp)
    means: NDArray[np.float64] = totals / np.maximum(sizes, 1)
    return np.searchsorted(_LEVELS, means)


def _letter_runs(words: Sequence[str]) -> tuple[Keys, NDArray[np.bool_]]:
    """Each character with its two neighbours, and whether it is not the edge after a word."""
    text = _EDGE + _EDGE.join(words) + 2 * _EDGE
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    # The last step only stirs the bits.
    runs = combined(combined(combined(codes[:-2], codes[1:-1]), codes[2:]), codes[:1])
    return runs & np.uint32(TABLE_SIZE - 1), codes[1:-1] != ord(_EDGE)
