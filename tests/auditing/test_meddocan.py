"""The audit on real notes, against independent counts and other libraries' rates."""

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from sklearn import metrics as sklearn

import deid_audit as da
from deid_audit.groups import AgeBands, assign_groups
from tests.support.planted import row

SYSTEMS = ("bilstm-crf", "llama3.1", "presidio.jsonl", "spacy-md.jsonl")


@pytest.fixture(scope="module")
def corpus(shared_data):
    return da.read_corpus(shared_data / "meddocan/test", shared_data / "meddocan/test-patients.csv")


@pytest.fixture(scope="module")
def result(corpus, shared_data):
    specs = [f"predictions:{shared_data / 'predictions' / name}" for name in SYSTEMS]
    return da.audit(corpus, specs, ["sex", "age"])


def test_counts_equal_the_independent_ones(result, shared_data):
    expected = pd.read_csv(shared_data.parent / "expected_counts.csv")
    pd.testing.assert_frame_equal(result.groups[expected.columns], expected)


@pytest.mark.parametrize("system", ["bilstm-crf", "presidio"])
def test_rates_equal_fairlearns_and_scikit_learns(result, system):
    groups = result.groups.query("system == @system and attribute == 'age'").set_index("group")
    weights = groups[["tp", "fp", "fn", "tn"]].to_numpy().ravel()
    checks = {
        "recall": fairlearn.true_positive_rate,
        "fpr": fairlearn.false_positive_rate,
        "miss_rate": fairlearn.false_negative_rate,
        "precision": sklearn.precision_score,
        "f1": sklearn.f1_score,
        "npv": lambda *y, **weight: sklearn.precision_score(*y, pos_label=0, **weight),
    }
    frame = fairlearn.MetricFrame(
        metrics=checks,
        y_true=np.tile([1, 0, 1, 0], len(groups)),
        y_pred=np.tile([1, 1, 0, 0], len(groups)),
        sensitive_features=np.repeat(groups.index, 4),
        sample_params={name: {"sample_weight": weights} for name in checks},
    )
    assert groups[list(checks)].to_numpy() == pytest.approx(frame.by_group.to_numpy())


def test_a_group_is_compared_with_the_other_known_groups(result):
    found = row(result.gaps, system="bilstm-crf", group="0-17", rate="recall")
    adults = (4412 + 3279 + 2600) / (4412 + 3279 + 2600 + 279 + 186 + 98)
    assert [found.value, found.reference_value] == pytest.approx([1677 / 1858, adults])


def test_gold_spans_agree_with_the_table(corpus):
    from_table, from_spans = (
        assign_groups(each, [["sex"], ["age"]], AgeBands([18, 45, 65])).groupings
        for each in (corpus, da.Corpus(corpus))
    )
    for table, spans in zip(from_table, from_spans, strict=True):
        assert np.mean(np.array(table.of_note) == np.array(spans.of_note)) >= 0.95


def test_the_eight_predictions_for_other_notes_are_caught(corpus, shared_data):
    spec = f"predictions:{shared_data / 'predictions/regex'}"
    with pytest.raises(da.InputError, match=r"do not fit 8 notes: (S1699-695X\S+ ){8}In"):
        da.audit(corpus, spec, "sex")
    result = da.audit(corpus, spec, "sex", skip_invalid=True)
    assert row(result.groups, group="all").notes == 242
    assert result.skipped.query("attribute == 'sex'").notes.sum() == 8
