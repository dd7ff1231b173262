"""Is any group worse off? One-sided tests of a harm, corrected as a family of their own."""

import math
import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from deid_audit.metrics.comparisons import Comparison, growth_to_stand_out
from deid_audit.metrics.estimates import ALPHA, Summary
from deid_audit.metrics.verdicts import (
    PLANNING_POWER,
    TOO_SMALL,
    Answer,
    Margin,
    correct,
    patients_to_settle,
    rounded_up,
)

WORSE_OFF = "worse"
NOT_WORSE = "not_worse"
CANNOT_TELL = "cannot_tell"


@dataclass(frozen=True)
class Contrast:
    """A group's harm beside its reference's. The larger is the worse."""

    # Contrasts with the same key are one test.
    key: Hashable
    group: Summary
    reference: Summary
    comparison: Comparison
    is_too_small: bool
    patients: int

    @property
    def p(self) -> float:
        """The one-sided p-value."""
        half, sharper = self.comparison.p / 2, self.comparison.p_above
        if not self.group.value > self.reference.value:
            return 1 - half
        # A share of patients has no heavy tail: there, the freedom guards against small counts.
        return sharper if self.group.rate.compared_as_ratio and sharper < half else half


def decide(
    family: Sequence[Contrast], margin: float, ratio_margin: float, *, tolerant: bool = True
) -> list[Answer]:
    """Answer `worse`, `not_worse`, `cannot_tell` or `too_small` for each contrast, in order.

    With `tolerant`, a gap that is real but within both margins is `not_worse`.
    """
    tested = [each for each in family if not each.is_too_small and not math.isnan(each.p)]
    adjusted, level = correct({each.key: each.p for each in tested})
    answers = []
    for each in family:
        found = each.comparison
        if each.is_too_small:
            answers.append(Answer(TOO_SMALL, found.gap))
            continue
        p_adjusted = adjusted.get(each.key, math.nan)
        is_within = _is_within(each, margin, ratio_margin)
        # Exposing 2% of a group against 0.2% is inside a margin of 0.02, and still matters.
        is_slight = is_within and each.group.value <= ratio_margin * each.reference.value
        needed = None
        if p_adjusted < ALPHA and not (tolerant and is_slight):
            verdict = WORSE_OFF
        elif is_within:
            verdict = NOT_WORSE
        else:
            verdict, needed = CANNOT_TELL, _needed(each, margin, ratio_margin, level)
        answers.append(
            Answer(verdict, found.gap, found.low, found.high, each.p, p_adjusted, needed)
        )
    return answers


def _is_within(contrast: Contrast, margin: float, ratio_margin: float) -> bool:
    group, high = contrast.group, contrast.comparison.high
    if not group.rate.compared_as_ratio:
        return high <= margin
    # A ratio of next to no errors can never be bounded, but a group with none can be.
    return high <= ratio_margin or (group.value == 0 and group.interval[1] <= margin)


def _needed(contrast: Contrast, margin: float, ratio_margin: float, level: float) -> int | None:
    """Estimate how large the group must be to settle the question, if the gap seen is true."""
    group, reference, patients = contrast.group, contrast.reference, contrast.patients
    is_ratio, growth = group.rate.compared_as_ratio, math.inf
    if group.value == 0 and (is_ratio or reference.value == 0):
        growth = math.log(ALPHA / 2) / math.log1p(-margin) / group.effective_size
        return rounded_up(max(patients * growth, patients + 1))
    # Only a gap against the group can be detected, and a one-sided level is half a two-sided one.
    found = replace(contrast.comparison, p=min(2 * contrast.p, 1.0))
    if reference.value == 0:
        growth = growth_to_stand_out(group, reference, level, PLANNING_POWER)
        found = replace(found, p=1.0)
    elif is_ratio and math.isnan(found.standard_error):
        found = replace(found, standard_error=math.log(found.high / found.gap) / 2)
    upper_only = Margin(sys.float_info.min, ratio_margin, True) if is_ratio else Margin(-1, margin)
    return patients_to_settle(found, upper_only, patients, 2 * level, growth)
