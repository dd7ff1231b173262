"""A quick run of the benchmarks of decisions and weights, with two standard errors of slack."""

import math

import numpy as np
import pytest

from benchmarks import decision_calibration as decisions
from benchmarks import weighted_calibration as weighted
from benchmarks.real_counts import real_note_counts

TRIALS = 100
SLACK = 2 * math.sqrt(0.06 * 0.94 / TRIALS)


@pytest.fixture(scope="module")
def counts(shared_data):
    return real_note_counts(shared_data)["bilstm-crf"]


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("question", ["miss_rate", "direct"])
@pytest.mark.parametrize("design", [decisions.steadier_reference, decisions.shared_patients])
def test_false_alarms_are_rare(counts, design, question, random):
    assert decisions.any_worse(counts, design, question, TRIALS, random) <= 0.06 + SLACK


def test_doubled_misses_are_mostly_found(counts, random):
    assert decisions.doubling_found(counts, decisions.others_misses_added, TRIALS, random) >= 0.65


def test_weighted_intervals_cover_the_warehouse(counts, random):
    warehouse = weighted.make_warehouse(counts, (0.05, 0.75), random)
    found = weighted.coverage(warehouse, TRIALS, random, by_design=True)
    assert min(share for name, share in found.items() if "worse" not in name) >= 0.92 - SLACK
