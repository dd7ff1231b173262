"""The shipped tagger, as a user meets it."""

import json
import shutil
import subprocess
import sys
import tomllib
import unicodedata
from hashlib import sha256

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deid_audit as da
from deid_audit.anonymizers.fast import tagger
from deid_audit.anonymizers.fast.adapter import BUILTIN_FOLDER, FastAnonymizer, load_builtin
from deid_audit.anonymizers.fast.features import extract
from deid_audit.anonymizers.fast.lexicon import Lexicon
from deid_audit.anonymizers.fast.pieces import split
from deid_audit.anonymizers.fast.storage import ARRAYS, HEADER
from deid_audit.core import token_bounds
from tests.conftest import ROOT
from tests.support.markup import covered, note

PROSE = (
    "Ayer valoré a Begoña Núñez Oyarzábal, de 58 años, por un temblor.\n"
    "Descarto enfermedad de Parkinson.\n\nNHC:4471902, teléfono 655 20 41 87.\n"
)
AWKWARD = st.text("aáÑz19 .:@\n\r\t\ufeff\u0301\u00ad\u200b\x00ß²٣한😀\ud800", max_size=40)


@pytest.fixture(scope="module")
def builtin():
    return load_builtin()


def found(builtin, text):
    [spans] = builtin.predict([text])
    return [(text[span.start : span.end], span.label) for span in spans]


def hidden_tokens(text, spans):
    """For each token, whether all of it is hidden and whether any of it is."""
    hidden = np.zeros(len(text), bool)
    for span in spans:
        hidden[span.start : span.end] = True
    tokens = [hidden[start:end] for start, end in zip(*token_bounds(text), strict=True)]
    return [bool(each.all()) for each in tokens], [bool(each.any()) for each in tokens]


def test_finds_identifiers_in_prose_and_leaves_the_eponym(builtin):
    assert found(builtin, PROSE) == [
        ("Begoña Núñez Oyarzábal", "NOMBRE_SUJETO_ASISTENCIA"),
        ("58 años", "EDAD_SUJETO_ASISTENCIA"),
        ("4471902", "ID_SUJETO_ASISTENCIA"),
        ("655 20 41 87", "NUMERO_TELEFONO"),
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "hoy [X oumar sidibé] sigue con tos, avisar al [X 612884019]",
        "SE INFORMA A LA SRA [X YOLANDA HUAYTA CCAMA] DEL RESULTADO. GLASGOW 15.",
        "Rut del enfermo [X 14.208.377-1], pauta de Sintrom 4 mg y sonda Foley.",
        "Apellidos | Cama | Nacimiento\n[X Zhuang Oliveros] | 12 | [X 04.07.1961]\n",
        "Ver NHC[X 5590214] del [X 3 de marzo de 2021]; Barthel 85, TA 130/80.",
    ],
)
def test_hides_what_is_marked_and_nothing_else(builtin, marked):
    gold = note(marked)
    [spans] = builtin.predict([gold.text])
    assert covered(gold.text, spans) == covered(gold.text, gold.spans)


@pytest.mark.parametrize(
    "stored",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(" ", "\u00a0"),
    ],
    ids=["bom", "crlf", "decomposed", "no-break spaces"],
)
def test_the_way_a_text_is_stored_changes_nothing(builtin, stored):
    text = PROSE + "Lo firma el Dr. Martí\n"
    clean, other = builtin.score(["a", "b"], [text, stored(text)])
    assert np.array_equal(clean.probabilities, other.probabilities)
    expected = [stored(each).lstrip("\ufeff") for each in covered(text, clean.spans)]
    assert covered(stored(text), other.spans) == expected


@pytest.mark.parametrize("text", ["", " ", "\ufeff", "\r\n\r\n", "...", "\u0301"])
def test_a_note_without_words_has_no_spans(builtin, text):
    assert builtin.predict([text]) == [[]]


@pytest.mark.parametrize("between", ["\n", " "])
def test_a_long_note_is_read_to_its_end(builtin, between):
    text = f"Sigue sin fiebre y tolera la dieta.{between}" * 3_000 + "Firma la Dra. Irune Salcedo."
    assert [words for words, _ in found(builtin, text)] == ["Irune Salcedo"]


def test_the_edges_of_blocks_leave_no_trace(builtin, monkeypatch):
    [whole] = builtin.score(["a"], [PROSE * 3])
    monkeypatch.setattr(tagger, "BLOCK", 7)
    [in_blocks] = builtin.score(["a"], [PROSE * 3])
    assert in_blocks.spans == whole.spans
    assert in_blocks.probabilities == pytest.approx(whole.probabilities, abs=1e-4)


@given(AWKWARD, st.sampled_from([0, 1e-4, 0.02, 0.5, 0.99, 1]))
def test_a_threshold_hides_exactly_the_tokens_that_reach_it(builtin, tail, threshold):
    text = PROSE + "NHC77120 " + tail
    builtin.threshold = threshold
    try:
        [scored] = builtin.score(["a"], [text])
    finally:
        builtin.threshold = None
    assert ((scored.probabilities >= 0) & (scored.probabilities <= 1)).all()
    expected = (scored.probabilities >= threshold).tolist()
    assert hidden_tokens(text, scored.spans) == (expected, expected)


