import stat
from dataclasses import replace
from itertools import pairwise, product
from random import Random

import numpy as np
import pytest
from scipy.special import logit, logsumexp
from sklearn.linear_model import LogisticRegression

from deid_audit import InputError, Note, Span
from deid_audit.anonymizers.fast.adapter import FastAnonymizer
from deid_audit.anonymizers.fast.crf import forward_backward, marginals
from deid_audit.anonymizers.fast.features import extract
from deid_audit.anonymizers.fast.network import Network
from deid_audit.anonymizers.fast.pieces import split
from deid_audit.anonymizers.fast.storage import ARRAYS, read_tagger
from deid_audit.core import token_bounds
from deid_audit.surrogates import person
from deid_audit.training.fast import gradients, train_fast
from deid_audit.training.fast.calibration import calibrated
from deid_audit.training.fast.examples import Batch, gold_tags
from tests.support.markup import note


def made_up_notes():
    rng = Random(0)
    return [
        note(
            f"Hoy vino [WHO {person(rng).full_name}] con tos. Ficha [CODE {rng.randrange(10**6)}]."
            + (" Tiene un zzyzxoma." if number == 0 else ""),
            id=str(number),
        )
        for number in range(60)
    ]


def trained(folder, notes, seed=0, progress=lambda done, total: None):
    folder.mkdir(exist_ok=True)
    return train_fast(notes, folder, seed=seed, progress=progress)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, steps = tmp_path_factory.mktemp("fast"), []
    facts = trained(folder, made_up_notes(), progress=lambda *step: steps.append(step))
    return folder, facts, steps


def test_it_learns_a_corpus_own_labels_and_finds_a_name_from_no_list(model):
    gold = note("Hoy vino [WHO Qwilfa Drozzek] con tos. Ficha [CODE 771203].")
    assert FastAnonymizer("model", model[0]).predict([gold.text]) == [list(gold.spans)]


def test_it_reports_progress_to_the_end_and_facts_without_text(model):
    _, facts, steps = model
    assert steps == sorted(steps)
    assert steps[-1] == (facts["steps"], facts["steps"])
    assert facts["labels"] == ["CODE", "WHO"]
    assert "vino" not in str(facts)


def test_its_files_are_private(model):
    assert {stat.S_IMODE(file.stat().st_mode) for file in model[0].iterdir()} == {0o600}


def test_a_word_of_one_note_gets_no_embedding(model):
    tagger, _ = read_tagger(model[0])
    rare, common = extract(split("zzyzxoma tos"), tagger.lexicon).keys[1:3, 0]
    assert rare not in tagger.vocabulary
    assert common in tagger.vocabulary


def test_the_seed_decides_the_model(model, tmp_path):
    trained(tmp_path / "same", made_up_notes())
    trained(tmp_path / "other", made_up_notes(), seed=1)
    first = (model[0] / ARRAYS).read_bytes()
    assert (tmp_path / "same" / ARRAYS).read_bytes() == first
    assert (tmp_path / "other" / ARRAYS).read_bytes() != first


def test_one_short_note_beside_an_empty_one_is_enough_to_train(tmp_path):
    trained(tmp_path, [note("[WHO Ana]"), Note("empty", "")])
    assert FastAnonymizer("model", tmp_path).predict(["Ana"]) == [[Span(0, 3, "WHO")]]


def test_notes_without_spans_are_refused(tmp_path):
    with pytest.raises(InputError, match="no spans"):
        trained(tmp_path, [note("Sin cambios.")])
    assert not list(tmp_path.iterdir())


def test_overlapping_spans_and_one_inside_a_word_all_get_tags():
    text = "Ana Ruiz Paz xyz"
    spans = (Span(0, 8, "A"), Span(4, 8, "B"), Span(4, 12, "B"), Span(14, 15, "A"))
    tags = gold_tags(Note("n", text, spans), split(text), ["A", "B"])
    assert tags.tolist() == [0, 1, 2, 3, 1, 0]


def paths_and_scores(scores, transitions):
    """Every valid way to tag a few pieces with one label: 0 outside, 1 begins, 2 goes on."""
    paths = [path for path in product(range(3), repeat=len(scores)) if (0, 2) not in pairwise(path)]
    totals = [
        scores[range(len(path)), path].sum() + sum(transitions[pair] for pair in pairwise(path))
        for path in paths
    ]
    return paths, np.array(totals)


def test_marginals_are_those_of_counting_every_path():
    rng = np.random.default_rng(0)
    scores, transitions = rng.normal(size=(5, 3)) * 2, rng.normal(size=(3, 3))
    paths, totals = paths_and_scores(scores, transitions)
    expected = np.zeros((5, 3))
    for path, total in zip(paths, totals, strict=True):
        expected[range(5), path] += np.exp(total - logsumexp(totals))
    found, _ = forward_backward(scores[:, None], transitions)
    assert found[:, 0] == pytest.approx(expected, abs=1e-8)


