import json
import socket
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("transformers")

import torch
from transformers import BertForSequenceClassification, RobertaConfig, RobertaForTokenClassification

from deid_audit import AnonymizerError, InputError, load_anonymizer
from deid_audit.anonymizers import picklable_loader
from deid_audit.anonymizers.hf.pieces import windows
from deid_audit.core import token_bounds
from tests.support.markup import covered
from tests.support.tiny_models import save_encoder, save_lookup_model, tokenizer

BIO = {
    "Ana": "B-PER",
    "Ruiz": "I-PER",
    "Luis": "B-PER",
    "Zuri": "B-PER",
    "Lugo": "B-LOC",
    "123": "B-ID",
    ":123": "B-ID",
}


def found(anonymizer, text):
    return covered(text, anonymizer.predict([text])[0])


@pytest.fixture(scope="module", params=["wordpiece", "bpe", "sentencepiece"])
def tagger(request, tmp_path_factory):
    folder = save_lookup_model(tmp_path_factory.mktemp("hf"), BIO, request.param)
    return load_anonymizer(f"hf:{folder}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ana Ruiz vino desde Lugo.", ["Ana Ruiz", "Lugo"]),
        ("vino Ana Luis", ["Ana", "Luis"]),
        ("vino Zuriñe hoy", ["Zuriñe"]),
        ("NHC:12345.", ["12345"]),
        ("hoy:Ana\nRuiz\r\n\nLugo", ["Ana\nRuiz", "Lugo"]),
        ("\ufeff😀 \ud83d [SEP] Ana", ["Ana"]),
        ("Ruiz", ["Ruiz"]),
        ("", []),
        (" \n", []),
    ],
)
def test_words_are_found_whole_whatever_the_vocabulary(tagger, text, expected):
    assert found(tagger, text) == expected


def test_a_name_is_found_whole_at_every_place_in_a_long_note(tagger):
    texts = ["hoy " * at + "Zuriñe Ruiz" + " sin" * (70 - at) for at in range(71)]
    for text, spans in zip(texts, tagger.predict(texts), strict=True):
        assert covered(text, spans) == ["Zuriñe Ruiz"]


@pytest.mark.parametrize("family", ["wordpiece", "bpe", "sentencepiece"])
def test_hf_first_lets_only_a_words_first_piece_decide(tmp_path, family):
    folder = save_lookup_model(tmp_path / "ner", {"Luis": "B-PER", "ñe": "B-PER"}, family)
    text = "vino Zuriñe hoy:Luis45"
    default, first = (load_anonymizer(f"{kind}:{folder}") for kind in ("hf", "hf-first"))
    assert (default.name, found(default, text)) == ("ner", ["Zuriñe", "Luis45"])
    assert (first.name, found(first, text)) == ("ner-first", ["Luis45"])
    assert found(picklable_loader(first)(), text) == ["Luis45"]
    assert found(load_anonymizer(first, threshold=0.5), text) == ["Luis45"]
    (scored,) = first.score(["n"], [text])
    assert scored.probabilities.round(3).tolist() == [0, 0, 0, 1]


def test_batches_keep_the_order_of_the_notes(tagger):
    texts = ["Ana", "", "sin fiebre " * 600 + "\nLuis Ruiz", "hoy Lugo"]
    assert [covered(*pair) for pair in zip(texts, tagger.predict(texts), strict=True)] == [
        ["Ana"],
        [],
        ["Luis Ruiz"],
        ["Lugo"],
    ]


@pytest.mark.parametrize("family", ["wordpiece", "bpe", "sentencepiece"])
def test_decomposed_accents_are_read_as_composed(tmp_path, family):
    tagger = load_anonymizer(f"hf:{save_lookup_model(tmp_path, {'ñe': 'B-PER'}, family)}")
    name = unicodedata.normalize("NFD", "Zuriñe")
    assert found(tagger, f"vino {name} hoy") == [name]


@pytest.mark.parametrize(
    ("ana", "ruiz", "luis", "expected"),
    [
        ("B-PER", "E-PER", "S-PER", ["Ana Ruiz", "Ruiz", "Luis", "Luis"]),
        ("B-PER", "L-PER", "U-PER", ["Ana Ruiz", "Ruiz", "Luis", "Luis"]),
        ("B_PER", "I_PER", "B_PER", ["Ana Ruiz Ruiz", "Luis", "Luis"]),
        ("PER-B", "PER-I", "PER-B", ["Ana Ruiz Ruiz", "Luis", "Luis"]),
        ("I-PER", "I-PER", "I-PER", ["Ana Ruiz Ruiz Luis Luis"]),
        ("PER", "PER", "X", ["Ana Ruiz Ruiz"]),
    ],
)
def test_tagging_schemes(tmp_path, ana, ruiz, luis, expected):
    folder = save_lookup_model(tmp_path, {"Ana": ana, "Ruiz": ruiz, "Luis": luis})
    text = "vino Ana Ruiz Ruiz Luis Luis hoy"
    spans = load_anonymizer(f"hf:{folder}").predict([text])[0]
    assert covered(text, spans) == expected
    assert {span.label for span in spans} == {"PER"}


