"""From a vector to a frame and a story, in the group's own passages. The vector alone decides."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from math import ceil

import numpy as np

from deid_audit.core import folded
from deid_audit.identifiers import WORD
from deid_audit.metrics import Floats
from deid_audit.mitigation.notes.embedding import unit_rows
from deid_audit.mitigation.notes.passages import (
    Outline,
    age_phrases,
    can_be_dated,
    fits_either_sex,
    unmarked_text,
)
from deid_audit.surrogates import Passage, Source, age_of

# A tagger's misses are in the few sentences of a story that hold an identifier, so a new note
# has far more of them than a real one.
_MARKED, _DATED, _PLAIN = 6, 4, 2


class StoryDecoder:
    """Decodes one cell's samples. `notes` has a row for each outline, `passages` each body's."""

    def __init__(
        self, outlines: Sequence[Outline], notes: Floats, passages: Sequence[Floats]
    ) -> None:
        self._outlines = outlines
        # All that a cell's notes share would make the same few passages match every sample.
        self._centre = notes.mean(axis=0)
        self._notes = unit_rows(notes - self._centre)
        reusable = list(enumerate(passage for each in outlines for passage in each.body))
        vectors = np.concatenate(passages)
        marked = [(row, each) for row, each in reusable if each.within(each.source.gold)]
        plain = [(row, each) for row, each in reusable if not each.within(each.source.gold)]
        phrases = [(row, phrase) for row, each in marked for phrase in age_phrases(each)]
        self._marked, self._plain, self._phrases = (
            _Pool(each, vectors) for each in (marked, plain, phrases)
        )
        self._fits_either_sex = cache(fits_either_sex)

    def decode(self, sample: Floats) -> tuple[Source, list[Passage]]:
        """Put the passages that match the sample best in the frame of the nearest note."""
        direction = sample - self._centre
        frame = self._outlines[int(np.argmax(self._notes @ direction))]
        patient = frame.source

        def fits(passage: Passage) -> bool:
            source = passage.source
            is_alike = source is patient or (patient.sex is not None and source.sex == patient.sex)
            return source.stage == patient.stage and (is_alike or self._fits_either_sex(passage))

        # A phrase takes its age from the patient's, so any will do where there is one.
        most_dated = 0 if age_of(patient) is None else _DATED
        phrases = self._phrases.best(direction, most_dated, lambda _: True, used=[])
        used = [_words(passage) for passage in (*frame.head, *frame.tail)]
        marked = self._marked.best(direction, _MARKED, fits, used)
        hosts = self._plain.best(
            direction, len(phrases), lambda p: can_be_dated(p) and fits(p), used
        )
        dated = [replace(host, phrase=phrase) for host, phrase in zip(hosts, phrases, strict=False)]
        body = [*marked, *dated, *self._plain.best(direction, _PLAIN, fits, used)]
        body.sort(key=lambda passage: passage.start / len(passage.source.note.text))
        return patient, [*frame.head, *body, *frame.tail]


class _Pool:
    """Passages to choose from. `members` gives each with its row of `vectors`."""

    def __init__(self, members: Sequence[tuple[int, Passage]], vectors: Floats) -> None:
        self._passages = [passage for _, passage in members]
        own = vectors[[row for row, _ in members]]
        self._vectors = unit_rows(own - own.mean(axis=0)) if members else own
        self._words = cache(_words)

    def best(
        self, direction: Floats, most: int, fits: Callable[[Passage], bool], used: list[set[str]]
    ) -> list[Passage]:
        """Choose up to `most` passages that fit, the nearest to `direction` first.

        None is a near copy of one in `used`, which gains their words: a corpus written on
        templates has near copies of each.
        """
        # With all of a small pool in every note, there would be nothing left to decide.
        wanted = min(most, ceil(len(self._passages) / 2))
        chosen: list[Passage] = []
        for index in np.argsort(-(self._vectors @ direction), kind="stable"):
            if len(chosen) == wanted:
                break
            passage = self._passages[index]
            words = self._words(passage)
            is_new = all(2 * len(words & other) <= len(words | other) for other in used)
            if is_new and fits(passage):
                chosen.append(passage)
                used.append(words)
        return chosen


def _words(passage: Passage) -> set[str]:
    return set(WORD.findall(folded(unmarked_text(passage))))
