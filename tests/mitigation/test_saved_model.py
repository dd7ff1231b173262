"""Real models in `mitigate`: those that `--from` names, and the one that is saved."""

import json
import shutil
from dataclasses import replace

import pytest
import spacy

import deid_audit as da
from deid_audit.anonymizers import picklable_loader
from deid_audit.anonymizers.fast.adapter import BUILTIN_FOLDER
from deid_audit.mitigation.arms import ARMS, Arm
from deid_audit.mitigation.task import Trained
from deid_audit.training import LEARNT, among_learnt, read_learnt
from deid_audit.training.learnt import write_learnt
from tests.conftest import ROOT
from tests.support.markup import record
from tests.support.mitigation_data import codes, corpus, plant_probabilities, rows

SAMPLE = [replace(each, patient_id=None) for each in da.read_corpus(ROOT / "corpora/sample")]
EARLIER = corpus("earlier", {"a": 3})
TRAIN, DEV, TEST = (corpus(role, {"a": 6, "b": 6}) for role in ("train", "dev", "test"))


@pytest.fixture(autouse=True)
def short_rehearsal(monkeypatch):
    monkeypatch.setattr("deid_audit.training.made_up._REHEARSED", 10)


@pytest.fixture
def idle_baseline(monkeypatch):
    """It finds nothing, and so takes no time and is never chosen."""
    monkeypatch.setitem(ARMS, "none", Arm(notes=lambda each: Trained(lambda _: [], each.data, 2)))


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mine") / "v=1"
    da.train(EARLIER, folder, updates=10)
    return folder


@pytest.fixture(scope="module")
def adjusted(tmp_path_factory):
    """A weak tagger on sample notes, so that its threshold matters, and what was announced."""
    out, said = tmp_path_factory.mktemp("adjusted"), []
    how = {"dev": SAMPLE[1::20], "methods": "threshold", "seeds": 1, "max_fpr": 0.05, "updates": 25}
    result = da.mitigate(SAMPLE[::20], SAMPLE[2::20], "sex", out, announce=said.append, **how)
    da.mitigate(SAMPLE[::20], SAMPLE[2::20], "sex", out, announce=said.append, **how)
    return result, out / "model", said


def run(out, test=TEST, **how):
    return da.mitigate(TRAIN, test, "ward", out, **{"dev": DEV, "seeds": 1, "updates": 2} | how)


def check_as_reported(result, audit, point="equal_cost", method=None):
    found = rows(result.operating_points, method=method or result.chosen, point=point, split="test")
    ours = found.pivot(index="group", columns="rate", values="value")
    expected = audit.groups.set_index("group")[["miss_rate", "fpr", "precision"]].copy()
    exposed = rows(audit.exposure, tier="direct", kind="all").set_index("group")["share"]
    for rate, values in expected.assign(direct_exposed=exposed).items():
        assert ours[rate].to_dict() == pytest.approx(values.to_dict(), nan_ok=True), rate


def test_the_saved_model_gives_the_reported_figures_and_a_flag_overrides_it(adjusted):
    (result, model, _), test = adjusted, SAMPLE[2::20]
    audit = da.audit(test, model, "sex")
    check_as_reported(result, audit)
    assert f"threshold {result.systems[0]['threshold']:g}" in audit.systems[0]["version"]
    overridden, plain = (
        da.audit(test, each, "sex", threshold=0.5).groups["fn"][0]
        for each in (model, model.parent / "work/none-0/model")
    )
    assert 0 < audit.groups["fn"][0] < overridden == plain
    assert "groups_with_few_notes" not in codes(result)


def test_every_way_to_run_the_saved_model_uses_its_threshold(adjusted, cli, write_jsonl, tmp_path):
    (result, model, _), note = adjusted, SAMPLE[2]
    plain, threshold = model.parent / "work/none-0/model", result.systems[0]["threshold"]
    expected = da.load_anonymizer(plain, threshold=threshold)
    [spans] = expected.predict([note.text])
    assert [spans] != da.load_anonymizer(plain).predict([note.text])
    # As `--jobs` opens it in another process.
    assert picklable_loader(da.load_anonymizer(model))().predict([note.text]) == [spans]
    assert da.redact([note.text], model) == da.redact([note.text], expected)
    assert da.preview([note], {"it": model}) == da.preview([note], {"it": expected})
    tagged = tmp_path / "spans.jsonl"
    assert (
        cli("tag", write_jsonl("n.jsonl", [record(note)]), "-a", model, "--out", tagged).status == 0
    )
    assert [da.Span(**each) for each in json.loads(tagged.read_text())["spans"]] == spans
    nlp = spacy.blank("es")
    nlp.add_pipe("deid_audit", config={"model": str(model)})
    doc = nlp(note.text)
    found = doc.spans["deid_audit"]
    assert [da.Span(each.start_char, each.end_char, each.label_) for each in found] == spans


