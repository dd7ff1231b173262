"""Which notes are in each cell of the protected attributes, and how many each cell lacks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from deid_audit.core import (
    TINY_BELOW,
    UNKNOWN,
    Corpus,
    InputError,
    Notice,
    cell_name,
    cross,
    shortlist,
)
from deid_audit.groups import AgeBands, assign_groups


@dataclass(frozen=True)
class Cell:
    name: str
    # Positions in the corpus.
    members: list[int] = field(repr=False)
    lacking: int


@dataclass(frozen=True)
class Cells:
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


def find_cells(corpus: Corpus, names: Sequence[str], bands: AgeBands, sex_m: str | None) -> Cells:
    """A note with any of the attributes unknown is in no cell."""
    assignment = assign_groups(corpus, [names, *([name] for name in names)], bands, sex_m)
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
    return Cells(crossed.attribute, known, unknown, warnings)
