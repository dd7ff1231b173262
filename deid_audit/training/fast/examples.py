"""Training notes as flat arrays, and the batches that are drawn from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.crf import OUTSIDE
from deid_audit.anonymizers.fast.features import SLOTS, dense_inputs, extract
from deid_audit.anonymizers.fast.hashing import Keys
from deid_audit.anonymizers.fast.lexicon import Lexicon
from deid_audit.anonymizers.fast.network import Floats
from deid_audit.anonymizers.fast.pieces import JOINED, LINE_BREAK, Pieces, split
from deid_audit.anonymizers.fast.tagger import embedding_rows
from deid_audit.anonymizers.fast.vectors import UNKNOWN
from deid_audit.core import Note

# A feature of fewer notes gets no embedding, and its hash is not stored.
_FEWEST_NOTES = 3
# The commonest are kept, which bounds a model's size.
_MOST_FEATURES = 60_000
# Notes are shuffled in passages that end with a line or a sentence.
_SHORTEST_PASSAGE, _LONGEST_PASSAGE = 40, 200

_WORD, _FIELD, _CHUNK = (SLOTS.index(slot) for slot in ("word", "field", "chunk"))
_AFFIXES = [index for index, slot in enumerate(SLOTS) if slot.startswith(("prefix", "suffix"))]


@dataclass(frozen=True)
class Batch:
    rows: NDArray[np.intp]
    dense: Floats
    tags: NDArray[np.intp]


class Examples:
    """Without a `vocabulary`, it is made of the features that several of the notes have."""

    def __init__(
        self,
        notes: Sequence[Note],
        labels: Sequence[str],
        lexicon: Lexicon,
        vocabulary: Keys | None = None,
    ) -> None:
        self._lexicon = lexicon
        keys, flags, entries, tags = [], [], [], []
        passages: list[int] = []
        for note in notes:
            pieces = split(note.text)
            features = extract(pieces, lexicon)
            keys.append(features.keys)
            flags.append(features.flags)
            entries.append(features.entries)
            tags.append(gold_tags(note, pieces, labels))
            passages += _passage_lengths(pieces, tags[-1])
        self.vocabulary = _common(keys) if vocabulary is None else vocabulary
        self.rows = np.concatenate(
            [embedding_rows(each, self.vocabulary).astype(np.int32) for each in keys]
        )
        self.flags, self.tags = np.concatenate(flags), np.concatenate(tags)
        self.entries = np.concatenate(entries)
        self.lengths = np.array(passages)
        self.firsts = np.cumsum(self.lengths) - self.lengths
        self.has_identifier = np.add.reduceat(self.tags, self.firsts) > 0
        self._word_dropout_rate = self._word_dropout_rates()

    def shuffled(self, passages: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.intp]:
        """The indices of these passages' pieces, the passages in a random order."""
        order = rng.permutation(passages)
        lengths = self.lengths[order]
        shifts = self.firsts[order] - (np.cumsum(lengths) - lengths)
        places: NDArray[np.intp] = np.repeat(shifts, lengths) + np.arange(lengths.sum())
        return places

    def batch(self, places: NDArray[np.intp], rng: np.random.Generator) -> Batch:
        """Make a batch with word dropout, so that context and shape must do the work."""
        rows, flags = self.rows[places].astype(np.intp), self.flags[places]
        rate = self._word_dropout_rate[places]
        unseen = rng.random(len(places)) < rate
        rows[unseen, _WORD] = _WORD
        for slot in _AFFIXES:
            draw = rng.random(len(places))
            rows[unseen & (draw < 0.3), slot] = slot
            # A name may well start or end like an ordinary word.
            misleading = np.flatnonzero(unseen & (draw > 0.85))
            rows[misleading, slot] = rng.choice(rows[:, slot], len(misleading))
        flags[unseen & (rng.random(len(places)) < 0.5)] = 0
        entries = self.entries[places]
        entries[unseen & (rng.random(len(places)) < 0.3)] = UNKNOWN
        # And it may be one: `Dia` and `Pastor` are surnames.
        misleading = np.flatnonzero(unseen & (rng.random(len(places)) < 0.15))
        entries[misleading] = rng.choice(entries, len(misleading))
        for slot in (_FIELD, _CHUNK):
            rows[np.repeat(rng.random(len(places) // 16) < 0.1, 16), slot] = slot
        return Batch(rows, dense_inputs(flags, entries, self._lexicon), self.tags[places])

    def _word_dropout_rates(self) -> NDArray[np.float32]:
        """Drop rare words often, and those of identifiers more often than the rest."""
        words = self.rows[:, _WORD]
        times = np.bincount(words)[words] * (words != _WORD)
        scale = len(words) / 250_000
        half_at = np.where(self.tags == OUTSIDE, 3, 12) * max(scale, 0.05)
        return np.asarray(0.02 + 0.6 * half_at / (half_at + times), np.float32)


def _common(keys: Sequence[Keys]) -> Keys:
    seen, in_notes = np.unique(np.concatenate([*map(np.unique, keys)]), return_counts=True)
    too_rare = np.sort(in_notes)[-_MOST_FEATURES - 1] if len(seen) > _MOST_FEATURES else 0
    common: Keys = seen[in_notes >= max(min(_FEWEST_NOTES, len(keys)), too_rare + 1)]
    return common


def gold_tags(note: Note, pieces: Pieces, labels: Sequence[str]) -> NDArray[np.intp]:
    """Tag each piece. Of two spans that overlap, the earlier or longer one stays whole."""
    tags = np.full(len(pieces), OUTSIDE, np.intp)
    taken = 1
    for span in sorted(note.spans, key=lambda span: (span.start, -span.end)):
        first = max(int(np.searchsorted(pieces.ends, span.start, side="right")), taken)
        end = min(int(np.searchsorted(pieces.starts, span.end)), len(pieces) - 1)
        if first < end:
            begins = 2 * labels.index(span.label) + 1
            tags[first], tags[first + 1 : end] = begins, begins + 1
            taken = end
    return tags


def _passage_lengths(pieces: Pieces, tags: NDArray[np.intp]) -> Iterator[int]:
    first = 0
    for index, (word, tag) in enumerate(zip(pieces.words[:-2], tags.tolist(), strict=False)):
        length = index + 1 - first
        if length < _SHORTEST_PASSAGE or tag != OUTSIDE:
            continue
        full_stop = word == "." and pieces.gaps[index + 1] != JOINED
        ends_sentence = full_stop and len(pieces.words[index - 1]) > 4 and not tags[index + 1]
        if word == LINE_BREAK or ends_sentence or length >= _LONGEST_PASSAGE:
            yield length
            first = index + 1
    yield len(pieces) - first
