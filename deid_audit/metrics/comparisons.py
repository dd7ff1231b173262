"""The gap between two rates, with its interval and p-value.

The two sides may share patients: some, as groups do, or all, as two systems do.
docs/statistics.md gives the reasons, and docs/evaluation/calibration.md the measured error rates.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betainc, betaincc, gammaincinv, ndtr, stdtr

from deid_audit.metrics.estimates import (
    ALPHA,
    SPARSE_BELOW,
    Estimate,
    Summary,
    degrees_of_freedom,
    t_quantile,
)
from deid_audit.metrics.rates import Floats

_ANGLES = np.linspace(0, 2 * math.pi, 720, endpoint=False)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True)
class Comparison:
    """Group minus reference, or group over reference. Undefined values are NaN."""

    gap: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    # Of the difference, or of the log of the ratio. NaN where a side has no errors.
    standard_error: float = math.nan
    is_sparse: bool = False
    # One-sided, for a group that lies above its reference, where it is sharper than half of `p`.
    p_above: float = math.nan


def observed_gap(group: Estimate, reference: Estimate) -> float:
    """Give the difference or the ratio of the two rates, with no test."""
    if not group.rate.compared_as_ratio:
        return group.value - reference.value
    if reference.value == 0:
        return math.inf if group.value > 0 else math.nan
    return group.value / reference.value


def compare(group: Estimate, reference: Estimate) -> Comparison:
    """Test the gap between two estimates of one rate, whose rows are the same patients."""
    gap = observed_gap(group, reference)
    if math.isnan(gap):
        return Comparison()
    as_ratio = group.rate.compared_as_ratio
    sparse = group.is_sparse or reference.is_sparse
    pooled_p = _pooled_score_p(group, reference)

    bounded_p = _bounded_p(group, reference)
    at_boundary = group.at_boundary or reference.at_boundary
    jackknife = None if at_boundary else _JointJackknife(group, reference)
    if jackknife is None or bounded_p < min(jackknife.p, ALPHA):
        low, high = (_combined_ratio if as_ratio else _combined_difference)(group, reference)
        own_p = min(bounded_p, _one_sided_errors_p(group, reference))
        return Comparison(gap, low, high, max(pooled_p, own_p), is_sparse=sparse)

    p = max(jackknife.p, pooled_p)
    radius = t_quantile(jackknife.freedom)
    if ALPHA <= p < 1 - 1e-6:
        # Widen by as much as the stricter test asks, so that interval and p-value agree.
        radius *= max(jackknife.t / t_quantile(jackknife.freedom, p), 1)
    low, high = jackknife.gap_range(radius)
    if sparse and not as_ratio:
        bound_low, bound_high = _combined_difference(group, reference)
        low, high = min(low, bound_low), max(high, bound_high)
    one_error = jackknife.gap_range(1)
    spread = math.log(one_error[1] / one_error[0]) if as_ratio else one_error[1] - one_error[0]
    p_above = max(jackknife.p_above, pooled_p / 2)
    return Comparison(gap, low, high, p, spread / 2, sparse, p_above)


def compare_counts(group: Estimate, reference: Estimate) -> Comparison:
    """Compare as `compare` does, where each patient counts for one at most.

    No patient can then hold a heavy tail, so few errors get an exact test. The jackknife would
    have next to no degrees of freedom there.
    """
    found = compare(group, reference)
    if math.isnan(found.p) or not (group.has_few_errors or reference.has_few_errors):
        return found
    p = min(found.p, max(_conditional_p(group, reference), _pooled_score_p(group, reference)))
    if not group.rate.is_proportion:
        return replace(found, p=p)
    variance = sum(side.value * (1 - side.value) / side.denominator for side in (group, reference))
    low, high = _combined_difference(group, reference)
    return Comparison(found.gap, low, high, p, math.sqrt(variance), is_sparse=True)


def growth_to_stand_out(group: Summary, reference: Summary, level: float, power: float) -> float:
    """Say how many times larger both sides must be for the group's errors to tell against none."""
    needed = math.ceil(math.log(level) / math.log(min(_share(group, reference), 1 - 1e-9)))
    return float(gammaincinv(needed, power)) / group.carriers[0]


def stricter(plain: Comparison, check: Comparison, *, is_ratio: bool = True) -> Comparison:
    """Weaken `plain` to claim no more than `check`, a second measure of the gap as a ratio."""
    if math.isnan(plain.gap) or math.isnan(check.gap):
        return plain
    same_way = (plain.gap > (1 if is_ratio else 0)) == (check.gap > 1)
    p = max(plain.p, check.p) if same_way else 1.0
    if not is_ratio:
        # The check has another scale, so it can only say that no gap is possible too.
        if plain.p < ALPHA <= p:
            return replace(plain, low=min(plain.low, 0.0), high=max(plain.high, 0.0), p=p)
        return replace(plain, p=p)
    return replace(plain, low=min(plain.low, check.low), high=max(plain.high, check.high), p=p)


