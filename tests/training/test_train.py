"""Tiny models, trained for a few steps."""

import json
import stat
import sys
from dataclasses import replace
from pathlib import Path

import pytest

pytest.importorskip("transformers")

import spacy
from safetensors.numpy import load_file
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from deid_audit import InputError, load_anonymizer
from deid_audit.training import train
from tests.conftest import ROOT
from tests.support.markup import covered, note, record
from tests.support.tiny_models import easy_notes, save_encoder

NOTES, DEV = easy_notes(20), easy_notes(2, "d")
TEXT = "Zuriñe Ruiz vino hoy.\nsin fiebre.\nNHC:4821 desde Lugo."
CONFIGS = sorted((ROOT / "configs").glob("train-*.toml"))


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return f"hf:{save_encoder(tmp_path_factory.mktemp('encoder'))}"


@pytest.fixture(params=["spacy", "hf"])
def model(request, encoder):
    return encoder if request.param == "hf" else "spacy"


@pytest.fixture
def corpus(write_jsonl):
    return write_jsonl("notes.jsonl", map(record, NOTES))


def contents(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def stop_at(step):
    def progress(done, total, status):
        if done == step:
            raise KeyboardInterrupt

    return progress


def test_spacy_learns_and_saves_an_ordinary_pipeline_without_the_notes_words(tmp_path):
    manifest = train(NOTES, tmp_path, model="spacy", epochs=5, batch_size=2)
    assert manifest["notes"] == {"train": 18, "augmented": 0, "dev": 2}
    expected = ["Zuriñe Ruiz", "4821", "Lugo"]
    assert [entity.text for entity in spacy.load(tmp_path)(TEXT).ents] == expected
    assert covered(TEXT, load_anonymizer(tmp_path).predict([TEXT])[0]) == expected
    saved = contents(tmp_path)
    assert b"deid_audit" not in saved["config.cfg"]
    for word in (b"Zuri", b"zuri", b"Ruiz", b"ruiz", b"fiebre", b"n-patient"):
        assert not [name for name, content in saved.items() if word in content]


@pytest.mark.parametrize("family", ["wordpiece", "bpe", "sentencepiece"])
def test_a_transformer_learns_and_saves_an_ordinary_model(tmp_path, family):
    base, out = save_encoder(tmp_path / "base", family), tmp_path / "model"
    train(easy_notes(30, visits=5), out, model=f"hf:{base}", epochs=6, learning_rate=0.01)
    long = "\n".join([TEXT] * 5)
    expected = ["Zuriñe Ruiz", "4821", "Lugo"] * 5
    assert covered(long, load_anonymizer(str(out)).predict([long])[0]) == expected
    stock = pipeline(
        "token-classification",
        model=AutoModelForTokenClassification.from_pretrained(out),
        tokenizer=AutoTokenizer.from_pretrained(out),
    )
    assert stock("Ana Ruiz vino hoy.")[0]["entity"] == "B-NAME"


def test_frozen_layers_stay_as_they_were(tmp_path, encoder):
    train(NOTES, tmp_path, model=encoder, epochs=1, freeze_layers=1)
    before = load_file(Path(encoder.removeprefix("hf:"), "model.safetensors"))
    changed = {
        name.split(".")[3]
        for name, weight in load_file(tmp_path / "model.safetensors").items()
        if name.startswith("bert.") and (weight != before[name.removeprefix("bert.")]).any()
    }
    assert changed == {"1"}


@pytest.mark.parametrize("seconds_between_checkpoints", [0, 300])
def test_a_resumed_run_equals_an_uninterrupted_one(
    tmp_path, model, monkeypatch, seconds_between_checkpoints
):
    settings = {"model": model, "dev": DEV, "epochs": 2, "batch_size": 3, "keep_plain": 0.5}
    steps = train(NOTES[:8], tmp_path / "whole", **settings)["training"]["steps"]

    out = tmp_path / "stopped"
    monkeypatch.setattr("deid_audit.training.loop.CHECKPOINT_SECONDS", seconds_between_checkpoints)
    with pytest.raises(KeyboardInterrupt):
        train(NOTES[:8], out, progress=stop_at(steps - 1), **settings)
    assert [path.name for path in out.iterdir()] == ["unfinished"]
    with pytest.raises(InputError, match="has not finished"):
        load_anonymizer(out)

    seen = []
    train(NOTES[:8], out, resume=True, progress=lambda done, *_: seen.append(done), **settings)
    assert 0 < seen[0] < steps
    assert (seen[0] == steps - 1) == (seconds_between_checkpoints == 0)
    assert contents(out) == contents(tmp_path / "whole")


def test_an_unfinished_run_is_neither_lost_nor_mixed_with_another(tmp_path, encoder, monkeypatch):
    monkeypatch.setattr("deid_audit.training.loop.CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(NOTES, tmp_path, model=encoder, progress=stop_at(1))
    before = contents(tmp_path)
    with pytest.raises(InputError, match="add --resume"):
        train(NOTES, tmp_path, model=encoder)
    with pytest.raises(InputError, match="other learning-rate, notes, seed;"):
        train(NOTES[1:], tmp_path, model=encoder, resume=True, seed=1, learning_rate=0.1)
    assert contents(tmp_path) == before


def test_a_model_is_replaced_only_by_a_complete_one_and_other_files_stay(tmp_path, encoder):
    train(NOTES[:4], tmp_path, model="spacy", epochs=1)
    (tmp_path / "README").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        train(NOTES, tmp_path, model=encoder, progress=stop_at(1))
    with pytest.raises(InputError, match="nothing to resume"):
        train(NOTES, tmp_path, model=encoder, resume=True)
    train(NOTES[:4], tmp_path, model="spacy", epochs=1, resume=True, progress=stop_at(0))
    assert contents(tmp_path) == before
    manifest = train(NOTES, tmp_path, model=encoder, epochs=1)
    assert set(contents(tmp_path)) == {*manifest["files"], "deid-audit-model.json", "README"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX locks and modes")
def test_a_run_has_its_folder_to_itself_and_its_owner(tmp_path, encoder):
    out = tmp_path / "model"

    def intrude(done, total, status):
        if done == 1:
            with pytest.raises(InputError, match="another run"):
                train(NOTES, out, model=encoder)

    train(NOTES, out, model=encoder, epochs=1, progress=intrude)
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (out, *out.rglob("*"))} == {0}


def test_awkward_notes_can_be_learnt_from(tmp_path, model):
    awkward = [
        note("", "empty"),
        note("[ID  ] \n", "blank"),
        note("\ufeff\ud83d An[NAME a]l[CITY ía] y [X Jose\u0301]", "inside"),
        note("x" * 3_000 + " [NAME Ana\nRuiz]", "long"),
    ]
    dev = [*DEV, replace(awkward[2], id="other", text=awkward[2].text + " hoy")]
    manifest = train(awkward, tmp_path, model=model, dev=dev, epochs=1, keep_plain=0)
    assert manifest["labels"] == ["CITY", "NAME", "X"]


def test_the_command_trains_on_several_corpora_and_logs_the_time_left(
    cli, corpus, write_jsonl, tmp_path, encoder
):
    more = write_jsonl("more.jsonl", map(record, easy_notes(4, "m")))
    dev = write_jsonl("dev.jsonl", map(record, DEV))
    config = tmp_path / "train.toml"
    config.write_text(f"corpus = {[str(corpus), str(more)]}\nmodel = '{encoder}'\nepochs = 9")
    out = tmp_path / "model"
    run = cli("train", "--config", config, "--epochs", 2, "--dev", dev, "--out", out)
    assert run.status == 0
    assert "Trained on 24 notes" in run.out
    assert any("epoch 1 of 2" in line and line.endswith("left") for line in run.err.splitlines())
    manifest = json.loads((out / "deid-audit-model.json").read_text())
    assert (manifest["format"], manifest["kind"], manifest["seed"]) == (1, "hf", 0)
    assert [each["notes"] for each in manifest["inputs"]["train"]] == [20, 4]


def test_the_default_model_is_fast_and_learns_from_every_note(cli, corpus, tmp_path):
    run = cli("train", corpus, "--out", tmp_path / "model")
    assert "Trained on 20 notes." in run.out
    assert "Lugo" in covered(TEXT, load_anonymizer(tmp_path / "model").predict([TEXT])[0])


def test_augmentation_never_sees_the_dev_notes(tmp_path, encoder, monkeypatch):
    seen = []

    def augment(notes, **_):
        seen.extend(notes)
        return easy_notes(3, "extra")

    monkeypatch.setattr("deid_audit.training.augmentation.augment", augment)
    manifest = train(NOTES, tmp_path, model=encoder, epochs=1, augment=True)
    assert manifest["notes"] == {"train": len(seen), "augmented": 3, "dev": 20 - len(seen)}
    assert len(seen) == 18


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model crf", "unknown model 'crf'"),
        ("--model hf:./absent", "is not a folder"),
        ("--epochs 3", "--epochs is for --model spacy or hf:NAME"),
        ("--model spacy --window 64", "--window is for --model hf:NAME"),
        ("--model spacy --keep-plain nan", "a share from 0 to 1"),
        ("--model spacy --epochs 0", "a whole number from 1"),
        ("--model ENCODER --window 64", "takes 24 at most"),
        ("--model ENCODER --freeze-layers 3", "has 2 separate layers"),
        ("--model ENCODER --device tpu", "one of auto"),
        ("--dev CORPUS", "20 dev notes also in the training notes"),
        ("CORPUS", "notes given twice"),
    ],
)
def test_bad_settings_get_one_line_and_leave_nothing(
    cli, corpus, tmp_path, encoder, flags, message
):
    words = [{"ENCODER": encoder, "CORPUS": corpus}.get(word, word) for word in flags.split()]
    run = cli("train", corpus, *words, "--out", tmp_path / "model")
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert message in run.err
    assert not (tmp_path / "model").exists()


