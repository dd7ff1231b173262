"""The decoder: from each drawn vector to a note of the group's passages and new material."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from random import Random

import numpy as np

from deid_audit.core import Corpus, InputError, Notice, folded, warn
from deid_audit.identifiers import kind_of, read_country
from deid_audit.mitigation.notes.drafts import Cell, Draft, Shortfall, drafted, rewriter_for
from deid_audit.mitigation.notes.embedding import embed
from deid_audit.mitigation.notes.group_identifiers import GroupIdentifiers
from deid_audit.mitigation.notes.hardness import FirstModel
from deid_audit.mitigation.notes.material import Material, Offer, chosen
from deid_audit.mitigation.notes.passages import outline, read_sources
from deid_audit.mitigation.notes.story import StoryDecoder
from deid_audit.mitigation.samplers import Sampler
from deid_audit.surrogates import Passage, Source, Text
from deid_audit.training.augmentation import label_map, restyled

# A run's new sentences are shared out among its notes, within these limits for one note.
_SENTENCES, _FEWEST, _MOST = 10_000, 8, 60
_SAMPLES_AT_ONCE = 200
_ONE_CASE = 0.35
# Groups are read from the first identifier of these kinds.
_GROUPING_KINDS = ("age", "sex", "place")


@dataclass(frozen=True)
class Decoding:
    """Embeds the notes, draws new vectors with `sampler`, and decodes each as a note."""

    sampler: Sampler

    def __call__(self, shortfall: Shortfall) -> Iterator[Draft]:
        cells, bands, seed = shortfall.cells, shortfall.groups.bands, shortfall.seed
        rng, sources = Random(seed), read_sources(shortfall.corpus, shortfall.groups.sex_m)
        outlines = [outline(sources[index]) for cell in cells for index in cell.members]
        vectors = embed(outlines, shortfall.embedding, seed)
        ends = np.cumsum([len(cell.members) for cell in cells]).tolist()
        parts = [slice(end - len(cell.members), end) for cell, end in zip(cells, ends, strict=True)]
        lacking = [cell.lacking for cell in cells]
        samples = self.sampler([vectors.notes[part] for part in parts], lacking, seed)
        labels = _labels_to_write(shortfall.corpus)
        sentences = min(max(_SENTENCES // sum(lacking), _FEWEST), _MOST)
        first = FirstModel([each.note for each in sources], seed)
        for cell, part, drawn in zip(cells, parts, samples, strict=True):
            story = StoryDecoder(outlines[part], vectors.notes[part], vectors.passages[part])
            own = [each.source for each in outlines[part]]
            rewriter = partial(rewriter_for, cell, rng, bands)
            material = Material(
                rng=rng,
                own=own,
                others=[each.source for each in (*outlines[: part.start], *outlines[part.stop :])],
                unannotated=shortfall.unannotated.get(cell.name, ()),
                labels=labels,
                identifiers=GroupIdentifiers(rng, own, bands, rewriter),
                rewriter=rewriter,
            )
            for begin in range(0, len(drawn), _SAMPLES_AT_ONCE):
                some = drawn[begin : begin + _SAMPLES_AT_ONCE]
                stories = list(map(story.decode, some))
                offers = [first.hardest(material.offers(frame, sentences)) for frame, _ in stories]
                for told, taken in zip(stories, chosen(some, offers, vectors), strict=True):
                    yield _written(cell, material, *told, taken)


def _labels_to_write(corpus: Corpus) -> Mapping[str, str]:
    try:
        return label_map(corpus.facts.labels)
    except InputError:
        warn([Notice("templates_left_out")])
        return {}


def _written(
    cell: Cell, material: Material, frame: Source, story: Sequence[Passage], taken: Sequence[Offer]
) -> Draft:
    """Write the story, and then the new sentences, so that the note's groups stay the frame's."""
    rng, rewriter = material.rng, material.rewriter(frame)
    parts = rewriter.parts(story)
    kept = _telling_groups(parts, cell)
    new = [material.identifiers.put_in(each, o.put_in) for o in taken for each in o.sentences]
    rng.shuffle(new)
    for sentence in new:
        ends_well = "".join(part.text for part in parts[-2:]).endswith(".")
        parts += [Text(" " if ends_well and rng.random() < 0.6 else "\n"), *_stripped(sentence)]
    typed = restyled(_in_case_of(frame, parts), rng, one_case=_ONE_CASE)
    reused = [piece.source.note.id for passage in story for piece in passage.pieces]
    reused += chain.from_iterable(offer.reused for offer in taken)
    return drafted(frame, rewriter, [kept.get(i, part) for i, part in enumerate(typed)], reused)


def _telling_groups(parts: Sequence[Text], cell: Cell) -> dict[int, Text]:
    """Find the identifiers that a note's groups are read from, which no retyping may touch."""
    marked = [(place, part) for place, part in enumerate(parts) if part.label]
    firsts = {kind_of(str(part.label), part.text): place for place, part in reversed(marked)}
    groups = set(map(folded, cell.name.split(",")))
    return {
        place: part
        for place, part in marked
        if place in map(firsts.get, _GROUPING_KINDS)
        or folded(read_country(part.text) or part.text) in groups
    }


def _stripped(sentence: Sequence[Text]) -> list[Text]:
    *rest, last = sentence
    return [*rest, Text(last.text.rstrip(), last.label)]


def _in_case_of(frame: Source, parts: list[Text]) -> list[Text]:
    """Type the new sentences in capitals, or without any, if the frame's note is."""
    text = frame.note.text
    change = str.upper if text.isupper() else str.lower if text.islower() else str
    return [Text(change(part.text), part.label) for part in parts]
