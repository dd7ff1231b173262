"""Rebalancing notes: the cells of the protected attributes, and new notes to fill them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from deid_audit.core import (
    TINY_BELOW,
    UNKNOWN,
    AttributeValue,
    Corpus,
    InputError,
    Notice,
    cell_name,
    counted,
    cross,
    folded,
    fresh_ids,
    is_synthetic,
    listing,
    shortlist,
    synthetic_marks,
)
from deid_audit.groups import AgeBands, GroupSettings, assign_groups
from deid_audit.identifiers import Age, read_age
from deid_audit.mitigation.notes.drafts import Cell, Draft, Drafter, Shortfall
from deid_audit.mitigation.notes.embedding import TFIDF
from deid_audit.mitigation.notes.unannotated import Unannotated
from deid_audit.mitigation.task import Trained, Trainer
from deid_audit.training import Progress, no_progress


@dataclass(frozen=True)
class TrainingNotes:
    # The real notes, unchanged, then any new ones.
    corpus: Corpus
    # `attribute group real synthetic`: numbers of notes.
    cells: pd.DataFrame = field(repr=False)
    warnings: tuple[Notice, ...]


@dataclass(frozen=True)
class NoteRebalancer:
    """A remedy that trains on the real notes and those of `drafter`. With None, it adds none."""

    drafter: Drafter | None

    def __call__(self, trainer: Trainer[TrainingNotes]) -> Trained[TrainingNotes]:
        balanced = self.rebalance(
            trainer.data.corpus,
            trainer.groups,
            seed=trainer.seed,
            embedding=trainer.settings["embedding"],
            unannotated=trainer.unannotated,
            progress=lambda *_: trainer.progress(0, 1, "rebalancing"),
        )
        return trainer.train(balanced)

    def rebalance(
        self,
        real: Corpus,
        groups: GroupSettings,
        *,
        seed: int = 0,
        embedding: str = TFIDF,
        unannotated: Unannotated | None = None,
        progress: Progress = no_progress,
    ) -> TrainingNotes:
        """Add notes until every cell of the attributes has as many as the largest.

        A note with an unknown group is kept, and nothing is made from it. New notes reuse real
        sentences, so they are as confidential as the corpus.
        """
        cells = _find_cells(real, groups)
        total = sum(cell.lacking for cell in cells.known)
        drafts: list[Draft] = []
        if self.drafter and total:
            _refuse_unusable(real)
            # Embedding and sampling come before the first note, and are most of the work.
            preparing = 4 * total
            progress(0, preparing + total, "preparing")
            shortfall = Shortfall(real, cells.known, groups, embedding, seed, unannotated or {})
            for draft in self.drafter(shortfall):
                drafts.append(draft)
                progress(preparing + len(drafts), preparing + total, "writing notes")
        balanced = _extended(real, drafts, groups.bands)
        return TrainingNotes(balanced, cells.table(filled=bool(drafts)), tuple(cells.warnings))


@dataclass(frozen=True)
class _Cells:
    attribute: str
    known: list[Cell]
    unknown: int
    warnings: list[Notice]

    def table(self, *, filled: bool) -> pd.DataFrame:
        rows = [(cell.name, len(cell.members), cell.lacking * filled) for cell in self.known]
        rows += [(UNKNOWN, self.unknown, 0)] if self.unknown else []
        return pd.DataFrame(
            [(self.attribute, *row) for row in rows],
            columns=["attribute", "group", "real", "synthetic"],
        )


def _find_cells(corpus: Corpus, groups: GroupSettings) -> _Cells:
    """Cross all the attributes. A note with any of them unknown is in no cell."""
    by = [groups.attributes, *([name] for name in groups.attributes)]
    assignment = assign_groups(corpus, by, groups.bands, groups.sex_m)
    crossed, *single = assignment.groupings
    if not crossed.groups:
        raise InputError(f"{corpus.source}: no note has a known '{crossed.attribute}'")
    members: dict[str, list[int]] = {group: [] for group in (*crossed.groups, UNKNOWN)}
    for position, group in enumerate(crossed.of_note):
        members[group].append(position)
    unknown = len(members.pop(UNKNOWN))
    largest = max(map(len, members.values()))
    known = [Cell(name, notes, largest - len(notes)) for name, notes in members.items()]

    warnings = list(assignment.warnings)
    placed = [position for cell in known for position in cell.members]
    if empty := cross([[each.of_note[position] for position in placed] for each in single]).empty:
        listed = shortlist(f"({cell_name(key)})" for key in empty)
        warnings.append(
            Notice(
                "cells_without_notes", attribute=crossed.attribute, cells=len(empty), names=listed
            )
        )
    if tiny := [each for each in known if each.lacking and len(each.members) < TINY_BELOW]:
        sizes = shortlist(f"{cell.name} ({len(cell.members)})" for cell in tiny)
        warnings.append(
            Notice("groups_with_few_notes", attribute=crossed.attribute, n=TINY_BELOW, groups=sizes)
        )
    if not any(cell.lacking for cell in known):
        warnings.append(Notice("groups_equal", attribute=crossed.attribute))
    return _Cells(crossed.attribute, known, unknown, warnings)


def _refuse_unusable(corpus: Corpus) -> None:
    if made := [note.id for note in corpus if is_synthetic(note)]:
        raise InputError(
            f"{corpus.source}: already holds {counted(len(made), 'synthetic note')} "
            f"({listing(made, most=3)}); rebalance the original corpus"
        )
    if not any(note.spans for note in corpus):
        raise InputError(f"{corpus.source}: no gold spans; new notes are made from annotated ones")


def _extended(real: Corpus, drafts: Sequence[Draft], bands: AgeBands) -> Corpus:
    """Append the drafts, each with the patient id, attributes and table row of its frame."""
    notes, rows = list(real), dict(real.table.by_note) if real.table else {}
    for note_id, draft in zip(fresh_ids("synthetic", real), drafts, strict=False):
        frame = draft.note
        attributes = {
            **frame.attributes,
            **_new_ages(frame.attributes, draft.age, bands),
            **synthetic_marks([frame.id, *draft.reused]),
        }
        notes.append(replace(frame, id=note_id, attributes=attributes))
        if row := rows.get(frame.id):
            ages = _new_ages(row, draft.age, bands)
            rows[note_id] = {name: str(ages.get(name, value)) for name, value in row.items()}
    table = real.table and replace(real.table, by_note=rows)
    return Corpus(notes, source=real.source, table=table, warnings=real.notices)


def _new_ages(
    stated: Mapping[str, AttributeValue], years: float | None, bands: AgeBands
) -> dict[str, int]:
    """Update each stated age to the text's, unless it is a range or of another group."""
    if years is None:
        return {}
    ages = {name: read_age(str(stated[name])) for name in stated if folded(name) in ("age", "edad")}
    return {
        name: int(years)
        for name, old in ages.items()
        if old and old.least == old.most and bands.band(old) == bands.band(Age(years, years))
    }
