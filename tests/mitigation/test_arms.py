"""The table of arms: one entry makes a remedy, and the commands' help keeps up with it."""

import re
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import skops.io
from typer.main import get_command

import deid_audit as da
from deid_audit.anonymizers import read_manifest
from deid_audit.cli.app import app
from deid_audit.mitigation.arms import ARMS, Arm, default_methods
from deid_audit.mitigation.notes.decoding import Decoding
from deid_audit.mitigation.notes.rebalancing import NoteRebalancer
from deid_audit.mitigation.notes.starting_point import StartingPoint
from deid_audit.mitigation.tabular.rebalancing import TableRebalancer
from tests.support.mitigation_data import codes, corpus, plant_probabilities

pytestmark = pytest.mark.filterwarnings("ignore::deid_audit.AuditWarning")

TRAIN = corpus("train", {"a": 15, "b": 5})
DEV, TEST = (corpus(role, {"a": 12, "b": 12}) for role in ("dev", "test"))
THRESHOLD = 1e-4


def longer(trainer):
    return trainer.train(trainer.data, updates=2 * trainer.settings["updates"])


def lower_threshold(trainer):
    trained = trainer.train(trainer.data)
    return replace(trained, model=da.load_anonymizer(str(trained.model), threshold=THRESHOLD))


def class_weights(trainer):
    return trainer.train(trainer.data, weighted=True)


@pytest.fixture
def _more_arms(monkeypatch):
    monkeypatch.setitem(ARMS, "longer", Arm(notes=longer))
    monkeypatch.setitem(ARMS, "eager", Arm(notes=lower_threshold))
    monkeypatch.setitem(ARMS, "weights", Arm(table=class_weights))


def report_of(result, folder):
    da.write_results(result, folder)
    return (folder / "report.html").read_text("utf-8")


@pytest.mark.usefixtures("_more_arms")
def test_arms_that_add_no_note_run_through_to_the_report(tmp_path):
    result = da.mitigate(
        TRAIN, TEST, "ward", tmp_path, dev=DEV, methods="longer,eager", seeds=1, updates=10
    )
    overall = result.mitigation.query("split == 'test' & group == 'all'").set_index("method")
    assert overall["updates"].to_dict() == {"none": 10, "longer": 20, "eager": 10}
    assert read_manifest(tmp_path / "work/longer-0/model")["training"]["steps"] == 20
    audited = da.audit(TEST, tmp_path / "work/none-0/model", by="ward", threshold=THRESHOLD)
    counts = ["tp", "fp", "fn"]
    assert overall.loc["eager", counts].tolist() == audited.groups.loc[0, counts].tolist()
    assert overall.loc["eager", "fp"] > overall.loc["none", "fp"]
    assert result.cells[["real", "synthetic"]].to_numpy().tolist() == [[30, 0], [10, 0]] * 3
    report = report_of(result, tmp_path)
    assert all(f"<strong>{name}</strong>" in report for name in ("longer", "eager"))


@pytest.mark.usefixtures("_more_arms")
def test_an_arm_that_adds_no_row_is_chosen_and_saved(tmp_path):
    rng, paths = np.random.default_rng(0), [tmp_path / "train.csv", tmp_path / "test.csv"]
    for path in paths:
        sick = rng.random(500) < 0.1
        pd.DataFrame({"count": rng.normal(sick).round(4), "sick": sick}).to_csv(path, index=False)
    out = tmp_path / "out"
    how = {"target": "sick", "methods": "weights", "seeds": 1, "model": "logistic"}
    result = da.mitigate(*paths, (), out, **how)
    assert result.chosen == "weights"
    assert not result.cells["synthetic"].any()
    assert skops.io.load(out / "model/classifier.skops")["classifier"].class_weight == "balanced"
    assert "<strong>weights</strong>" in report_of(result, out)


