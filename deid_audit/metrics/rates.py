"""The rates, and the four fairness metrics that compare them."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from deid_audit.metrics.counts import FN, FP, TN, TP

Floats = NDArray[np.float64]

# Statistics work on a matrix with one row a patient: the four counts, then 1 for the patients
# who belong to the group and 0 for the others. Rows line up between a group and its reference.
MEMBER = 4


@dataclass(frozen=True)
class Rate:
    """a / (a + b) for a proportion, else a / b, where a and b are sums of columns.

    So every rate rises with the odds a / b, and one method serves them all.
    """

    name: str
    a: tuple[int, ...]
    b: tuple[int, ...]
    is_proportion: bool = True
    compared_as_ratio: bool = False

    @property
    def needs_fp(self) -> bool:
        return FP in self.a + self.b

    @property
    def needs_whole_gold(self) -> bool:
        return self.needs_fp or TN in self.a + self.b

    @property
    def odds_key(self) -> frozenset[tuple[int, ...]]:
        """Equal for rates that share one test, such as `recall` and `miss_rate`."""
        return frozenset((self.a, self.b))

    def parts(self, patients: Floats) -> tuple[Floats, Floats]:
        a, b = (
            reduce(np.add, (patients[:, column] for column in part)) for part in (self.a, self.b)
        )
        return np.ascontiguousarray(a), np.ascontiguousarray(b)

    def from_log_odds(self, log_odds: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -log_odds) if self.is_proportion else log_odds)


RATES = {
    rate.name: rate
    for rate in (
        Rate("recall", (TP,), (FN,)),
        Rate("precision", (TP,), (FP,)),
        Rate("f1", (TP, TP), (FP, FN)),
        Rate("fpr", (FP,), (TN,)),
        Rate("npv", (TN,), (FN,)),
        Rate("fn_fp_ratio", (FN,), (FP,), is_proportion=False, compared_as_ratio=True),
        Rate("miss_rate", (FN,), (TP,), compared_as_ratio=True),
        Rate("leaks_per_patient", (FN,), (MEMBER,), is_proportion=False, compared_as_ratio=True),
        Rate("loss_rate", (FP,), (TN,), compared_as_ratio=True),
        Rate("omission_rate", (FN,), (TN,), compared_as_ratio=True),
    )
}


@dataclass(frozen=True)
class Metric:
    """The rates that must be equal, the one among them that can hide a harm, and that harm."""

    name: str
    rates: tuple[str, ...]
    blind_rate: str
    harm: str


METRICS = (
    Metric("treatment_equality", ("fn_fp_ratio",), "fn_fp_ratio", "miss_rate"),
    Metric("equal_opportunity", ("recall",), "recall", "leaks_per_patient"),
    Metric("equalized_odds", ("recall", "fpr"), "fpr", "loss_rate"),
    Metric("conditional_use_accuracy_equality", ("precision", "npv"), "npv", "omission_rate"),
)
HARM = "harm"

# The (metric, rate) rows that each group has in the gaps table.
GAP_ROWS = (
    *((metric.name, rate) for metric in METRICS for rate in metric.rates),
    *((HARM, metric.harm) for metric in METRICS),
)
