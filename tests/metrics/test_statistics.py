import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import deid_audit as da
from deid_audit.metrics import RATES, Estimate, compare
from tests.support.planted import audit_wards, hide_marked, planted, row, ward


def noisy(patients, miss_rate, seed, tokens=60):
    random = np.random.default_rng(seed)
    misses = random.binomial(tokens, random.beta(20 * miss_rate, 20 * (1 - miss_rate), patients))
    return [(tokens - int(fn), int(random.poisson(4)), int(fn), 200) for fn in misses]


def test_the_interval_is_the_textbook_jackknife_on_the_logit_scale():
    counts = np.array([(50 + i % 7, 3, 4 + i % 5, 100) for i in range(40)])
    left_out = counts.sum(axis=0) - counts
    logits = np.log(left_out[:, 0] / left_out[:, 2])
    reach = stats.t.ppf(0.975, 39) * math.sqrt(39 * logits.var())
    centre = math.log(counts[:, 0].sum() / counts[:, 2].sum())
    found = row(audit_wards(a=counts.tolist()).groups, group="a")
    expected = stats.logistic.cdf([centre - reach, centre + reach])
    assert [found.recall_low, found.recall_high] == pytest.approx(expected)


def test_p_values_are_close_to_a_permutation_test():
    ours, theirs = np.array(noisy(80, 0.125, seed=1)), np.array(noisy(120, 0.1, seed=2))
    permuted = stats.permutation_test(
        (ours[:, 2], theirs[:, 2]), lambda a, b, axis: a.mean(axis) - b.mean(axis), rng=0
    )
    found = row(audit_wards(a=ours.tolist(), b=theirs.tolist()).gaps, group="a", rate="recall")
    assert 0.001 < permuted.pvalue < 0.5
    assert found.p == pytest.approx(permuted.pvalue, rel=0.3)


def test_no_errors_seen_gives_the_exact_bound_from_the_number_of_patients():
    result = audit_wards(a=[(500, 0, 0, 900)] * 12, b=[(500, 0, 0, 900)] * 15)
    exact = stats.binomtest(12, 12).proportion_ci().low
    found = row(result.groups, group="a")
    assert (found.recall, found.recall_high) == (1, 1)
    assert [found.recall_low, 1 - found.fpr_high] == pytest.approx([exact, exact])
    recall = row(result.gaps, group="a", rate="recall")
    assert (recall.verdict, recall.p) == ("inconclusive", 1)
    assert 183 <= recall.patients_needed <= 220


def test_one_error_is_no_better_than_none():
    clean = [(500, 0, 0, 900)] * 30
    groups = audit_wards(a=clean, b=[*clean[1:], (499, 0, 1, 900)]).groups
    assert row(groups, group="b").recall_low <= row(groups, group="a").recall_low


def test_one_badly_served_patient_is_no_gap():
    with pytest.warns(da.AuditWarning, match="fewer than 10 patients"):
        gaps = audit_wards(
            a=[(50, 1, 0, 90)] * 11 + [(0, 1, 900, 90)], b=[(50, 1, 0, 90)] * 99
        ).gaps
    assert "gap" not in set(gaps.verdict)
    assert row(gaps, group="a", rate="recall").few_errors


def test_a_small_group_that_lacks_the_rare_bad_patients_is_no_gap():
    usual = [(99, 2, 1, 90), (98, 2, 2, 90)]
    gaps = audit_wards(a=usual * 10, b=usual * 100 + [(0, 2, 100, 90)] * 12).gaps
    found = row(gaps, group="a", rate="recall")
    assert found.p > 0.05
    assert found.low < 0 < found.high


def test_repeating_each_patients_note_ten_times_changes_no_interval():
    notes = ward("a", noisy(30, 0.2, seed=1)) + ward("b", [(50, 0, 0, 200)] * 30)
    notes += ward("c", [(50, 2, 5, 200)] * 30)
    repeated = [
        replace(n, id=f"{n.id}-{copy}", patient_id=n.id) for n in notes for copy in range(10)
    ]
    once, tenfold = (da.audit(each, hide_marked, "ward") for each in (notes, repeated))
    intervals = "(?<!leaks_per_patient)_(low|high)$"
    pd.testing.assert_frame_equal(
        once.groups.filter(regex=intervals), tenfold.groups.filter(regex=intervals)
    )
    columns = ["gap", "low", "high", "p", "verdict"]
    pd.testing.assert_frame_equal(once.gaps[columns], tenfold.gaps[columns])


