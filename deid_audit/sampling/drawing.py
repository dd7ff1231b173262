"""Drawing patients at random within strata, and the design that records it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from deid_audit.core import Corpus, Note, warn
from deid_audit.groups import (
    DRAWN,
    Design,
    DrawnNote,
    DrawnPatient,
    Stratum,
    assign_groups,
    wording_digest,
)
from deid_audit.sampling.settings import SampleSettings
from deid_audit.sampling.strata import Allotment, Warehouse


@dataclass(frozen=True)
class Sample:
    design: Design
    # The drawn notes, in the order of the corpus.
    notes: list[Note] = field(repr=False)
    warehouse: Warehouse = field(repr=False)
    # Each of the design's patients, as the warehouse numbers them.
    numbers: list[int] = field(repr=False)

    @property
    def premarked_notes(self) -> list[Note]:
        ids = {id for each in self.design.patients if each.is_premarked for id in each.note_ids}
        return [note for note in self.notes if note.id in ids]


@dataclass(frozen=True, order=True)
class _Pick:
    # From 0 to 1: where the patient comes among the tasks.
    turn: float
    number: int
    stratum: str
    is_unmarked: bool


def draw(corpus: Corpus, settings: SampleSettings, premarked_by: Sequence[str] = ()) -> Sample:
    """Draw patients with all their notes. Without `premarked_by`, all stay unmarked."""
    singles = dict.fromkeys((name,) for names in settings.by for name in names)
    assignment = assign_groups(corpus, [*settings.by, *singles], settings.bands, settings.sex_m)
    warn(assignment.warnings)
    groupings, attributes = (
        assignment.groupings[: len(settings.by)],
        assignment.groupings[len(settings.by) :],
    )
    warehouse = Warehouse(corpus.facts.patient_ids, groupings, settings.patients)
    allotments = warehouse.allot()
    generator = random.Random(settings.seed)
    picks = sorted(pick for each in allotments for pick in _picks(each, settings, generator))
    chosen = {index for pick in picks for index in warehouse.notes_of[pick.number]}
    notes = {index: note for index, note in enumerate(corpus) if index in chosen}

    def entry(index: int) -> DrawnNote:
        note, origin = notes[index], corpus.facts.origins and corpus.facts.origins[index]
        return DrawnNote(
            id=note.id,
            digest=wording_digest(note.text),
            characters=len(note.text),
            groups={each.attribute: each.of_note[index] for each in attributes},
            row=origin.row if origin else None,
            column=origin.column if origin else "",
        )

    design = Design(
        seed=settings.seed,
        by=tuple(each.attribute for each in groupings),
        age_bands=tuple(settings.bands.names),
        premarked_by=tuple(premarked_by),
        groups={g.attribute: sizes for g, sizes in zip(groupings, warehouse.sizes, strict=True)},
        strata=tuple(
            Stratum(name=each.name, patients=len(each.patients), drawn=each.drawn)
            for each in allotments
        ),
        patients=tuple(
            DrawnPatient(
                id=f"{DRAWN}{position:04}",
                stratum=pick.stratum,
                is_premarked=bool(premarked_by) and not pick.is_unmarked,
                notes=tuple(map(entry, warehouse.notes_of[pick.number])),
            )
            for position, pick in enumerate(picks, start=1)
        ),
    )
    return Sample(design, list(notes.values()), warehouse, [pick.number for pick in picks])


def _picks(
    stratum: Allotment, settings: SampleSettings, generator: random.Random
) -> Iterator[_Pick]:
    """Draw from one stratum, and spread its patients evenly over the tasks.

    Annotators who stop early then leave a smaller sample of the same kind.
    """
    drawn, share = stratum.drawn, settings.unmarked
    # The stream of `random()` is the only one that Python keeps the same in every version.
    numbers = sorted(stratum.patients, key=lambda _: generator.random())[:drawn]
    count = int(share * drawn + generator.random())
    if 0 < share < 1 < drawn:
        count = min(max(count, 1), drawn - 1)
    unmarked = set(sorted(numbers, key=lambda _: generator.random())[:count])
    for rank, number in enumerate(numbers):
        yield _Pick((rank + generator.random()) / drawn, number, stratum.name, number in unmarked)
