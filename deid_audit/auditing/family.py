"""A family of comparisons: corrected together, then given their verdicts."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from deid_audit.auditing.settings import AuditSettings
from deid_audit.metrics import (
    ALPHA,
    INCONCLUSIVE,
    TOO_SMALL,
    Comparison,
    Estimate,
    Floats,
    Rate,
    benjamini_hochberg,
    compare,
    observed_gap,
    patients_needed,
    stricter,
    verdict,
)
from deid_audit.results import Row


def estimate(rate: Rate, patients: Floats, settings: AuditSettings) -> Estimate:
    """A false positive has no gold label, so a narrowed audit has no rate with FP in it."""
    is_void = settings.is_narrowed and rate.needs_fp
    return Estimate(rate, np.zeros_like(patients) if is_void else patients)


@dataclass(frozen=True)
class _Entry:
    row: Row
    test: Hashable
    rate: Rate
    patients: int
    # None where a side is too small to test.
    comparison: Comparison | None


class Family:
    def __init__(self, settings: AuditSettings) -> None:
        self._settings = settings
        self._entries: list[_Entry] = []

    def add(
        self,
        row: Row,
        sides: tuple[Estimate, Estimate],
        patients: tuple[int, int],
        subject: Hashable,
        check: tuple[Estimate, Estimate] | None = None,
    ) -> None:
        """Entries with one `subject`, whose rates share their odds, are one test.

        With `check`, a gap must also hold between that second pair of sides.
        """
        group, reference = sides
        # A patient with no sensitive token tells nothing about recall.
        telling = [side.size for side in sides if side.rate.is_proportion and side.size]
        is_testable = min(*patients, *telling) >= self._settings.min_patients
        row = row | {
            "value": group.value,
            "reference_value": reference.value,
            "gap": observed_gap(group, reference),
            "few_errors": group.has_few_errors or reference.has_few_errors,
        }
        comparison = compare(group, reference) if is_testable else None
        if comparison and check:
            comparison = stricter(comparison, compare(*check))
        test = (subject, group.rate.odds_key)
        self._entries.append(_Entry(row, test, group.rate, patients[0], comparison))

    def judged(self) -> list[Row]:
        p_values = {
            entry.test: entry.comparison.p
            for entry in self._entries
            if entry.comparison and not math.isnan(entry.comparison.p)
        }
        adjusted = benjamini_hochberg(p_values)
        # The p-value under which one more comparison would survive the correction.
        discoveries = sum(p < ALPHA for p in adjusted.values())
        level = ALPHA * min((discoveries + 1) / max(len(adjusted), 1), 1)
        rows = []
        for entry in self._entries:
            if (comparison := entry.comparison) is None:
                rows.append(entry.row | {"verdict": TOO_SMALL})
                continue
            row = entry.row | {"low": comparison.low, "high": comparison.high}
            if not math.isnan(comparison.p):
                row |= {"p": p_values[entry.test], "p_adjusted": adjusted[entry.test]}
            margin = self._settings.margin_for(entry.rate)
            row["verdict"] = verdict(comparison, row.get("p_adjusted", math.nan), margin)
            if row["verdict"] == INCONCLUSIVE:
                row["patients_needed"] = patients_needed(comparison, margin, entry.patients, level)
            rows.append(row)
        return rows
