"""How often `mitigate`'s intervals hold the true change, on simulated taggers.

A span is missed when the sum of several normal effects passes a threshold, so the true miss rate
of an arm, over all patients and seeds, is known.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import ndtri

from deid_audit.metrics import (
    ALPHA,
    FN,
    MEMBER,
    RATES,
    TP,
    Floats,
    Replicated,
    compare,
    compare_replicated,
)

TRIALS = 1000
MISS_RATE = 0.04
# Standard deviations: what is hard for every model, for one arm, and for one model.
PATIENT, SPAN, ARM_AND_SPAN, MODEL_AND_SPAN = 0.3, 0.9, 0.15, 0.3


@dataclass(frozen=True)
class Scenario:
    patients: int
    seeds: int
    # What a seed does to all spans at once. At 0.1, miss rates differ by about a fifth.
    seed_effect: float
    true_ratio: float

    def arms(self, rng: np.random.Generator) -> Iterator[Floats]:
        """For each arm, `[seed, patient, count]`."""
        owner = np.repeat(np.arange(self.patients), 5 + rng.poisson(17, self.patients))
        tokens = rng.geometric(0.5, len(owner))
        hard = rng.normal(0, PATIENT, self.patients)[owner] + rng.normal(0, SPAN, len(owner))
        spread = math.hypot(PATIENT, SPAN, ARM_AND_SPAN, MODEL_AND_SPAN, self.seed_effect)
        for rate in (MISS_RATE * self.true_ratio, MISS_RATE):
            own = rng.normal(0, MODEL_AND_SPAN, (self.seeds, len(owner)))
            own += rng.normal(0, self.seed_effect, (self.seeds, 1))
            is_missed = hard + rng.normal(0, ARM_AND_SPAN, len(owner)) + own < spread * ndtri(rate)
            counts = np.zeros((self.seeds, self.patients, MEMBER + 1))
            counts[:, :, FN] = [np.bincount(owner, tokens * missed) for missed in is_missed]
            counts[:, :, TP] = np.bincount(owner, tokens) - counts[:, :, FN]
            counts[:, :, MEMBER] = 1
            yield counts

    def measure(self, trials: int) -> list[float]:
        """Shares of the trials: covered, covered by patients alone, and called a change."""
        rng, outcomes = np.random.default_rng(0), []
        for _ in range(trials):
            ours, theirs = (Replicated(RATES["miss_rate"], arm) for arm in self.arms(rng))
            both, alone = compare_replicated(ours, theirs), compare(ours.mean, theirs.mean)
            covered = [each.low <= self.true_ratio <= each.high for each in (both, alone)]
            outcomes.append([*covered, both.p < ALPHA])
        return list(np.mean(outcomes, axis=0))


def main() -> None:
    print("| Patients | Seeds | Seed effect | Coverage | By patient alone | False alarms | Power |")
    print("| --- " * 7 + "|")
    for (patients, seeds), effect in product(
        [(37, 2), (37, 5), (250, 2), (250, 5)], (0, 0.05, 0.1)
    ):
        *_, alarms = Scenario(patients, seeds, effect, 1).measure(TRIALS)
        covered, alone, power = Scenario(patients, seeds, effect, 0.75).measure(TRIALS)
        shares = " | ".join(f"{share:.1%}" for share in (covered, alone, alarms, power))
        print(f"| {patients} | {seeds} | {effect} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