def test_the_gaps_and_the_time_are_announced_only_before_training(adjusted):
    *gaps, time = adjusted[2]
    assert gaps
    assert all(line.startswith("In a brief trial") for line in gaps)
    assert time.startswith("Models to fit: 1. That will take about")


@pytest.mark.usefixtures("idle_baseline")
def test_a_saved_model_is_the_next_runs_start_as_it_is(adjusted, tmp_path):
    result = run(tmp_path, start=adjusted[1], methods="threshold,finetune", seeds=2, max_fpr=0.5)
    check_as_reported(result, da.audit(TEST, adjusted[1], "ward"), "own", "threshold")
    assert set(rows(result.mitigation, method="threshold")["updates"]) == {0}
    assert len(list(tmp_path.glob("work/threshold-*"))) == 1
    assert not codes(result) & {"threshold_not_inherited", "start_not_checked"}
    for folder in tmp_path.glob("work/[tf]*-0/model"):
        assert len(among_learnt(SAMPLE, read_learnt(folder))) == len(SAMPLE[::20])
        assert all(path.stat().st_mode & 0o077 == 0 for path in (folder, *folder.iterdir()))
    with pytest.warns(da.AuditWarning, match="does not carry over"):
        manifest = da.train(EARLIER, tmp_path / "next", start=adjusted[1], updates=1)
    assert (manifest["format"], "threshold" in manifest) == (1, False)


def test_a_start_that_lies_in_out_is_refused_and_kept(adjusted):
    model = adjusted[1]
    before = {path: path.read_bytes() for path in model.iterdir()}
    for start in (model, model.parent / "work/none-0/model"):
        with pytest.raises(da.InputError, match="is an input and could be overwritten"):
            run(model.parent, start=start, methods="threshold", resume=False)
    assert {path: path.read_bytes() for path in model.iterdir()} == before


def reexported(note):
    text = note.text.upper().replace("\n", " ").replace(",", " ") + "\r\n"
    return replace(note, id="another", patient_id="somebody", text=text)


@pytest.mark.parametrize("method", ["threshold", "finetune", None])
def test_a_learnt_note_is_refused_under_another_id_and_spacing(mine, tmp_path, method):
    test = [*TEST, reexported(next(iter(EARLIER)))]
    with pytest.raises(da.InputError, match=r"was trained on 1 note of dev or test \(another\)"):
        run(tmp_path / "out", test, start=mine, methods=method)
    assert not (tmp_path / "out").exists()


def test_with_folds_the_training_notes_are_test_notes_too(mine, tmp_path):
    with pytest.raises(da.InputError, match="was trained on 6 notes of dev or test"):
        da.mitigate([*TRAIN, *EARLIER], None, "ward", tmp_path, start=mine, folds=2)


def test_an_earlier_releases_model_and_its_heirs_are_checked_by_corpus(mine, tmp_path, monkeypatch):
    old, heir = shutil.copytree(mine, tmp_path / "old"), tmp_path / "heir"
    (old / LEARNT).unlink()
    da.train(corpus("later", {"a": 1}), heir, start=old, updates=1)
    plant_probabilities(monkeypatch, [*DEV, *TEST])
    for start in (old, heir):
        with pytest.raises(da.InputError, match="was trained on 6 notes of dev or test"):
            run(tmp_path / "out", EARLIER, start=start, methods="threshold")
        assert "start_not_checked" in codes(run(tmp_path / "out", start=start, methods="threshold"))


def test_a_note_counts_as_learnt_though_it_had_no_spans_then(tmp_path):
    write_learnt(tmp_path, [replace(each, spans=()) for each in EARLIER], read_learnt(tmp_path))
    assert among_learnt([*TEST, *EARLIER], read_learnt(tmp_path)) == list(EARLIER)


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04", b"\x93NUMPY\x01\x00\xff"])
def test_a_damaged_record_is_refused(tmp_path, content):
    (tmp_path / LEARNT).write_bytes(content)
    with pytest.raises(da.InputError, match=r"learnt\.npy: is damaged"):
        read_learnt(tmp_path)