@pytest.mark.usefixtures("_more_arms")
def test_an_arm_is_offered_only_where_it_serves(tmp_path):
    with pytest.raises(da.InputError, match=r"'weights'; expected none, .*, longer, eager$"):
        da.mitigate(TRAIN, TEST, "ward", tmp_path, methods="weights")
    with pytest.raises(da.InputError, match=r"'longer'; expected none, .*, random$"):
        da.rebalance(TRAIN, "ward", tmp_path / "new.jsonl", method="longer")


def test_the_default_arms_leave_out_those_that_would_repeat_the_baseline():
    assert default_methods(for_table=False) == ["mcrage", "augment", "finetune"]
    assert default_methods(False, has_start=True, augments=True) == [
        "threshold",
        "mcrage",
        "finetune",
    ]
    assert default_methods(for_table=True) == ["duplicate", "smote", "mcrage"]


def test_a_missing_extra_fails_a_named_arm_and_leaves_out_a_default_one(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(da.InputError, match=r"the method mcrage: needs deid-audit\[mcrage\]"):
        da.mitigate(TRAIN, TEST, "ward", tmp_path / "out", methods="augment+mcrage")
    assert not (tmp_path / "out").exists()
    plant_probabilities(monkeypatch, [*TRAIN, *TEST])
    result = da.mitigate(TRAIN, TEST, "ward", tmp_path / "out", seeds=1)
    assert result.settings["methods"] == ["none", "augment", "finetune"]
    assert "method_lacks_extra" in codes(result)


def test_without_a_label_for_names_augment_fails_if_named_and_else_is_left_out(
    tmp_path, monkeypatch
):
    train, test = (
        [replace(n, spans=tuple(s for s in n.spans if s.label == "ID")) for n in notes]
        for notes in (TRAIN, TEST)
    )
    with pytest.raises(da.InputError, match="name"):
        da.mitigate(train, test, "ward", tmp_path / "out", methods="augment")
    assert not (tmp_path / "out").exists()
    plant_probabilities(monkeypatch, [*train, *test])
    result = da.mitigate(train, test, "ward", tmp_path / "out", seeds=1)
    assert "augment" not in result.settings["methods"]
    assert "method_lacks_labels" in codes(result)


def test_a_combination_has_one_name_and_applies_each_part_in_the_same_steps(tmp_path, monkeypatch):
    asked = []

    def train(notes, out, *, model, augment, updates, start=None, **_):
        asked.append((len(notes), augment, start, updates))
        StartingPoint(None).copy_to(out)
        return {"training": {"steps": updates}}

    monkeypatch.setattr("deid_audit.mitigation.notes.task.train_tagger", train)
    methods = "finetune + augment+duplicate,duplicate+threshold,duplicate,none+augment,finetune"
    result = da.mitigate(TRAIN, TEST, "ward", tmp_path, dev=DEV, methods=methods, seeds=1)
    steps = result.settings["updates"]
    assert dict(zip(result.settings["methods"], asked, strict=True)) == {
        "none": (40, False, None, steps),
        "duplicate+augment+finetune": (60, True, "builtin", steps),
        "duplicate": (60, False, None, steps),
        "augment": (40, True, None, steps),
        "finetune": (40, False, "builtin", steps),
    }


def arms_in_help(command, flag):
    (option,) = (each for each in get_command(app).commands[command].params if flag in each.opts)
    return ARMS.keys() & re.findall(r"\w+", option.help)


def test_the_help_names_each_arm():
    assert arms_in_help("mitigate", "--method") == ARMS.keys()
    assert arms_in_help("rebalance", "--method") == {
        name
        for name, arm in ARMS.items()
        if isinstance(arm.notes, NoteRebalancer) or isinstance(arm.table, TableRebalancer)
    }
    assert arms_in_help("mitigate", "--embedding") == {
        name
        for name, arm in ARMS.items()
        if isinstance(getattr(arm.notes, "drafter", None), Decoding)
    }
