import math

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.core import synthetic_marks
from tests.support.markup import note
from tests.support.planted import audit_wards, hide_marked, planted, row, ward

USUAL = [(45, 3, 5, 200), (46, 4, 4, 200)]


@pytest.mark.parametrize(
    ("ours", "theirs", "metric", "harm", "ratio"),
    [
        ((0, 100, 100, 10000), (100, 100, 100, 10000), "treatment_equality", "miss_rate", 2),
        ((1000, 0, 1000, 10000), (1, 0, 1, 10000), "equal_opportunity", "leaks_per_patient", 1000),
        ((90, 50, 10, 9950), (90, 10, 10, 9990), "equalized_odds", "loss_rate", 5),
        (
            (450, 50, 50, 9950),
            (90, 10, 10, 9990),
            "conditional_use_accuracy_equality",
            "omission_rate",
            5,
        ),
    ],
)
def test_blind_spots(ours, theirs, metric, harm, ratio):
    result = audit_wards(a=[ours] * 20, b=[theirs] * 20)
    spot = row(result.blind_spots, group="a", metric=metric)
    assert (spot.harm, spot.gap) == (harm, pytest.approx(ratio))
    assert 1 < spot.low < ratio < spot.high
    assert row(result.gaps, group="a", metric="harm", rate=harm).verdict == "gap"
    assert "Blind spot" in da.summarize(result)


def test_a_gap_that_the_metric_sees_is_no_blind_spot():
    result = audit_wards(a=[(50, 50, 50, 200)] * 20, b=[(90, 1, 10, 200)] * 20)
    assert set(result.gaps.verdict) == {"gap"}
    assert result.blind_spots.empty


def test_close_recalls_can_hide_a_fourfold_miss_rate():
    gaps = audit_wards(a=[(196, 2, 4, 900)] * 40, b=[(199, 2, 1, 900)] * 40).gaps
    recall, misses = (row(gaps, group="a", rate=rate) for rate in ("recall", "miss_rate"))
    assert (recall.gap, recall.verdict) == (pytest.approx(-0.015), "within_margin")
    assert (misses.gap, misses.verdict) == (pytest.approx(4), "gap")


def test_a_reference_without_harm_is_an_infinite_ratio_and_is_tested():
    gaps = audit_wards(a=USUAL * 10, b=[(50, 3, 0, 200)] * 20).gaps
    found = row(gaps, group="a", rate="miss_rate")
    assert (found.gap, found.high, found.verdict) == (math.inf, math.inf, "gap")
    assert found.low > 1


def test_small_groups_and_zero_denominators_get_no_invented_number():
    result = audit_wards(a=[(9, 0, 1, 50)] * 10, empty=[(0, 0, 0, 50)] * 10, one=[(9, 0, 1, 50)])
    assert set(result.gaps.query("group == 'one'").verdict) == {"too_small"}
    assert result.gaps.query("group == 'one'").p.isna().all()
    for group, rate in (("empty", "recall"), ("empty", "precision"), ("a", "fn_fp_ratio")):
        found = row(result.gaps, group=group, rate=rate)
        assert found.verdict == "undefined"
        assert found[["value", "gap", "low", "high", "p"]].isna().all()
        assert row(result.groups, group=group).filter(regex=f"^{rate}").isna().all()


def test_unknown_is_shown_and_takes_no_part():
    result = audit_wards(a=USUAL * 10, b=USUAL * 10, unknown=[(0, 9, 50, 200)] * 20)
    assert row(result.groups, group="unknown").fn == 1000
    assert row(result.groups, group="all").patients == 60
    pd.testing.assert_frame_equal(result.gaps, audit_wards(a=USUAL * 10, b=USUAL * 10).gaps)


def test_a_chosen_reference_and_settable_limits():
    wards = {"a": USUAL * 3, "b": [(40, 3, 10, 200)] * 6, "c": [(10, 3, 40, 200)] * 6}
    options = {"reference": {"ward": "A"}, "min_patients": 6, "margin": 0.3}
    recall = audit_wards(options=options, **wards).gaps.query("metric == 'equal_opportunity'")
    assert recall[["group", "reference", "verdict"]].values.tolist() == [
        ["b", "a", "within_margin"],
        ["c", "a", "gap"],
    ]
    assert recall.gap.tolist() == pytest.approx([0.8 - 0.91, 0.2 - 0.91])


def test_exposure_is_counted_in_notes_and_in_patients():
    misses = {"n1": (1, "p"), "n2": (2, "p"), "n3": (0, "q"), "p": (0, None)}
    notes = [planted(i, 1, 0, fn, 1, patient, ward="a") for i, (fn, patient) in misses.items()]
    total = row(da.audit(notes, hide_marked, "ward").groups, group="all")
    assert total[["notes", "patients", "notes_exposed", "patients_exposed"]].tolist() == [
        4,
        3,
        2,
        1,
    ]
    assert total.leaks_per_patient == 1


def by_type(name, names, ages):
    """Twenty patients whose names and ages are hidden (`h`) or missed (`m`) as given."""
    return [note(f"[NAME {names}] t [AGE {ages}] w", f"{name}{i}", ward=name) for i in range(20)]


