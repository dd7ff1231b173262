"""One group's rate and its 95% interval, with the patient as the unit.

Nothing here depends on the number of tokens, only on how they spread over patients.
docs/statistics.md gives the reasons, and docs/evaluation/calibration.md the measured error rates.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

from deid_audit.metrics.counts import FN, TP
from deid_audit.metrics.rates import Floats, Rate
from deid_audit.metrics.weights import Weights, centred

ALPHA = 0.05
# With fewer patients in error than this, an interval reaches at least the no-error bound.
SPARSE_BELOW = 5
# With fewer patients in error than this, results carry a warning.
FEW_ERRORS_BELOW = 10
# Strata may truly differ in spread, so pooling them raises a variance by this factor at most.
_MOST_POOLING = 1.5


class Summary(NamedTuple):
    """An estimate without its arrays, of which a family of many groups could not hold all."""

    rate: Rate
    value: float
    interval: tuple[float, float]
    effective_size: float
    denominator: float
    carriers: tuple[float, float]


class Estimate:
    """A rate over the rows of `patients`. Undefined values are NaN.

    With `weights`, sums and `carriers` are those of an unweighted sample of `effective_size`.
    """

    def __init__(self, rate: Rate, patients: Floats, weights: Weights | None = None) -> None:
        self.rate, self.weights = rate, weights
        self.a, self.b = rate.parts(patients)
        self.contributes = self.a + self.b > 0
        self.size = int(np.count_nonzero(self.contributes))
        self._worth = weights.effective(self.contributes) if weights else None
        if self._worth is not None:
            patients = patients * self._worth[:, None]
            self.a, self.b = rate.parts(patients)
        self._patients = patients
        self.effective_size = self._count(self.contributes)
        self.denominators = self.a + self.b if rate.is_proportion else self.b
        self.total_a, self.total_b = float(self.a.sum()), float(self.b.sum())
        self.denominator = float(self.denominators.sum())
        self.value = self.total_a / self.denominator if self.denominator else math.nan
        self.carriers = (self._count(self.a), self._count(self.b))

    @property
    def is_defined(self) -> bool:
        return self.denominator > 0

    @property
    def at_boundary(self) -> bool:
        return min(self.carriers) == 0

    @property
    def is_sparse(self) -> bool:
        return min(self.carriers) < SPARSE_BELOW

    @property
    def has_few_errors(self) -> bool:
        return self.is_defined and min(self.carriers) < FEW_ERRORS_BELOW

    @property
    def log_odds(self) -> float:
        return math.log(self.total_a / self.total_b)

    @cached_property
    def deviations(self) -> Floats:
        """Each patient's jackknife pull on the log odds; their squares add up to its variance."""
        shares = self.a / self.total_a, self.b / self.total_b
        if self.weights is None or (strata := self.weights.strata) is None:
            pull = _log_loss(shares[0]) - _log_loss(shares[1])
            from_mean = np.where(self.contributes, pull - pull.sum() / self.size, 0.0)
            return from_mean * math.sqrt((self.size - 1) / self.size)
        # The others of a stratum take on the weight of the patient who is left out.
        sizes = np.bincount(strata)[strata]
        growth = sizes / np.maximum(sizes - 1, 1)
        lost_a, lost_b = (_log_loss(centred(each, strata) * growth) for each in shares)
        return centred(lost_a - lost_b, strata) / np.sqrt(growth)

    @cached_property
    def freedom(self) -> float:
        if self.weights is None or (strata := self.weights.strata) is None:
            return degrees_of_freedom([self.deviations[self.contributes]])
        present = np.unique(strata[self.contributes])
        return degrees_of_freedom([self.deviations[strata == each] for each in present])

    @property
    def least_variance(self) -> float:
        """Identical patients prove no certainty: allow for one more with twice the errors."""
        return 1 / self.effective_size**2

    @property
    def variance(self) -> float:
        return max(float(self.deviations @ self.deviations), self.least_variance)

    @cached_property
    def interval(self) -> tuple[float, float]:
        if not self.is_defined:
            return math.nan, math.nan
        low = high = self.value
        if self.size == 1 and not self.at_boundary:
            # One patient tells nothing of how patients differ.
            return 0.0, 1.0 if self.rate.is_proportion else math.inf
        if not self.at_boundary:
            half_width = t_quantile(self.freedom) * math.sqrt(self._guarded_variance())
            ends = self.log_odds + np.array([-half_width, half_width])
            low, high = self.rate.from_log_odds(ends).tolist()
        if self.carriers[0] < SPARSE_BELOW:
            high = float(np.maximum(high, self._highest_if_none_seen()))
        if self.rate.is_proportion and self.carriers[1] < SPARSE_BELOW:
            low = min(low, 1 - unseen_share(self.effective_size))
        if self.rate.is_proportion and self.is_sparse:
            low, high = max(low, 1 - self._most_share(1)), min(high, self._most_share(0))
        return low, high

    def summary(self) -> Summary:
        return Summary(*(getattr(self, name) for name in Summary._fields))

    def whole_carriers(self, part: int) -> float:
        """The patients with any of a (part 0) or b, or more if these are larger than the others."""
        share = (self.total_a, self.total_b)[part] / self.denominator
        return max(self.carriers[part], share * self.effective_size)

    def _guarded_variance(self) -> float:
        """Raise a weighted variance toward what all the patients' spread implies.

        It rests on the few heaviest patients, among whom the rare, badly served may be missing.
        """
        if self._worth is None:
            return self.variance
        worth = self._worth[self.contributes]
        pooled = float(np.mean((self.deviations[self.contributes] / worth) ** 2) * (worth @ worth))
        return max(self.variance, min(pooled, _MOST_POOLING * self.variance))

    def _count(self, values: NDArray[Any]) -> float:
        """Count the patients whose value is not zero, each for what they are worth."""
        if self._worth is None:
            return int(np.count_nonzero(values))
        return round(float(self._worth[values != 0].sum()), 9) or float(values.any()) * 1e-9

    def _most_share(self, part: int) -> float:
        """A share of tokens is at most the share of patients who have any: Clopper-Pearson."""
        having = self.whole_carriers(part)
        if having >= self.effective_size:
            return 1.0
        return float(betaincinv(having + 1, self.effective_size - having, 1 - ALPHA / 2))

    def _highest_if_none_seen(self) -> float:
        if self.rate.is_proportion:
            return unseen_share(self.effective_size)
        # The other rates count misses, and an unseen patient could leak every sensitive token.
        sensitive = self._patients[:, TP] + self._patients[:, FN]
        if not sensitive.any():
            return math.nan
        share = unseen_share(self._count(sensitive))
        return share * float(sensitive.sum()) / self.denominator


