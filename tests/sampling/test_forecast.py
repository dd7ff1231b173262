"""The planning figures, against what the audit's own statistics find in simulated samples."""

import numpy as np
import pytest
from scipy.stats import binomtest

import deid_audit as da
from deid_audit.metrics import WORSE_OFF, Contrast, Share, Weights, compare, decide

SIZES = {"a": 2400, "b": 400, "c": 200}
TRIALS = 200


def planned(patients, expected):
    notes = [
        da.Note(f"{group}{n}", "Tos.", attributes={"origin": group})
        for group, size in SIZES.items()
        for n in range(size)
    ]
    return da.sample(notes, "origin", patients=patients, expected=expected).set_index("group")


def simulated(plan, shares):
    """For each trial, the total's share and whether `c` was called worse off."""
    stratum = np.repeat(np.arange(3), plan.drawn[list(SIZES)])
    weights = Weights((plan.patients / plan.drawn)[list(SIZES)].to_numpy()[stratum], stratum)
    generator = np.random.default_rng(0)
    for _ in range(TRIALS):
        exposed = generator.random(len(stratum)) < np.array(shares)[stratum]
        family = []
        for number in range(3):
            ours, theirs = (Share(exposed, (stratum == number) == s, weights) for s in (1, 0))
            family.append(Contrast(number, ours, theirs, compare(ours, theirs), False, ours.size))
        verdict = decide(family, 0.02, 1.25)[2].verdict
        yield Share(exposed, stratum >= 0, weights), verdict == WORSE_OFF


@pytest.mark.parametrize(("patients", "expected"), [(120, 0.2), (300, 0.02), (210, 0.5)])
def test_the_promised_gap_is_found_at_least_four_times_in_five(patients, expected):
    plan = planned(patients, expected)
    trials = simulated(plan, [expected, expected, plan.found_from["c"]])
    assert 0.78 <= np.mean([is_found for _, is_found in trials]) <= 0.95


def test_the_weighted_total_is_as_precise_as_promised():
    plan = planned(240, 0.2)
    totals = [total for total, _ in simulated(plan, [0.2] * 3)]
    ends = np.median([total.interval for total in totals], axis=0)
    assert ends == pytest.approx([plan.low["all"], plan.high["all"]], abs=0.015)
    spread = np.std([total.value for total in totals])
    assert spread == pytest.approx(np.sqrt(0.2 * 0.8 / plan.effective["all"]), rel=0.1)


def test_a_group_of_equal_weights_has_the_exact_binomial_intervals():
    row = planned(120, 0.2).loc["b"]
    assert (row.low, row.high) == pytest.approx(tuple(binomtest(8, 40).proportion_ci()))
    assert row.most_if_none == pytest.approx(binomtest(0, 40).proportion_ci().high)


def test_no_gap_is_promised_for_a_group_too_small_to_test():
    assert planned(27, 0.2).found_from.isna().all()
