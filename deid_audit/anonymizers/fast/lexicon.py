"""Word lists as hashes. They are stored with the model, so no library release can change them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.hashing import Keys, combined, find, key, plain
from deid_audit.anonymizers.fast.pieces import split
from deid_audit.anonymizers.fast.vectors import WordVectors

LISTS = 16
# The first lists hold people's names.
NAME_LISTS = 4
_LONGEST_ENTRY = 5


@dataclass(frozen=True)
class Lexicon:
    keys: Keys
    # For each key, one bit for each list that holds it.
    lists: NDArray[np.uint16]
    # See `letters.odds_table`.
    letter_odds: NDArray[np.int8]
    vectors: WordVectors = field(default_factory=WordVectors.none)

    @classmethod
    def of(cls, lists: Sequence[Iterable[str]], letter_odds: NDArray[np.int8]) -> "Lexicon":
        bits: defaultdict[int, int] = defaultdict(int)
        for number, entries in enumerate(lists):
            for entry in entries:
                one_word = entry.isalpha() and entry[1:].islower()
                words = [entry] if one_word else split(entry).words[1:-1]
                if 0 < len(words) <= _LONGEST_ENTRY:
                    keys = np.array([[key(plain(word))] for word in words], np.uint32)
                    bits[int(reduce(combined, keys)[0])] |= 1 << number
        ordered = sorted(bits)
        held = np.array([bits[each] for each in ordered], np.uint16)
        return cls(np.array(ordered, np.uint32), held, letter_odds)

    def matches(self, words: Keys) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
        """For each word, the lists that hold it alone, and those with a phrase that covers it."""
        in_phrase = np.zeros(len(words), np.uint16)
        phrases = words
        for extra in range(1, min(_LONGEST_ENTRY, len(words))):
            phrases = combined(phrases[:-1], words[extra:])
            found = self._lists_of(phrases)
            for offset in range(extra + 1):
                in_phrase[offset : offset + len(found)] |= found
        return self._lists_of(words), in_phrase

    def _lists_of(self, wanted: Keys) -> NDArray[np.uint16]:
        places, known = find(self.keys, wanted)
        return np.where(known, self.lists[places], np.uint16(0))