class _JointJackknife:
    """Welch's t test on the two log odds, and the ellipse of pairs that it would accept."""

    def __init__(self, group: Estimate, reference: Estimate) -> None:
        self._rate = group.rate
        self._centre = np.array([[group.log_odds], [reference.log_odds]])
        both = group.variance + reference.variance
        shared = float(group.deviations @ reference.deviations)
        variance = max(both - 2 * shared, group.least_variance + reference.least_variance)
        covariance = (both - variance) / 2
        values, vectors = np.linalg.eigh(
            [[group.variance, covariance], [covariance, reference.variance]]
        )
        self._unit_ellipse = (vectors * np.sqrt(np.maximum(values, 0))) @ _CIRCLE

        difference = group.deviations - reference.deviations
        ours, theirs = group.contributes, reference.contributes
        strata = [ours & ~theirs, theirs & ~ours, ours & theirs]
        self.freedom = degrees_of_freedom([difference[stratum] for stratum in strata])
        self.t = abs(group.log_odds - reference.log_odds) / math.sqrt(variance)
        self.p = float(2 * stdtr(self.freedom, -self.t))
        self.p_above = self.p / 2
        if not group.has_few_errors and group.effective_size == group.size:
            # A badly served patient raises the group's variance along with its rate, so in this
            # direction the group's heavy tail cannot fake a gap, and need cost no freedom.
            freedom = degrees_of_freedom([difference[each] for each in strata], light_tailed=1)
            self.p_above = float(stdtr(freedom, -self.t))

    def gap_range(self, radius: float) -> tuple[float, float]:
        # The clip keeps a hopelessly wide interval from overflowing.
        log_odds: Floats = np.clip(self._centre + radius * self._unit_ellipse, -300, 300)
        ours, theirs = self._rate.from_log_odds(log_odds)
        gaps = ours / theirs if self._rate.compared_as_ratio else ours - theirs
        return float(gaps.min()), float(gaps.max())


def _pooled_score_p(group: Estimate, reference: Estimate) -> float:
    """A score test that takes the spread from both sides together.

    A small group that happens to hold none of the rare, badly served patients looks both better
    and steadier than it is. That fools Welch's test, and not this one.
    """
    denominator = group.denominator + reference.denominator
    pooled = (group.total_a + reference.total_a) / denominator
    weight = group.denominator / denominator
    ours = group.a - pooled * group.denominators
    theirs = reference.a - pooled * reference.denominators
    shared = group.contributes & reference.contributes
    apart = (ours + theirs)[~shared]
    paired = ((1 - weight) * ours - weight * theirs)[shared]
    variance = weight * (1 - weight) * float(apart @ apart) + float(paired @ paired)
    if group.value == reference.value or variance == 0:
        return 1.0
    return float(2 * ndtr(-abs(ours.sum()) / math.sqrt(variance)))


def _one_sided_errors_p(group: Estimate, reference: Estimate) -> float:
    """The chance that every patient with some outcome falls on one side, as happened here."""
    chances = [
        2 * _share(having, lacking) ** having.carriers[part]
        for having, lacking in ((group, reference), (reference, group))
        for part in (0, 1)
        if lacking.carriers[part] == 0
    ]
    return min(max(chances, default=1.0), 1.0)


def _conditional_p(group: Estimate, reference: Estimate) -> float:
    """The binomial chance that the patients with the rarer outcome divide as unevenly as this."""
    counts = group.total_a, reference.total_a
    if group.rate.is_proportion:
        counts = min(counts, (group.total_b, reference.total_b), key=sum)
    share = group.denominator / (group.denominator + reference.denominator)
    ours, theirs = counts
    as_many = betainc(ours, theirs + 1, share) if ours else 1.0
    as_few = betainc(theirs, ours + 1, 1 - share) if theirs else 1.0
    return min(2 * float(min(as_many, as_few)), 1.0)


def _bounded_p(group: Estimate, reference: Estimate) -> float:
    """The chance that so few patients have an outcome, at the least share that the other side has.

    It holds however the outcome spreads over patients. It tells only in glaring cases, such as
    a group with almost no hits, where the jackknife has next to no degrees of freedom.
    """
    chances = [1.0]
    if group.rate.is_proportion and (group.is_sparse or reference.is_sparse):
        for side, other in ((group, reference), (reference, group)):
            for part, least in enumerate((other.interval[0], 1 - other.interval[1])):
                having, size = side.whole_carriers(part), side.effective_size
                if side.carriers[part] < SPARSE_BELOW and having < size:
                    chances.append(2 * float(betaincc(having + 1, size - having, least)))
    return min(chances)


def _share(side: Estimate | Summary, other: Estimate | Summary) -> float:
    """The side's share of the patients or of the denominator, whichever proves less."""
    return max(
        side.effective_size / (side.effective_size + other.effective_size),
        side.denominator / (side.denominator + other.denominator),
    )


def _combined_difference(group: Estimate, reference: Estimate) -> tuple[float, float]:
    """Newcombe's square-and-add of the two sides' own intervals."""
    (our_low, our_high), (their_low, their_high) = group.interval, reference.interval
    gap = group.value - reference.value
    return (
        gap - math.hypot(group.value - our_low, their_high - reference.value),
        gap + math.hypot(our_high - group.value, reference.value - their_low),
    )


def _combined_ratio(group: Estimate, reference: Estimate) -> tuple[float, float]:
    if reference.value == 0:
        return _least_ratio_over_zero(group, reference), math.inf
    if group.value == 0:
        # Zero where the reference's errors lie in patients of next to no weight.
        least = _least_ratio_over_zero(reference, group)
        return 0.0, 1 / least if least else math.inf
    # Square and add as for a difference, on the log scale.
    with np.errstate(divide="ignore"):
        down, up = np.abs(np.log(np.divide(group.interval, group.value)))
        their_down, their_up = np.abs(np.log(np.divide(reference.interval, reference.value)))
    gap = group.value / reference.value
    return gap / math.exp(math.hypot(down, their_up)), gap * math.exp(math.hypot(up, their_down))


def _least_ratio_over_zero(having: Estimate, lacking: Estimate) -> float:
    """The exact conditional bound that goes with `_one_sided_errors_p`."""
    least_share = math.pow(ALPHA / 2, 1 / having.carriers[0])
    share = _share(having, lacking)
    return least_share / (1 - least_share) * (1 - share) / share
