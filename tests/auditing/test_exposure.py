"""The `exposure` table."""

import pytest
from scipy.stats import binomtest

import deid_audit as da
from tests.support.leaky import hide, patients
from tests.support.markup import note


def exposed(result, group="all"):
    rows = result.exposure[result.exposure["group"] == group]
    return {(row.tier, row.kind): row.patients_exposed for row in rows.itertuples()}


def test_patients_are_counted_once_over_their_notes():
    notes = [
        note("[NAME Anax] en [CITY Lugox]", "a1", "a", sex="F"),
        note("[NAME Anax] el [DATE Mayox]", "a2", "a", sex="F"),
        note("[NAME Luis de Paz] en [CITY Lugox] y [CITY Vigox]", "b1", "b", sex="M"),
        note("[NAME Eva], [PHONE 600x], por [DOCTOR Sotox]", "c1", "c", sex="F"),
    ]
    result = da.audit(notes, hide, "sex")
    assert exposed(result) == {
        ("direct", "all"): 2,
        ("direct", "patient_name"): 1,
        ("direct", "contact"): 1,
        ("quasi", "all"): 2,
        ("quasi", "two_or_more"): 1,
        ("quasi", "date"): 1,
        ("quasi", "place"): 2,
        ("staff", "all"): 1,
        ("staff", "staff"): 1,
    }
    assert exposed(result, "male")["direct", "all"] == 0
    # The stray `de` still counts there.
    assert result.groups["patients_exposed"].tolist() == [3, 2, 1]
    contact = result.exposure.query("group == 'all' and kind == 'contact'").iloc[0]
    assert (contact["patients"], contact["patients_with"]) == (3, 1)


@pytest.mark.parametrize("leaking", [0, 1, 12, 40])
def test_the_interval_is_the_exact_one(leaking):
    notes = patients("f", 40, leaking, sex="F") + patients("m", 40, sex="M")
    row = da.audit(notes, hide, "sex").exposure.query("group == 'female'").iloc[0]
    exact = binomtest(leaking, 40).proportion_ci()
    assert (row["share"], row["low"], row["high"]) == pytest.approx((leaking / 40, *exact))


def test_a_group_is_tested_against_its_reference():
    notes = patients("f", 60, 30, sex="F") + patients("m", 60, 6, sex="M")
    rows = da.audit(notes, hide, "sex").exposure.query("group == 'female'").set_index("kind")
    name = rows.loc["patient_name"]
    assert (name["verdict"], name["reference_value"]) == ("gap", 0.1)
    assert 0 < name["gap_low"] < name["gap"] == pytest.approx(0.4)
    assert name["gap_high"] > 0.4
    assert rows.loc["place", "verdict"] == "inconclusive"


def test_an_unknown_label_is_direct_until_its_kind_is_stated():
    notes = [note("en [PUEBLO Zafrax]", f"n{i}", sex="FM"[i % 2]) for i in range(4)]
    result = da.audit(notes, hide, "sex")
    assert exposed(result) == {("direct", "all"): 4, ("direct", "unknown"): 4}
    assert any("PUEBLO; state each with --kind" in each for each in result.warnings)
    settled = da.audit(notes, hide, "sex", kinds={"PUEBLO": "place"})
    assert exposed(settled) == {("quasi", "all"): 4, ("quasi", "place"): 4}
    assert not any("--kind" in each for each in settled.warnings)
    with pytest.raises(da.InputError, match=r"no gold span of the corpus has the label PUEBL$"):
        da.audit(notes, hide, "sex", kinds={"PUEBL": "place"})


def test_a_narrowed_audit_counts_only_its_labels():
    notes = patients("f", 12, 3, sex="F") + patients("m", 12, sex="M")
    result = da.audit(notes, hide, "sex", ignore_labels="NAME")
    assert {tier for tier, _ in exposed(result)} == {"quasi"}


def test_own_names_on_meddocan(shared_data):
    corpus = da.read_corpus(shared_data / "meddocan/test")
    specs = [
        f"predictions:{shared_data}/predictions/{at}" for at in ("presidio.jsonl", "bilstm-crf")
    ]
    result = da.audit(corpus, specs, ["sex", "age"], primary="patient_name")
    names = result.exposure.query("group == 'all' and kind == 'patient_name'")
    # Of the 63 patients with a name token that Presidio misses, two keep only a particle.
    by_token = da.audit(corpus, specs, "sex", only_labels="NOMBRE_SUJETO_ASISTENCIA").groups
    assert by_token.query("group == 'all'")["patients_exposed"].tolist() == [63, 2]
    assert names["patients_exposed"].tolist() == [61, 2]
    worse = result.decision.query("answer == 'worse'")
    assert worse[["system", "group"]].to_numpy().tolist() == [["presidio", "female"]]
