"""The text and spans of new notes: copies, copies with surrogates, or decoded samples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from random import Random

import numpy as np

from deid_audit.core import Corpus, Note
from deid_audit.groups import AgeBands, GroupSettings
from deid_audit.mitigation.notes.decoder import Decoder
from deid_audit.mitigation.notes.embedding import embed
from deid_audit.mitigation.notes.passages import outline, read_sources
from deid_audit.mitigation.samplers import Sampler
from deid_audit.surrogates import Passage, Rewriter, Source


@dataclass(frozen=True)
class Cell:
    name: str
    # Positions in the corpus.
    members: list[int] = field(repr=False)
    lacking: int


@dataclass(frozen=True, repr=False)
class Shortfall:
    """The notes that each cell lacks, and all that they may be made from."""

    corpus: Corpus
    cells: Sequence[Cell]
    groups: GroupSettings
    embedding: str
    seed: int


@dataclass(frozen=True, repr=False)
class Draft:
    # Still with the id and the attributes of its frame.
    note: Note
    # The ids of the notes that its passages come from.
    reused: Sequence[str] = ()
    # In years, where the patient's has changed.
    age: float | None = None


# Writes the notes that are lacking, cell by cell.
Drafter = Callable[[Shortfall], Iterator[Draft]]


def copy_notes(shortfall: Shortfall) -> Iterator[Draft]:
    notes = list(shortfall.corpus)
    for _, index in _copies(shortfall.cells, Random(shortfall.seed)):
        yield Draft(notes[index])


def copy_with_surrogates(shortfall: Shortfall) -> Iterator[Draft]:
    rng, sources = Random(shortfall.seed), read_sources(shortfall.corpus, shortfall.groups.sex_m)
    for cell, index in _copies(shortfall.cells, rng):
        source = sources[index]
        whole = Passage(source, 0, len(source.note.text))
        yield _rewritten(cell, source, [whole], rng, shortfall.groups.bands)


@dataclass(frozen=True)
class Decoding:
    """Embeds the notes, draws new vectors with `sampler`, and decodes each as a note."""

    sampler: Sampler

    def __call__(self, shortfall: Shortfall) -> Iterator[Draft]:
        cells, groups, seed = shortfall.cells, shortfall.groups, shortfall.seed
        rng, sources = Random(seed), read_sources(shortfall.corpus, groups.sex_m)
        outlines = [outline(sources[index]) for cell in cells for index in cell.members]
        vectors = embed(outlines, shortfall.embedding, seed)
        ends = np.cumsum([len(cell.members) for cell in cells]).tolist()
        parts = [slice(end - len(cell.members), end) for cell, end in zip(cells, ends, strict=True)]
        real = [vectors.notes[part] for part in parts]
        samples = self.sampler(real, [cell.lacking for cell in cells], seed)
        for cell, part, drawn in zip(cells, parts, samples, strict=True):
            decoder = Decoder(outlines[part], vectors.notes[part], vectors.passages[part])
            for sample in drawn:
                yield _rewritten(cell, *decoder.decode(sample), rng, groups.bands)


def _copies(cells: Sequence[Cell], rng: Random) -> list[tuple[Cell, int]]:
    """Choose the notes to copy. None is copied again before all of its cell have been."""
    return [
        (cell, index)
        for cell in cells
        for index in islice(cycle(rng.sample(cell.members, len(cell.members))), cell.lacking)
    ]


def _rewritten(
    cell: Cell, frame: Source, passages: Sequence[Passage], rng: Random, bands: AgeBands
) -> Draft:
    # Rebalanced by town or by hospital, a note must go on naming its own.
    rewriter = Rewriter(rng, frame, bands, kept=[cell.name, *cell.name.split(",")])
    text, spans = rewriter.write(passages)
    ages = rewriter.ages
    return Draft(
        replace(frame.note, text=text, spans=spans),
        reused=[piece.source.note.id for passage in passages for piece in passage.pieces],
        age=ages.new if ages.gained else None,
    )
