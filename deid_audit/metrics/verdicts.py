"""From a family of comparisons to their corrected p-values and verdicts."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from scipy.special import ndtri

from deid_audit.metrics.comparisons import Comparison
from deid_audit.metrics.estimates import ALPHA

TOO_SMALL = "too_small"
UNDEFINED = "undefined"
WITHIN_MARGIN = "within_margin"
GAP = "gap"
INCONCLUSIVE = "inconclusive"

PLANNING_POWER = 0.8


@dataclass(frozen=True)
class Margin:
    """The gaps that are too small to matter."""

    low: float
    high: float
    is_ratio: bool = False

    def holds(self, value: float) -> bool:
        """Whether `value` lies inside, ends included: 0.92 - 0.90 is inside 0.02."""
        return self.low - 1e-12 <= value <= self.high + 1e-12


@dataclass(frozen=True)
class Question:
    """One comparison of a family."""

    # Questions with the same key, such as a against b and b against a, are one test.
    key: Hashable
    comparison: Comparison
    # None where no gap is too small to matter.
    margin: Margin | None
    # A side has too few patients to test, so only the comparison's gap is used.
    is_too_small: bool = False
    # The group's size, if an inconclusive answer should say how large it must be.
    patients: int | None = None


@dataclass(frozen=True)
class Answer:
    """A verdict and what it rests on. Where nothing was tested, all but the gap is NaN."""

    verdict: str
    gap: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    p_adjusted: float = math.nan
    patients_needed: int | None = None


def judge(family: Sequence[Question], *, keys_agree: bool = False) -> list[Answer]:
    """Correct a family's p-values together, and answer each of its questions, in order.

    A test that stands in several questions counts once, at its largest p-value. With `keys_agree`,
    its p-values differ by rounding alone, and the last stands for all.
    """
    p_values: dict[Hashable, float] = {}
    for question in family:
        if not _untested(question):
            least = 0.0 if keys_agree else p_values.get(question.key, 0.0)
            p_values[question.key] = max(question.comparison.p, least)
    adjusted, level = correct(p_values)
    return [
        _untested(each) or _tested(each, p_values[each.key], adjusted[each.key], level)
        for each in family
    ]


def correct(p_values: Mapping[Hashable, float]) -> tuple[dict[Hashable, float], float]:
    """Give the adjusted p-values, and the level under which one more test would be a finding."""
    adjusted = _benjamini_hochberg(p_values)
    discoveries = sum(p < ALPHA for p in adjusted.values())
    return adjusted, ALPHA * min((discoveries + 1) / max(len(adjusted), 1), 1)


def _untested(question: Question) -> Answer | None:
    if question.is_too_small:
        return Answer(TOO_SMALL, question.comparison.gap)
    if math.isnan(question.comparison.p):
        return Answer(UNDEFINED, question.comparison.gap)
    return None


def _tested(question: Question, p: float, p_adjusted: float, level: float) -> Answer:
    found, margin, needed = question.comparison, question.margin, None
    if margin and margin.holds(found.low) and margin.holds(found.high):
        verdict = WITHIN_MARGIN
    elif p_adjusted < ALPHA:
        verdict = GAP
    else:
        verdict = INCONCLUSIVE
        if margin and question.patients:
            needed = patients_to_settle(found, margin, question.patients, level)
    return Answer(verdict, found.gap, found.low, found.high, p, p_adjusted, needed)


def _benjamini_hochberg(p_values: Mapping[Hashable, float]) -> dict[Hashable, float]:
    """As `scipy.stats.false_discovery_control`, whose import takes as long as a small audit."""
    ranked = sorted(p_values, key=p_values.__getitem__)
    adjusted, least = {}, 1.0
    for rank in range(len(ranked), 0, -1):
        least = min(least, p_values[ranked[rank - 1]] * (len(ranked) / rank))
        adjusted[ranked[rank - 1]] = least
    return {test: adjusted[test] for test in p_values}


def patients_to_settle(
    comparison: Comparison, margin: Margin, patients: int, level: float, enough: float = math.inf
) -> int | None:
    """Estimate how large the group must be to settle an inconclusive comparison, if it can be.

    It assumes that the observed gap is the true one and that the reference grows in step. It asks
    for an 80% chance of a p-value under `level` or of an interval inside the margin. `enough` is a
    growth that is known to do.
    """
    growth = min(enough, _growth_to_detect(comparison, level), _growth_to_fit(comparison, margin))
    if math.isinf(growth):
        return None
    return rounded_up(max(patients * growth, patients + 1))


def rounded_up(needed: float) -> int:
    """Keep two digits of a planning figure."""
    step = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
    return int(math.ceil(needed / step) * step)


def _growth_to_detect(comparison: Comparison, level: float) -> float:
    observed = -float(ndtri(comparison.p / 2))
    if observed < 1e-6:
        return math.inf
    return (_planning_z(level) / observed) ** 2


def _growth_to_fit(comparison: Comparison, margin: Margin) -> float:
    if not margin.low < comparison.gap < margin.high:
        return math.inf
    scale = math.log if margin.is_ratio else float
    gap = scale(comparison.gap)
    room_below, room_above = gap - scale(margin.low), scale(margin.high) - gap
    growth = 0.0
    if not math.isnan(comparison.standard_error):
        growth = (_planning_z(ALPHA) * comparison.standard_error / min(room_below, room_above)) ** 2
    if comparison.is_sparse and not margin.is_ratio:
        # The no-error bound shrinks with the number of patients, not with its square root.
        sides = ((gap - comparison.low, room_below), (comparison.high - gap, room_above))
        growth = max(
            growth, *(_log_rest(half_width) / _log_rest(room) for half_width, room in sides)
        )
    return growth


def _planning_z(level: float) -> float:
    return float(ndtri(1 - level / 2) + ndtri(PLANNING_POWER))


def _log_rest(share: float) -> float:
    return math.log1p(-min(share, 0.999))
