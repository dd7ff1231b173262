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
from deid_audit.mitigation.notes.drafts import Decoding
from deid_audit.mitigation.notes.rebalancing import NoteRebalancer
from deid_audit.mitigation.tabular.rebalancing import TableRebalancer
from tests.support.mitigation_data import corpus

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
    monkeypatch.setitem(ARMS, "longer", Arm(notes=longer, is_default=False))
    monkeypatch.setitem(ARMS, "eager", Arm(notes=lower_threshold, is_default=False))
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
    assert default_methods(for_table=False) == [
        "none",
        "duplicate",
        "surrogates",
        "smote",
        "mcrage",
    ]
    assert default_methods(for_table=True) == ["none", "duplicate", "smote", "mcrage", "weights"]
    with pytest.raises(da.InputError, match=r"'weights'; expected none, .*, longer, eager$"):
        da.mitigate(TRAIN, TEST, "ward", tmp_path, methods="weights")
    with pytest.raises(da.InputError, match=r"'longer'; expected none, .*, random$"):
        da.rebalance(TRAIN, "ward", tmp_path / "new.jsonl", method="longer")


def test_a_missing_extra_is_named_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(da.InputError, match=r"the method mcrage: needs deid-audit\[mcrage\]"):
        da.mitigate(TRAIN, TEST, "ward", tmp_path / "out")
    assert not (tmp_path / "out").exists()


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
