"""The tagger's shortcuts and windows, each against the plain way to the same result."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deid_audit as da
from deid_audit.anonymizers.fast import tagger, windows
from deid_audit.anonymizers.fast.adapter import BUILTIN_FOLDER
from deid_audit.anonymizers.fast.crf import forward_backward, marginals, update_marginals
from deid_audit.anonymizers.fast.features import dense_inputs, extract
from deid_audit.anonymizers.fast.hashing import KeyIndex
from deid_audit.anonymizers.fast.lexicon import Lexicon
from deid_audit.anonymizers.fast.network import Network, with_neighbours
from deid_audit.anonymizers.fast.pieces import split
from deid_audit.anonymizers.fast.storage import read_tagger
from deid_audit.core import token_bounds
from tests.conftest import ROOT

KEYS = st.lists(st.sampled_from([0, 1, 2, 7, 2**31, 2**31 + 1, 2**32 - 2, 2**32 - 1]))
WINDOW, MARGIN = 4_000, 600


def scores_of(network, rows, dense):
    return network.convolved(network.with_embeddings(dense @ network.projection, rows))


@given(KEYS, KEYS)
def test_the_index_finds_what_a_list_holds(known, wanted):
    known = sorted(set(known))
    places, found = KeyIndex(np.array(known, np.uint32)).find(np.array(wanted, np.uint32))
    assert found.tolist() == [each in known for each in wanted]
    assert places[found].tolist() == [known.index(each) for each in wanted if each in known]


def test_a_phrase_marks_each_of_its_words_and_no_other():
    lists = [["a b c d e", "e"], ["e f"], ["f g h", "a"]]
    lexicon = Lexicon.of(lists, np.zeros(2**16, np.int8))
    flags = extract(split("x a b c d e f g"), lexicon).flags[1:-1]
    assert (flags >> 16).tolist() == [0, 1, 1, 1, 1, 3, 2, 0]
    assert (flags & 0xFFFF).tolist() == [0, 4, 0, 0, 0, 1, 0, 0]


@pytest.mark.parametrize("length", [1, 5, 128, 129, 191, 192])
def test_scores_are_those_of_the_convolution_that_training_uses(length):
    rng, width, dilations = np.random.default_rng(length), 6, np.array([1, 2, 3, 8])

    def normal(*shape):
        return rng.standard_normal(shape, np.float32) / 3

    kernels, biases = normal(4, 3 * width, width), normal(4, width)
    network = Network(
        normal(9, width), normal(4, width), dilations, kernels, biases, normal(width, 5), None
    )
    rows, dense = rng.integers(9, size=(length, 3)), normal(length, 4)
    state = network.embeddings[rows].sum(axis=1) + dense @ network.projection
    for dilation, kernel, bias in zip(dilations, kernels, biases, strict=True):
        state = state + np.maximum(with_neighbours(state, dilation) @ kernel + bias, 0)
    assert scores_of(network, rows, dense) == pytest.approx(state @ network.output, abs=1e-4)


@pytest.mark.parametrize("spread", [1, 100], ids=["doubtful", "sure of impossible tags"])
def test_each_stretch_has_the_marginals_that_training_computes(spread):
    rng = np.random.default_rng(0)
    scores = rng.standard_normal((1_700, 7), np.float32) * spread
    transitions = rng.standard_normal((7, 7), np.float32) * 3
    stretches = scores.take(np.arange(-6, 30)[:, None] + np.arange(0, 1_700, 24), 0, mode="clip")
    found, _ = forward_backward(stretches.astype(float), transitions.astype(float))
    expected = found[6:30].swapaxes(0, 1).reshape(-1, 7)[:1_700]
    np.testing.assert_allclose(marginals(scores, transitions), expected, rtol=1e-4, atol=1e-30)


@pytest.mark.parametrize("changed", [[0], [17], [18], [29], [30], [99], [3, 50, 95]])
def test_mending_marginals_is_like_solving_them_again(changed):
    scores = np.random.default_rng(0).standard_normal((100, 5), np.float32)
    # Tags tend to stay, so that a change carries far.
    transitions = np.eye(5, dtype=np.float32) * 5
    tags = marginals(scores, transitions)
    scores[changed, 0] -= 4
    update_marginals(tags, scores, transitions, changed)
    np.testing.assert_allclose(tags, marginals(scores, transitions), rtol=1e-5)


@pytest.fixture(scope="module")
def builtin():
    return read_tagger(BUILTIN_FOLDER)[0]


@pytest.fixture(scope="module")
def prose():
    notes = da.read_corpus(ROOT / "corpora" / "freetext" / "tuning.jsonl")
    return "\n".join(note.text for note in notes)[:20_000]


@pytest.fixture
def in_windows(builtin, monkeypatch):
    def score(text, threshold=None):
        def bounded_split(part):
            assert len(part) < WINDOW + 100
            return split(part)

        with monkeypatch.context() as patch:
            patch.setattr(windows, "MARGIN", MARGIN)
            for module in (tagger, windows):
                patch.setattr(module, "WINDOW", WINDOW)
                patch.setattr(module, "split", bounded_split)
            return builtin.score(text, threshold)

    return score


def test_words_that_are_summed_once_score_like_those_summed_each_time(builtin, prose):
    pieces = split("Vive en Santa Cruz de Tenerife. Cruz de Santa.\n" + prose[:2_000])
    features = extract(pieces, builtin.lexicon)
    rows = tagger.embedding_rows(features.keys, builtin.vocabulary)
    dense = dense_inputs(features.flags, features.entries, builtin.lexicon)
    expected = scores_of(builtin.network, rows, dense)
    assert builtin._scores(rows, features) == pytest.approx(expected, abs=1e-3)


def test_a_note_scores_the_same_whatever_stands_beside_it(builtin, prose, monkeypatch):
    for module in (tagger, windows):
        monkeypatch.setattr(module, "WINDOW", WINDOW)
    monkeypatch.setattr(windows, "MARGIN", MARGIN)
    # The first would make the second's word sure, and the third would make it a common one.
    texts = ["Firma la Dra. Irune Rojo.", "Rojo sigue igual.", "rojo", "", prose[:5_000], ""]
    texts += prose.splitlines()[:40]
    for text, together in zip(texts, builtin.score_all(texts), strict=True):
        alone = builtin.score(text)
        assert together.spans == alone.spans
        assert np.array_equal(together.probabilities, alone.probabilities)


def table(_):
    names = ["Mesa", "Rico", "Zhuang"]
    rows = (f"{names[i % 3]} | {i} | {i * 7919 % 9973}\r\n" for i in range(700))
    return "Apellidos | Cama | Historia\r\n" + "".join(rows)


def without_spaces(text):
    # One run of joined pieces has one shape, and with "@" in every window they all see the same.
    return ",".join(text.replace(".", "@").split())


@pytest.mark.parametrize("threshold", [None, 0.001])
@pytest.mark.parametrize(
    "written",
    [str, table, lambda text: " ".join(text.split()), without_spaces],
    ids=["lines", "one table", "one line", "no spaces"],
)
def test_windows_leave_no_trace(builtin, in_windows, prose, written, threshold):
    text = written(prose)
    whole, parts = builtin.score(text, threshold), in_windows(text, threshold)
    assert parts.spans == whole.spans
    np.testing.assert_allclose(parts.probabilities, whole.probabilities, rtol=1e-3)


@pytest.mark.parametrize(
    "text",
    ["a" * 12_000, " " * 12_000, "-" * 12_000, "Ana" + "\n" * 9_000 + "Gil", "e\u0301" * 6_000],
    ids=["one word", "blank", "signs", "line breaks", "accents"],
)
def test_a_long_note_with_nowhere_to_cut_keeps_its_tokens(in_windows, text):
    scored, (starts, ends) = in_windows(text, 0), token_bounds(text)
    assert len(scored.probabilities) == len(starts)
    for start, end in zip(starts, ends, strict=True):
        assert any(span.start <= start and end <= span.end for span in scored.spans)


@pytest.mark.parametrize("before", [0, 1_500, 3_000])
def test_a_token_longer_than_a_window_is_hidden_whole_or_not_at_all(in_windows, before):
    text = "mg5" * before + "PacienteJuanGarcíaNHC4471902" + "mg5" * (3_000 - before)
    [probability] = in_windows(text).probabilities
    assert [(span.start, span.end) for span in in_windows(text, probability).spans] == [
        (0, len(text))
    ]
    assert in_windows(text, np.nextafter(probability, 2)).spans == []
