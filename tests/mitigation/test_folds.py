"""Which notes `mitigate` trains on: `--folds`, `--train-at-most` and `--unannotated`."""

import shutil
from collections import Counter
from dataclasses import replace
from itertools import combinations

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.anonymizers import read_manifest
from deid_audit.results import result_files
from tests.support.markup import record
from tests.support.mitigation_data import codes, corpus, overlapping, plant_probabilities, rows

TRAIN = corpus("train", {"a": 24, "b": 9})
DEV, TEST = (corpus(role, {"a": 6, "b": 6}) for role in ("dev", "test"))
NOTES = [*TRAIN, *DEV, *TEST]
COUNTS = ["tp", "fp", "fn", "tn"]
QUICK = {"methods": "none", "seeds": 1}


def patients(notes):
    return {each.patient_id for each in notes}


def in_test(training):
    return training.model.scored[len(training.dev) :]


@pytest.mark.parametrize("folds", [2, 7])
def test_each_patient_is_tested_once_and_a_folds_sets_are_apart(tmp_path, monkeypatch, folds):
    # Each of these patients also has a copy of another's note, in other spacing.
    copies = [
        replace(each, id=f"copy{n}", patient_id=f"other{n}", text=each.text + " ")
        for n, each in enumerate(NOTES[:40:4])
    ]
    made = plant_probabilities(monkeypatch, NOTES + copies)
    result = da.mitigate([*TRAIN, *copies], TEST, "ward", tmp_path, dev=DEV, folds=folds, **QUICK)
    *each_fold, final = made
    assert len(each_fold) == folds
    assert Counter(n.id for f in each_fold for n in in_test(f)) == Counter(
        each.id for each in NOTES + copies
    )
    for each in made:
        sets = each.notes, each.dev, in_test(each)
        assert sum(map(len, sets)) == len(NOTES + copies)
        for first, second in combinations(sets, 2):
            assert not patients(first) & patients(second)
            assert not {n.text.strip() for n in first} & {n.text.strip() for n in second}
    small = [len(patients(n for n in in_test(f) if n.attributes["ward"] == "b")) for f in each_fold]
    assert max(small) - min(small) <= 1
    assert in_test(final) == []
    assert result.settings["dev_from_train"]


def test_the_figures_add_up_the_folds_audits_and_a_final_model_is_saved(tmp_path, monkeypatch):
    made = plant_probabilities(monkeypatch, NOTES)
    result = da.mitigate(NOTES, None, "ward", tmp_path, folds=3, max_fpr=0.05, **QUICK)

    def audited(notes, training, threshold):
        audit = da.audit(notes, training.model, "ward", threshold=threshold)
        return audit.groups.set_index("group")

    folds = [(in_test(each), each) for each in made[:3]]
    own = sum(audited(*each, None)[COUNTS] for each in folds)
    assert rows(result.mitigation, split="test")[COUNTS].to_numpy().tolist() == own.values.tolist()
    thresholds = result.thresholds.set_index("fold")["threshold"]
    moved = sum(audited(*each, thresholds[k])[COUNTS] for k, each in enumerate(folds))
    missed = rows(result.operating_points, point="equal_cost", split="test", rate="miss_rate")
    assert list(missed["value"]) == pytest.approx(list(moved["fn"] / (moved["fn"] + moved["tp"])))
    saved = read_manifest(tmp_path / "model")["threshold"]
    for each, threshold in zip(made, [*thresholds, saved], strict=True):
        costs = [audited(each.dev, each, t)["fpr"].max() for t in (threshold, threshold * 0.99)]
        assert costs[0] <= 0.05 < costs[1]
    assert [path.parent.name for path in tmp_path.glob("work/*/model")] == ["none-final-0"]


def test_a_precision_margin_binds_each_fold_by_its_own_baseline(tmp_path, monkeypatch):
    def worse_in_the_second_fold(rng, ward, label):
        return overlapping(rng, ward, label or (len(made) == 2 and rng.random() < 0.2))

    made = plant_probabilities(monkeypatch, NOTES, {"none": worse_in_the_second_fold})
    how = {"folds": 3, "max_fpr": 0.9, "precision_margin": 0.05}
    result = da.mitigate(NOTES, None, "ward", tmp_path, **how | QUICK)
    # Each fold has its own baseline to lose against, so each can hide more than as trained.
    assert (result.thresholds["threshold"] < 0.5).all()
    own, moved = (
        rows(result.operating_points, point=point, split="dev", group="all", rate="precision")
        for point in ("own", "equal_cost")
    )
    assert 0 < own["value"].item() - moved["value"].item() <= 0.05


def test_a_final_model_that_exceeds_the_cost_is_told(tmp_path, monkeypatch):
    def draw(rng, ward, label):
        return overlapping(rng, ward, label) if len(made) <= 2 else 1

    made = plant_probabilities(monkeypatch, NOTES, {"none": draw})
    result = da.mitigate(NOTES, None, "ward", tmp_path, folds=2, **QUICK)
    assert "saved_beyond_cost" in codes(result)
    assert "threshold" not in read_manifest(tmp_path / "model")


