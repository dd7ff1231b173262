"""`deid-audit mitigate` and `rebalance`, on notes and on tables, and the report."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.metrics import roc_auc_score

import deid_audit as da
from deid_audit.core import is_synthetic
from deid_audit.mitigation import mitigate
from deid_audit.results import MITIGATE, result_files
from tests.support.markup import record
from tests.support.mitigation_data import MARKER, corpus, plant

HOSTILE = "=<script>alert(1)</script>[bold]"


@pytest.fixture
def notes(write_jsonl):
    sizes = {"train": (15, 5), "dev": (30, 30), "test": (40, 40)}
    return {
        role: write_jsonl(f"{role}.jsonl", map(record, corpus(role, {"a": a, HOSTILE: b})))
        for role, (a, b) in sizes.items()
    }


@pytest.fixture
def run_planted(cli, notes, tmp_path, monkeypatch):
    plant(monkeypatch, lambda method, _, ward: 0.4 if ward != "a" and method != "smote" else 0.1)
    sets = (notes["train"], "--dev", notes["dev"], "--test", notes["test"])
    arms = ("--by", "ward", "--method", "duplicate", "--method", "smote", "--seeds", 3)
    return lambda *more: cli("mitigate", *sets, *arms, "--out", tmp_path / "out", *more)


@pytest.fixture
def tables(tmp_path):
    """The sick are rare in training, and have higher counts."""
    rng, paths = np.random.default_rng(0), {}
    for role, share in (("train", 0.08), ("test", 0.5)):
        sick = rng.random(500) < share
        columns = {
            "patient_id": [f"{role}{number}" for number in range(500)],
            "count": rng.normal(1.2 * sick).round(2),
            "sex": rng.choice(["F", "V"], 500),
            "state": np.where(sick, "sick", "well"),
        }
        paths[role] = tmp_path / f"{role}.csv"
        pd.DataFrame(columns).to_csv(paths[role], index=False)
    return paths


def test_mitigate_says_what_helped_and_writes_results_that_read_back(run_planted, tmp_path):
    run, out = run_planted(), tmp_path / "out"
    assert run.status == 0
    said = " ".join(run.out.split())
    assert said.startswith("Use the model of smote. It misses less for")
    assert f"Model: smote, as -a {out / 'model'}".replace(" ", "") in said.replace(" ", "")
    said = da.summarize(da.read_result(out))
    assert "smote misses less than none and duplicate." in said
    assert "duplicate misses less" not in said
    assert f"Model of smote: {out / 'model'}" in run.out

    stored = result_files(da.read_result(out))
    assert {name: (out / name).read_bytes().decode() for name in MITIGATE.file_names} == stored
    assert json.loads(stored["mitigate.json"])["format"] == 4
    assert stored["mitigation.csv"].startswith("method,seed,split,attribute,group,")
    changes = pd.read_csv(out / "changes.csv")
    assert {"method", "attribute", "group", "rate", "gap", "low", "high", "p"} < set(changes)
    assert f"'{HOSTILE}" in set(changes["group"])
    everything = [run.out, run.err, (out / "report.html").read_text("utf-8"), *stored.values()]
    assert MARKER.lower() not in "".join(everything).lower()


@pytest.mark.parametrize(
    ("lang", "sentence"),
    [
        ("en", "Use the model of smote."),
        ("es", "Use el modelo de smote."),
    ],
)
def test_the_report_opens_offline_and_names_stay_text(
    run_planted, tmp_path, open_page, lang, sentence
):
    assert run_planted("--lang", lang, "--charts", "svg").status == 0
    opened = open_page(tmp_path / "out" / "report.html")
    assert opened.errors == opened.requests == []
    assert sentence in opened.page.inner_text("main")
    assert HOSTILE in opened.page.inner_text("main")
    assert opened.page.locator("script").count() == 0
    assert len(list((tmp_path / "out" / "charts").glob("*.svg"))) == 3


def test_a_choice_that_the_test_set_does_not_confirm_is_called_so(run_planted, monkeypatch):
    plant(monkeypatch, lambda method, split, _: 0.1 if (method, split) == ("smote", "dev") else 0.3)
    said = " ".join(run_planted().out.split())
    assert "The test set does not confirm a gain" in said
    assert "Use the model" not in said


def test_a_gain_at_another_groups_cost_is_not_told_as_a_gain(run_planted, monkeypatch):
    plant(monkeypatch, lambda arm, _, ward: 0.3 if arm == "smote" else 0.1 + (ward == "a") / 2)
    answer = " ".join(run_planted().out.split())
    assert "smote. For some patients it is worse than no remedy." in answer
    assert f"is worse in: miss rate (patients with ward = {HOSTILE})" in answer


def test_a_gap_that_is_no_longer_certain_is_not_told_as_closed(run_planted):
    said = " ".join(run_planted().out.split())
    assert "With smote, the test set cannot tell if a group is more exposed." in said
    assert "That does not show that the gap has closed" in said


def test_one_table_of_groups_and_one_config_serve_every_set(cli, notes, tmp_path, monkeypatch):
    plant(monkeypatch, lambda *_: 0.2)
    ids = [note.id for role in ("train", "test") for note in da.read_corpus(notes[role])]
    table = pd.DataFrame({"id": ids, "floor": ["up", "up", "down", "down"] * (len(ids) // 4)})
    table.to_csv(tmp_path / "groups.csv", index=False)
    settings = {"train": notes["train"], "test": notes["test"], "groups": tmp_path / "groups.csv"}
    lines = [f"{key} = {json.dumps(str(path))}" for key, path in settings.items()]
    config = tmp_path / "run.toml"
    config.write_text("\n".join([*lines, 'by = ["floor"]', 'method = ["none"]', "seeds = 1"]))
    run = cli("mitigate", "--config", config, "--out", tmp_path / "out")
    assert run.status == 0
    assert "no note for" not in run.err
    assert "with one seed" in run.err
    assert set(da.read_result(tmp_path / "out").mitigation["group"]) == {"all", "up", "down"}


def test_on_a_table_rebalancing_raises_recall_and_not_auroc(cli, tables, tmp_path):
    out = tmp_path / "out"
    arms = ("--method", "duplicate", "--seeds", 2, "--model", "logistic", "--out", out)
    data = (tables["train"], "--test", tables["test"], "--target", "state", "--by", "sex")
    run = cli("mitigate", *data, *arms)
    assert run.status == 0
    result = da.read_result(out)
    overall = result.changes[result.changes["group"] == "all"].set_index("rate")
    assert list(overall.index) == ["accuracy", "precision", "recall", "f1", "auroc"]
    assert overall.loc[["recall", "auroc"], "verdict"].tolist() == ["better", "inconclusive"]
    assert set(result.mitigation["group"]) == {"all", "female", "male"}
    assert result.chosen == "duplicate"
    said = " ".join(run.out.split())
    assert said.startswith("The test set shows a higher recall with: duplicate.")
    assert "a lower threshold may do as well" in said
    # Both sexes have over 40 patients in dev, and only a few of them are sick.
    assert re.search(r"the choice of arm rests on \d patients? of dev", run.err)
    report = (out / "report.html").read_text("utf-8")
    assert all(name in report for name in ("Accuracy", "Precision", "Recall", "F1", "AUROC"))

    saved = pd.read_csv(out / "model/rebalanced.csv")
    assert saved.groupby(["state", "sex"]).size().nunique() == 1


@pytest.mark.parametrize("name", ["logistic", "shallow-forest"])
def test_a_tables_saved_classifier_gives_the_reported_scores(tables, tmp_path, name):
    how = {"target": "state", "methods": "duplicate", "seeds": 1, "model": name}
    result = mitigate(*tables.values(), "sex", tmp_path, **how)
    path, test = tmp_path / "model/classifier.skops", pd.read_csv(tables["test"])
    assert path.stat().st_mode & 0o077 == 0
    model = skops.io.load(path, trusted=["sklearn.tree._tree.Tree"])
    rows = test.replace({"sex": {"F": "female", "V": "male"}})
    reported = result.mitigation.query("method == @result.chosen & split == 'test'").iloc[0]
    assert model.score(rows, test["state"]) == pytest.approx(reported["accuracy"])
    chances = model.predict_proba(rows)[:, 0]
    assert roc_auc_score(test["state"] == "sick", chances) == pytest.approx(reported["auroc"])
    with pytest.raises(ValueError, match="unknown categories"):
        model.predict(test)


def test_a_table_needs_no_attribute_and_jobs_change_no_result(tables, tmp_path):
    how = {"target": "state", "methods": "smote", "seeds": 2, "model": "logistic"}
    alone, together = (
        mitigate(*tables.values(), (), tmp_path / str(jobs), jobs=jobs, **how) for jobs in (1, 2)
    )
    assert set(alone.changes["group"]) == {"all"}
    assert result_files(alone) == result_files(together)
    da.write_report(alone, tmp_path / "report.html", lang="es")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (("--method", "surrogates"), "unknown method 'surrogates' for a table"),
        (("--model", "fast"), "unknown model 'fast' for a table"),
        (("--epochs", 3), "--epochs is for notes"),
        (("--groups", "patients.csv"), "--groups is for notes"),
        (("--method", "smote+threshold"), "combining with . is for notes"),
        (("--method", "threshold"), "unknown method 'threshold' for a table"),
        (("--max-fpr", 0), "--max-fpr is for notes"),
        (("--folds", 2), "--folds is for notes"),
        (("--from", "builtin"), "--from is for notes"),
        (("--unannotated", "{train}"), "--unannotated is for notes"),
        (("--train-at-most", "male=3"), "--train-at-most is for notes"),
        (("--kind", "A=age"), "--kind is for notes"),
        (("--dev", "{train}"), "share 500 patients"),
    ],
)
def test_bad_input_for_a_table_gets_one_line(cli, tables, tmp_path, more, message):
    data = (tables["train"], "--test", tables["test"], "--target", "state", "--method", "smote")
    run = cli(
        "mitigate", *data, "--out", tmp_path / "out", *(str(m).format(**tables) for m in more)
    )
    assert run.status == 2
    assert re.fullmatch(f"error: .*{message}.*\n", run.err)
    assert not (tmp_path / "out").exists()


def test_rebalance_writes_a_private_corpus_with_the_tables_groups(cli, notes, tmp_path):
    real = list(da.read_corpus(notes["train"]))
    floors = ["up"] * 32 + ["down"] * 8
    groups, out = tmp_path / "groups.csv", tmp_path / "balanced.jsonl"
    pd.DataFrame({"id": [note.id for note in real], "floor": floors}).to_csv(groups, index=False)
    how = ("--by", "floor", "--groups", groups, "--method", "duplicate")
    run = cli("rebalance", notes["train"], *how, "--out", out)
    assert "40 real notes and 24 synthetic notes" in run.out
    written = list(da.read_corpus(out))
    assert [(n.id, n.text, n.spans) for n in written[:40]] == [
        (n.id, n.text, n.spans) for n in real
    ]
    assert list(map(is_synthetic, written)) == [False] * 40 + [True] * 24
    assert [note.attributes["floor"] for note in written] == floors + ["down"] * 24
    assert out.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("name", "to", "keeps_marks"),
    [("new.spacy", (), True), ("new.conll", (), False), ("new", ("--to", "brat"), False)],
)
def test_rebalance_writes_other_formats_and_says_if_the_marks_are_lost(
    cli, notes, tmp_path, name, to, keeps_marks
):
    how = ("--by", "ward", "--method", "duplicate", *to)
    run = cli("rebalance", notes["train"], *how, "--out", tmp_path / name)
    written = list(da.read_corpus(tmp_path / name))
    assert [len(note.spans) for note in written] == [3] * 60
    assert sum(map(is_synthetic, written)) == 20 * keeps_marks
    assert ("would flatter" in run.err) != keeps_marks


@pytest.mark.parametrize("split", ["dev", "test"])
def test_a_table_without_the_positive_class_is_refused(tables, tmp_path, split):
    well = pd.read_csv(tables["test"]).query("state == 'well'").head(20)
    path = tmp_path / "well.csv"
    well.assign(patient_id="well" + well["patient_id"], count=9).to_csv(path, index=False)
    with pytest.raises(da.InputError, match=f"no {split} row is of the class 'sick'"):
        mitigate(**tables | {split: path}, by=(), out=tmp_path, target="state", methods="none")


def test_a_table_without_a_target_gets_advice(cli, tables, tmp_path):
    run = cli("rebalance", tables["train"], "--by", "sex", "--out", tmp_path / "new.csv")
    assert run.status == 2
    assert "needs --target COLUMN" in run.err


def test_an_input_where_the_product_goes_is_refused(cli, tables, tmp_path):
    (tmp_path / "model").mkdir()
    train = tables["train"].rename(tmp_path / "model/rebalanced.csv")
    how = ("--target", "state", "--method", "smote", "--out", tmp_path)
    run = cli("mitigate", train, "--test", tables["test"], *how)
    assert run.status == 2
    assert "is an input and could be overwritten" in run.err


def test_rebalance_writes_a_table(cli, tables, tmp_path):
    how = ("--target", "state", "--by", "sex", "--method", "smote")
    assert cli("rebalance", tables["train"], *how, "--out", tmp_path / "new.csv").status == 0
    written = pd.read_csv(tmp_path / "new.csv")
    assert written.groupby(["state", "sex"]).size().nunique() == 1
    assert (~written["synthetic"]).sum() == 500


@pytest.mark.parametrize(
    ("name", "message"), [("train.jsonl", "would be overwritten"), ("new.csv", "tells no format")]
)
def test_rebalance_refuses_a_bad_destination(cli, notes, tmp_path, name, message):
    before = notes["train"].read_bytes()
    how = ("--by", "ward", "--method", "duplicate")
    run = cli("rebalance", notes["train"], *how, "--out", tmp_path / name)
    assert (run.status, notes["train"].read_bytes()) == (2, before)
    assert message in run.err
