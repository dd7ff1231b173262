"""Making a drawn sample speak of its warehouse, by its design or by a column of weights."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from deid_audit.auditing.cohorts import Cohort, Notes
from deid_audit.core import Corpus, InputError, Notice, listing, shortlist
from deid_audit.groups import DRAWN, Design, stated_names, stated_values
from deid_audit.metrics import Weights
from deid_audit.results import StratumRow

PREMARKING, UNMARKED, PREMARKED = "premarking", "unmarked", "premarked"


@dataclass(frozen=True)
class Weighting:
    """The audited patients' weights, and what a design says besides."""

    weights: Weights | None = None
    strata: Sequence[StratumRow] = ()
    warnings: Sequence[Notice] = ()
    # For each patient, if a design tells.
    is_premarked: NDArray[np.bool_] | None = field(default=None, repr=False)

    def premarking_cohorts(self, everyone: Cohort) -> list[Cohort]:
        """Set the unmarked patients against the pre-marked, each weighted to the same strata."""
        if self.is_premarked is None or self.weights is None or self.weights.strata is None:
            return []
        strata, patient_of = self.weights.strata, everyone.notes.patient_of
        arms = 2 * strata + self.is_premarked
        sizes = np.bincount(arms, minlength=2 * strata.max() + 2)
        in_both = sizes.reshape(-1, 2).min(axis=1)[strata] > 0
        if not in_both.any():
            return []
        weights = Weights(np.bincount(strata, self.weights.of_patient)[strata] / sizes[arms], arms)
        unmarked, premarked = (
            Notes((in_both & (self.is_premarked == arm))[patient_of], patient_of, weights)
            for arm in (False, True)
        )
        return [everyone, Cohort(PREMARKING, UNMARKED, unmarked, PREMARKED, premarked)]


def unweighted(corpus: Corpus) -> Weighting:
    """Give no weights, and a warning if `sample` drew these patients."""
    is_drawn = all((patient or "").startswith(DRAWN) for patient in corpus.facts.patient_ids)
    return Weighting(warnings=[Notice("design_not_given", source=corpus.source)] * is_drawn)


def by_design(design: Design, corpus: Corpus, kept: Sequence[bool]) -> Weighting:
    """Let the annotated patients of each stratum stand for all of its patients."""
    drawn = {patient.id: patient for patient in design.patients}
    notes_of = Counter(compress(corpus.facts.patient_ids, kept))
    # In the order in which `patient_numbers` meets them.
    patients = [drawn[str(patient_id)] for patient_id in notes_of]
    annotated = Counter(patient.stratum for patient in patients)
    rows = [
        StratumRow(
            stratum=each.name,
            patients=each.patients,
            drawn=each.drawn,
            annotated=annotated[each.name],
            weight=each.patients / annotated[each.name] if annotated[each.name] else math.nan,
        )
        for each in design.strata
    ]
    numbers = {row.stratum: number for number, row in enumerate(rows)}
    strata = np.array([numbers[patient.stratum] for patient in patients], dtype=np.intp)
    in_part = sum(notes_of[patient.id] < len(patient.notes) for patient in patients)
    return Weighting(
        Weights(np.array([row.weight for row in rows])[strata], strata),
        rows,
        list(_unannotated_warnings(rows, in_part)),
        np.array([patient.is_premarked for patient in patients]),
    )


def by_column(
    column: str, corpus: Corpus, kept: Sequence[bool], patient_of: NDArray[np.intp]
) -> Weighting:
    """Read each patient's weight from a column, beside the notes or in their table."""
    stated, files = stated_values(corpus, column)
    if not stated:
        raise InputError(
            f"--weight {column}: {corpus.source} has no such column, nor has a --groups table; "
            f"they have: {listing(stated_names(corpus)) or 'none'}"
        )
    source, cells = next(iter(stated.items()))
    ids = np.array(list(compress(corpus.facts.ids, kept)))
    written = [cell or "" for cell in compress(cells, kept)]
    by_note = np.array([_number(cell) for cell in written])
    by_patient = np.zeros(patient_of.max() + 1)
    by_patient[patient_of] = by_note
    for problem, is_wrong in (
        ("is not a number above 0, such as 12.5 or 12,5,", ~(np.isfinite(by_note) & (by_note > 0))),
        ("seems to have a thousands separator; write 1250 or 1.25", _in_thousands(written)),
        (
            "differs between the notes of one patient",
            ~np.isclose(by_note, by_patient[patient_of], atol=0),
        ),
    ):
        if is_wrong.any():
            raise InputError(
                f"{files[source]}: the weight in '{column}' {problem} in notes: "
                f"{listing(ids[is_wrong].tolist(), most=5)}"
            )
    are_chances = by_patient.min() < 1 and by_patient.max() <= 1
    warnings = [Notice("weights_below_one", column=column)] if are_chances else []
    return Weighting(Weights(by_patient), warnings=warnings)


def _in_thousands(cells: Sequence[str]) -> NDArray[np.bool_]:
    """Flag the cells like `1.250`, if the column's others show that its sign is no decimal one."""
    alike = {cell for cell in cells if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell)}
    others = set(cells) - alike
    if decimal_signs := set("".join(others)) & set(".,"):
        return np.array([cell in alike and decimal_signs.isdisjoint(cell) for cell in cells])
    # Whatever writes a whole number bare would write 1.25, not 1.250.
    is_padded = bool(others) and any(cell.endswith("0") for cell in alike)
    return np.array([is_padded and cell in alike for cell in cells])


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


def _unannotated_warnings(rows: Sequence[StratumRow], in_part: int) -> Iterator[Notice]:
    if empty := [row for row in rows if not row.annotated]:
        names = shortlist(row.stratum for row in empty)
        yield Notice("strata_not_annotated", strata=names, patients=sum(r.patients for r in empty))
    drawn, annotated = sum(row.drawn for row in rows), sum(row.annotated for row in rows)
    if annotated < drawn:
        yield Notice("drawn_not_annotated", n=drawn - annotated, drawn=drawn)
    if in_part:
        yield Notice("drawn_annotated_in_part", patients=in_part)
