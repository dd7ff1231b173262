"""AUROC and the threshold tables, against scikit-learn and against what a threshold then does."""

import math

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

import deid_audit as da
from deid_audit.anonymizers import Scored, ScoringAdapter
from deid_audit.benchmarking import benchmark
from deid_audit.core import token_bounds
from deid_audit.metrics import auroc, histogram
from tests.support.markup import note

MARKED = "Vino [NAME Ana Ruiz] con dolor, NHC[ID 123] nota{}"
SENSITIVE = np.array([0, 1, 1, 0, 0, 1, 0], dtype=bool)


class Lookup(ScoringAdapter):
    def __init__(self, probabilities):
        super().__init__("lookup", "lookup", "1")
        self.probabilities = probabilities

    def _score(self, texts):
        return [Scored(self._hidden(text), self.probabilities[text]) for text in texts]

    def _hidden(self, text):
        tokens = zip(*token_bounds(text), self.probabilities[text], strict=False)
        return [da.Span(int(s), int(e), "NAME") for s, e, p in tokens if p >= (self.threshold or 1)]


@pytest.fixture(scope="module")
def planted():
    """Three batches of notes. Ward b is served worse, and the tiny and unknown ones worst."""
    random = np.random.default_rng(0)
    confidence = {"a": 4, "b": 1, "tiny": -9, None: -9}
    wards = ["a", "b"] * 70 + ["tiny"] * 4 + [None] * 24
    notes = [note(MARKED.format(n), f"n{n}", ward=ward) for n, ward in enumerate(wards)]
    # Rounded, so that some probabilities equal a threshold.
    system = Lookup(
        {
            each.text: (
                1 / (1 + np.exp(-random.normal(np.where(SENSITIVE, confidence[w], -3), 2)))
            ).round(2)
            for each, w in zip(notes, wards, strict=True)
        }
    )
    return notes, system, benchmark(notes, [system, "rules"], "ward")


def test_auroc_agrees_with_scikit_learn(planted):
    notes, system, result = planted
    probabilities = np.concatenate(list(system.probabilities.values()))
    expected = roc_auc_score(np.tile(SENSITIVE, len(notes)), probabilities)
    assert result.summary["auroc"].tolist() == pytest.approx([expected, math.nan], nan_ok=True)


@pytest.mark.parametrize(("centre", "spread"), [(0, 3), (0, 0.01), (-200, 40), (25, 8), (-12, 0.2)])
def test_auroc_holds_wherever_the_probabilities_crowd(centre, spread):
    random = np.random.default_rng(1)
    sensitive = random.random(20_000) < 0.1
    probabilities = 1 / (1 + np.exp(-random.normal(centre + spread * sensitive, spread)))
    assert auroc(histogram(probabilities, sensitive)) == pytest.approx(
        roc_auc_score(sensitive, probabilities), abs=1e-4
    )


def test_auroc_is_empty_without_both_kinds_of_token():
    system = Lookup({"sin datos": np.array([0.1, 0.9]), "": np.array([])})
    result = benchmark([note("[NAME sin datos]"), note("", "n2")], system)
    assert math.isnan(result.summary["auroc"][0])
    assert result.thresholds["fpr"].isna().all()


def test_counts_at_each_threshold_agree_with_scikit_learn(planted):
    notes, system, result = planted
    ward_b = [system.probabilities[n.text] for n in notes if n.attributes["ward"] == "b"]
    rows = result.thresholds.query("group == 'b'")
    assert rows["system"].tolist() == ["lookup"] * 17
    for row in rows.itertuples():
        hidden = np.concatenate(ward_b) >= row.threshold
        tn, fp, fn, tp = confusion_matrix(np.tile(SENSITIVE, len(ward_b)), hidden).ravel()
        assert (row.tp, row.fp, row.fn, row.tn) == (tp, fp, fn, tn)
        assert (row.recall, row.fpr) == (tp / (tp + fn), fp / (fp + tn))


@pytest.mark.parametrize("threshold", [0.05, 0.37])
def test_a_threshold_then_does_what_its_rows_say(planted, threshold):
    notes, system, _ = planted
    result = benchmark(notes, system, "ward", threshold=threshold)
    foretold = result.thresholds[result.thresholds["threshold"] == threshold]
    columns = ["group", "tp", "fp", "fn", "recall_low"]
    done = result.groups.query("measure == 'token'")
    assert foretold[columns].to_numpy().tolist() == done[columns].to_numpy().tolist()
    assert result.summary["threshold"][0] == threshold
    assert system.threshold is None


def test_the_worst_served_group_is_known_and_large_enough(planted):
    notes, system, result = planted
    worst = result.worst_groups.set_index("threshold")
    recalls = result.thresholds.pivot(index="threshold", columns="group", values="recall")
    assert worst["recall"].equals(recalls[["a", "b"]].min(axis=1))
    assert worst["overall_recall"].equals(recalls["all"])
    assert worst.loc[0.5, "group"] == "b"
    assert set(benchmark(notes, system, "ward", min_patients=4).worst_groups["group"]) == {"tiny"}
    assert benchmark(notes, system).worst_groups.empty


@pytest.mark.parametrize("bad", [[0.5], [0.5, math.nan], [0.5, 1.5], [-0.1, 0.5]])
def test_bad_probabilities_are_the_anonymizers_failure(bad):
    with pytest.raises(da.AnonymizerError, match="failed on note n1: it did not give each token"):
        benchmark([note("[NAME Ana] vino")], Lookup({"Ana vino": np.array(bad)}))


def test_the_page_shows_the_thresholds(planted, tmp_path):
    da.write_results(planted[2], tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "Worst-served group" in page
    assert "having under 10 patients: ward = tiny" in page
    assert da.read_result(tmp_path).worst_groups.equals(planted[2].worst_groups)
