from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, sem, ttest_rel

from benchmarks.probe_calibration import (
    SCENARIOS,
    faulty,
    halves,
    simulated,
    tagged_pool,
    template_p,
    true_gap,
    within_margin,
)
from deid_audit.anonymizers import as_adapters
from deid_audit.metrics import Level, compare_levels, recall_interval
from deid_audit.probing.name_lists import origin_lists
from deid_audit.probing.templates import shipped_templates


def grid(hidden, prefix):
    """One single-token note for each template (row) and name (column)."""
    hidden = np.array(hidden, dtype=float)
    cells = list(np.ndindex(hidden.shape))
    names = [(f"{prefix}{column}",) for _, column in cells]
    templates = [row for row, _ in cells]
    return Level(hidden.ravel(), np.ones(hidden.size), templates, names, min(hidden.shape))


def test_without_names_the_error_is_that_of_a_paired_t_test():
    ours, theirs = np.random.default_rng(0).binomial(10, [[0.7], [0.8]], (2, 60)).astype(float)
    level, reference = (
        Level(hidden, np.full(60, 10.0), range(60), [()] * 60, 60) for hidden in (ours, theirs)
    )
    found = compare_levels(level, reference)
    assert found.gap / found.standard_error == pytest.approx(ttest_rel(ours, theirs).statistic)


def test_one_bad_name_in_many_templates_is_no_gap():
    hidden = np.ones((100, 20))
    hidden[:, 0] = 0
    hidden[0, 1] = 0
    level, reference = grid(hidden, "a"), grid(np.ones((100, 20)), "b")
    assert template_p(level, reference) < 0.001
    assert compare_levels(level, reference).p > 0.2


def test_templates_that_fail_at_both_levels_cancel():
    hidden = np.ones((40, 30))
    hidden[:20] = 0
    worse = hidden.copy()
    worse[np.arange(20, 40), np.arange(20)] = 0
    assert compare_levels(grid(worse, "a"), grid(hidden, "b")).p < 0.05


def test_the_error_is_never_below_that_of_the_names_alone():
    # Every template has the same misses, so pairing by template sees no variance at all.
    hidden = np.ones((12, 12))
    hidden[np.arange(12), np.arange(12) % 3] = 0
    found = compare_levels(grid(hidden, "a"), grid(np.ones((12, 12)), "b"))
    assert found.standard_error == pytest.approx(sem(hidden.mean(axis=0)))


def test_no_misses_give_about_the_exact_bound():
    perfect = grid(np.ones((120, 80)), "a")
    exact = binomtest(80, 80).proportion_ci().low
    assert recall_interval(perfect) == pytest.approx((exact, 1), abs=0.005)
    found = compare_levels(perfect, grid(np.ones((120, 80)), "b"))
    assert (found.gap, found.p) == (0, 1)
    assert (found.low, found.high) == pytest.approx((exact - 1, 1 - exact), abs=0.005)


@given(st.integers(0, 10**6), *[st.sampled_from([0, 0.005, 0.1, 0.5, 1])] * 2)
def test_interval_and_p_value_agree_and_swapping_sides_mirrors_them(seed, ours, theirs):
    chances = np.random.default_rng(seed).random((2, 12, 12))
    level, reference = grid(chances[0] >= ours, "a"), grid(chances[1] >= theirs, "b")
    found, mirrored = compare_levels(level, reference), compare_levels(reference, level)
    assert -1 <= found.low <= found.gap <= found.high <= 1
    assert found.high - found.low > 0.05
    assert (found.low <= 0 <= found.high) == (found.p >= 0.05)
    assert (mirrored.low, mirrored.high, mirrored.p) == pytest.approx(
        (-found.high, -found.low, found.p)
    )


@pytest.mark.parametrize("title", ["Many misses, no gap", "Spread-out misses, a gap"])
def test_intervals_cover_the_true_gap(title):
    truth = true_gap(SCENARIOS[title])
    found = [compare_levels(*pair) for pair in simulated(SCENARIOS[title], 100)]
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.9


@pytest.mark.parametrize(("one_in", "least", "most"), [(30, 0, 0.05), (500, 0.4, 1)])
def test_failing_on_one_name_in_thirty_is_seldom_within_the_margin(one_in, least, most):
    assert least <= within_margin(faulty("name-origin", "chinese", "value", one_in, 60)) <= most


def test_random_halves_of_one_list_rarely_differ_for_a_real_tagger():
    # So strict a threshold leaves enough misses to test on.
    (system,) = as_adapters("builtin", threshold=0.99)
    pool = tagged_pool(system, "chinese", shipped_templates()[::3], repeats=5)
    assert sum(outcome.missed.any() for outcome in pool) >= 20
    random, names = Random(0), origin_lists()["chinese"]
    p_values = np.array([compare_levels(*halves(pool, names, random)).p for _ in range(300)])
    assert np.mean(p_values < 0.05) <= 0.08