def test_the_threshold_is_on_the_sum_over_all_entity_tags(tmp_path):
    shares = {
        "Ana": {"O": 0.1, "B-PER": 0.9},
        "Lugo": {"O": 0.4, "B-PER": 0.25, "B-LOC": 0.35},
        "Luis": {"O": 0.8, "B-PER": 0.2},
    }
    spec = f"hf:{save_lookup_model(tmp_path, shares)}"
    text = "Ana, Lugo, Luis vino"
    scored = load_anonymizer(spec).score(["n1"], [text])[0]
    assert scored.probabilities == pytest.approx([0.9, 0.6, 0.2, 0], abs=1e-4)
    assert covered(text, scored.spans) == ["Ana"]
    assert found(load_anonymizer(spec, threshold=0.95), text) == []
    assert found(load_anonymizer(spec, threshold=0.5), text) == ["Ana", "Lugo"]
    spans = load_anonymizer(spec, threshold=0.1).predict([text])[0]
    assert [span.label for span in spans] == ["PER", "LOC", "PER"]


@pytest.fixture(scope="module")
def random_roberta(tmp_path_factory):
    """Its tokenizer states no limit, and the model has one position fewer than it says."""
    folder = tmp_path_factory.mktemp("roberta")
    vocabulary = tokenizer("bpe", longest=int(1e30))
    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=len(vocabulary),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        max_position_embeddings=20,
        pad_token_id=0,
        initializer_range=1.0,
        id2label={0: "B-PER", 1: "O", 2: "I-PER"},
    )
    RobertaForTokenClassification(config).save_pretrained(folder)
    vocabulary.save_pretrained(folder)
    return load_anonymizer(f"hf:{folder}", threshold=0.6)


@given(st.text("Ana Ruiz:1.\n\u0301😀ñ", max_size=80))
def test_a_threshold_hides_exactly_the_tokens_that_reach_it(random_roberta, text):
    scored = random_roberta.score(["n1"], [text])[0]
    hidden = {at for span in scored.spans for at in range(span.start, span.end)}
    for start, end, probability in zip(*token_bounds(text), scored.probabilities, strict=True):
        assert {at in hidden for at in range(start, end)} == {probability >= 0.6}


def test_padding_does_not_change_a_note(random_roberta):
    alone = random_roberta.score(["a"], ["Ana vino"])[0]
    padded = random_roberta.score(["a", "b"], ["Ana vino", "sin fiebre " * 40])[0]
    assert padded.probabilities == pytest.approx(alone.probabilities, abs=1e-4)


@given(st.integers(0, 500), st.integers(4, 60))
def test_windows_fit_overlap_and_leave_nothing_out(length, size):
    cuts = windows(length, size, size // 4)
    assert {at for cut in cuts for at in range(cut.start, cut.stop)} == set(range(length))
    assert all(cut.stop - cut.start <= size for cut in cuts)
    assert all(a.stop - b.start == size // 4 for a, b in pairwise(cuts))


def test_the_version_follows_the_weights_and_nothing_connects(tmp_path, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *given, **_: attempts.append(given))
    monkeypatch.setattr(socket.socket, "connect", lambda *given: attempts.append(given))
    first = load_anonymizer(f"hf:{save_lookup_model(tmp_path, {'Ana': 'B-PER'})}")
    second = load_anonymizer(f"hf:{save_lookup_model(tmp_path, {'Luis': 'B-PER'})}")
    assert first.version.startswith("sha256:")
    assert first.version != second.version
    assert not attempts


@pytest.mark.parametrize("kind", [{}, {"kind": BertForSequenceClassification}])
def test_a_model_without_a_token_head_is_refused(tmp_path, kind):
    with pytest.raises(InputError, match="no trained token-classification head"):
        load_anonymizer(f"hf:{save_encoder(tmp_path, **kind)}")


def test_a_model_with_unnamed_tags_is_refused(tmp_path):
    save_lookup_model(tmp_path, {}, names=["LABEL_0", "LABEL_1"])
    with pytest.raises(InputError, match=r"must name 'O'.*LABEL_0"):
        load_anonymizer(f"hf:{tmp_path}")


def test_broken_folders_get_one_line(tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        load_anonymizer(f"hf:{tmp_path / 'absent'}")
    save_lookup_model(tmp_path, BIO)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (tmp_path / name).unlink()
    with pytest.raises(InputError, match="tokenizer's files are missing"):
        load_anonymizer(f"hf:{tmp_path}")
    (tmp_path / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"not a Hugging Face encoder that loads \(.*\)$"):
        load_anonymizer(f"hf:{tmp_path}")


def test_a_model_that_needs_its_own_code_is_refused(tmp_path):
    save_lookup_model(tmp_path, BIO)
    config = json.loads((tmp_path / "config.json").read_text())
    own = {"AutoConfig": "own.Config", "AutoModelForTokenClassification": "own.Model"}
    (tmp_path / "config.json").write_text(
        json.dumps(config | {"model_type": "own", "auto_map": own})
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(InputError, match="custom code"):
        load_anonymizer(f"hf:{tmp_path}")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("CUDA out of memory. Tried to allocate 2.00 MiB", "the GPU ran out of memory"),
        ("CUDA error: CUBLAS_STATUS_ALLOC_FAILED", "the GPU ran out of memory"),
        ("CUDA error: device-side assert triggered", "it raised RuntimeError"),
    ],
)
def test_a_full_gpu_is_told_from_other_failures(tmp_path, monkeypatch, message, told):
    def fail(*_, **__):
        raise RuntimeError(message)

    tagger = load_anonymizer(f"hf:{save_lookup_model(tmp_path, BIO)}")
    monkeypatch.setattr(torch.nn.Linear, "forward", fail)
    with pytest.raises(AnonymizerError, match=told):
        tagger.predict(["Ana"])


def test_weights_that_are_not_numbers_never_count_as_nothing_found(tmp_path):
    save_lookup_model(tmp_path, {"Ana": {"B-PER": float("nan")}})
    with pytest.raises(AnonymizerError, match="not numbers"):
        load_anonymizer(f"hf:{tmp_path}").predict(["Ana"])
