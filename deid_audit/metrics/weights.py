"""The weights of a drawn sample: how many of the warehouse's patients each one stands for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deid_audit.metrics.rates import Floats


@dataclass(frozen=True)
class Weights:
    """How many patients each one stands for, in the order of the rows of the counts."""

    of_patient: Floats
    # Numbered from 0, where a fixed number of patients was drawn from each stratum.
    strata: NDArray[np.intp] | None = None

    def effective(self, chosen: NDArray[np.bool_]) -> Floats:
        """Scale the weights so that those of `chosen` add up to Kish's effective sample size.

        The chosen patients then weigh as an unweighted sample of that size does.
        """
        ours = self.of_patient[chosen]
        return self.of_patient * float(ours.sum() / (ours @ ours)) if len(ours) else self.of_patient


def centred(values: Floats, strata: NDArray[np.intp]) -> Floats:
    """Take its stratum's mean from each value. A stratum of one keeps its value, to be safe."""
    sizes = np.bincount(strata)
    means = np.where(sizes > 1, np.bincount(strata, values) / np.maximum(sizes, 1), 0.0)
    return values - means[strata]