@pytest.mark.parametrize(
    ("names", "ages", "mix", "same_type"),
    [
        ("h h", "h h h m m m", -0.25, 0),
        ("h h h h m m", "h m", 0, -0.25),
        ("h m", "h h h m m m", -0.25, -0.125),
    ],
)
def test_a_recall_gap_splits_into_mix_and_same_type(names, ages, mix, same_type):
    notes = by_type("a", names, ages) + by_type("b", "h h h h h h", "h m")
    result = da.audit(notes, hide_marked, "ward")
    cause = row(result.causes, group="a")
    assert [cause["mix"], cause.same_type] == pytest.approx([mix, same_type])
    gap = row(result.gaps, group="a", rate="recall").gap
    contributions = result.labels.query("group == 'a'").contribution.sum()
    assert [cause.gap, contributions] == pytest.approx([gap, gap])


def test_label_slices_are_a_family_of_their_own():
    notes = by_type("a", "h m m", "h m") + by_type("b", "h h m", "h m")
    labels = da.audit(notes, hide_marked, "ward").labels
    name = row(labels, group="a", label="NAME")
    assert (name.tp, name.fn, name.verdict) == (20, 40, "gap")
    assert name.p_adjusted == pytest.approx(2 * name.p)


@pytest.mark.parametrize("narrowing", [{"only_labels": ["NAME"]}, {"ignore_labels": "AGE"}])
def test_narrowing_to_labels(narrowing):
    notes = by_type("a", "h m", "h m m") + by_type("b", "h h h m", "h")
    result = da.audit(notes, hide_marked, "ward", **narrowing)
    found = row(result.groups, group="a")
    assert found[["tp", "fp", "fn", "tn", "recall"]].tolist() == [20, 20, 20, 20, 0.5]
    need_fp = ["precision", "f1", "fpr", "fn_fp_ratio", "loss_rate"]
    assert found[need_fp].isna().all()
    assert set(result.gaps[result.gaps.rate.isin(need_fp)].verdict) == {"undefined"}
    assert set(result.labels.label) == {"NAME"}


def test_systems_are_compared_on_the_same_patients():
    counts = [(10 + 2 * i, 2, 90 - 2 * i, 100) for i in range(40)]

    def misses_three_more(text):
        return hide_marked("m m m " + text[6:])

    systems = {"old": hide_marked, "new": misses_three_more, "twin": hide_marked}
    result = da.audit(ward("a", counts[::2]) + ward("b", counts[1::2]), systems, "ward")
    recall = result.differences.query("rate == 'recall' and reference_system == 'old'")
    worse, twin = row(recall, system="new", group="all"), row(recall, system="twin", group="all")
    assert (worse.gap, worse.verdict) == (pytest.approx(-0.03), "gap")
    alone = row(result.groups, system="old", group="all")
    assert worse.high - worse.low < (alone.recall_high - alone.recall_low) / 3
    assert (twin.gap, twin.p, twin.verdict) == (0, 1, "within_margin")
    assert recall.query("system == 'new'").group.tolist() == ["all", "a", "b"]
    assert "new hides fewer of the sensitive words than old" in da.summarize(result)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": []}, "--by: name at least one attribute"),
        ({"by": "all"}, "no attribute may be named 'all'"),
        ({"margin": 2}, "--margin: "),
        ({"margin": math.nan}, "--margin: "),
        ({"ratio_margin": (1.1, 1.2)}, "--ratio-margin: give two ratios"),
        ({"age_bands": "65,18"}, "--age-bands: give rising ages"),
        ({"reference": {"sex": "male"}}, "'sex', which is not in --by"),
        ({"reference": {"ward": "z"}}, "no known group 'z'; its groups are: a"),
        ({"only_labels": ["NOMBRE"]}, "label NOMBRE; its labels are: NAME"),
        ({"ignore_labels": ["NAME"]}, "leaves no label"),
        ({"only_labels": ["NAME"], "ignore_labels": ["AGE"]}, "not both"),
    ],
)
def test_bad_settings_are_refused_before_any_tagging(options, cause):
    seen = []
    with pytest.raises(da.InputError, match=cause):
        da.audit(ward("a", USUAL), seen.append, **{"by": "ward", **options})
    assert seen == []


def test_patient_ids_from_a_dataframe():
    ids = [0, 0, math.nan, None, pd.NA, "NA", "NA"]
    notes = [planted(i, 1, patient_id=each, ward="a", age=pd.NA) for i, each in enumerate(ids)]
    with pytest.warns(da.AuditWarning, match="2 notes have the patient id 'NA'"):
        result = da.audit(notes, hide_marked, ["ward", "age"])
    assert row(result.groups, group="all").patients == 5


def test_findings_say_what_was_not_compared():
    said = da.summarize(audit_wards(a=[(0, 1, 0, 9)] * 20, b=[(0, 1, 0, 9)] * 20))
    assert "No groups could be compared" in said
    said = da.summarize(audit_wards(a=USUAL * 5, b=USUAL * 5, unknown=[(0, 0, 9, 9)] * 30))
    assert "30 of 50 patients have an unknown ward" in said
    assert "100.0% of their sensitive words stay visible" in said


def test_an_undecided_gap_against_the_reference_is_told():
    wards = {
        "a": [(45, 3, 5, 200), (25, 3, 25, 200)] * 5,
        "b": [(47, 3, 3, 200), (28, 3, 22, 200)] * 5,
    }
    said = da.summarize(audit_wards(options={"reference": {"Ward": "a"}}, **wards))
    assert "25.0% of their sensitive words stay visible, against 30.0%" in said


def test_synthetic_notes_are_not_passed_off_as_patients():
    real = note("Vino [NAME Ana].", sex="female")
    copy = note("Vino [NAME Eva].", id="n2", sex="female", **synthetic_marks([real.id]))
    assert any(
        "1 synthetic note," in each for each in da.audit([real, copy], "rules", "sex").warnings
    )
