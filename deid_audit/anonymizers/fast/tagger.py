"""A trained tagger: from a text to its pieces' tag probabilities, and from those to spans."""

from collections.abc import Iterable, Iterator, Sequence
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
# The most texts that take each step together, while its code and tables are in that cache.
_GROUP = 32
# Bounds on the probability of being outside any identifier, and a bonus in log-odds.
_DOUBT, _CERTAIN, _REPEAT_BONUS = 0.1, 0.999, 4.0

# Without a threshold, a piece is hidden from this probability up.
_LIKELY = 0.5


@dataclass
class _Known:
    """What the whole of a long note says about its words."""

    lower_case: Keys
    # The mentions of names and long numbers that are sure somewhere.
    sure: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Tagger:
    labels: tuple[str, ...]
    lexicon: Lexicon
    # The sorted keys of the features that have an embedding.
    vocabulary: Keys
    network: Network
    # Divides the log-odds of being sensitive, since a network is too sure. No decision changes.
    temperature: float = 1.0

    def score(self, text: str, threshold: float | None = None) -> Scored:
        return self.score_all([text], threshold)[0]

    def score_all(self, texts: Iterable[str], threshold: float | None = None) -> list[Scored]:
        """The same as `score` for each text, in less time."""
        results: list[Scored] = []
        for group in _groups(texts):
            if len(group[0]) > WINDOW:
                results.append(self._score_in_windows(group[0], threshold))
            else:
                results += (scored for scored, _ in self._score(group, threshold))
        return results

    def tag_probabilities(self, pieces: Pieces) -> Floats:
        [(tags, _)] = self._tags([pieces])
        return tags

    def _score_in_windows(self, text: str, threshold: float | None) -> Scored:
        windows, lower_case = [], np.zeros(0, np.uint32)
        for window, pieces in windows_of(text):
            windows.append(window)
            found = lower_case_words(pieces.words[window.own_pieces(pieces)])
            lower_case = np.union1d(lower_case, found)
        known = _Known(lower_case)

        def read(window: Window) -> tuple[Scored, Keys]:
            return self._score([window.text], threshold, known, window)[0]

        # A word that was in doubt at the first reading may have turned out sure further on.
        results = [
            scored if known.sure.isdisjoint(in_doubt.tolist()) else read(window)[0]
            for window, (scored, in_doubt) in zip(windows, [*map(read, windows)], strict=True)
        ]
        return joined(windows, results, whole_tokens=threshold is not None)

    def _score(
        self,
        texts: Sequence[str],
        threshold: float | None,
        known: _Known | None = None,
        window: Window | None = None,
    ) -> list[tuple[Scored, Keys]]:
        all_pieces = [*map(split, texts)]
        found = zip(texts, all_pieces, self._tags(all_pieces, known, window), strict=True)
        return [
            (decode(text, pieces, tags, self, threshold), in_doubt)
            for text, pieces, (tags, in_doubt) in found
        ]

    def _tags(
        self, texts: Sequence[Pieces], known: _Known | None = None, window: Window | None = None
    ) -> list[tuple[Floats, Keys]]:
        """For whole notes, or one window: tag probabilities, and the mentions left in doubt."""
        lower_case = known.lower_case if known else None
        own = window.own_pieces(texts[0]) if window else slice(None)
        features = [extract(pieces, self.lexicon, lower_case) for pieces in texts]
        rows = [embedding_rows(each.keys, self._index) for each in features]
        scores = [*map(self._scores, rows, features)]
        return [
            self._marginals(*each, known.sure if known else set(), own)
            for each in zip(scores, rows, features, strict=True)
        ]

    def _marginals(
        self,
        scores: Floats,
        rows: NDArray[np.integer],
        features: Features,
        sure: set[int],
        own: slice,
    ) -> tuple[Floats, Keys]:
        """Solve the CRF, with a bonus for doubtful mentions of what is sure somewhere else.

        The names and long numbers that are sure among the `own` pieces are added to `sure`.
        """
        tags = marginals(scores, self.network.transitions)
        mentions, outside = features.mentions, tags[:, OUTSIDE]
        is_name = (rows[:, 0] < len(SLOTS)) | (features.flags % (1 << NAME_LISTS) > 0)
        is_sure = (outside < _DOUBT) & (is_name | features.is_number)
        sure.update(mentions[own][is_sure[own]].tolist())
        doubtful = ((outside >= _DOUBT) & (outside < _CERTAIN) & (mentions > 0)).nonzero()[0]
        repeats = np.array([each in sure for each in mentions[doubtful].tolist()], np.bool_)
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


def _groups(texts: Iterable[str]) -> Iterator[list[str]]:
    """Runs of texts that fit in a window together. A longer text stands alone."""
    group: list[str] = []
    for text in texts:
        if group and (len(group) == _GROUP or sum(map(len, group)) + len(text) > WINDOW):
            yield group
            group = []
        group.append(text)
    if group:
        yield group


def embedding_rows(keys: Keys, vocabulary: Keys | KeyIndex) -> NDArray[np.integer]:
    """The first rows, one a slot, stand for a value that training did not see."""
    places, known = (
        vocabulary.find(keys) if isinstance(vocabulary, KeyIndex) else find(vocabulary, keys)
    )
    return np.where(known, places + len(SLOTS), np.arange(len(SLOTS), dtype=np.int32))


def decode(
    text: str, pieces: Pieces, tags: Floats, tagger: Tagger, threshold: float | None
) -> Scored:
    """Make spans and token probabilities. A token's probability is that of its likeliest piece."""
    inside = tags[:, 1:] @ np.ones(tags.shape[1] - 1, tags.dtype)
    odds = np.power((inside, tags[:, OUTSIDE]), 1 / tagger.temperature, dtype=np.float64)
    sensitive = odds[0] / (odds[0] + odds[1])
    starts, ends = token_bounds(text)
    owners = np.searchsorted(ends, pieces.starts, side="right")
    in_token = np.append(starts, len(text) + 1)[owners] < pieces.ends
    probabilities = np.zeros(len(starts))
    np.maximum.at(probabilities, owners[in_token], sensitive[in_token])
    if threshold is not None:
        sensitive[in_token] = probabilities[owners[in_token]]
    hidden = sensitive >= (_LIKELY if threshold is None else threshold)
    return Scored(_spans(pieces, tags, hidden, in_token, tagger.labels), probabilities)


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
