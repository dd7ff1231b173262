"""A quick run of benchmarks/calibration.py. Its few trials get two standard errors of slack."""

import math

import numpy as np
import pytest

from benchmarks import simulations
from benchmarks.real_counts import real_counts

TRIALS = 200
SLACK = 2 * math.sqrt(0.05 * 0.95 / TRIALS)


@pytest.fixture(scope="module", params=["bilstm-crf", "presidio", "made up"])
def tokens(request):
    if request.param != "made up":
        return real_counts(request.getfixturevalue("shared_data"))[request.param].tokens
    random = np.random.default_rng(0)
    sensitive, others = random.integers(30, 80, 250), random.integers(200, 700, 250)
    fn = random.binomial(sensitive, random.beta(0.6, 9, 250))
    fp = random.negative_binomial(0.3, 0.2, 250)
    return np.column_stack([sensitive - fn, fp, fn, others])


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("design", "share"),
    [
        (simulations.random_groups, 0.5),
        (simulations.random_groups, 0.1),
        (simulations.steadier_reference, 0.2),
        (simulations.shared_patients, 0.2),
    ],
)
def test_false_alarms_are_rare(tokens, design, share, random):
    found = simulations.false_alarms(tokens, design, share, TRIALS, random)
    assert max(found.values()) <= 0.07 + SLACK


def test_recall_and_its_gap_are_covered_at_thirty_patients(tokens, random):
    lowered = simulations.with_lower_recall(tokens, 0.1, random)
    of_rate = simulations.rate_coverage(tokens, 30, TRIALS, random)
    of_gap = simulations.gap_coverage(lowered, tokens, (30, 220), TRIALS, random)
    assert min(of_rate["recall"], of_gap["recall"]) >= 0.91 - SLACK


def test_a_planted_drop_is_found(tokens, random):
    assert simulations.power(tokens, 0.1, 50, random) >= 0.9
