"""A table's scores against scikit-learn's, and the coverage of their paired intervals."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics

from deid_audit import InputError
from deid_audit.mitigation.tabular.classifiers import (
    CLASSIFIERS,
    class_probabilities,
    fit_classifier,
)
from deid_audit.mitigation.tabular.reading import read_labelled_table
from deid_audit.mitigation.tabular.scores import TABLE_RATES, compare_scores, score_table
from deid_audit.mitigation.tabular.splitting import split_table


@pytest.fixture
def table_of(tmp_path):
    def read(labels, by=(), **columns):
        noise = np.random.default_rng(0).normal(size=len(labels))
        pd.DataFrame({"x": 3 * labels + noise, "y": labels, **columns}).to_csv(
            tmp_path / "table.csv", index=False
        )
        return read_labelled_table(tmp_path / "table.csv", "y", by)

    return read


def both_classes(probability):
    return np.stack([1 - probability, probability], axis=1)


@pytest.mark.parametrize("classes", [2, 3])
def test_rates_agree_with_scikit_learn_in_every_group(table_of, classes):
    rng = np.random.default_rng(0)
    labels, sex = rng.integers(classes, size=200), rng.choice(["female", "male", "unknown"], 200)
    votes = rng.integers(1, 5, (200, classes)) + np.eye(classes)[labels]
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    scores = score_table(table_of(labels, [["sex"]], sex=sex), probabilities).set_index("group")
    assert list(scores.index) == ["all", "female", "male", "unknown"]
    for group, row in scores.iterrows():
        kept = (sex == group) | (group == "all")
        actual, chances = labels[kept], probabilities[kept]
        predicted, average = chances.argmax(axis=1), "binary" if classes == 2 else "macro"
        expected = [
            metrics.accuracy_score(actual, predicted),
            *metrics.precision_recall_fscore_support(actual, predicted, average=average)[:3],
            metrics.roc_auc_score(
                actual, chances[:, 1] if classes == 2 else chances, multi_class="ovr"
            ),
        ]
        assert row[list(TABLE_RATES)].tolist() == pytest.approx(expected)
        if classes == 2:
            counts = metrics.confusion_matrix(actual, predicted).ravel().tolist()
            assert row[["tn", "fp", "fn", "tp"]].tolist() == counts


def test_an_undefined_rate_is_empty_and_agreement_is_no_certainty(table_of):
    table = table_of(np.repeat([0, 1], [30, 10]), [["sex"]], sex=["F"] * 20 + ["male"] * 20)
    never = both_classes(np.full(40, 0.1))
    scores = score_table(table, never).set_index("group")
    assert scores.loc["female", ["precision", "recall", "f1", "auroc"]].isna().all()
    assert scores.loc["male", ["recall", "f1", "auroc"]].tolist() == [0, 0, 0.5]
    changes = compare_scores(table, [never], [never]).set_index(["group", "rate"])
    assert changes.loc[("all", "precision"), ["gap", "low", "high", "p"]].isna().all()
    gap, low, high, p = changes.loc[("all", "recall"), ["gap", "low", "high", "p"]]
    # No disagreement in 10 patients leaves room for about 3 in 10.
    assert (gap, p) == (0, 1)
    assert -low == high == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("seed_shift", [0, 0.4])
def test_intervals_cover_the_true_gap_with_repeated_patients_and_noisy_seeds(table_of, seed_shift):
    """Two arms are equally good, and a patient's four rows are as one."""
    labels = np.repeat(np.arange(120) % 3 == 0, 4).astype(int)
    table, rng = table_of(labels, patient_id=np.arange(480) // 4), np.random.default_rng(0)

    def arm():
        odds = 2 * labels - 1 + np.repeat(rng.normal(size=120), 4)
        return [both_classes(expit(odds + rng.normal(0, seed_shift))) for _ in range(4)]

    changes = pd.concat(compare_scores(table, arm(), arm()) for _ in range(100))
    covered = (changes["low"] <= 0) & (changes["high"] >= 0)
    assert covered.groupby(changes["rate"].to_numpy()).mean().min() >= 0.9
    assert covered.mean() < 0.99
    assert (covered == (changes["p"] >= 0.05)).all()


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_classifier_beats_guessing_and_the_change_is_found(table_of, classifier):
    table = table_of(np.arange(200) % 2, ward=["a", "b", "c", "d", "e"] * 40)
    train, test = split_table(table, 0.5, seed=0)
    learned = class_probabilities(fit_classifier(train, classifier, seed=0), test)
    changes = compare_scores(test, [learned], [np.full((100, 2), 0.5)]).set_index("rate")
    assert (changes.loc[["accuracy", "auroc"], "low"] > 0.2).all()


def test_an_unknown_classifier_is_refused(table_of):
    with pytest.raises(InputError, match="forest, shallow-forest, logistic"):
        fit_classifier(table_of(np.arange(20) % 2), "fast", seed=0)