@given(AWKWARD)
def test_any_text_gives_ordered_spans_and_a_probability_for_each_token(builtin, text):
    [scored] = builtin.score(["a"], [text])
    assert len(scored.probabilities) == len(token_bounds(text)[0])
    edges = [0, *(edge for span in scored.spans for edge in (span.start, span.end)), len(text)]
    assert edges == sorted(edges)


def test_the_features_of_version_1_never_change():
    """If this fails, stored models would go wrong in silence: add a version instead."""
    lexicon = Lexicon.of([["Begoña"], ["de 58"]], np.arange(2**16).astype(np.int8))
    table = "Nombre | Edad | Sala\nANA d'Ors | 7a | ana@x.es\t(03/1999)\n"
    features = extract(split(PROSE + table), lexicon)
    content = features.keys.astype("<u4").tobytes() + features.flags.astype("<u4").tobytes()
    assert sha256(content).hexdigest()[:16] == "c0c27b3df9640b7e"


def test_the_shipped_model_is_small_and_its_only_words_are_labels(builtin):
    assert sum(file.stat().st_size for file in BUILTIN_FOLDER.iterdir()) <= 25_000_000
    with np.load(BUILTIN_FOLDER / ARRAYS) as arrays:
        assert [name for name in arrays.files if arrays[name].dtype.kind not in "iuf"] == ["labels"]


def test_the_shipped_model_was_trained_with_the_committed_config():
    config = tomllib.loads((ROOT / "configs" / "train-builtin.toml").read_text("utf-8"))
    manifest = json.loads((BUILTIN_FOLDER / "deid-audit-model.json").read_text("utf-8"))
    assert [each["path"] for each in manifest["inputs"]["train"]] == config["corpus"]
    assert [each["path"] for each in manifest["inputs"]["dev"]] == [config["dev"]]
    assert (manifest["seed"], manifest["training"]["steps"]) == (config["seed"], config["updates"])


def test_tagging_loads_no_heavy_library():
    script = (
        "import sys, deid_audit; deid_audit.load_anonymizer('builtin').predict(['Hola']);"
        "print({'torch', 'spacy', 'faker'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "set()"


def test_it_keeps_its_level_on_meddocan_dev(builtin, shared_data):
    table = da.benchmark(da.read_corpus(shared_data / "meddocan" / "dev"), builtin).benchmark
    totals = table[table["label"] == "all"].set_index("measure")
    assert totals.loc["typed", "f1"] >= 0.96
    assert totals.loc["token", "recall"] >= 0.98


def test_it_keeps_its_level_on_the_free_text_tuning_notes(builtin):
    notes = da.read_corpus(ROOT / "corpora" / "freetext" / "tuning.jsonl")
    total = da.audit(notes, builtin, by="sex").groups.set_index("group").loc["all"]
    assert min(total["recall"], total["precision"]) >= 0.93


class TestDamagedModels:
    @pytest.fixture
    def folder(self, tmp_path):
        return shutil.copytree(BUILTIN_FOLDER, tmp_path / "model")

    def change_header(self, folder, **changes):
        header = json.loads((folder / HEADER).read_text())
        (folder / HEADER).write_text(json.dumps(header | changes))

    @pytest.mark.parametrize("keep", [0, 1_000, -1])
    def test_a_cut_file_is_refused(self, folder, keep):
        (folder / ARRAYS).write_bytes((folder / ARRAYS).read_bytes()[:keep])
        with pytest.raises(da.InputError, match=rf"{ARRAYS}: is damaged"):
            FastAnonymizer("model", folder)

    @pytest.mark.parametrize("name", [ARRAYS, HEADER])
    def test_a_missing_file_is_named(self, folder, name):
        (folder / name).unlink()
        with pytest.raises(da.InputError, match=rf"{name}: cannot be read"):
            FastAnonymizer("model", folder)

    @pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"\xff\xfe\x00"])
    def test_a_broken_header_is_refused(self, folder, content):
        (folder / HEADER).write_bytes(content)
        with pytest.raises(da.InputError, match=rf"{HEADER}: is damaged"):
            FastAnonymizer("model", folder)

    @pytest.mark.parametrize("version", ["format", "features"])
    def test_a_newer_model_asks_for_an_upgrade(self, folder, version):
        self.change_header(folder, **{version: 99})
        with pytest.raises(da.InputError, match="upgrade deid-audit"):
            FastAnonymizer("model", folder)

    @pytest.mark.parametrize(
        "changed",
        [
            lambda arrays: {"embeddings": arrays["embeddings"][:20]},
            lambda arrays: {"output": arrays["output"] * np.nan},
            lambda arrays: {"labels": np.array([{}], dtype=object)},
        ],
        ids=["too few rows", "not numbers", "pickled"],
    )
    def test_wrong_arrays_with_a_matching_digest_are_refused(self, folder, changed):
        with np.load(folder / ARRAYS) as arrays:
            arrays = dict(arrays)
        np.savez(folder / ARRAYS, **arrays | changed(arrays))
        self.change_header(folder, sha256=sha256((folder / ARRAYS).read_bytes()).hexdigest())
        with pytest.raises(da.InputError, match="does not hold a fast tagger"):
            FastAnonymizer("model", folder)
