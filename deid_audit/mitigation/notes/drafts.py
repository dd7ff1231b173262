"""The text and spans of the new notes, by each method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random

import numpy as np

from deid_audit.auditing import AuditSettings
from deid_audit.core import Corpus, Note
from deid_audit.groups import AgeBands
from deid_audit.mitigation.notes.decoder import Decoder
from deid_audit.mitigation.notes.embedding import embed
from deid_audit.mitigation.notes.passages import outline, read_sources
from deid_audit.mitigation.notes.sampling import SAMPLERS
from deid_audit.mitigation.notes.shortfall import Cell
from deid_audit.surrogates import Passage, Rewriter, Source

# A cell, the source of the frame, and the passages in their order.
_Plan = tuple[Cell, Source, list[Passage]]


@dataclass(frozen=True, repr=False)
class Draft:
    # Still with the id and the attributes of its frame.
    note: Note
    # The ids of the notes that its passages come from.
    lenders: Sequence[str] = ()
    # In years, where the patient's has changed.
    age: float | None = None


def draft_notes(
    corpus: Corpus, cells: Sequence[Cell], method: str, embedding: str, settings: AuditSettings
) -> Iterator[Draft]:
    rng = Random(settings.seed)
    if method == "duplicate":
        notes = list(corpus)
        return (Draft(notes[index]) for _, index in _copies(cells, rng))
    sources = read_sources(corpus, settings.sex_m)
    if method == "surrogates":
        plans: Iterator[_Plan] = (
            (cell, sources[index], [Passage(sources[index], 0, len(sources[index].note.text))])
            for cell, index in _copies(cells, rng)
        )
    else:
        plans = _decoded(sources, cells, method, embedding, settings.seed)
    return (_rewritten(plan, rng, AgeBands(settings.age_bands)) for plan in plans)


def _copies(cells: Sequence[Cell], rng: Random) -> list[tuple[Cell, int]]:
    """No note is copied again before all of its cell have been."""
    return [
        (cell, index)
        for cell in cells
        for index in islice(cycle(rng.sample(cell.members, len(cell.members))), cell.lacking)
    ]


def _decoded(
    sources: Sequence[Source], cells: Sequence[Cell], method: str, embedding: str, seed: int
) -> Iterator[_Plan]:
    outlines = [outline(sources[index]) for cell in cells for index in cell.members]
    vectors = embed(outlines, embedding, seed)
    ends = np.cumsum([len(cell.members) for cell in cells]).tolist()
    parts = [slice(end - len(cell.members), end) for cell, end in zip(cells, ends, strict=True)]
    real = [vectors.notes[part] for part in parts]
    samples = SAMPLERS[method](real, [cell.lacking for cell in cells], seed)
    for cell, part, drawn in zip(cells, parts, samples, strict=True):
        decoder = Decoder(outlines[part], vectors.notes[part], vectors.passages[part])
        yield from ((cell, *decoder.decode(sample)) for sample in drawn)


def _rewritten(plan: _Plan, rng: Random, bands: AgeBands) -> Draft:
    cell, frame, passages = plan
    # Rebalanced by town or by hospital, a note must go on naming its own.
    rewriter = Rewriter(rng, frame, bands, kept=[cell.name, *cell.name.split(",")])
    text, spans = rewriter.write(passages)
    ages = rewriter.ages
    return Draft(
        replace(frame.note, text=text, spans=spans),
        lenders=[piece.source.note.id for passage in passages for piece in passage.pieces],
        age=ages.new if ages.gained else None,
    )
