"""Chance matches: what another patient's known identifiers find in a note.

Common names match more often, which would fake a gap. So the other patient, the decoy, comes from
the same groups.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from deid_audit.auditing.cohorts import Cohort
from deid_audit.auditing.counting import DECOY, NoteCounts
from deid_audit.auditing.exposure_tables import Exposure
from deid_audit.core import ALL, Note, Notice, Span, shortlist
from deid_audit.identifiers import KnownIdentifier, find_known, overlaps
from deid_audit.results import ChanceRow


def with_decoys(
    notes: Iterable[Note],
    known: Sequence[Sequence[KnownIdentifier]],
    cohorts: Sequence[Cohort],
    labels: Collection[str],
    seed: int,
) -> Iterator[Note]:
    """Add to each note, after its gold spans, the spans of its decoy's identifiers."""
    for note, decoy in zip(notes, _decoy_notes(cohorts, seed), strict=True):
        found = [
            Span(span.start, span.end, DECOY + span.label)
            for span in find_known(note.text, known[decoy])
            if span.label in labels and not overlaps(span, note.spans)
        ]
        yield replace(note, spans=(*note.spans, *found)) if found else note


def chance_rows(system: str, counts: NoteCounts, cohorts: Sequence[Cohort]) -> list[ChanceRow]:
    rows = []
    for cohort in cohorts:
        visible = Exposure(cohort.notes, counts.decoys_visible)
        share = visible.share("direct", ALL)
        rows.append(
            ChanceRow(
                system=system,
                attribute=cohort.attribute,
                group=cohort.group,
                patients=cohort.notes.patients,
                patients_matched=Exposure(cohort.notes, counts.decoys_held).patients("direct", ALL),
                patients_exposed=visible.patients("direct", ALL),
                share=share.value,
                low=share.interval[0],
                high=share.interval[1],
            )
        )
    return rows


def chance_warnings(rows: Sequence[ChanceRow], margin: float) -> Iterator[Notice]:
    """Warn of the groups in which chance alone could make up a gap that matters."""
    if inflated := [row for row in rows if row.share > margin and row.patients_exposed > 1]:
        names = (
            row.group if row.attribute == ALL else f"{row.attribute} = {row.group}"
            for row in inflated
        )
        yield Notice("chance_matches", system=rows[0].system, groups=shortlist(names))


def _decoy_notes(cohorts: Sequence[Cohort], seed: int) -> NDArray[np.intp]:
    """For each note, a note of another patient, who is in the same groups if anyone is."""
    patient_of = cohorts[0].notes.patient_of
    _, first_note = np.unique(patient_of, return_index=True)
    groups = np.packbits([cohort.notes.chosen[first_note] for cohort in cohorts], axis=0).T
    # At random, since neighbours in an export may be one family.
    order = np.random.default_rng(seed).permutation(len(first_note))
    cells = defaultdict(list)
    for patient in order:
        cells[groups[patient].tobytes()].append(patient)
    decoy_of = np.empty_like(order)
    decoy_of[order] = np.roll(order, 1)
    for patients in cells.values():
        if len(patients) > 1:
            decoy_of[patients] = np.roll(patients, 1)
    return np.asarray(first_note[decoy_of[patient_of]])