def test_solving_a_text_in_stretches_is_close_to_solving_it_whole():
    rng = np.random.default_rng(0)
    scores, transitions = rng.normal(size=(200, 5)) * 3, rng.normal(size=(5, 5))
    # A text starts and ends with a line break, which is outside every identifier.
    scores[[0, -1], 0] = 30
    whole, _ = forward_backward(scores[:, None], transitions)
    assert marginals(scores, transitions) == pytest.approx(whole[:, 0], abs=0.01)


def test_gradients_are_those_of_finite_differences(monkeypatch):
    monkeypatch.setattr(gradients, "SEQUENCE", 4)
    rng, width = np.random.default_rng(0), 3
    shapes = {
        "embeddings": (6, width),
        "projection": (5, width),
        "kernels": (2, 3 * width, width),
        "biases": (2, width),
        "output": (width, 3),
        "transitions": (3, 3),
    }
    weights = {name: rng.normal(size=shape) * 0.3 for name, shape in shapes.items()}
    network = Network(dilations=np.array([1, 2]), **weights)
    rows, dense = rng.permutation(16).reshape(8, 2) % 6, rng.normal(size=(8, 5))
    batch = Batch(rows, dense, np.array([0, 1, 2, 0, 1, 1, 2, 2]))

    def loss(network):
        total = 0
        state = network.with_embeddings(dense @ network.projection, rows)
        scores = network.convolved(state).reshape(2, 4, 3)
        for sequence, tags in zip(scores, batch.tags.reshape(2, 4).tolist(), strict=True):
            paths, totals = paths_and_scores(sequence, network.transitions)
            total += logsumexp(totals) - totals[paths.index(tuple(tags))]
        return total

    found = gradients.backpropagate(network, batch, lambda: np.ones((8, width))).weights
    for name, values in weights.items():
        nudge = rng.normal(size=values.shape) * 1e-6
        up, down = (loss(replace(network, **{name: values + way * nudge})) for way in (1, -1))
        assert (found[name] * nudge).sum() == pytest.approx((up - down) / 2, rel=1e-4), name


class TestCalibration:
    @staticmethod
    def unseen(noise):
        """Notes like the training ones, of which a share leave the name unmarked."""
        rng = Random(1)
        written = (f"Hoy vino [WHO {person(rng).full_name}] con tos." for _ in range(300))
        notes = [note(text, id=str(number)) for number, text in enumerate(written)]
        return [replace(each, spans=()) if rng.random() < noise else each for each in notes]

    def test_a_model_that_is_often_wrong_on_dev_says_so(self, model):
        tagger, _ = read_tagger(model[0])
        name = calibrated(tagger, self.unseen(0.1)).score("Hoy vino Ana Ruiz con tos.")
        sure = calibrated(tagger, self.unseen(0)).score("Hoy vino Ana Ruiz con tos.")
        assert 0.7 < name.probabilities[2] < 0.999 < sure.probabilities[2]
        assert name.spans == sure.spans == [Span(9, 17, "WHO")]

    def test_the_temperature_is_that_of_a_logistic_regression_on_the_log_odds(self, model):
        tagger, dev = read_tagger(model[0])[0], self.unseen(0.05)
        odds = logit(np.concatenate([tagger.score(each.text).probabilities for each in dev]))
        gold = [
            any(span.start <= start < span.end for span in each.spans)
            for each in dev
            for start in token_bounds(each.text)[0]
        ]
        fitted = LogisticRegression(C=1e6, fit_intercept=False).fit(odds[:, None], gold)
        expected = tagger.temperature / fitted.coef_[0, 0]
        assert calibrated(tagger, dev).temperature == pytest.approx(expected, rel=0.05)

    def test_it_is_fitted_on_dev_notes_and_stored_with_the_model(self, model, tmp_path):
        facts = train_fast(
            made_up_notes(), tmp_path, seed=0, dev=self.unseen(0.1), progress=lambda *step: None
        )
        assert read_tagger(tmp_path)[0].temperature == pytest.approx(facts["temperature"])
        assert facts["temperature"] > model[1]["temperature"] > 1


def test_a_word_that_training_never_saw_is_known_by_its_meaning(tmp_path):
    towns = [
        "Soria",
        "Lugo",
        "Cuenca",
        "Teruel",
        "Huesca",
        "Zamora",
        "Ávila",
        "Burgos",
        "Jaén",
        "Cádiz",
        "Huelva",
        "Murcia",
    ]
    drugs = [
        "aspirina",
        "insulina",
        "morfina",
        "heparina",
        "codeína",
        "penicilina",
        "ibuprofeno",
        "cortisona",
    ]
    notes = [note(f"Habla de [PLACE {town.lower()}].", id=town) for town in towns]
    trained(tmp_path, notes + [note(f"Habla de {drug}.", id=drug) for drug in drugs])
    # No list of ours holds any of these.
    unseen = ["sahagún", "alcaudete", "trebujena", "atropina", "procaína", "quinina"]
    found = FastAnonymizer("model", tmp_path).predict([f"Habla de {word}." for word in unseen])
    assert [bool(spans) for spans in found] == [True] * 3 + [False] * 3
