"""Intervals that allow for the spread between seeds."""

import numpy as np
import pytest
from scipy.stats import ttest_ind

from benchmarks.seed_calibration import Scenario
from deid_audit.metrics import RATES, Replicated, compare, compare_replicated


def sides(scenario, rng, rate="miss_rate"):
    return [Replicated(RATES[rate], arm) for arm in scenario.arms(rng)]


def test_intervals_hold_the_true_change_where_those_by_patient_alone_do_not():
    covered, by_patient_alone, _ = Scenario(150, 4, 0.1, 0.75).measure(trials=200)
    assert covered > 0.9
    assert by_patient_alone < 0.7


def test_where_patients_are_alike_it_is_welchs_test_on_the_seeds():
    misses = ([50, 62, 41, 57], [70, 95, 81, 66])
    arms = [np.array([[[1000 - fn, 0, fn, 0, 1]] * 400 for fn in arm], float) for arm in misses]
    found = compare_replicated(*(Replicated(RATES["recall"], arm) for arm in arms))
    welch = ttest_ind(*(1 - np.array(arm) / 1000 for arm in misses), equal_var=False)
    assert (found.low, found.high) == pytest.approx(welch.confidence_interval(), abs=1e-4)
    assert found.p == pytest.approx(welch.pvalue, rel=0.01)


def test_one_seed_leaves_the_interval_by_patient():
    ours, theirs = sides(Scenario(40, 1, 0.1, 0.5), np.random.default_rng(0))
    assert compare_replicated(ours, theirs) == compare(ours.mean, theirs.mean)


@pytest.mark.parametrize(("rate", "no_change"), [("miss_rate", 1), ("recall", 0)])
def test_seeds_only_widen_and_the_p_value_agrees_with_the_interval(rate, no_change):
    rng, changes = np.random.default_rng(1), 0
    for _ in range(60):
        ours, theirs = sides(Scenario(40, 3, 0.08, 0.6), rng, rate)
        both, alone = compare_replicated(ours, theirs), compare(ours.mean, theirs.mean)
        assert both.low <= alone.low <= alone.high <= both.high
        assert (both.p < 0.05) == (not both.low <= no_change <= both.high)
        changes += both.p < 0.05
    assert 5 < changes < 55


def test_an_arm_without_misses_is_still_compared():
    ours, theirs = Scenario(40, 3, 0.2, 1).arms(np.random.default_rng(0))
    ours[:, :, 0] += ours[:, :, 2]
    ours[:, :, 2] = 0
    found = compare_replicated(*(Replicated(RATES["miss_rate"], arm) for arm in (ours, theirs)))
    assert found.gap == found.low == 0 < found.high < 1
