"""Word lists as hashes. They are stored with the model, so no library release can change them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.hashing import KeyIndex, Keys, combined, key, plain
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
        # Row `extra` has the phrase of that many more words which starts at each word.
        phrases = np.zeros((_LONGEST_ENTRY, len(words)), np.uint32)
        phrases[0] = words
        for extra in range(1, _LONGEST_ENTRY):
            phrases[extra, :-extra] = combined(phrases[extra - 1, :-extra], words[extra:])
        places, known = self._index.find(phrases)
        found = np.zeros(phrases.shape, np.uint16)
        found[known] = self.lists[places[known]]
        in_phrase, covering = np.zeros((2, len(words)), np.uint16)
        for extra in range(_LONGEST_ENTRY - 1, 0, -1):
            covering[:-extra] |= found[extra, :-extra]
            in_phrase[extra:] |= covering[:-extra]
        return found[0], in_phrase | covering

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)
