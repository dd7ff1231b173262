"""A trained tagger: from a text to what it believes about each piece."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.crf import OUTSIDE, marginals
from deid_audit.anonymizers.fast.features import SLOTS, extract
from deid_audit.anonymizers.fast.hashing import Keys, find, plain
from deid_audit.anonymizers.fast.lexicon import NAME_LISTS, Lexicon
from deid_audit.anonymizers.fast.network import Floats, Network
from deid_audit.anonymizers.fast.pieces import Pieces

# Pieces that go through the network at once, which bounds its memory on a long note.
BLOCK = 4_096
# Bounds on the probability of being outside any identifier, and a bonus in log-odds.
_DOUBT, _CERTAIN, _REPEAT_BONUS = 0.1, 0.999, 4.0


@dataclass(frozen=True)
class Tagger:
    labels: tuple[str, ...]
    lexicon: Lexicon
    # The sorted keys of the features that have an embedding.
    vocabulary: Keys
    network: Network

    def tag_probabilities(self, pieces: Pieces) -> Floats:
        features = extract(pieces, self.lexicon)
        rows = embedding_rows(features.keys, self.vocabulary)
        scores = np.empty((len(pieces), len(self.network.transitions)), np.float32)
        for first in range(0, len(pieces), BLOCK):
            start = max(first - self.network.reach, 0)
            seen = slice(start, first + BLOCK + self.network.reach)
            block = self.network.scores(rows[seen], features.flags[seen])
            scores[first : first + BLOCK] = block[first - start :][:BLOCK]
        tags = marginals(scores, self.network.transitions)
        distinctive = (rows[:, 0] < len(SLOTS)) | (features.flags % (1 << NAME_LISTS) > 0)
        if repeats := _repeats(pieces, tags[:, OUTSIDE], distinctive):
            scores[repeats, OUTSIDE] -= _REPEAT_BONUS
            tags = marginals(scores, self.network.transitions)
        return tags


def _repeats(pieces: Pieces, outside: Floats, distinctive: NDArray[np.bool_]) -> list[int]:
    """The doubtful mentions of names and long numbers that are sure somewhere else in the note."""
    sure = {
        word
        for index in np.flatnonzero(outside < _DOUBT).tolist()
        if len(word := plain(pieces.words[index])) >= (5 if word.isdigit() else 3)
        and (distinctive[index] or word.isdigit())
    }
    doubtful = np.flatnonzero((outside >= _DOUBT) & (outside < _CERTAIN)).tolist()
    return [index for index in doubtful if plain(pieces.words[index]) in sure]


def embedding_rows(keys: Keys, vocabulary: Keys) -> NDArray[np.intp]:
    """The first rows, one a slot, stand for a value that training did not see."""
    places, known = find(vocabulary, keys)
    return np.where(known, places + len(SLOTS), np.arange(len(SLOTS)))
