"""The patients with an identifier visible, by tier and kind, in each group."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from deid_audit.auditing.cohorts import Cohort, Notes
from deid_audit.auditing.counting import NoteCounts
from deid_audit.auditing.families import Family, Sides, apportioned
from deid_audit.auditing.settings import AuditSettings
from deid_audit.core import ALL
from deid_audit.identifiers import COUNTED_TIERS
from deid_audit.metrics import FN, MEMBER, TP, TWO_OR_MORE, KindFlags, Share, having, kinds_in
from deid_audit.results import ExposureRow


class Exposure:
    """The kinds that the patients of some notes show, or hold, in those notes."""

    def __init__(self, notes: Notes, by_note: KindFlags) -> None:
        self.notes, self._by_note = notes, by_note
        self._by_patient, self._members = notes.sums(by_note) > 0, notes.members

    def patients(self, tier: str, kind: str) -> int:
        return int(having(self._by_patient, tier, kind).sum())

    def share(self, tier: str, kind: str) -> Share:
        return Share(having(self._by_patient, tier, kind), self._members, self.notes.weights)

    def split_with(self, reference: "Exposure", tier: str, kind: str) -> Sides | None:
        """Estimate both sides again, splitting each shared patient's exposure by their leaks."""
        sides = self, reference
        if not (self._members & reference._members).any():
            return None
        exposed = having(self._by_patient | reference._by_patient, tier, kind)
        leaky = having(self._by_note, tier, ALL if kind == TWO_OR_MORE else kind).astype(float)
        leaks = np.stack([side.notes.sums(leaky) for side in sides])
        counts = np.zeros((2, len(exposed), MEMBER))
        counts[:, :, FN] = exposed * leaks / np.maximum(leaks.sum(axis=0), 1)
        counts[:, :, TP] = [side._members for side in sides] - counts[:, :, FN]
        return apportioned(self.notes, reference.notes, (counts[0], counts[1]))


def exposure_rows(
    system: str, counts: NoteCounts, cohorts: Sequence[Cohort], settings: AuditSettings
) -> list[ExposureRow]:
    """Count each group's exposed patients. All of a system's comparisons are one family."""
    in_notes = counts.held | counts.visible
    kinds = [kind for kind, tier in COUNTED_TIERS.items() if having(in_notes, tier, kind).any()]
    family = Family[ExposureRow](settings)
    rows = []
    for cohort in cohorts:
        ours = Exposure(cohort.notes, counts.visible)
        theirs = Exposure(cohort.reference, counts.visible) if cohort.reference else None
        held = Exposure(cohort.notes, in_notes)
        for tier, kind in _tiers_and_kinds(kinds):
            share = ours.share(tier, kind)
            row = ExposureRow(
                system=system,
                attribute=cohort.attribute,
                group=cohort.group,
                tier=tier,
                kind=kind,
                patients=cohort.notes.patients,
                patients_exposed=ours.patients(tier, kind),
                share=share.value,
                low=share.interval[0],
                high=share.interval[1],
                patients_with=held.patients(tier, kind),
                patients_represented=cohort.notes.represented,
                reference=cohort.reference_name if theirs else math.nan,
                few_errors=share.has_few_errors,
            )
            if theirs:
                # A tier's total is the same test as its only kind.
                covered = frozenset(kinds_in(tier, kind)).intersection(kinds), kind == TWO_OR_MORE
                family.add(
                    row,
                    (share, theirs.share(tier, kind)),
                    (cohort.notes.patients, theirs.notes.patients),
                    (cohort.pair, covered),
                    ours.split_with(theirs, tier, kind),
                )
            rows.append(row)
    judged = iter(family.judged())
    return [next(judged) if isinstance(row.reference, str) else row for row in rows]


def _tiers_and_kinds(kinds: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Go through the rows that have something to count. A kind without gold is not `0%`."""
    for tier in dict.fromkeys(COUNTED_TIERS.values()):
        if ours := [kind for kind in kinds if COUNTED_TIERS[kind] == tier]:
            several = [TWO_OR_MORE] if tier == "quasi" and len(ours) > 1 else []
            yield from ((tier, kind) for kind in (ALL, *several, *ours))
