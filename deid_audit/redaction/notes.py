"""The notes to hide text in, under the ids and with the known identifiers that an audit has."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from deid_audit.anonymizers import text_digest
from deid_audit.core import Corpus, InputError, Note, Origin, revised, warn
from deid_audit.formats import candidates, note_id
from deid_audit.groups import checked_kinds, with_patients
from deid_audit.identifiers import KnownIdentifier
from deid_audit.io import NoNotesError
from deid_audit.reading import read_corpus
from deid_audit.redaction.files.source import Source


@dataclass(frozen=True)
class Patients:
    """Where to find what is known of the patients. The fields are `read_corpus`'s arguments."""

    groups: Path | None = None
    patient: str | None = None
    known: Mapping[str, str] = field(default_factory=dict)
    birth_date: str | None = None
    note_date: str | None = None
    date_order: str | None = None

    def to_hide(self) -> Self:
        """Add the birth date to the known identifiers, even if there is no other."""
        known = checked_kinds(self.known)
        if self.birth_date and not candidates(list(known), self.birth_date):
            known[self.birth_date] = "date"
        return replace(self, known=known)


def read_input(
    path: object,
    wanted: Sequence[str],
    patients: Patients,
    *,
    partial_gold: bool = False,
    needs_gold: bool = False,
) -> Corpus:
    """Read any corpus or export, or else a file that only `redact` takes.

    Broken annotations are no obstacle where nothing but the texts is needed.
    """
    try:
        return read_corpus(path, column=wanted, partial_gold=partial_gold, **vars(patients))
    except InputError as error:
        is_final = needs_gold or patients != Patients()
        if not isinstance(path, Path) or (is_final and not isinstance(error, NoNotesError)):
            raise
        try:
            notes = source_notes(Source(path, wanted))
        except InputError:
            raise error from None
    return of_patients(notes, patients)


def of_patients(notes: Corpus, patients: Patients) -> Corpus:
    """Join bare texts to a table."""
    corpus = with_patients(notes, **vars(replace(patients, known=checked_kinds(patients.known))))
    warn(corpus.notices)
    return corpus


def source_notes(source: Source) -> Corpus:
    """Read a source's notes in the order of its copy. An empty cell is among them."""
    origins = []

    def notes() -> Iterator[Note]:
        for number, (row, key) in enumerate(source.rows(), start=1):
            for column, text in row.texts.items():
                origins.append(Origin(number, key, row.id, column))
                yield Note(note_id(row.id, column, source.wanted), text)

    return revised(Corpus(notes(), source=str(source.path), gold="none"), origins=origins)


def with_register(notes: Corpus, read: Corpus) -> Corpus:
    """Give notes the ids and the known identifiers that `read_corpus` gave the same texts."""
    known = list(read.known())
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for place, (_, text) in enumerate(read.texts()):
        places[text_digest(text)].append(place)
    ids, own = [], list[tuple[KnownIdentifier, ...]]()
    for number, (id, text) in enumerate(notes.texts(), start=1):
        waiting = places[text_digest(text)]
        if not waiting and text.strip():
            raise InputError(
                f"{notes.source}: the note in place {number:,} is left out when this is read as a "
                "corpus, so its patient is not known; remove the annotations, or leave out --known"
            )
        ids.append(read.facts.ids[waiting[0]] if waiting else id)
        own.append(known[waiting.popleft()] if waiting else ())
    return revised(notes, ids=ids, known=own)