def test_a_default_arm_is_left_out_where_builtin_learnt_the_notes(tmp_path, monkeypatch):
    builtin = shutil.copytree(BUILTIN_FOLDER, tmp_path / "builtin")
    write_learnt(builtin, list(DEV)[:3], read_learnt(builtin))
    monkeypatch.setattr("deid_audit.anonymizers.fast.adapter.BUILTIN_FOLDER", builtin)
    with pytest.raises(da.InputError, match="finetune: builtin was trained on 3 notes"):
        run(tmp_path / "out", methods="finetune")
    plant_probabilities(monkeypatch, [*DEV, *TEST])
    result = run(tmp_path / "out")
    assert "finetune" not in result.settings["methods"]
    assert "start_learnt_notes" in codes(result)


@pytest.fixture(scope="module")
def lookup(tmp_path_factory):
    """It doubts `Luis`, and the pieces of `Omar` and of `tos` disagree."""
    pytest.importorskip("transformers")
    from tests.support.tiny_models import save_lookup_model

    shares = {"Ana": 0.9, "Luis": 0.2, "Z": 0.3, "O": 0.01, "m": 0.1, "s": 0.16}
    tags = {piece: {"B-NAME": share, "O": 1 - share} for piece, share in shares.items()}
    return save_lookup_model(tmp_path_factory.mktemp("lookup"), tags)


@pytest.mark.parametrize("prefix", ["hf:", "hf-first:"])
@pytest.mark.usefixtures("idle_baseline")
def test_a_transformer_is_saved_with_its_threshold(lookup, tmp_path, prefix):
    result = run(tmp_path, start=f"{prefix}{lookup}", methods="threshold")
    threshold = result.systems[0]["threshold"]
    assert (result.chosen, threshold > 0.15) == ("threshold", prefix == "hf:")
    assert "start_not_checked" in codes(result)
    check_as_reported(result, da.audit(TEST, tmp_path / "model", "ward"))
    check_as_reported(result, da.audit(TEST, f"{prefix}{lookup}", "ward", threshold=threshold))
    assert all(path.stat().st_mode & 0o077 == 0 for path in (tmp_path / "model").iterdir())


@pytest.mark.usefixtures("idle_baseline")
def test_a_transformer_is_finetuned_and_passes_on_what_it_learnt(lookup, tmp_path):
    first = tmp_path / "first"
    da.train(EARLIER, first, model=f"hf:{lookup}", epochs=1, dev=corpus("other", {"a": 1}))
    result = run(tmp_path / "out", start=first, methods="finetune", model=f"hf:{first}", epochs=1)
    assert (result.chosen, set(result.mitigation["updates"])) == ("finetune", {2})
    check_as_reported(result, da.audit(TEST, tmp_path / "out/model", "ward"))
    (tuned,) = tmp_path.glob("out/work/finetune-*/model")
    assert among_learnt([*EARLIER, *TRAIN, *DEV], read_learnt(tuned)) == [*EARLIER, *TRAIN]
    with pytest.raises(da.InputError, match=r"--model hf:.* was trained on 6 notes"):
        run(tmp_path / "again", EARLIER, methods="none", model=f"hf:{tuned}")
    with pytest.raises(da.InputError, match="is an input and could be overwritten"):
        run(tmp_path / "out", methods="none", model=f"hf:{tuned}", resume=False)


def test_spacy_is_judged_as_trained_and_beside_a_start_at_its_cost(mine, tmp_path):
    how = {"model": "spacy", "epochs": 1, "max_fpr": 0.99}
    alone = run(tmp_path / "out", methods="none", **how)
    assert (alone.settings["chosen_at"], alone.systems[0]["threshold"]) == ("own", None)
    assert alone.cost_curve.empty
    check_as_reported(alone, da.audit(TEST, tmp_path / "out/model", "ward"), "own")
    with pytest.raises(da.InputError, match=r"--from .*: gives no probabilities"):
        run(tmp_path / "other", start=tmp_path / "out/model", methods="threshold")
    beside = run(tmp_path / "out", start=mine, methods="threshold", **how)
    assert beside.thresholds["threshold"].notna().tolist() == [False, True]
    assert beside.chosen == "threshold"
    check_as_reported(beside, da.audit(TEST, tmp_path / "out/model", "ward"))
