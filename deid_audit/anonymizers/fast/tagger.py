"""A trained tagger, which takes texts through its features, network and decoding."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.base import Scored
from deid_audit.anonymizers.fast.crf import OUTSIDE, marginals, update_marginals
from deid_audit.anonymizers.fast.decoding import decode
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
from deid_audit.anonymizers.fast.network import Floats, Network
from deid_audit.anonymizers.fast.pieces import split
from deid_audit.anonymizers.fast.windows import WINDOW, Window, joined, windows_of

# Pieces that go through the network at once: few enough to stay in the processor's cache.
BLOCK = 1_024
# The most texts that take each step together, while its code and tables are in that cache.
_GROUP = 32
# A mention is in doubt where its probability of being outside any identifier lies between these.
_DOUBT, _CERTAIN = 0.1, 0.999
# In log-odds, for a doubtful mention of a word that is sure elsewhere in its note.
_REPEAT_BONUS = 4.0


@dataclass
class _LongNote:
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
                results += (scored for scored, _ in self._score_together(group, threshold))
        return results

    def _score_in_windows(self, text: str, threshold: float | None) -> Scored:
        windows, lower_case = [], np.zeros(0, np.uint32)
        for window, pieces in windows_of(text):
            windows.append(window)
            found = lower_case_words(pieces.words[window.own_pieces(pieces)])
            lower_case = np.union1d(lower_case, found)
        note = _LongNote(lower_case)

        def read(window: Window) -> tuple[Scored, Keys]:
            return self._score_together([window.text], threshold, note, window)[0]

        first_reading = [*map(read, windows)]
        # A word that was in doubt at the first reading may have turned out sure further on.
        results = [
            scored if note.sure.isdisjoint(in_doubt.tolist()) else read(window)[0]
            for window, (scored, in_doubt) in zip(windows, first_reading, strict=True)
        ]
        return joined(windows, results, whole_tokens=threshold is not None)

    def _score_together(
        self,
        texts: Sequence[str],
        threshold: float | None,
        note: _LongNote | None = None,
        window: Window | None = None,
    ) -> list[tuple[Scored, Keys]]:
        """For whole notes, or one window of a long one: results, and the mentions left in doubt."""
        pieces = [*map(split, texts)]
        lower_case = note.lower_case if note else None
        own = window.own_pieces(pieces[0]) if window else slice(None)
        features = [extract(each, self.lexicon, lower_case) for each in pieces]
        rows = [embedding_rows(each.keys, self._index) for each in features]
        scores = [*map(self._scores, rows, features)]
        solved = [
            self._marginals(*each, note.sure if note else set(), own)
            for each in zip(scores, rows, features, strict=True)
        ]
        return [
            (decode(text, its_pieces, tags, self.labels, self.temperature, threshold), in_doubt)
            for text, its_pieces, (tags, in_doubt) in zip(texts, pieces, solved, strict=True)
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
        """Each piece's score for each tag."""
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
