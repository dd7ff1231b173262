"""A trained tagger: from a text to its pieces' tag probabilities, and from those to spans."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.base import Scored
from deid_audit.anonymizers.fast.features import SLOTS, dense_inputs, extract
from deid_audit.anonymizers.fast.hashing import Keys, find, plain
from deid_audit.anonymizers.fast.lexicon import NAME_LISTS, Lexicon
from deid_audit.anonymizers.fast.network import OUTSIDE, Floats, Network, marginals
from deid_audit.anonymizers.fast.pieces import LINE_BREAK, Pieces, split
from deid_audit.core import Span, token_bounds

# Pieces that go through the network at once, which bounds its memory on a long note.
BLOCK = 4_096
# Bounds on the probability of being outside any identifier, and a bonus in log-odds.
_DOUBT, _CERTAIN, _REPEAT_BONUS = 0.1, 0.999, 4.0

# Without a threshold, a piece is hidden from this probability up.
_LIKELY = 0.5


@dataclass(frozen=True)
class Tagger:
    labels: tuple[str, ...]
    lexicon: Lexicon
    # The sorted keys of the features that have an embedding.
    vocabulary: Keys
    network: Network

    def score(self, text: str, threshold: float | None = None) -> Scored:
        pieces = split(text)
        return decode(text, pieces, self.tag_probabilities(pieces), self.labels, threshold)

    def tag_probabilities(self, pieces: Pieces) -> Floats:
        features = extract(pieces, self.lexicon)
        rows = embedding_rows(features.keys, self.vocabulary)
        scores = np.empty((len(pieces), len(self.network.transitions)), np.float32)
        for first in range(0, len(pieces), BLOCK):
            start = max(first - self.network.reach, 0)
            seen = slice(start, first + BLOCK + self.network.reach)
            dense = dense_inputs(features.flags[seen], features.entries[seen], self.lexicon)
            block = self.network.scores(rows[seen], dense)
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


def decode(
    text: str, pieces: Pieces, tags: Floats, labels: tuple[str, ...], threshold: float | None
) -> Scored:
    """Make spans and token probabilities. A token's probability is that of its likeliest piece."""
    sensitive = tags[:, 1:].sum(axis=1, dtype=np.float64).clip(0, 1)
    starts, ends = token_bounds(text)
    owners = np.searchsorted(ends, pieces.starts, side="right")
    in_token = np.append(starts, len(text) + 1)[owners] < pieces.ends
    probabilities = np.zeros(len(starts))
    np.maximum.at(probabilities, owners[in_token], sensitive[in_token])
    if threshold is not None:
        sensitive[in_token] = probabilities[owners[in_token]]
    hidden = sensitive >= (_LIKELY if threshold is None else threshold)
    return Scored(_spans(pieces, tags, hidden, in_token, labels), probabilities)


def _spans(
    pieces: Pieces,
    tags: Floats,
    hidden: NDArray[np.bool_],
    in_token: NDArray[np.bool_],
    labels: tuple[str, ...],
) -> list[Span]:
    """Runs of hidden pieces, cut where a new identifier more likely begins than not."""
    begins, goes_on = tags[:, 1::2], tags[:, 2::2]
    opens = begins.sum(axis=1) > goes_on.sum(axis=1)
    runs: list[list[int]] = []
    for index in np.flatnonzero(hidden).tolist():
        if runs and runs[-1][-1] == index - 1 and not opens[index]:
            runs[-1].append(index)
        else:
            runs.append([index])
    spans = []
    for run in runs:
        # Signs alone identify nobody.
        if in_token[run].any():
            written = [index for index in run if pieces.words[index] != LINE_BREAK]
            start, end = int(pieces.starts[written[0]]), int(pieces.ends[written[-1]])
            label = labels[int((begins[run] + goes_on[run]).sum(axis=0).argmax())]
            spans.append(Span(start, end, label))
    return spans