def test_corpora_that_number_their_notes_alike_keep_their_groups(
    cli, write_jsonl, tmp_path, monkeypatch
):
    parts = [[replace(n, id=f"n{i}") for i, n in enumerate(each)] for each in (TRAIN, TEST)]
    train, test = (write_jsonl(f"{i}.jsonl", map(record, each)) for i, each in enumerate(parts))
    floors = ["up"] * 10 + ["down"] * (len(TRAIN) - 10)
    table = pd.DataFrame({"id": [each.id for each in parts[0]], "floor": floors})
    table.to_csv(tmp_path / "groups.csv", index=False)
    made = plant_probabilities(monkeypatch, NOTES)
    how = ("--by", "floor", "--groups", tmp_path / "groups.csv", "--method", "none", "--seeds", 1)
    run = cli("mitigate", train, "--test", test, "--folds", 3, *how, "--out", tmp_path / "out")
    assert run.status == 0, run.err
    found = rows(da.read_result(tmp_path / "out").mitigation, split="test").set_index("group")
    assert found["notes"].to_dict() == {"all": 90, "up": 20, "down": 70}
    assert len({each.text for fold in made[:3] for each in in_test(fold)}) == 90


def test_real_folds_end_alike_in_two_processes_and_after_a_stop(tmp_path):
    how = {"methods": "none", "seeds": 2, "folds": 2, "updates": 2}
    together = da.mitigate(DEV, TEST, "ward", tmp_path, jobs=2, **how)
    shutil.rmtree(tmp_path / "work/none-1")

    def stop(done, total, status):
        if "fold 2" in status:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        da.mitigate(DEV, TEST, "ward", tmp_path, progress=stop, **how)
    said = []
    resumed = da.mitigate(DEV, TEST, "ward", tmp_path, progress=lambda *a: said.append(a[2]), **how)
    assert result_files(resumed) == result_files(together)
    assert set(said) == {"fit 2 of 2 (none, seed 1), fold 2 of 2"}


def test_train_at_most_thins_the_training_notes_alone(cli, write_jsonl, tmp_path, monkeypatch):
    made, notes = (
        plant_probabilities(monkeypatch, NOTES),
        write_jsonl("n.jsonl", map(record, NOTES)),
    )
    how = (
        "mitigate",
        notes,
        "--by",
        "ward",
        "--method",
        "none",
        "--seeds",
        1,
        "--out",
        tmp_path / "o",
    )
    for bad, message in (
        (("--folds", 3, "--train-at-most", "b"), "--train-at-most b: give GROUP=N"),
        (("--folds", 3, "--train-at-most", "b=few"), "--train-at-most: "),
        ((), "give --test, with other patients to report on, or --folds"),
    ):
        run = cli(*how, *bad)
        assert (run.status, run.err.startswith(f"error: {message}")) == (2, True)
    assert cli(*how, "--folds", 3, "--train-at-most", "B=2").status == 0
    for each in made:
        sizes = Counter(note.attributes["ward"] for note in each.notes)
        assert (sizes["b"], sizes["a"] > 30) == (4, True)
    assert sum(len(in_test(each)) for each in made) == len(NOTES)


def unmarked(notes, **changes):
    return [replace(each, id=f"u-{each.id}", spans=(), **changes) for each in notes]


def offered(training):
    return {
        cell: {each.note.patient_id for each in own} for cell, own in training.unannotated.items()
    }


def test_unannotated_notes_of_dev_and_test_patients_are_never_used(tmp_path, monkeypatch):
    others, dev, test = (list(each)[:2] for each in (corpus("more", {"b": 1}), DEV, TEST))
    later = unmarked([dev[0], test[0]], text="Vuelve Ana Ruiz a revisión.")
    copied = unmarked([dev[1], test[1]], patient_id="somebody")
    # The copies show who `somebody` is.
    copied.append(replace(copied[0], id="another", text="Vuelve Eva Sanz a revisión."))
    made = plant_probabilities(monkeypatch, NOTES)
    how = {"dev": DEV, "methods": "smote", "seeds": 1}
    result = da.mitigate(
        TRAIN, TEST, "ward", tmp_path, unannotated=later + copied + unmarked(others), **how
    )
    assert offered(made[-1]) == {"b": patients(others)}
    assert "unannotated_left_out" in codes(result)
    assert "unannotated_without_patients" not in codes(result)
    nameless = unmarked(others, patient_id=None)
    result = da.mitigate(TRAIN, TEST, "ward", tmp_path, unannotated=nameless, **how)
    assert "unannotated_without_patients" in codes(result)


def test_other_groups_for_the_unannotated_notes_train_their_arms_anew(tmp_path, monkeypatch):
    notes = unmarked(corpus("more", {"b": 1}), attributes={})
    made = plant_probabilities(monkeypatch, NOTES)
    for ward in "aab":
        table = pd.DataFrame({"id": [each.id for each in notes], "ward": ward})
        more = da.read_corpus(list(map(record, notes)), table)
        da.mitigate(TRAIN, TEST, "ward", tmp_path, methods="smote", seeds=1, unannotated=more)
    assert [each.method for each in made] == ["none", "smote", "smote"]
    assert [list(each.unannotated) for each in made[1:]] == [["a"], ["b"]]
