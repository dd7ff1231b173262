"""The sets of notes that are described and compared, and their counts patient by patient."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from deid_audit.core import ALL, UNKNOWN, InputError, listing
from deid_audit.groups import Grouping
from deid_audit.metrics import Floats, Weights

# The reference when none is set: all other patients whose group is known.
REST = "rest"


class Notes:
    """Some of the audited notes. `patient_of` numbers the patient of every audited note."""

    def __init__(
        self,
        chosen: NDArray[np.bool_],
        patient_of: NDArray[np.intp],
        weights: Weights | None = None,
    ) -> None:
        self.chosen, self.patient_of, self.weights = chosen, patient_of, weights
        self.count = int(chosen.sum())
        self.patients = int(self.members.sum())

    @property
    def members(self) -> NDArray[np.bool_]:
        """Tell, for every audited patient, whether they have a note here."""
        return np.bincount(self.patient_of, weights=self.chosen) > 0

    @property
    def represented(self) -> float:
        """The warehouse's patients that these stand for, or NaN without weights."""
        return float(self.weights.of_patient[self.members].sum()) if self.weights else math.nan

    def of(self, chosen: NDArray[np.bool_]) -> "Notes":
        """Choose other notes of the same audit."""
        return Notes(chosen, self.patient_of, self.weights)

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
        return np.asfortranarray(np.column_stack([self.sums(tokens), self.members]))

    def _adder(self) -> csr_array:
        rows = np.flatnonzero(self.chosen)
        shape = (int(self.patient_of.max()) + 1, len(self.chosen))
        return csr_array((np.ones(len(rows)), (self.patient_of[rows], rows)), shape=shape)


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
    weights: Weights | None = None,
) -> list[Cohort]:
    """List all the notes, then each group. `references` names a group for some attributes."""
    everyone = Notes(np.ones(len(patient_of), dtype=bool), patient_of, weights)
    cohorts = [Cohort(ALL, ALL, everyone)]
    for grouping in groupings:
        cohorts += _cohorts(grouping, everyone, (references or {}).get(grouping.attribute))
    return cohorts


def _cohorts(grouping: Grouping, everyone: Notes, wanted: str | None) -> Iterator[Cohort]:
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
        notes = everyone.of(group_of == number)
        if group == fixed:
            yield Cohort(grouping.attribute, group, notes)
        else:
            others = known & ~notes.chosen if fixed is None else group_of == numbers[fixed]
            yield Cohort(grouping.attribute, group, notes, fixed or REST, everyone.of(others))
    if not known.all():
        yield Cohort(grouping.attribute, UNKNOWN, everyone.of(~known))
