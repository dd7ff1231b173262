"""The text and spans of new notes: what they are made from, and plain copies."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from random import Random

from deid_audit.core import Corpus, Note
from deid_audit.groups import AgeBands, GroupSettings
from deid_audit.mitigation.notes.passages import read_sources
from deid_audit.mitigation.notes.unannotated import Unannotated
from deid_audit.surrogates import Passage, Rewriter, Source, Text, text_and_spans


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
    unannotated: Unannotated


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
        rewriter = rewriter_for(cell, rng, shortfall.groups.bands, source)
        yield drafted(source, rewriter, rewriter.parts([whole]))


def _copies(cells: Sequence[Cell], rng: Random) -> list[tuple[Cell, int]]:
    """Choose the notes to copy. None is copied again before all of its cell have been."""
    return [
        (cell, index)
        for cell in cells
        for index in islice(cycle(rng.sample(cell.members, len(cell.members))), cell.lacking)
    ]


def rewriter_for(cell: Cell, rng: Random, bands: AgeBands, patient: Source) -> Rewriter:
    # Rebalanced by town or by hospital, a note must go on naming its own.
    return Rewriter(rng, patient, bands, kept=[cell.name, *cell.name.split(",")])


def drafted(
    frame: Source, rewriter: Rewriter, parts: Sequence[Text], reused: Sequence[str] = ()
) -> Draft:
    text, spans = text_and_spans(parts)
    age = rewriter.ages.new if rewriter.ages.gained else None
    return Draft(replace(frame.note, text=text, spans=tuple(spans)), reused, age)
