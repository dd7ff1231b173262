"""The design of a sample: who was drawn from which stratum, and the groups of their notes."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from deid_audit.core import (
    Corpus,
    GroupTable,
    InputError,
    Note,
    Notice,
    Origin,
    listing,
    revised,
    warn,
)
from deid_audit.defaults import AGE_BANDS
from deid_audit.formats import Repairs
from deid_audit.groups.ids import plain_id
from deid_audit.io import parse_json, read_text

DESIGN_NAME = "design.json"
FORMAT = 1

# Starts the made-up id of a drawn patient.
DRAWN = "drawn-"
_KIND = "deid-audit design"
# What annotation tools add, drop or turn into spaces.
_SPACING = re.compile("[\\s\ufeff\x00\ud800-\udfff]+")


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Stratum(_Stored):
    name: str
    # In the warehouse.
    patients: PositiveInt
    drawn: PositiveInt


class DrawnNote(_Stored):
    # As the export has it, so that a vendor's copy of the whole export fits the sample.
    id: str
    # By `wording_digest`.
    digest: str = Field(repr=False)
    characters: int
    # By attribute.
    groups: dict[str, str] = Field(repr=False)
    # Its place, if it comes from a table or a folder without annotations.
    row: PositiveInt | None = None
    column: str = ""

    @property
    def origin(self) -> Origin | None:
        row_id = self.id.removesuffix(f".{self.column}") if self.column else self.id
        return Origin(self.row, row_id, row_id, self.column) if self.row else None


class DrawnPatient(_Stored):
    # Made up, so that no record number is stored.
    id: str
    stratum: str
    is_premarked: bool
    notes: Annotated[tuple[DrawnNote, ...], Field(min_length=1)]

    @property
    def note_ids(self) -> tuple[str, ...]:
        return tuple(note.id for note in self.notes)


class Design(_Stored):
    """How a sample was drawn. A patient stands for `patients / drawn` of their stratum."""

    kind: Literal["deid-audit design"] = "deid-audit design"
    format: int = FORMAT
    seed: int = 0
    # As `--by` and `--age-bands` take them.
    by: tuple[str, ...]
    age_bands: tuple[str, ...]
    # The names of the anonymizers, and "known identifiers".
    premarked_by: tuple[str, ...] = ()
    # The warehouse's patients, by entry of `by` and group. One may count in two age bands.
    groups: dict[str, dict[str, int]] = Field(repr=False)
    strata: Annotated[tuple[Stratum, ...], Field(min_length=1, repr=False)]
    patients: tuple[DrawnPatient, ...] = Field(repr=False)

    def bands_for(self, given: str | Sequence[int | str]) -> str | Sequence[int | str]:
        """Give its own age bands in place of the default ones."""
        return ",".join(self.age_bands) if self.age_bands and given == AGE_BANDS else given

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        drawn = {stratum.name: stratum.drawn for stratum in self.strata}
        notes = [note_id for patient in self.patients for note_id in patient.note_ids]
        for what, names in (
            ("stratum", [stratum.name for stratum in self.strata]),
            ("patient", [patient.id for patient in self.patients]),
            ("note", notes),
        ):
            if len(set(names)) < len(names):
                raise ValueError(f"a {what} is listed twice")
        if drawn != Counter(patient.stratum for patient in self.patients):
            raise ValueError("its patients are not those that its strata say were drawn")
        if len({note.row is None for patient in self.patients for note in patient.notes}) > 1:
            raise ValueError("some notes lack their row")
        if any(stratum.drawn > stratum.patients for stratum in self.strata):
            raise ValueError("a stratum has more patients drawn than it holds")
        return self


def wording_digest(text: str) -> str:
    """Digest a text, leaving out its spacing and how its accents are stored."""
    return hashlib.sha256(unicodedata.normalize("NFC", _SPACING.sub("", text)).encode()).hexdigest()


def read_design(path: str | PathLike[str]) -> Design:
    """Read the design that `sample` wrote, given the file or its folder.

    Raises:
        InputError: The file is no design, is damaged, or comes from a later release.
    """
    file = Path(path) / DESIGN_NAME if Path(path).is_dir() else Path(path)
    wanted = f"give the {DESIGN_NAME} that `deid-audit sample` wrote, unchanged"
    text = read_text(file)
    try:
        stored = parse_json(text, str(file))
    except InputError as error:
        raise InputError(f"{error}; {wanted}") from None
    if not isinstance(stored, dict) or stored.get("kind") != _KIND:
        raise InputError(f"{file}: not the design of a sample; {wanted}")
    if isinstance(number := stored.get("format"), int) and number > FORMAT:
        raise InputError(f"{file}: is in format {number}, from a later release; upgrade deid-audit")
    try:
        return Design.model_validate(stored)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        cause = (f"{place}: " if place else "") + problem["msg"].removeprefix("Value error, ")
        raise InputError(f"{file}: the design is damaged ({cause}); {wanted}") from None


def with_design(corpus: Corpus, design: Design) -> Corpus:
    """Give annotated notes the ids, the patients and the groups that the design holds for them.

    Drawn notes may be missing.

    Raises:
        InputError: A note is not in the design, or its text has changed.
    """
    patient_of = {note.id: patient.id for patient in design.patients for note in patient.notes}
    drawn = {note.id: note for patient in design.patients for note in patient.notes}
    notes = list(corpus)
    ids = _drawn_ids(notes, list(drawn.values()), corpus.source)
    done: list[tuple[DrawnNote, Note]] = []
    repairs = Repairs()
    # In the export's order, by which a vendor's copy is checked.
    for note_id, note in sorted(zip(ids, notes, strict=True), key=lambda x: drawn[x[0]].row or 0):
        if len(note.text) != drawn[note_id].characters:
            repairs.add(note_id, Notice("spacing_unlike_drawn"))
        done.append((drawn[note_id], note))
    warn(notices := repairs.warnings(corpus.source))
    joined = Corpus(
        [replace(note, id=entry.id, patient_id=patient_of[entry.id]) for entry, note in done],
        source=corpus.source,
        table=_table(corpus.table, design, done),
        warnings=[*corpus.notices, *notices],
        gold=corpus.gold,
        looked_for=corpus.looked_for,
    )
    known = dict(zip(ids, corpus.known(), strict=True))
    return revised(
        joined,
        origins=[entry.origin for entry, _ in done if entry.origin] or None,
        known=[known[entry.id] for entry, _ in done],
    )


def _table(
    given: GroupTable | None, design: Design, notes: Sequence[tuple[DrawnNote, Note]]
) -> GroupTable:
    """The design's groups, over those of any table that came with the notes."""
    given = given or GroupTable("the design", "", (), {})
    columns = tuple(dict.fromkeys([*notes[0][0].groups, *given.columns]))
    by_note = {
        entry.id: {**given.by_note.get(note.id, {}), **entry.groups} for entry, note in notes
    }
    digest = hashlib.sha256((given.sha256 + design.model_dump_json()).encode()).hexdigest()
    return GroupTable(given.source, digest, columns, by_note)


