"""The training, dev and test notes of `mitigate`: as given, or by folds."""

import hashlib
import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from deid_audit.auditing import patient_numbers
from deid_audit.core import UNKNOWN, Corpus, InputError, Note, counted, is_synthetic, listing, warn
from deid_audit.groups import Grouping, assign_groups
from deid_audit.mitigation.settings import DEV_SHARE, MitigationSettings
from deid_audit.results import DEV, TEST
from deid_audit.training import by_patient, refuse_shared, split_by_patient

TRAIN = "train"


@dataclass(frozen=True)
class NoteSet:
    corpus: Corpus
    groupings: list[Grouping] = field(repr=False)

    @cached_property
    def cells(self) -> dict[str, Hashable]:
        """By note id, its group under each attribute."""
        groups = zip(*(grouping.of_note for grouping in self.groupings), strict=True)
        return dict(zip(self.corpus.facts.ids, groups, strict=True))

    def part(self, notes: Sequence[Note]) -> "NoteSet":
        """Take these notes, in their order. They stay in memory, to travel to other processes."""
        place = {note_id: index for index, note_id in enumerate(self.corpus.facts.ids)}
        groupings = [each.at(place[note.id] for note in notes) for each in self.groupings]
        return NoteSet(Corpus(notes, source=self.corpus.source, table=self.corpus.table), groupings)

    def without(self, notes: Iterable[Note]) -> "NoteSet":
        ids = {note.id for note in notes}
        return self.part([note for note in self.corpus if note.id not in ids])

    def described(self) -> dict[str, Any]:
        groups = json.dumps([grouping.of_note for grouping in self.groupings])
        return {
            "path": self.corpus.source,
            "sha256": self.corpus.sha256(),
            "groups_sha256": hashlib.sha256(groups.encode()).hexdigest(),
            "notes": len(self.corpus),
            "patients": int(patient_numbers(self.corpus.facts.patient_ids).max()) + 1,
        }


@dataclass(frozen=True)
class Sets:
    """Without `--folds` there is one fold, and its training notes are the final ones."""

    # One for each fold.
    training: list[NoteSet]
    # What the saved model learns from. The first fold's dev notes set its threshold.
    final: NoteSet
    # Dev and test, with the notes of one fold after another, and each note's fold.
    judged: dict[str, NoteSet]
    folds: dict[str, list[int]] = field(repr=False)

    @property
    def judged_notes(self) -> list[Note]:
        """The notes of dev and test. With folds, those of dev are all in test too."""
        splits = (TEST,) if len(self.training) > 1 else (DEV, TEST)
        return [note for split in splits for note in self.judged[split].corpus]

    def described(self) -> dict[str, Any]:
        return {role: each.described() for role, each in {TRAIN: self.final, **self.judged}.items()}


def note_sets(
    train: Corpus, dev: Corpus | None, test: Corpus | None, settings: MitigationSettings
) -> Sets:
    """Put the notes in groups and in sets, and check that the sets are apart."""
    if made := [note.id for note in train if is_synthetic(note)]:
        raise InputError(
            f"{train.source}: holds {counted(len(made), 'synthetic note')}; `mitigate` does the "
            "rebalancing itself, so give it the real notes"
        )
    given = {role: each for role, each in ((TRAIN, train), (DEV, dev), (TEST, test)) if each}
    if settings.folds:
        _refuse_overlap(given)
        return _by_folds(_grouped(_pooled(given), settings), settings.folds, settings)
    sets = {role: _grouped(corpus, settings) for role, corpus in given.items()}
    _refuse_overlap(given)
    whole, learnt = sets[TRAIN], list(train)
    if dev is None:
        learnt, held_out = split_by_patient(learnt, settings.seed, DEV_SHARE, whole.cells)
        sets[DEV] = whole.part(held_out)
    final = _capped(whole.part(learnt), whole, settings)
    judged = {split: sets[split].without(()) for split in (DEV, TEST)}
    return Sets(
        [final], final, judged, {split: [0] * len(judged[split].corpus) for split in judged}
    )


