"""Rates of a way of training, from models that were fitted with several seeds.

Patients and seeds are both samples. The intervals by patient, on counts averaged over the seeds,
already hold the noise with which each seed treats each patient. What they lack is the spread
that a seed brings to all patients at once, so that is estimated and added.
docs/statistics.md gives the reasons, and docs/evaluation/calibration.md the measured error rates.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from deid_audit.metrics.comparisons import Comparison, compare
from deid_audit.metrics.estimates import ALPHA, Estimate, t_quantile
from deid_audit.metrics.rates import Floats, Rate

_LEAST_P = 1e-100


@dataclass(frozen=True)
class Spread:
    """The variance of a mean over seeds, and the part of it that patients' own noise explains."""

    variance: float = 0.0
    noise: float = 0.0
    freedom: int = 0


def seed_spread(pulls: Floats, sizes: Floats) -> Spread:
    """Estimate the spread. `pulls[seed, patient]` add up to each seed's departure from the mean."""
    seeds, patients = len(pulls), np.count_nonzero(sizes)
    if seeds < 2 or patients < 2:
        return Spread()
    centred = pulls - pulls.mean(axis=0)
    totals = centred.sum(axis=1)
    own = centred - np.outer(totals, sizes / sizes.sum())
    scale = seeds * (seeds - 1)
    noise = float(np.square(own).sum()) * patients / (patients - 1)
    return Spread(float(totals @ totals) / scale, float(noise) / scale, seeds - 1)


class Replicated:
    """A rate over `patients[seed]`, each a matrix as `Estimate` takes it."""

    def __init__(self, rate: Rate, patients: Floats) -> None:
        self._patients = patients
        self.mean = Estimate(rate, patients.mean(axis=0))

    @cached_property
    def spread(self) -> Spread:
        """The spread of the rate, or of its log where it is compared as a ratio."""
        mean, rate = self.mean, self.mean.rate
        if not mean.is_defined or mean.at_boundary:
            return Spread()
        a, b = np.stack([rate.parts(each) for each in self._patients], axis=1)
        residuals = a - mean.value * (a + b if rate.is_proportion else b)
        scale = mean.total_a if rate.compared_as_ratio else mean.denominator
        return seed_spread(residuals / scale, mean.denominators)

    @property
    def interval(self) -> tuple[float, float]:
        rate = self.mean.rate
        by_patient = Comparison(self.mean.value, *self.mean.interval)
        wider = widened(by_patient, [self.spread], as_ratio=rate.compared_as_ratio)
        return max(wider.low, 0.0), min(wider.high, 1.0 if rate.is_proportion else math.inf)


def compare_replicated(ours: Replicated, theirs: Replicated) -> Comparison:
    as_ratio = ours.mean.rate.compared_as_ratio
    return widened(compare(ours.mean, theirs.mean), [ours.spread, theirs.spread], as_ratio=as_ratio)


def widened(
    by_patient: Comparison, spreads: Sequence[Spread], *, as_ratio: bool = False
) -> Comparison:
    """Square and add the half-width by patient and Welch's by seed. The p-value follows."""
    variance = sum(each.variance for each in spreads)
    shared = variance - sum(each.noise for each in spreads)
    if shared < 1e-20 or not math.isfinite(by_patient.gap) or (as_ratio and not by_patient.gap):
        return by_patient
    freedom = variance**2 / sum(s.variance**2 / s.freedom for s in spreads if s.freedom)
    ends = np.array([by_patient.gap, by_patient.low, by_patient.high])
    with np.errstate(divide="ignore"):
        gap, low, high = (np.log(ends) if as_ratio else ends).tolist()

    def half_width(end: float, p: float = ALPHA) -> float:
        own = (end - gap) * float(ndtri(p / 2) / ndtri(ALPHA / 2))
        return math.hypot(own, t_quantile(freedom, p) * math.sqrt(shared))

    def shortfall(log_p: float) -> float:
        return abs(float(gap)) - half_width(low if gap > 0 else high, math.exp(log_p))

    # Slow to import, and every command loads this module.
    from scipy.optimize import brentq

    p = by_patient.p
    if p < 1 and shortfall(least := math.log(max(p, _LEAST_P))) < 0:
        p = math.exp(brentq(shortfall, least, -1e-9)) if shortfall(-1e-9) > 0 else 1.0
    ends = np.array([gap - half_width(low), gap + half_width(high)])
    low, high = (np.exp(ends) if as_ratio else ends).tolist()
    return replace(by_patient, low=low, high=high, p=p, standard_error=math.nan)
