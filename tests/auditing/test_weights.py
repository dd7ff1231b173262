"""Audits of a drawn sample, which speak of its warehouse."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import deid_audit as da
from deid_audit.groups.design import Design, wording_digest
from deid_audit.metrics import RATES, Estimate, Weights
from tests.support.leaky import hide, patients

# Patients in the warehouse, and those who leak among the 40 drawn.
STRATA = {"a": (3600, 4), "b": (280, 30), "c": (120, 24)}


def sample(**weights):
    return [
        replace(each, attributes={"origin": name, "sex": "FM"[number % 2], "w": weight})
        for name, (size, leaking) in STRATA.items()
        for weight in [weights.get(name, size / 40)]
        for number, each in enumerate(patients(name, 40, leaking))
    ]


@pytest.fixture
def design(tmp_path):
    def write(is_premarked=lambda number: number % 4 > 0):
        drawn = [
            {
                "id": f"p-{each.id}",
                "stratum": each.id[0],
                "is_premarked": is_premarked(int(each.id[1:])),
                "notes": [
                    {
                        "id": each.id,
                        "digest": wording_digest(each.text),
                        "characters": len(each.text),
                        "groups": {name: each.attributes[name] for name in ("origin", "sex")},
                    }
                ],
            }
            for each in sample()
        ]
        strata = [{"name": name, "patients": n, "drawn": 40} for name, (n, _) in STRATA.items()]
        stored = Design(by=["origin"], age_bands=[], groups={}, strata=strata, patients=drawn)
        (tmp_path / "design.json").write_text(stored.model_dump_json())
        return tmp_path / "design.json"

    return write


def direct(result):
    return result.exposure.query("tier == 'direct' and kind == 'all'").set_index("group")


@pytest.mark.parametrize("how", ["weight", "design"])
def test_every_value_is_that_of_the_warehouse_that_the_sample_stands_for(design, how):
    warehouse = [
        replace(each, id=f"{each.id}-{copy}")
        for each in sample()
        for copy in range(int(each.attributes["w"]))
    ]
    weighting = {"weight": "w"} if how == "weight" else {"design": design()}
    ours = da.audit(sample(), hide, ["origin", "sex"], **weighting)
    whole = da.audit(warehouse, hide, ["origin", "sex"])
    for table, columns in {
        "groups": list(RATES),
        "gaps": ["value", "reference_value", "gap"],
        "labels": ["recall", "reference_value", "contribution"],
        "causes": ["gap", "mix", "same_type"],
        "exposure": ["share", "reference_value"],
        "decision": ["value", "reference_value", "gap"],
    }.items():
        pd.testing.assert_frame_equal(getattr(ours, table)[columns], getattr(whole, table)[columns])
    total = direct(ours).loc["all"]
    assert (total["patients"], total["patients_represented"]) == (120, 4000)
    # Far fewer patients were seen.
    assert total["high"] - total["low"] > 5 * np.ptp(direct(whole).loc["all", ["low", "high"]])


def test_equal_weights_change_nothing():
    notes = sample(a="2,5", b=2.5, c="2.5")
    plain, weighted = (da.audit(notes, hide, "origin", weight=each) for each in (None, "W"))
    for table in ("groups", "gaps", "labels", "causes", "decision"):
        pd.testing.assert_frame_equal(getattr(plain, table), getattr(weighted, table))
    pd.testing.assert_series_equal(plain.exposure["high"], weighted.exposure["high"])


def test_the_variance_is_the_textbooks_for_a_stratified_ratio():
    random = np.random.default_rng(0)
    strata = np.repeat([0, 1, 2], 200)
    weights, sensitive = np.array([50.0, 4, 1])[strata], random.integers(20, 60, 600)
    fn = random.binomial(sensitive, np.array([0.05, 0.5, 0.3])[strata])
    tokens = np.column_stack([sensitive - fn, fn * 0, fn, fn * 0]).astype(float)
    ours = Estimate(RATES["miss_rate"], tokens, Weights(weights, strata))
    ratio = weights @ fn / (weights @ sensitive)
    linear = weights * (fn - ratio * sensitive) / (weights @ sensitive)
    variance = sum(200 * linear[strata == each].var(ddof=1) for each in range(3))
    assert ours.value == pytest.approx(ratio)
    assert math.sqrt(ours.variance) * ratio * (1 - ratio) == pytest.approx(variance**0.5, rel=0.01)


def test_a_heavy_stratum_in_which_nobody_leaked_still_leaves_room(design):
    def hide_in_a(notes):
        return [replace(n, spans=n.spans[1:]) if n.id[0] == "a" else n for n in notes]

    total = direct(da.audit(hide_in_a(sample()), hide, "origin", design=design())).loc["all"]
    # With 5% of the stratum exposed, 40 of its patients would show none in one sample of eight.
    assert total["high"] > total["share"] + 0.9 * 0.05


def test_drawn_patients_who_were_not_annotated_are_reported(design):
    notes = [
        each for each in sample() if each.id[0] == "a" or each.id in ("b1", "b2", "b39", "b38")
    ]
    result = da.audit(notes, hide, "origin", design=design())
    assert result.strata["annotated"].tolist() == [40, 4, 0]
    assert direct(result).loc["all", "share"] == pytest.approx((360 + 140) / 3880)
    warnings = "\n".join(result.warnings)
    assert "76 of the 120 drawn patients have no annotated note" in warnings
    assert "no figure speaks of their 120 patients: c" in warnings
    assert "cannot rule out 100.0% in some group" in result.gate(max_exposed=0.5).messages[0]


def test_premarking_is_blamed_only_if_the_unmarked_patients_leak_more(design):
    even = da.audit(sample(), hide, "origin", design=design())
    assert even.premarking["question"].tolist() == ["miss_rate", "direct", "patient_name"]
    assert not any("pre-marks" in each for each in even.warnings)

    # Annotators of pre-marked notes overlook the surnames that were not marked for them.
    path = design(lambda number: number % 2 > 0)
    overlooked = [replace(n, spans=n.spans[1:]) if int(n.id[1:]) % 2 else n for n in sample()]
    stored = path.read_text()
    path.write_text(stored.replace('"patients":3600', '"patients":200'))
    flattered = da.audit(overlooked, hide, "origin", design=path)
    assert "worse" in set(flattered.premarking["answer"])
    assert any("annotators overlooked" in each for each in flattered.warnings)


@pytest.mark.parametrize("weight", [None, 0, -1, "mucho", "inf", "1.250,5"])
def test_a_weight_that_is_no_positive_number_is_refused(weight):
    with pytest.raises(da.InputError, match=r"'w' is not a number above 0.* in notes: b0, b1"):
        da.audit(sample(b=weight), hide, "origin", weight="w")


def test_other_mistakes_name_their_cause(design):
    one_patient = [replace(each, patient_id=each.id[1:]) for each in sample()]
    for notes, arguments, message in (
        (one_patient, {"weight": "w"}, "differs between the notes of one patient"),
        (sample(), {"weight": "peso"}, "has no such column.*: origin, sex, w"),
        (sample(), {"weight": "w", "design": design()}, "--weight or --design, not both"),
    ):
        with pytest.raises(da.InputError, match=message):
            da.audit(notes, hide, "origin", **arguments)
    chances = da.audit(sample(a=0.01, b=0.2, c=1), hide, "origin", weight="w")
    assert any("give 1 divided by each" in each for each in chances.warnings)


def test_a_drawn_sample_without_its_design_gets_a_warning():
    drawn = [replace(each, patient_id=f"drawn-{each.id}") for each in sample()]
    for arguments, is_warned in (({}, True), ({"weight": "w"}, False)):
        warnings = da.audit(drawn, hide, "origin", **arguments).warnings
        assert any("is a drawn sample" in each for each in warnings) == is_warned


def test_the_scale_of_the_weights_changes_no_cause():
    large, small = (
        da.audit(sample(a=90 * scale, b=7 * scale, c=3 * scale), hide, "origin", weight="w").causes
        for scale in (1, 1e-6)
    )
    pd.testing.assert_frame_equal(large, small)


def test_a_reference_whose_only_leak_has_next_to_no_weight_bounds_no_ratio():
    notes = patients("f", 12, sex="F", w=1000) + patients("m", 12, sex="M", w=1000)
    notes += patients("light", 1, 1, sex="M", w=1)
    row = da.audit(notes, hide, "sex", weight="w", only_labels="NAME").decision.iloc[0]
    assert (row["gap"], row["high"], row["answer"]) == (0, math.inf, "cannot_tell")


@pytest.mark.parametrize("others", [("40", "7"), ("12,5", "7")])
def test_a_thousands_separator_is_not_taken_for_a_decimal_one(others):
    with pytest.raises(da.InputError, match=r"thousands separator.* in notes: a0, a1"):
        da.audit(sample(a="1.250", b=others[0], c=others[1]), hide, "origin", weight="w")


@pytest.mark.parametrize("weights", [("15,625", "40", "7"), ("1.250", "40.000", "7.125")])
def test_three_decimals_are_decimals(weights):
    result = da.audit(sample(**dict(zip("abc", weights, strict=True))), hide, "origin", weight="w")
    assert direct(result).loc["a", "patients_represented"] in (625, 50)


def test_known_identifiers_keep_their_chance_matches_with_a_design(design):
    rows = [{"id": each.id, "text": each.text, "nombre": "Ana Ruiz"} for each in sample()]
    export = da.read_corpus(rows, known={"nombre": "patient_name"})
    result = da.audit(export, hide, "origin", design=design())
    assert result.chance_matches["group"].tolist() == ["all", *STRATA]
