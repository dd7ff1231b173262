"""The training, dev and test notes: split if need be, put in groups, and kept apart."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from deid_audit.auditing import number_patients
from deid_audit.core import UNKNOWN, Corpus, InputError, Note, counted, is_synthetic, warn
from deid_audit.groups import AgeBands, Grouping, assign_groups
from deid_audit.mitigation.settings import DEV_SHARE, MitigationSettings
from deid_audit.results import DEV, TEST
from deid_audit.training import refuse_shared, split_by_patient


@dataclass(frozen=True)
class NoteSet:
    corpus: Corpus
    groupings: list[Grouping] = field(repr=False)

    def part(self, notes: Sequence[Note]) -> "NoteSet":
        ids = {note.id for note in notes}
        kept = [note.id in ids for note in self.corpus]
        corpus = Corpus(notes, source=self.corpus.source, table=self.corpus.table)
        return NoteSet(corpus, [grouping.restricted(kept) for grouping in self.groupings])

    def described(self) -> dict[str, Any]:
        groups = json.dumps([grouping.of_note for grouping in self.groupings])
        return {
            "path": self.corpus.source,
            "sha256": self.corpus.sha256(),
            "groups_sha256": hashlib.sha256(groups.encode()).hexdigest(),
            "notes": len(self.corpus),
            "patients": int(number_patients(self.corpus).max()) + 1,
        }


def note_sets(
    train: Corpus, dev: Corpus | None, test: Corpus, settings: MitigationSettings
) -> dict[str, NoteSet]:
    if made := [note.id for note in train if is_synthetic(note)]:
        raise InputError(
            f"{train.source}: holds {counted(len(made), 'synthetic note')}; `mitigate` does the "
            "rebalancing itself, so give it the real notes"
        )
    sets = {"train": _grouped(train, settings), TEST: _grouped(test, settings)}
    refuse_shared(list(train), list(test), ("training", TEST))
    if dev is None:
        whole = sets["train"]
        cells = zip(*(grouping.of_note for grouping in whole.groupings), strict=True)
        strata = dict(zip((note.id for note in train), cells, strict=True))
        parts = split_by_patient(list(train), settings.seed, DEV_SHARE, strata)
        sets["train"], sets[DEV] = map(whole.part, parts)
    else:
        sets[DEV] = _grouped(dev, settings)
        refuse_shared(list(train), list(dev))
        refuse_shared(list(dev), list(test), (DEV, TEST))
    return {role: sets[role] for role in ("train", DEV, TEST)}


def _grouped(corpus: Corpus, settings: MitigationSettings) -> NoteSet:
    if not any(note.spans for note in corpus):
        raise InputError(f"{corpus.source}: has no gold spans")
    assignment = assign_groups(corpus, settings.by, AgeBands(settings.age_bands), settings.sex_m)
    warn(assignment.warnings)
    for grouping in assignment.groupings:
        if not grouping.groups:
            raise InputError(f"{corpus.source}: every note's '{grouping.attribute}' is {UNKNOWN}")
    return NoteSet(corpus, assignment.groupings)
