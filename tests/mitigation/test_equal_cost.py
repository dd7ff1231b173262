"""Thresholds of equal cost, the choice by them, and the diagnosis, on planted probabilities."""

from bisect import bisect_left
from dataclasses import replace

import pytest

import deid_audit as da
from deid_audit.anonymizers import read_manifest
from tests.support.markup import note, record
from tests.support.mitigation_data import codes, corpus, overlapping, plant_probabilities, rows

TRAIN = corpus("train", {"a": 15, "b": 5})
DEV, TEST = (corpus(role, {"a": 30, "b": 30}) for role in ("dev", "test"))
NOTES = [*TRAIN, *DEV, *TEST]
THREE_DIGITS = sorted({float(f"{10 ** (-n / 3000):.3g}") for n in range(15_000)})


def run(out, methods="duplicate", **how):
    return da.mitigate(TRAIN, TEST, "ward", out, dev=DEV, methods=methods, **{"seeds": 1} | how)


def audited(notes, model, threshold=None):
    return da.audit(notes, model, "ward", threshold=threshold).groups.set_index("group")


def reported(result, method, point="equal_cost", split="test"):
    found = rows(result.operating_points, method=method, point=point, split=split)
    return found.pivot(index="group", columns="rate", values="value")


@pytest.fixture(scope="module")
def two_seeds(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        made, out = plant_probabilities(patch, NOTES), tmp_path_factory.mktemp("cost")
        return run(out, seeds=2, max_fpr=0.02), made, out


def test_a_threshold_is_what_a_search_through_audits_finds(two_seeds):
    result, (*_, last), _ = two_seeds
    lowest = bisect_left(
        THREE_DIGITS, True, key=lambda t: audited(DEV, last.model, t)["fpr"].max() <= 0.02
    )
    found = rows(result.thresholds, method=last.method, seed=last.seed).squeeze()
    assert (found["threshold"], found["within_cost"]) == (THREE_DIGITS[lowest], True)
    assert result.thresholds["threshold"].nunique() == 4


@pytest.mark.parametrize("point", ["own", "equal_cost"])
def test_each_seeds_rates_and_exposure_are_those_of_an_audit(two_seeds, point):
    result, made, _ = two_seeds
    values = {}
    for each in made[1::2]:
        threshold = rows(result.thresholds, method="duplicate", seed=each.seed)["threshold"].item()
        audit = da.audit(TEST, each.model, "ward", threshold=None if point == "own" else threshold)
        for group, rate in audit.groups.set_index("group")[["miss_rate", "fpr"]].stack().index:
            values.setdefault((group, rate), []).append(
                rows(audit.groups, group=group)[rate].item()
            )
        for row in rows(audit.exposure, tier="direct", kind="all").itertuples():
            values.setdefault((row.group, "direct_exposed"), []).append(row.share)
    ours = rows(result.operating_points, method="duplicate", point=point, split="test")
    assert len(values) == 9
    for (group, rate), seeds in values.items():
        found = rows(ours, group=group, rate=rate)[["seed_min", "value", "seed_max"]].squeeze()
        assert list(found) == pytest.approx([min(seeds), sum(seeds) / 2, max(seeds)])
        assert 0 < min(seeds) < 1 or rate == "fpr"


def test_the_curve_passes_through_the_reported_point_and_keeps_to_each_cost(two_seeds):
    result = two_seeds[0]
    curve = rows(result.cost_curve, method="none", split="test", max_fpr=0.02).set_index("group")
    for rate in ("miss_rate", "fpr"):
        assert curve[rate].to_dict() == pytest.approx(reported(result, "none")[rate].to_dict())
    assert curve["is_worst"].to_dict() == {"all": False, "a": False, "b": True}
    dev = rows(result.cost_curve, split="dev")
    assert (dev["fpr"] <= dev["max_fpr"]).all()
    assert rows(dev, method="none", group="b")["miss_rate"].is_monotonic_decreasing


def test_the_first_seeds_model_is_saved_with_its_threshold(two_seeds):
    result, _, out = two_seeds
    manifest = read_manifest(out / "model")
    expected = rows(result.thresholds, method=result.chosen, seed=0)["threshold"].item()
    assert manifest["made_by"].startswith(f"{result.chosen} 0")
    assert (manifest["format"], manifest["threshold"]) == (2, expected)
    assert result.systems[0]["threshold"] == expected
    assert "threshold" not in read_manifest(out / f"work/{result.chosen}-0/model")


def timid(rng, ward, label):
    """Ranks nearly every identifier first, but few above a half."""
    return rng.uniform(0.1, 0.6) if label else rng.uniform(0, 0.101)


def test_the_choice_at_equal_cost_is_not_that_at_the_own_threshold(tmp_path, monkeypatch):
    plant_probabilities(monkeypatch, NOTES, {"duplicate": timid})
    result = run(tmp_path)
    choice = result.choice.set_index("method")
    assert choice["worst_recall"].idxmax() == "none"
    assert (result.chosen, result.settings["chosen_at"]) == ("duplicate", "equal_cost")
    assert choice["cost_miss_rate"].to_dict() == pytest.approx(
        {name: reported(result, name, split="dev")["miss_rate"].max() for name in choice.index}
    )
    change = rows(result.cost_contrasts, method="duplicate", group="b", reference_point="own")
    assert set(change["verdict"]) == {"better"}
    assert rows(result.changes, group="b", rate="miss_rate")["verdict"].item() == "worse"


def test_the_worst_group_decides_and_not_the_total(tmp_path, monkeypatch):
    def missing(a, b):
        return lambda rng, ward, label: label is not None and rng.random() > {"a": a, "b": b}[ward]

    draws = {"none": missing(0.5, 0.5), "duplicate": missing(0, 0.4), "smote": missing(0.27, 0.27)}
    plant_probabilities(monkeypatch, NOTES, draws)
    result = run(tmp_path, "duplicate,smote")
    overall = rows(result.operating_points, split="dev", group="all", rate="miss_rate")
    assert overall.loc[overall["value"].idxmin(), "method"] == "duplicate"
    assert (result.chosen, result.settings["chosen_at"]) == ("smote", "equal_cost")


def certain(rng, ward, label):
    """Misses nothing, and is as sure of a tenth of the ordinary words."""
    return label is not None or rng.random() < 0.1


def test_an_arm_that_no_threshold_keeps_to_the_cost_is_not_chosen(tmp_path, monkeypatch):
    plant_probabilities(monkeypatch, NOTES, {"duplicate": certain})
    result = run(tmp_path)
    assert result.chosen == "none"
    assert result.thresholds["within_cost"].tolist() == [True, False]
    assert {"arms_beyond_cost", "threshold_rests_on_few", "threshold_misses_more"} <= codes(result)


def test_if_no_arm_keeps_to_the_cost_none_gets_a_threshold(tmp_path, monkeypatch):
    plant_probabilities(monkeypatch, NOTES, {"none": certain, "duplicate": certain})
    result = run(tmp_path)
    assert (result.settings["chosen_at"], result.systems[0]["threshold"]) == ("own", None)
    assert "chosen_at_own_threshold" in codes(result)
    assert read_manifest(tmp_path / "model")["format"] == 1


def test_threshold_without_from_adjusts_the_baseline_and_other_settings_train_nothing(
    tmp_path, monkeypatch
):
    made = plant_probabilities(monkeypatch, NOTES)
    first = run(tmp_path, "threshold")
    assert first.chosen == "threshold"
    assert first.thresholds["threshold"].nunique() == 1
    again = run(tmp_path, "threshold", max_fpr=0.1, precision_margin=0.9, kinds={"ID": "date"})
    assert [each.method for each in made] == ["none"]
    assert read_manifest(tmp_path / "model")["threshold"] < first.systems[0]["threshold"]
    assert again.settings["kinds"] == {"ID": "date"}
    audit = da.audit(TEST, made[0].model, "ward", kinds={"ID": "date"})
    exposed = rows(audit.exposure, tier="direct", kind="all", group="a")["share"].item()
    before, now = (reported(r, "none", "own").loc["a", "direct_exposed"] for r in (first, again))
    assert before > now == pytest.approx(exposed)


@pytest.mark.parametrize("given", ["flag", "config", "argument", None])
def test_the_precision_margin_binds_only_if_it_is_given(
    cli, write_jsonl, tmp_path, monkeypatch, given
):
    made, out = plant_probabilities(monkeypatch, NOTES), tmp_path / "out"
    if given == "argument":
        run(out, "none", max_fpr=0.2, precision_margin=0.01)
    else:
        train, dev, test = (
            write_jsonl(c.source + ".jsonl", map(record, c)) for c in (TRAIN, DEV, TEST)
        )
        config = tmp_path / "run.toml"
        config.write_text("max-fpr = 0.2\n" + "precision-margin = 0.01" * (given == "config"))
        how = ["--by", "ward", "--method", "none", "--seeds", 1, "--config", config, "--out", out]
        how += ["--precision-margin", 0.01] * (given == "flag")
        assert cli("mitigate", train, "--dev", dev, "--test", test, *how).status == 0
    own, saved = (
        audited(DEV, made[0].model, threshold).loc["all", "precision"]
        for threshold in (None, read_manifest(out / "model")["threshold"])
    )
    assert 0 < own - saved <= 0.01 if given else own - saved > 0.1


def test_a_gap_of_scarce_examples_is_told_from_one_in_a_large_group(tmp_path, monkeypatch):
    plant_probabilities(monkeypatch, NOTES)
    result = run(tmp_path / "few", "none")
    found = result.diagnosis.set_index("group")
    assert found["cause"].to_dict() == {"a": "no_gap", "b": "scarcity"}
    assert found["training_notes"].to_dict() == {"a": 30, "b": 10}
    assert found.loc["b", "mix_part"] == pytest.approx(0)
    even = run(tmp_path / "even", "none", train_at_most={"a": 5}).diagnosis
    assert even["cause"].tolist() == ["no_gap", "same_type"]


def test_a_planted_gap_of_the_mix_of_identifiers_is_found(tmp_path, monkeypatch):
    """Places are missed alike for everyone, and ward b has more of them."""

    def with_places(each):
        places = note(" De [CITY Lugo]." * (5 if each.attributes["ward"] == "b" else 1))
        shift = len(each.text)
        moved = (da.Span(s.start + shift, s.end + shift, s.label) for s in places.spans)
        return replace(each, text=each.text + places.text, spans=(*each.spans, *moved))

    def draw(rng, ward, label):
        return rng.random() if label == "CITY" else 0.9 if label else overlapping(rng, "a", None)

    train, dev, test = (list(map(with_places, each)) for each in (TRAIN, DEV, TEST))
    made = plant_probabilities(monkeypatch, train + dev + test, {"none": draw})
    result = da.mitigate(train, test, "ward", tmp_path, dev=dev, methods="none", seeds=1)
    found, rates = rows(result.diagnosis, group="b").squeeze(), audited(dev, made[0].model)
    assert found["cause"] == "mix"
    assert [found["miss_rate"], found["reference_miss_rate"]] == pytest.approx(
        rates.loc[["b", "a"], "miss_rate"].tolist()
    )
    gap = found["miss_rate"] - found["reference_miss_rate"]
    assert found["mix_part"] + found["same_type_part"] == pytest.approx(gap)
    # Half of the places are missed, and they are 5 of 9 tokens against 1 of 5.
    assert found["mix_part"] == pytest.approx(0.5 * (5 / 9 - 1 / 5), abs=0.03)
