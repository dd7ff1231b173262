"""`train --from`: going on from a trained model."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import deid_audit as da
from deid_audit.anonymizers.fast.adapter import BUILTIN_FOLDER
from deid_audit.anonymizers.fast.storage import read_tagger
from deid_audit.training.fast.continuing import with_features_of, with_labels
from deid_audit.training.partial_gold import Part
from tests.conftest import ROOT
from tests.support.markup import covered, note, record

NAMES = ("Ana Ruiz", "Luis Soto", "Eva Marín", "Omar Haddad", "Rosa Vidal", "Iker Etxeberria")
LOCAL = [
    note(
        f"Paciente: [NAME {name}]. NHC: [ID 48213{n}7]. Ingresa el [DATE 1{n}/03/2021].\n"
        f"{('Pasa a', 'Sigue en', 'Cama en')[n % 3]} [SALA zarzal] sin fiebre.",
        f"n{n}",
    )
    for n, name in enumerate(NAMES)
]
GENERAL = "Nombre: Carmen López Vega.\nDomicilio: Calle Mayor, 14.\nCorreo: clopez@correo.es"


@pytest.fixture(autouse=True)
def short_rehearsal(monkeypatch):
    monkeypatch.setattr("deid_audit.training.made_up._REHEARSED", 60)


@pytest.fixture
def old(tmp_path):
    """A small model in format 1."""
    with zipfile.ZipFile(ROOT / "tests/stored/format-1.zip") as archive:
        archive.extractall(tmp_path, [n for n in archive.namelist() if n.startswith("tagger/")])
    return tmp_path / "tagger"


def found(model, text):
    spans = da.load_anonymizer(model).predict([text])[0]
    return dict(zip(covered(text, spans), (span.label for span in spans), strict=True))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_builtin_learns_a_local_word_and_label_and_keeps_the_rest(tmp_path):
    manifest = da.train(LOCAL, tmp_path, start="builtin", updates=60)
    assert found(tmp_path, "Sube a zarzal sin dolor.") == {"zarzal": "SALA"}
    assert list(found(tmp_path, GENERAL)) == list(found("builtin", GENERAL)) != []
    assert set(manifest["labels"]) == {*da.load_anonymizer("builtin").labels, "SALA"}
    assert manifest["start"]["digest"] in da.load_anonymizer("builtin").version


def test_rehearsal_holds_the_tagger_to_what_it_said_before(tmp_path, monkeypatch):
    kept = [da.Note("r", "Sube a planta el 12/03/2021 con Ana Ruiz.")]
    monkeypatch.setattr("deid_audit.training.start.rehearsal", lambda _: kept)
    wards = [note("Pasa a [SALA zarzal] sin fiebre.", "w")]
    da.train(wards, tmp_path, start="builtin", updates=30)
    assert found(tmp_path, kept[0].text) == found("builtin", kept[0].text) != {}


def test_new_features_and_labels_change_no_score_before_training():
    start, _ = read_tagger(BUILTIN_FOLDER)
    grown = with_features_of(LOCAL, with_labels(["SALA"], start))
    assert len(grown.vocabulary) > len(start.vocabulary)
    before, after = (each.score(f"{LOCAL[0].text}\n{GENERAL}") for each in (start, grown))
    assert after.spans == before.spans
    np.testing.assert_allclose(after.probabilities, before.probabilities, atol=0.02)


def test_a_word_of_one_patients_notes_is_not_stored(old):
    def size(patients, others=3):
        notes = [note("Vino Zyxwa.", f"n{n}", patient) for n, patient in enumerate(patients)]
        notes += [note("Vino.", f"o{n}") for n in range(others)]
        return len(with_features_of(notes, start).vocabulary)

    start, _ = read_tagger(old)
    assert size("aaa") == size("") < size("abc")
    assert size("aaa", others=0) == size("ab", others=0) == len(start.vocabulary)


def test_a_seed_repeats_the_model(old, tmp_path):
    def digest(name, seed):
        da.train(LOCAL, tmp_path / name, start=old, updates=3, seed=seed)
        return da.load_anonymizer(tmp_path / name).version

    assert digest("a", 1) == digest("b", 1) != digest("c", 2)


def test_a_model_can_replace_its_start_and_an_audit_knows_the_whole_chain(old):
    def stop(*_):
        raise KeyboardInterrupt

    before = contents(old)
    with pytest.raises(KeyboardInterrupt):
        da.train(LOCAL, old, start=old, updates=2, progress=stop)
    assert contents(old) == before

    notes = [replace(each, attributes={"sex": "female"}) for each in LOCAL]
    first, dev, second = notes[:2], notes[2:4], notes[4:]
    da.train(first, old, start=old, dev=dev, updates=2)
    da.train(second, old, start=old, updates=2)
    with pytest.warns(da.AuditWarning, match="was trained on these dev notes"):
        manifest = da.train(second, old, start=old, dev=first, updates=2)
    assert len(manifest["inputs"]["train"]) == 3
    for corpus, words in ((first, "was trained on"), (second, "was trained on"), (dev, "its dev")):
        assert words in " ".join(da.audit(corpus, str(old), "sex").warnings)


def test_a_failure_while_the_files_are_swapped_keeps_the_start(old, monkeypatch):
    def failing(source, target, move=Path.replace):
        if source.match("model/deid-audit-model.json"):
            raise KeyboardInterrupt
        return move(source, target)

    before = contents(old)
    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(KeyboardInterrupt):
        da.train(LOCAL, old, start=old, updates=1)
    assert contents(old) == before


def test_the_command_takes_from_in_a_config_file_with_augment_and_dev(cli, write_jsonl, tmp_path):
    # Without a name among them, augmentation must take its labels from the model.
    wards = [note(f"Pasa a [SALA zarzal] con {n} vías.", f"w{n}") for n in range(2)]
    notes, dev = (
        write_jsonl(name, map(record, each))
        for name, each in (("w.jsonl", wards), ("d.jsonl", LOCAL))
    )
    config = tmp_path / "train.toml"
    config.write_text("from = 'builtin'\naugment = true\nupdates = 2")
    run = cli("train", notes, "--config", config, "--dev", dev, "--out", tmp_path / "model")
    assert "made-up ones, going on from builtin" in run.out
    said = " ".join(run.err.split())
    assert "marks only SALA; so that" in said
    assert "are added to its own: SALA" in said
    facts = json.loads((tmp_path / "model/deid-audit-model.json").read_text())["training"]
    # The dev notes' labels are renamed too, or nothing would match.
    assert facts["start"]["dev_f1"] > 0.5
    assert f"{facts['dev_f1']:.3f}, and {facts['start']['dev_f1']:.3f} before" in run.out


@pytest.mark.parametrize(("ages", "is_partial"), [(2, False), (3, True)])
def test_a_kind_that_the_start_finds_and_the_notes_never_mark_is_kept(ages, is_partial):
    form = note(
        "Nombre: [NAME Ana Ruiz].\nNHC: [ID 4821307].\nIngreso: [DATE 12/03/2021].\n"
        "Teléfono: [PHONE 612 345 678].\nLocalidad: [CITY Lugo].\nSexo: [SEX mujer]."
        + "\nEdad: 54 años."
        * ages
    )
    builtin = da.load_anonymizer("builtin")
    part = Part.of(da.Corpus([form]), builtin.labels).checked_by(builtin)
    (learnt,) = part.taught_by(builtin, relabel=True).notes
    assert ("54 años" in covered(learnt.text, learnt.spans)) == is_partial


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--from builtin --model spacy", "--from is for --model fast"),
        ("--from rules", "is not a folder; expected builtin or"),
        ("--from OTHER", "`train` did not write it"),
        ("--from HF", "its model is hf, not fast; to go on from a transformer"),
    ],
)
def test_what_cannot_be_gone_on_from_gets_one_line(cli, write_jsonl, tmp_path, flags, message):
    folders = {name: tmp_path / name for name in ("OTHER", "HF")}
    for folder in folders.values():
        folder.mkdir()
    (folders["HF"] / "deid-audit-model.json").write_text('{"format": 1, "kind": "hf"}')
    words = [folders.get(word, word) for word in flags.split()]
    run = cli("train", write_jsonl("n.jsonl", map(record, LOCAL)), *words, "--out", tmp_path / "m")
    assert (run.status, message in " ".join(run.err.split())) == (2, True)
    assert not (tmp_path / "m").exists()
