"""A trained tagger: from a text to its pieces' tag probabilities, and from those to spans."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.base import Scored
from deid_audit.anonymizers.fast.features import (
    OWN_SLOTS,
    SLOTS,
    Features,
    dense_inputs,
    extract,
    lower_case_words,
)
from deid_audit.anonymizers.fast.hashing import KeyIndex, Keys, find
from deid_audit.anonymizers.fast.lexicon import NAME_LISTS, Lexicon
from deid_audit.anonymizers.fast.network import (
    OUTSIDE,
    Floats,
    Network,
    marginals,
    update_marginals,
)
from deid_audit.anonymizers.fast.pieces import LINE_BREAK, Pieces, split
from deid_audit.anonymizers.fast.windows import WINDOW, Window, joined, windows_of
from deid_audit.core import Span, token_bounds

# Pieces that go through the network at once: few enough to stay in the processor's cache.
BLOCK = 1_024
# Bounds on the probability of being outside any identifier, and a bonus in log-odds.
_DOUBT, _CERTAIN, _REPEAT_BONUS = 0.1, 0.999, 4.0

# Without a threshold, a piece is hidden from this probability up.
_LIKELY = 0.5


@dataclass
class _Known:
    """What the whole of a note says about its words."""

    lower_case: Keys | None = None
    # The mentions of names and long numbers that are sure somewhere.
    sure: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Tagger:
    labels: tuple[str, ...]
    lexicon: Lexicon
    # The sorted keys of the features that have an embedding.
    vocabulary: Keys
    network: Network

    def score(self, text: str, threshold: float | None = None) -> Scored:
        if len(text) > WINDOW:
            return self._score_in_windows(text, threshold)
        return self._score(text, threshold, _Known())[0]

    def tag_probabilities(self, pieces: Pieces) -> Floats:
        return self._tags(pieces, _Known(), slice(None))[0]

    def _score_in_windows(self, text: str, threshold: float | None) -> Scored:
        windows, lower_case = [], np.zeros(0, np.uint32)
        for window, pieces in windows_of(text):
            windows.append(window)
            found = lower_case_words(pieces.words[window.own_pieces(pieces)])
            lower_case = np.union1d(lower_case, found)
        known = _Known(lower_case)
        first_readings = [self._score(each.text, threshold, known, each) for each in windows]
        # A word that was in doubt may have turned out sure further on.
        results = [
            scored
            if known.sure.isdisjoint(in_doubt.tolist())
            else self._score(window.text, threshold, known, window)[0]
            for window, (scored, in_doubt) in zip(windows, first_readings, strict=True)
        ]
        return joined(windows, results, whole_tokens=threshold is not None)

    def _score(
        self, text: str, threshold: float | None, known: _Known, window: Window | None = None
    ) -> tuple[Scored, Keys]:
        pieces = split(text)
        own = window.own_pieces(pieces) if window else slice(None)
        tags, in_doubt = self._tags(pieces, known, own)
        return decode(text, pieces, tags, self.labels, threshold), in_doubt

    def _tags(self, pieces: Pieces, known: _Known, own: slice) -> tuple[Floats, Keys]:
        """Tag probabilities, and the mentions that stay in doubt. Adds `own` to what is known."""
        features = extract(pieces, self.lexicon, known.lower_case)
        rows = embedding_rows(features.keys, self._index)
        scores = self._scores(rows, features)
        tags = marginals(scores, self.network.transitions)

        mentions, outside = features.mentions, tags[:, OUTSIDE]
        is_name = (rows[:, 0] < len(SLOTS)) | (features.flags % (1 << NAME_LISTS) > 0)
        sure = (outside < _DOUBT) & (is_name | features.is_number)
        known.sure.update(mentions[own][sure[own]].tolist())
        doubtful = ((outside >= _DOUBT) & (outside < _CERTAIN) & (mentions > 0)).nonzero()[0]
        repeats = np.array([each in known.sure for each in mentions[doubtful].tolist()], np.bool_)
        if repeats.any():
            scores[doubtful[repeats], OUTSIDE] -= _REPEAT_BONUS
            update_marginals(tags, scores, self.network.transitions, doubtful[repeats].tolist())
        return tags, mentions[doubtful[~repeats]]

    def _scores(self, rows: NDArray[np.integer], features: Features) -> Floats:
        network, alike = self.network, features.alike
        # What a word brings by itself is summed once, however often the word comes.
        samples = np.zeros(alike.max() + 1, np.intp)
        samples[alike] = np.arange(len(alike))
        dense = dense_inputs(features.flags[samples], features.entries[samples], self.lexicon)
        words = network.with_embeddings(dense @ network.projection, rows[samples, :OWN_SLOTS])
        blocks = []
        for first in range(0, len(rows), BLOCK):
            start = max(first - network.reach, 0)
            seen = slice(start, first + BLOCK + network.reach)
            state = network.with_embeddings(words.take(alike[seen], axis=0), rows[seen, OWN_SLOTS:])
            blocks.append(network.convolved(state)[first - start :][:BLOCK])
        return np.concatenate(blocks)

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.vocabulary)


def embedding_rows(keys: Keys, vocabulary: Keys | KeyIndex) -> NDArray[np.integer]:
    """The first rows, one a slot, stand for a value that training did not see."""
    places, known = (
        vocabulary.find(keys) if isinstance(vocabulary, KeyIndex) else find(vocabulary, keys)
    )
    return np.where(known, places + len(SLOTS), np.arange(len(SLOTS), dtype=np.int32))


def decode(
    text: str, pieces: Pieces, tags: Floats, labels: tuple[str, ...], threshold: float | None
) -> Scored:
    """Make spans and token probabilities. A token's probability is that of its likeliest piece."""
    sensitive = np.minimum(tags[:, 1:] @ np.ones(2 * len(labels), tags.dtype), 1, dtype=np.float64)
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
    indices = hidden.nonzero()[0]
    if not len(indices):
        return []
    chosen = tags[indices]
    begins, goes_on = chosen[:, 1::2], chosen[:, 2::2]
    opens = np.ones(len(indices) + 1, np.bool_)
    opens[1:-1] = (begins.sum(axis=1) > goes_on.sum(axis=1))[1:] | (indices[1:] - indices[:-1] > 1)
    runs = opens[:-1].nonzero()[0]
    # Signs alone identify nobody.
    kept = np.logical_or.reduceat(in_token[indices], runs)
    firsts, lasts = indices[runs][kept], indices[opens[1:]][kept]
    is_break = pieces.are(LINE_BREAK)
    starts, ends = pieces.starts[firsts + is_break[firsts]], pieces.ends[lasts - is_break[lasts]]
    best = np.add.reduceat(begins + goes_on, runs)[kept].argmax(axis=1)
    return [
        Span(start, end, labels[label])
        for start, end, label in zip(starts.tolist(), ends.tolist(), best.tolist(), strict=True)
    ]
