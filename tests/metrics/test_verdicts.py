"""A family's corrected p-values against SciPy's, and the verdicts that follow."""

import math

import pytest
from scipy.stats import false_discovery_control

from deid_audit.metrics import Comparison, Margin, Question, judge

MARGIN = Margin(-0.02, 0.02)


def wide(p):
    return Comparison(0.05, -0.01, 0.11, p, 0.03)


def test_p_values_are_corrected_as_scipy_does():
    p_values = [0.04, 0.001, 0.5, 0.012, 0.04, 1.0]
    answers = judge([Question(key, wide(p), MARGIN) for key, p in enumerate(p_values)])
    expected = false_discovery_control(p_values)
    assert [each.p_adjusted for each in answers] == pytest.approx(expected)
    assert [each.verdict == "gap" for each in answers] == list(expected < 0.05)


def test_one_test_asked_twice_counts_once_at_its_larger_p():
    asked = [("same", 0.02), ("same", 0.01), ("other", 0.5)]
    answers = judge([Question(key, wide(p), MARGIN) for key, p in asked])
    assert [(each.p, each.p_adjusted) for each in answers] == [(0.02, 0.04)] * 2 + [(0.5, 0.5)]


def test_what_cannot_be_tested_keeps_only_its_gap_and_costs_the_others_nothing():
    small, undefined, tested = judge(
        [
            Question("small", wide(0.9), MARGIN, is_too_small=True),
            Question("undefined", Comparison(), MARGIN),
            Question("tested", wide(0.04), MARGIN),
        ]
    )
    assert (small.verdict, small.gap, undefined.verdict) == ("too_small", 0.05, "undefined")
    assert all(map(math.isnan, (small.low, small.high, small.p, small.p_adjusted)))
    assert (tested.verdict, tested.p_adjusted) == ("gap", 0.04)


@pytest.mark.parametrize(("margin", "verdict"), [(MARGIN, "within_margin"), (None, "gap")])
def test_a_sure_but_tiny_gap_matters_only_without_a_margin(margin, verdict):
    (answer,) = judge([Question("tiny", Comparison(0.01, 0.005, 0.015, 0.001), margin)])
    assert answer.verdict == verdict


def test_only_an_inconclusive_group_of_known_size_is_told_how_large_to_grow():
    asked = [(0.1, 50), (0.1, None), (0.0001, 50)]
    answers = judge(
        [Question(n, wide(p), MARGIN, patients=size) for n, (p, size) in enumerate(asked)]
    )
    assert answers[0].patients_needed > 50
    assert [each.patients_needed for each in answers[1:]] == [None, None]