def unseen_share(patients: float) -> float:
    """Clopper-Pearson upper bound on the share of a kind of patient that was never seen."""
    return 1 - math.pow(ALPHA / 2, 1 / patients)


def t_quantile(freedom: float, p: float = ALPHA) -> float:
    return float(-stdtrit(freedom, p / 2))


def degrees_of_freedom(strata: list[Floats], light_tailed: int = 0) -> float:
    """Satterthwaite's rule, allowing for kurtosis: a variance owed to few patients is unsure.

    The first `light_tailed` strata get no such allowance.
    """
    variance = instability = 0.0
    for number, deviations in enumerate(strata):
        if size := len(deviations):
            squares = deviations**2
            total = float(squares.sum())
            observed = (float(squares @ squares) - total**2 / size) / 2
            instability += max(observed * (number >= light_tailed), total**2 / max(size - 1, 1))
            variance += total
    most = max(sum(max(len(deviations) - 1, 0) for deviations in strata), 1)
    # Below this, the variance is rounding noise from identical patients.
    return min(variance**2 / instability, most) if variance > 1e-20 else most


def _log_loss(share: Floats) -> Floats:
    """How far the log of a sum falls without this share, capped so that it stays finite."""
    return -np.log1p(-np.minimum(share, 1 - 1 / math.e))