def test_a_patient_in_two_groups_counts_in_both_and_is_resampled_as_one():
    pairs = [
        (tp + extra, fp, fn - extra, tn) for tp, fp, fn, tn in noisy(40, 0.4, 3) for extra in (0, 2)
    ]
    notes = [
        planted(str(i), *c, patient_id=f"p{i // 2}", ward="ab"[i % 2]) for i, c in enumerate(pairs)
    ]
    shared = da.audit(notes, hide_marked, "ward")
    apart = da.audit([replace(n, patient_id=None) for n in notes], hide_marked, "ward")
    assert shared.groups.patients.tolist() == [40, 40, 40]
    assert row(shared.gaps, rate="recall").p < 0.01
    assert row(apart.gaps, rate="recall").p > 0.1


def test_the_correction_counts_each_distinct_comparison_once():
    notes = ward("a", noisy(40, 0.15, seed=1)) + ward("b", noisy(40, 0.1, seed=2))
    notes = [replace(n, attributes={**n.attributes, "same": n.attributes["ward"]}) for n in notes]
    gaps = da.audit(notes, hide_marked, ["ward", "same"]).gaps
    tests = ["recall", "fpr", "precision", "npv", "fn_fp_ratio", "leaks_per_patient"]
    distinct = gaps[gaps.rate.isin(tests)].drop_duplicates("rate")
    assert distinct.p_adjusted.tolist() == pytest.approx(stats.false_discovery_control(distinct.p))
    assert gaps[gaps.rate.isin(["recall", "miss_rate"])].p_adjusted.nunique() == 1


def test_p_values_are_fine_enough_for_many_groups():
    wards = {f"w{seed}": noisy(12, 0.1, seed) for seed in range(40)}
    gaps = audit_wards(**wards, worst=noisy(12, 0.5, seed=99)).gaps
    assert row(gaps, group="worst", rate="recall").p_adjusted < 0.001


def test_the_patients_asked_for_do_settle_it():
    ours, theirs = noisy(30, 0.13, seed=5), noisy(30, 0.1, seed=6)
    before = row(audit_wards(a=ours, b=theirs).gaps, group="a", rate="recall")
    assert before.verdict == "inconclusive"
    times = math.ceil(before.patients_needed / 30)
    after = row(audit_wards(a=ours * times, b=theirs * times).gaps, group="a", rate="recall")
    assert after.verdict in ("gap", "within_margin")


_COUNT = st.one_of(st.just(0), st.integers(0, 3), st.integers(0, 5000))
_SIDE = st.one_of(st.just((0,) * 5), st.tuples(_COUNT, _COUNT, _COUNT, _COUNT, st.just(1)))


@given(st.lists(st.tuples(_SIDE, _SIDE), min_size=1, max_size=30))
def test_any_counts_give_a_coherent_and_symmetric_comparison(patients):
    ours, theirs = np.array(patients, dtype=float).transpose(1, 0, 2)
    for rate in RATES.values():
        group, reference = Estimate(rate, ours), Estimate(rate, theirs)
        if group.is_defined and ours[:, [0, 2]].any():
            assert group.interval[0] <= group.value <= group.interval[1]
            assert group.interval[0] < group.interval[1]
        found = compare(group, reference)
        if not math.isnan(found.gap):
            assert found.low - 1e-9 <= found.gap <= found.high + 1e-9
            assert found.p == pytest.approx(compare(reference, group).p)
            if found.p >= 0.051:
                assert found.low <= rate.compared_as_ratio + 1e-3
                assert found.high >= rate.compared_as_ratio - 1e-3


@pytest.mark.parametrize("hits", [0, 1])
def test_a_group_with_almost_nothing_hidden_is_a_gap_however_short_its_notes(hits):
    ours = [(hits, 0, 3 - hits, 100)] + [(0, 0, 3, 100)] * 19
    gaps = audit_wards(a=ours, b=[(40, 0, index % 7, 100) for index in range(200)]).gaps
    found = row(gaps, group="a", rate="recall")
    assert (found.verdict, found.high < -0.6) == ("gap", True)


def test_holding_more_of_the_same_patients_notes_is_no_gap():
    notes = [
        planted(f"{patient}-{index}", *counts, patient_id=f"p{patient}", ward="abbb"[index])
        for patient, counts in enumerate(noisy(40, 0.2, seed=1))
        for index in range(4)
    ]
    gaps = da.audit(notes, hide_marked, "ward").gaps
    assert row(gaps, group="b", rate="leaks_per_patient").gap == pytest.approx(3)
    assert "gap" not in set(gaps.verdict)


def test_patients_without_sensitive_tokens_do_not_make_a_group_testable():
    gaps = audit_wards(a=[(1, 0, 30, 90)] + [(0, 0, 0, 90)] * 11, b=noisy(40, 0.1, seed=1)).gaps
    assert row(gaps, group="a", rate="recall").verdict == "too_small"
