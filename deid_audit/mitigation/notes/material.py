"""New material for a group's notes: sentences that its own notes do not have.

Recombining a few notes teaches a tagger nothing that it had not seen. So each sample is offered
sentences from four sources, more than it needs, and takes those that match it best.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from random import Random

import numpy as np

from deid_audit.core import Note
from deid_audit.identifiers import kind_of, read_mention
from deid_audit.metrics import Floats
from deid_audit.mitigation.notes.embedding import Embedding, unit_rows
from deid_audit.mitigation.notes.group_identifiers import GroupIdentifiers
from deid_audit.mitigation.notes.passages import is_prose, sentences_of
from deid_audit.surrogates import Passage, Rewriter, Source, Text, text_and_spans
from deid_audit.training.augmentation import Composer, plain_sentences, with_new_names

# Each source's share of a note's new sentences, where that source has any.
_TEMPLATES, _OWN, _BORROWED, _UNANNOTATED = 0.7, 0.1, 0.2, 0.3
# This many sentences are written for each that is taken.
_OFFERED = 3
# A note draws on few real ones, since it is lost when any of them is held out later.
_DONORS = 2
# Of the identifiers in a template, the share that become the group's.
_PUT_IN = 0.35


@dataclass(frozen=True, repr=False)
class Offer:
    """The sentences that one source offers a sample, and how many of them it takes."""

    sentences: list[list[Text]]
    taken: int
    # The ids of the real notes that they draw on.
    reused: Sequence[str]
    # The share of their identifiers that are to become the group's.
    put_in: float


@dataclass(frozen=True, repr=False)
class Material:
    """All that one group's new notes can draw on."""

    rng: Random
    own: Sequence[Source]
    # The notes of all other groups.
    others: Sequence[Source]
    # The group's unannotated notes, as a teacher marked them.
    unannotated: Sequence[Source]
    # The corpus's label for each subkind. Without them, nothing can be made up.
    labels: Mapping[str, str]
    identifiers: GroupIdentifiers
    rewriter: Callable[[Source], Rewriter]

    def offers(self, frame: Source, sentences: int) -> list[Offer]:
        own, others, unannotated = (
            self.rng.sample(each, min(_DONORS, len(each)))
            for each in (self.own, self.others, self.unannotated)
        )
        sources = [
            (self._from_templates, [frame, *others, *unannotated], _TEMPLATES, _PUT_IN),
            (self._renamed, own, _OWN, 0.0),
            (self._borrowed, others, _BORROWED, 1.0),
            (self._renamed, unannotated, _UNANNOTATED, 0.0),
        ]
        offers = []
        for write, donors, share, put_in in sources:
            taken = round(share * sentences)
            written = islice(write(donors), _OFFERED * taken)
            fitting = [parts for parts in written if parts and _fits(parts, frame)]
            ids = [each.note.id for each in donors] if fitting else []
            offers.append(Offer(fitting, taken, ids, put_in))
        return offers

    def _from_templates(self, donors: Sequence[Source]) -> Iterator[list[Text]]:
        """Write from the augmentation's templates, with the donors' words around."""
        plain = plain_sentences(each.note for each in donors)
        while self.labels:
            yield self._labelled(Composer(self.rng, plain, self.labels).passage())

    def _renamed(self, donors: Sequence[Source]) -> Iterator[list[Text]]:
        """Give the group's sentences other identifiers: of its own kind, or of anyone's."""
        for passage in self._shuffled(donors):
            parts = self.rewriter(passage.source).parts([passage])
            yield with_new_names(as_note(parts), self.rng, self.labels)

    def _borrowed(self, donors: Sequence[Source]) -> Iterator[list[Text]]:
        """Take other groups' sentences. One without an identifier is given one."""
        for passage in self._shuffled(donors):
            if passage.within(passage.source.mentions):
                yield self.rewriter(passage.source).parts([passage])
            elif self.labels:
                composer = Composer(self.rng, (), self.labels)
                yield self._labelled(composer.around(passage.text.strip()))

    def _shuffled(self, donors: Sequence[Source]) -> list[Passage]:
        """The donors' sentences in a random order, those with an identifier first."""
        passages = [each for donor in donors for each in sentences_of(donor) if is_prose(each)]
        self.rng.shuffle(passages)
        return sorted(passages, key=lambda passage: not passage.within(passage.source.gold))

    def _labelled(self, parts: Sequence[Text]) -> list[Text]:
        return [Text(part.text, part.label and self.labels[part.label]) for part in parts]


def chosen(
    samples: Floats, offers: Sequence[Sequence[Offer]], embedding: Embedding
) -> list[list[Offer]]:
    """Keep, of each offer to each sample, the sentences that match the sample best."""
    offered = [as_note(parts) for offer in chain(*offers) for parts in offer.sentences]
    vectors = embedding.place(offered)
    rows = iter(unit_rows(vectors - vectors.mean(axis=0)) if offered else vectors)
    # Seen from the whole corpus, a sample points to what sets its group apart.
    directions = samples - embedding.notes.mean(axis=0)

    def best(offer: Offer, direction: Floats) -> Offer:
        matches = np.array([row @ direction for row in islice(rows, len(offer.sentences))])
        order = np.argsort(-matches, kind="stable")[: offer.taken]
        return replace(offer, sentences=[offer.sentences[index] for index in order])

    return [
        [best(offer, direction) for offer in own]
        for own, direction in zip(offers, directions, strict=True)
    ]


def as_note(parts: Sequence[Text]) -> Note:
    text, spans = text_and_spans(parts)
    return Note("passage", text, tuple(spans))


def _fits(parts: Sequence[Text], frame: Source) -> bool:
    """Whether no span states another sex than the frame's. A lone letter may be read either way."""
    stated = (part.text for part in parts if part.label and kind_of(part.label, part.text) == "sex")
    return all(len(text) > 1 and read_mention(text) in (None, frame.sex) for text in stated)