def _drawn_ids(notes: Sequence[Note], drawn: Sequence[DrawnNote], source: str) -> list[str]:
    """Each note's id in the design. Where a tool has rewritten or lost the id, the text tells."""
    by_id = {_plain(note.id): note for note in drawn} | {note.id: note for note in drawn}
    unclaimed: defaultdict[str, list[str]] = defaultdict(list)
    for each in drawn:
        unclaimed[each.digest].append(each.id)
    digests = [wording_digest(note.text) for note in notes]
    named = [by_id.get(note.id) or by_id.get(_plain(note.id)) for note in notes]
    ids: list[str | None] = []
    for entry, digest in zip(named, digests, strict=True):
        ids.append(entry.id if entry and entry.id in unclaimed[digest] else None)
        if ids[-1]:
            unclaimed[digest].remove(ids[-1])
    # Notes of one text and no id are taken in the order in which they were written.
    ids = [
        id or (unclaimed[digest].pop(0) if unclaimed[digest] else None)
        for id, digest in zip(ids, digests, strict=True)
    ]
    misfits = [
        (note.id, entry) for note, entry, id in zip(notes, named, ids, strict=True) if not id
    ]
    if foreign := [note_id for note_id, entry in misfits if not entry or entry.id in ids]:
        raise InputError(
            f"{source}: holds notes that are not in the design, or that stand twice: "
            f"{listing(foreign, most=5)}; give the annotated sample and its own {DESIGN_NAME}"
        )
    if misfits:
        raise InputError(
            f"{source}: the text is not the one that was drawn, in notes: "
            f"{listing((note_id for note_id, _ in misfits), most=5)}; it was edited, or the "
            "design is that of another sample"
        )
    return list(filter(None, ids))


def _plain(note_id: str) -> str:
    """An id without what its use as a file name may have done to it."""
    return plain_id(unicodedata.normalize("NFC", unquote(note_id)))
