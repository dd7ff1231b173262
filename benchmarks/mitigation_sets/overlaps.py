"""How much of some test notes also stands in training notes. Case and accents are ignored."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from benchmarks.trial_sets import NAMES
from deid_audit.core import Note, folded
from deid_audit.identifiers import PARTICLES
from deid_audit.training.augmentation.extra_notes import parts_of

Words = tuple[str, ...]

_RUN = 6
# Stands for an identifier. The pattern of a word matches it.
_MASK = "_"
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_folded = cache(folded)


def overlap(test_notes: Sequence[Note], training_notes: Iterable[Note]) -> dict[str, float]:
    """The share of each thing in the test notes that the training notes also hold.

    Every mention counts. `whole names` and `other identifiers` must be the text of a training
    span. `name words`, less initials and particles, may stand anywhere. `sentences` are those that
    share a run of six words, with each identifier masked as one word. A share of nothing is NaN.
    """
    names = [words for note in test_notes for label, words in _spans(note) if label in NAMES]
    others = [words for note in test_notes for label, words in _spans(note) if label not in NAMES]
    name_words = [
        word for name in names for word in name if len(word) > 1 and word not in PARTICLES
    ]
    sentences = [
        set(_runs(words))
        for note in test_notes
        for sentence in _SENTENCE_END.split(_masked(note))
        if (words := _words(sentence))
    ]
    wanted = set().union(*sentences)
    spans: set[Words] = set()
    vocabulary: set[str] = set()
    runs: set[Words] = set()
    for note in training_notes:
        spans.update(words for _, words in _spans(note))
        vocabulary.update(_words(note.text))
        runs.update(wanted.intersection(_runs(_words(_masked(note)))))
    return {
        "whole names": _share([name in spans for name in names]),
        "name words": _share([word in vocabulary for word in name_words]),
        "other identifiers": _share([other in spans for other in others]),
        "sentences": _share([not runs.isdisjoint(sentence) for sentence in sentences]),
    }


def _words(text: str) -> Words:
    return tuple(map(_folded, re.findall(r"\w+", text)))


def _spans(note: Note) -> list[tuple[str, Words]]:
    return [(span.label, _words(note.text[span.start : span.end])) for span in note.spans]


def _masked(note: Note) -> str:
    return "".join(f" {_MASK} " if part.label else part.text for part in parts_of(note))


def _runs(words: Words) -> Iterator[Words]:
    return zip(*(words[start:] for start in range(_RUN)), strict=False)


def _share(found: Sequence[bool]) -> float:
    return sum(found) / len(found) if found else float("nan")