def test_a_torch_without_cuda_is_named_as_the_cause(tmp_path, encoder, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.version.cuda", None)
    with pytest.raises(InputError, match=r"--device cuda: .* built without CUDA; give .*cpu"):
        train(NOTES, tmp_path, model=encoder, device="cuda")


@pytest.mark.parametrize(
    ("where", "advice"),
    [
        ("torch.Tensor.backward", "lower --batch-size"),
        ("torch.optim.AdamW.step", "--freeze-layers"),
    ],
)
def test_a_full_gpu_gets_the_advice_that_helps(tmp_path, encoder, monkeypatch, where, advice):
    def fail(*_, **__):
        raise RuntimeError("CUDA out of memory.")

    monkeypatch.setattr(where, fail)
    with pytest.raises(InputError, match=f"the GPU ran out of memory.*{advice}"):
        train(NOTES, tmp_path, model=encoder)


def test_notes_without_spans_and_folders_of_others_are_refused(corpus, tmp_path):
    with pytest.raises(InputError, match="no gold spans to learn"):
        train([note("Sin cambios.")], tmp_path / "model")
    with pytest.raises(InputError, match="dev notes have no gold spans"):
        train(NOTES, tmp_path / "model", dev=[note("Sin cambios.", "d")])
    with pytest.raises(InputError, match="files that `train` did not write"):
        train(NOTES, tmp_path)
    with pytest.raises(InputError, match="is a file"):
        train(NOTES, corpus)
    assert list(tmp_path.iterdir()) == [corpus]


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_the_committed_configs_hold_valid_settings(cli, corpus, tmp_path, config):
    # The folder is checked after the settings, and before any work.
    run = cli("train", corpus, "--dev", corpus, "--config", config, "--out", tmp_path)
    assert "files that `train` did not write" in run.err