def _refuse_overlap(given: Mapping[str, Corpus]) -> None:
    for first, second in ((TRAIN, TEST), (TRAIN, DEV), (DEV, TEST)):
        if first in given and second in given:
            roles = first.replace(TRAIN, "training"), second
            refuse_shared(list(given[first]), list(given[second]), roles)


def _by_folds(whole: NoteSet, folds: int, settings: MitigationSettings) -> Sets:
    """Deal the patients of each cell out to the folds.

    A fold's dev notes come from the next fold, so that no patient is in dev twice.
    """
    patients = by_patient(list(whole.corpus), settings.seed)
    annotated = sum(any(note.spans for note in own) for own in patients)
    if annotated < 2 * folds:
        raise InputError(
            f"--folds {folds}: each needs 2 patients with gold spans, and there are {annotated}"
        )
    patients.sort(key=lambda own: (any(n.spans for n in own), repr(whole.cells[own[0].id])))
    tests = [[note for own in patients[fold::folds] for note in own] for fold in range(folds)]
    share = min(DEV_SHARE * (folds - 1), 1)
    devs = [
        split_by_patient(notes, settings.seed, share, whole.cells)[1]
        for notes in (*tests[1:], tests[0])
    ]
    parts = {DEV: devs, TEST: tests}
    return Sets(
        training=[
            _capped(whole.without(dev + test), whole, settings)
            for dev, test in zip(devs, tests, strict=True)
        ],
        final=_capped(whole.without(devs[0]), whole, settings),
        judged={split: whole.part([n for notes in parts[split] for n in notes]) for split in parts},
        folds={
            split: [k for k, notes in enumerate(parts[split]) for _ in notes] for split in parts
        },
    )


def _pooled(given: Mapping[str, Corpus]) -> Corpus:
    """Join the corpora. Where they number their notes alike, an id gains its corpus's role."""
    ids = [note_id for corpus in given.values() for note_id in corpus.facts.ids]
    are_distinct = len(set(ids)) == len(ids)
    notes, rows = [], {}
    for role, corpus in given.items():
        for note in corpus:
            notes.append(note if are_distinct else replace(note, id=f"{role}/{note.id}"))
            if corpus.table and note.id in corpus.table.by_note:
                rows[notes[-1].id] = corpus.table.by_note[note.id]
    tables = [corpus.table for corpus in given.values() if corpus.table]
    columns = tuple(dict.fromkeys(name for table in tables for name in table.columns))
    table = replace(tables[0], columns=columns, by_note=rows) if tables else None
    return Corpus(notes, source=" + ".join(each.source for each in given.values()), table=table)


def _capped(training: NoteSet, whole: NoteSet, settings: MitigationSettings) -> NoteSet:
    """Leave out the patients of a group who are past its `--train-at-most`."""
    for name, most in settings.train_at_most.items():
        found = [(n, group) for n, each in enumerate(whole.groupings) if (group := each.find(name))]
        if len(found) != 1:
            groups = listing(group for each in whole.groupings for group in each.groups)
            raise InputError(f"--train-at-most {name}: expected a group of one attribute: {groups}")
        [(number, group)] = found
        of_note = zip(training.corpus, training.groupings[number].of_note, strict=True)
        patients = by_patient([note for note, its in of_note if its == group], settings.seed)
        training = training.without(note for own in patients[most:] for note in own)
    return training


def _grouped(corpus: Corpus, settings: MitigationSettings) -> NoteSet:
    if not any(note.spans for note in corpus):
        raise InputError(f"{corpus.source}: has no gold spans")
    assignment = assign_groups(corpus, settings.by, settings.bands, settings.sex_m)
    warn(assignment.warnings)
    for grouping in assignment.groupings:
        if not grouping.groups:
            raise InputError(f"{corpus.source}: every note's '{grouping.attribute}' is {UNKNOWN}")
    return NoteSet(corpus, assignment.groupings)
