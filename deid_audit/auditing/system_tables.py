"""Paired differences between systems, on the same patients."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from deid_audit.auditing.cohorts import Cohort
from deid_audit.auditing.family import Family, estimate
from deid_audit.auditing.settings import AuditSettings
from deid_audit.core import UNKNOWN
from deid_audit.metrics import RATES, Counts
from deid_audit.results import Row

_COMPARED = [RATES[name] for name in ("recall", "precision", "f1", "fpr", "miss_rate")]


def difference_rows(
    counts: Mapping[str, Counts], cohorts: Sequence[Cohort], settings: AuditSettings
) -> list[Row]:
    """Each system against each one named before it. A pair of systems is one family."""
    rows = []
    for earlier, later in combinations(counts, 2):
        family = Family(settings)
        for cohort in cohorts:
            if cohort.group == UNKNOWN:
                continue
            notes = cohort.notes
            ours, theirs = notes.matrix(counts[later].tokens), notes.matrix(counts[earlier].tokens)
            for rate in _COMPARED:
                family.add(
                    cohort.heading(later) | {"reference_system": earlier, "rate": rate.name},
                    (estimate(rate, ours, settings), estimate(rate, theirs, settings)),
                    (notes.patients, notes.patients),
                    notes.identity,
                )
        rows += family.judged()
    return rows
