"""`mitigate` on notes."""

import json
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.anonymizers import read_manifest
from deid_audit.core import synthetic_marks
from deid_audit.mitigation import mitigate
from deid_audit.mitigation.notes.sets import note_sets
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.results import result_files
from deid_audit.training import read_checkpoint, write_checkpoint
from tests.support.mitigation_data import MARKER, corpus, plant, rows

pytestmark = pytest.mark.filterwarnings("ignore::deid_audit.AuditWarning")

TRAIN = corpus("train", {"a": 15, "b": 5})
DEV = corpus("dev", {"a": 30, "b": 30})
TEST = corpus("test", {"a": 40, "b": 40, "c": 3})
QUICK = {"dev": DEV, "methods": "duplicate", "seeds": 2}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Real taggers, with as few steps as their notes ask for; `plain` is what `train` makes."""
    out = tmp_path_factory.mktemp("mitigate")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("deid_audit.training.fast.fitting._FEWEST_STEPS", 1)
        da.train(TRAIN, out / "plain")
        return mitigate(TRAIN, TEST, "ward", out, **QUICK | {"seeds": 1}), out


@pytest.fixture
def fits(monkeypatch):
    """Planted taggers; the list gains the arm and seed of each fit."""
    return plant(monkeypatch, lambda *_: 0.2)


@pytest.fixture
def finished(fits, tmp_path):
    result = mitigate(TRAIN, TEST, "ward", tmp_path / "whole", **QUICK)
    fits.clear()
    return result, tmp_path / "whole"


def test_the_rows_are_what_an_audit_and_a_benchmark_of_the_model_as_trained_give(trained):
    result, model = trained[0], trained[1] / "work/duplicate-0/model"
    ours = rows(result.mitigation, method="duplicate", seed=0, split="test")
    audited = da.audit(TEST, model, by="ward").groups
    columns = [name for name in audited if name in ours]
    assert {"tp", "fn", "patients_exposed", "recall", "miss_rate"} < set(columns)
    assert ours["tp"].iloc[0] > 0
    pd.testing.assert_frame_equal(
        ours[columns].reset_index(drop=True), audited[columns], check_dtype=False
    )
    typed = rows(da.benchmark(TEST, model).benchmark, measure="typed", label="all")
    assert ours["typed_f1"].iloc[0] == pytest.approx(typed["f1"].item())


def test_every_arm_takes_the_steps_of_a_plain_training(trained):
    result, out = trained
    plain = read_manifest(out / "plain")["training"]["steps"]
    assert set(result.mitigation["updates"]) == {plain}
    assert read_manifest(out / "work/duplicate-0/model")["notes"]["train"] == len(TRAIN) + 20
    weights = [out / each / "tagger.npz" for each in ("plain", "work/none-0/model")]
    assert weights[0].read_bytes() == weights[1].read_bytes()


def test_an_audit_on_the_notes_that_were_rebalanced_says_that_the_model_knows_them(trained):
    audited = da.audit(TRAIN, trained[1] / "work/duplicate-0/model", by="ward")
    assert any("was trained on this corpus" in text for text in audited.warnings)


def test_dev_is_split_off_by_patient_and_by_group():
    sets = note_sets(TRAIN, None, TEST, MitigationSettings.checked(by="ward", method=()))
    parts = sets.final.corpus, sets.judged["dev"].corpus
    assert Counter(note.attributes["ward"] for note in parts[1]) == {"a": 6, "b": 2}
    train, dev = ({note.patient_id for note in each} for each in parts)
    assert (len(train), len(dev), len(train | dev)) == (16, 4, 20)


def test_a_stopped_run_resumes_and_ends_as_a_whole_one(finished, fits, tmp_path):
    def stop(done, total, status):
        if "seed 1" in status:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mitigate(TRAIN, TEST, "ward", tmp_path, progress=stop, **QUICK)
    assert not (tmp_path / "model").exists()
    fits.clear()
    resumed = mitigate(TRAIN, TEST, "ward", tmp_path, **QUICK)
    assert fits == [("none", 1), ("duplicate", 1)]
    assert result_files(resumed) == result_files(finished[0])


def test_a_later_run_trains_only_the_arms_and_seeds_that_it_adds(finished, fits):
    more = QUICK | {"methods": "duplicate,smote", "seeds": 3}
    result = mitigate(TRAIN, TEST, "ward", finished[1], **more)
    assert fits == [("smote", 0), ("smote", 1), ("none", 2), ("duplicate", 2), ("smote", 2)]
    assert list(result.choice["method"]) == ["none", "duplicate", "smote"]
    kept = sorted(path.parent.name for path in finished[1].glob("work/*/model"))
    assert kept == ["duplicate-0", "none-0", "smote-0"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"updates": 13}, "updates"),
        ({"seed": 1}, "seed"),
        ({"train_at_most": {"b": 9}}, "train-at-most"),
        ({"dev": list(DEV)[1:]}, "dev data"),
        ({"test": [replace(each, spans=each.spans[1:]) for each in TEST]}, "test data"),
    ],
)
def test_other_inputs_or_settings_are_refused_and_nothing_is_lost(finished, change, named):
    before = sorted(finished[1].rglob("*"))
    with pytest.raises(da.InputError, match=f"cannot resume.* other {named} "):
        mitigate(TRAIN, by="ward", out=finished[1], **{"test": TEST} | QUICK | change)
    assert sorted(finished[1].rglob("*")) == before


def test_the_fits_of_an_earlier_release_are_refused_with_advice(finished, fits):
    for path in finished[1].glob("work/*/deid-audit-fit.json"):
        plan = json.loads(path.read_text()) | {"format": 1}
        path.write_text(json.dumps({key: plan[key] for key in plan if key != "train_at_most"}))
    with pytest.raises(da.InputError, match=r"made by another release.*another --out.*--no-resume"):
        mitigate(TRAIN, TEST, "ward", finished[1], **QUICK)
    mitigate(TRAIN, TEST, "ward", finished[1], resume=False, **QUICK)
    assert len(fits) == 4


@pytest.mark.parametrize("role", ["model", "embedding"])
def test_a_replaced_encoder_is_refused_on_resuming(fits, tmp_path, role):
    pytest.importorskip("transformers")
    from tests.support.tiny_models import save_encoder

    folder = save_encoder(tmp_path / "encoder")
    how = QUICK | {role: f"hf:{folder}", "updates": 1}
    for _ in range(2):
        mitigate(TRAIN, TEST, "ward", tmp_path / "out", **how)
    assert len(fits) == 4
    weights = tmp_path / "encoder" / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"\0\0\x80\x3f")
    with pytest.raises(da.InputError, match=f"cannot resume.* other {role}-revision"):
        mitigate(TRAIN, TEST, "ward", tmp_path / "out", **how)


def test_a_group_that_dev_or_test_lacks_is_told(fits, tmp_path):
    dev = corpus("dev", {"a": 30, "b": 30, "d": 10})
    told = mitigate(TRAIN, TEST, "ward", tmp_path, **QUICK | {"dev": dev}).warnings
    assert [text for text in told if "has nothing to find" in text] == [
        "dev has nothing to find in these groups, so they play no part in the choice: ward c",
        "test has nothing to find in these groups, so their results are unknown: ward d",
    ]


def test_without_resume_the_old_fits_are_discarded(finished, fits):
    mitigate(TRAIN, TEST, "ward", finished[1], methods="none", seeds=1, resume=False)
    assert fits == [("none", 0)]
    assert [path.name for path in (finished[1] / "work").iterdir()] == ["none-0"]


@pytest.mark.parametrize("name", ["model", "work/mine"])
def test_files_of_the_users_own_are_not_replaced(tmp_path, name):
    (tmp_path / name).mkdir(parents=True)
    (tmp_path / name / "weights").write_text("precious")
    with pytest.raises(da.InputError, match="no record of writing it"):
        mitigate(TRAIN, TEST, "ward", tmp_path, resume=False, **QUICK)
    assert (tmp_path / name / "weights").read_text() == "precious"


def test_models_and_working_files_are_private_and_results_hold_no_text(trained):
    result, out = trained
    for path in (out / "work", out / "model", *(out / "model").iterdir()):
        assert path.stat().st_mode & 0o077 == 0
    for path in (out / "model/deid-audit-model.json", *out.glob("work/*/*fit.*")):
        assert MARKER.lower().encode() not in path.read_bytes().lower()
    assert MARKER.lower() not in (str(result_files(result)) + repr(result)).lower()


FIRST = {"train": next(iter(TRAIN)), "dev": next(iter(DEV))}


@pytest.mark.parametrize(
    ("role", "change", "message"),
    [
        ("test", {"patient_id": FIRST["train"].patient_id}, "test note of a patient .* training"),
        ("test", {"patient_id": FIRST["dev"].patient_id}, "test note of a patient .* dev"),
        ("dev", {"patient_id": FIRST["train"].patient_id}, "dev note of a patient .* training"),
        ("test", {"text": FIRST["train"].text, "spans": FIRST["train"].spans}, "also in the train"),
        ("test", {"attributes": synthetic_marks(["x"])}, "test note marked synthetic"),
        ("dev", {"attributes": synthetic_marks(["x"])}, "dev note marked synthetic"),
        ("train", {"attributes": synthetic_marks(["x"])}, "holds 1 synthetic note"),
    ],
)
def test_sets_that_are_not_apart_or_not_real_are_refused(tmp_path, role, change, message):
    sets = {"train": list(TRAIN), "dev": list(DEV), "test": list(TEST)}
    sets[role][-1] = replace(sets[role][-1], **change)
    with pytest.raises(da.InputError, match=message) as refusal:
        mitigate(by="ward", out=tmp_path / "out", **sets)
    assert MARKER not in str(refusal.value)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"methods": "../x"}, "unknown method"),
        ({"seeds": 0}, "--seeds"),
        ({"jobs": 0}, "--jobs"),
        ({"updates": 0}, "--updates"),
        ({"seed": 2**32 - 1}, "go past"),
        ({"precision_margin": -1}, "--precision-margin"),
        ({"epochs": 2}, "--epochs is for --model spacy"),
        ({"positive": "in"}, "--positive is for a table"),
        ({"by": "bed"}, "no attribute 'bed'"),
        ({"by": ()}, "name at least one attribute"),
        ({"methods": "duplicate+"}, "unknown method ''"),
        ({"methods": "smote+duplicate"}, "two ways of rebalancing"),
        ({"methods": "threshold", "model": "spacy"}, "spacy model gives no probabilities"),
        ({"max_fpr": 1}, "--max-fpr"),
        ({"max_fpr": -0.1}, "--max-fpr"),
        ({"max_fpr": float("nan")}, "--max-fpr"),
        ({"folds": 0}, "--folds"),
        ({"folds": 1}, "--folds"),
        ({"folds": 90}, "--folds 90: each needs 2 patients with gold spans, and there are 163"),
        ({"train_at_most": {"b": 0}}, "--train-at-most"),
        ({"train_at_most": {"z": 1}}, "--train-at-most z: expected a group .*: a, b"),
        ({"kinds": {"NAME": "colour"}}, "--kind"),
        ({"start": "builtin"}, "--from is for the methods finetune and threshold"),
        ({"start": "rules", "methods": "threshold"}, "--from rules: is not a folder; expected"),
        ({"start": "", "methods": "finetune"}, "--from : is not a folder"),
        ({"unannotated": TRAIN}, "--unannotated is for the methods mcrage"),
        ({"unannotated": TEST, "methods": "smote"}, "every note is a dev or test patient's"),
    ],
)
def test_bad_settings_are_refused_before_any_work(tmp_path, setting, message):
    with pytest.raises(da.InputError, match=message):
        mitigate(TRAIN, TEST, out=tmp_path / "out", **{"by": "ward"} | QUICK | setting)
    assert not (tmp_path / "out").exists()


def planted(tmp_path, methods):
    return mitigate(TRAIN, TEST, "ward", tmp_path, dev=DEV, methods=methods, seeds=4)


def test_a_planted_gain_is_found_in_its_group_alone(tmp_path, monkeypatch):
    plant(monkeypatch, lambda method, _, ward: 0.4 if ward == "b" and method != "smote" else 0.1)
    result = planted(tmp_path, "duplicate,smote")
    verdicts = rows(result.changes, rate="miss_rate").set_index(["method", "group"])["verdict"]
    assert verdicts["smote"].tolist() == ["better", "inconclusive", "better", "too_small"]
    assert set(verdicts["duplicate"]) == {"inconclusive", "too_small"}
    gain = rows(result.changes, method="smote", group="b", rate="miss_rate").squeeze()
    assert gain["low"] < 0.25 < gain["high"]
    between = rows(result.contrasts, reference="duplicate", split="test", group="b", rate="recall")
    assert between["verdict"].item() == "better"
    gaps = rows(result.disparities, group="b")
    assert gaps["verdict"].tolist() == ["gap", "gap", "inconclusive"]
    assert (tmp_path / "model" / "made-by").read_text() == "smote 0"


def test_the_arm_is_chosen_on_dev_alone(tmp_path, monkeypatch):
    best = {"dev": "duplicate", "test": "smote"}
    plant(monkeypatch, lambda method, split, _: 0.05 if method == best[split] else 0.3)
    assert planted(tmp_path, "duplicate,smote").chosen == "duplicate"


def test_the_worst_group_decides_and_not_the_total(tmp_path, monkeypatch):
    rates = {"none": (0.5, 0.5), "duplicate": (0, 0.4), "smote": (0.27, 0.27)}
    plant(monkeypatch, lambda method, _, ward: rates[method][ward == "b"])
    result = planted(tmp_path, "duplicate,smote")
    assert result.choice["recall"].idxmax() == 1
    assert result.chosen == "smote"


def test_an_arm_that_loses_precision_is_not_chosen(tmp_path, monkeypatch):
    fits = plant(monkeypatch, lambda method, *_: 0.3 * (method == "none"), sloppy=["duplicate"])
    result = planted(tmp_path, "duplicate")
    assert result.chosen == "none"
    assert rows(result.changes, group="all", rate="precision")["verdict"].item() == "worse"
    fits.clear()
    lenient = {"dev": DEV, "methods": "duplicate", "seeds": 4, "precision_margin": 0.5}
    assert mitigate(TRAIN, TEST, "ward", tmp_path, **lenient).chosen == "duplicate"
    assert (tmp_path / "model" / "made-by").read_text() == "duplicate 0"
    assert fits == []


def test_fits_that_stored_their_warnings_as_text_are_taken_up(fits, finished):
    result, out = finished
    text = "ward: the groups are equal already, so no note is added"
    for path in out.glob("work/*/fit.npz"):
        facts, outcomes = read_checkpoint(path)
        write_checkpoint(path, facts | {"warnings": [text]}, outcomes)
    again = mitigate(TRAIN, TEST, "ward", out, **QUICK)
    assert fits == []
    assert again.warnings == [text, *result.warnings]
    assert again.notices[text].code == "groups_equal"
