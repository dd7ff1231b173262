"""What general Spanish text says of a word: its meaning, and how it is usually capitalized.

A word gets the same values however a note writes it, so they hold in a note in capitals.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.hashing import KeyIndex, Keys

# The entry of every word that the table lacks, and the class of a spelling that is not in use.
UNKNOWN = 0
# Stored values are whole numbers, this many to the unit.
SCALE = 64


@dataclass(frozen=True)
class WordVectors:
    # The sorted keys of plain words. The entry of key `i` is `i + 1`.
    keys: Keys
    # For each entry, the class of the word in lower case, and with a capital.
    classes: NDArray[np.uint16]
    # For each entry, how common the word is in lower case, with a capital, and in capitals.
    usage: NDArray[np.int8]
    # One vector a class. Words of like meaning share a class.
    table: NDArray[np.int8]

    @classmethod
    def none(cls) -> "WordVectors":
        """The vectors of a model in format 1, which have no width."""
        return cls(
            np.zeros(0, np.uint32),
            np.zeros((1, 0), np.uint16),
            np.zeros((1, 0), np.int8),
            np.zeros((1, 0), np.int8),
        )

    @property
    def width(self) -> int:
        return int(self.classes.shape[1] * self.table.shape[1] + self.usage.shape[1])

    def entries(self, words: Keys) -> NDArray[np.int32]:
        places, known = self._index.find(words)
        return np.where(known, places + 1, UNKNOWN).astype(np.int32)

    def columns(self, entries: NDArray[np.int32]) -> NDArray[np.float32]:
        """One row of `width` values for each entry."""
        meanings = self.table.take(self.classes.take(entries, axis=0), axis=0)
        values = np.hstack((meanings.reshape(len(entries), -1), self.usage.take(entries, axis=0)))
        return np.multiply(values, 1 / SCALE, dtype=np.float32)

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)
