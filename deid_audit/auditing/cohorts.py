"""The sets of notes that are described and compared, and their counts patient by patient."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from deid_audit.core import ALL, UNKNOWN, InputError, listing
from deid_audit.groups import Grouping
from deid_audit.metrics import Floats

# The reference when none is set: all other patients whose group is known.
REST = "rest"


class Notes:
    """Some of the audited notes. `patient_of` numbers the patient of every audited note."""

    def __init__(self, chosen: NDArray[np.bool_], patient_of: NDArray[np.intp]) -> None:
        self.chosen = chosen
        self._patient_of = patient_of
        self.count = int(chosen.sum())
        self.patients = int(self._members().sum())

    @cached_property
    def identity(self) -> bytes:
        """The same for the same notes, under whichever attribute and name they were chosen."""
        return hashlib.sha256(np.packbits(self.chosen).tobytes()).digest()

    def sums(self, by_note: NDArray[Any]) -> Floats:
        """Columns added up for each patient, with zeros for the patients who are not here."""
        return np.asarray(self._adder() @ by_note)

    def sparse_sums(self, by_note: csr_array) -> csc_array:
        return csc_array(self._adder() @ by_note)

    def matrix(self, tokens: NDArray[Any]) -> Floats:
        """The four counts and membership of each patient, as the statistics take them."""
        return np.asfortranarray(np.column_stack([self.sums(tokens), self._members()]))

    def _adder(self) -> csr_array:
        rows = np.flatnonzero(self.chosen)
        shape = (int(self._patient_of.max()) + 1, len(self.chosen))
        return csr_array((np.ones(len(rows)), (self._patient_of[rows], rows)), shape=shape)

    def _members(self) -> NDArray[np.bool_]:
        return np.bincount(self._patient_of, weights=self.chosen) > 0


@dataclass(frozen=True)
class Cohort:
    """A group, and what it is compared with. The total and `unknown` have no reference."""

    attribute: str
    group: str
    notes: Notes
    reference_name: str = REST
    reference: Notes | None = None

    @property
    def pair(self) -> frozenset[bytes]:
        """The same for a against b as for b against a."""
        return frozenset(side.identity for side in (self.notes, self.reference) if side)


def patient_numbers(patient_ids: Iterable[str | None]) -> NDArray[np.intp]:
    """Number each note's patient from 0. A note without a patient id is a patient of its own."""
    numbers: dict[str | int, int] = {}
    keys = (patient_id or position for position, patient_id in enumerate(patient_ids))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def make_cohorts(
    groupings: Sequence[Grouping],
    patient_of: NDArray[np.intp],
    references: Mapping[str, str] | None = None,
) -> list[Cohort]:
    """List all the notes, then each group. `references` names a group for some attributes."""
    cohorts = [Cohort(ALL, ALL, Notes(np.ones(len(patient_of), dtype=bool), patient_of))]
    for grouping in groupings:
        cohorts += _cohorts(grouping, patient_of, (references or {}).get(grouping.attribute))
    return cohorts


def _cohorts(
    grouping: Grouping, patient_of: NDArray[np.intp], wanted: str | None
) -> Iterator[Cohort]:
    numbers = {group: number for number, group in enumerate(grouping.groups)}
    group_of = np.array([numbers.get(group, -1) for group in grouping.of_note])
    known = group_of >= 0
    fixed = None if wanted is None else grouping.find(wanted)
    if wanted is not None and fixed is None:
        raise InputError(
            f"--reference: '{grouping.attribute}' has no known group '{wanted}'; "
            f"its groups are: {listing(grouping.groups)}"
        )
    for group, number in numbers.items():
        notes = Notes(group_of == number, patient_of)
        if group == fixed:
            yield Cohort(grouping.attribute, group, notes)
        else:
            others = known & ~notes.chosen if fixed is None else group_of == numbers[fixed]
            yield Cohort(grouping.attribute, group, notes, fixed or REST, Notes(others, patient_of))
    if not known.all():
        yield Cohort(grouping.attribute, UNKNOWN, Notes(~known, patient_of))
