"""Audits whose gold marks only some identifiers, and the chance matches of known ones."""

import pandas as pd
import pytest

import deid_audit as da
from tests.support.leaky import hide, patients


def test_rates_that_need_ordinary_words_stay_empty():
    notes = patients("f", 30, 15, sex="F") + patients("m", 30, 2, sex="M")
    whole = da.audit(notes, hide, "sex")
    partial = da.audit(da.Corpus(notes, gold="partial"), hide, "sex")
    for rate in ("recall", "miss_rate", "leaks_per_patient"):
        assert partial.groups[rate].equals(whole.groups[rate])
    empty = ["precision", "f1", "fpr", "npv", "fn_fp_ratio", "loss_rate", "omission_rate"]
    assert partial.groups[empty].isna().all(axis=None)
    assert set(partial.gaps.loc[partial.gaps["rate"].isin(empty), "verdict"]) == {"undefined"}
    assert "of 8 comparisons" in partial.gate(fail_on_gap=True).messages[0]
    assert any("the others were not looked for" in each for each in partial.warnings)


@pytest.fixture(scope="module")
def export():
    """Half of the Spanish patients are a Quiroga, and every note names some other Quiroga."""
    surnames = {"ES": lambda n: ("Quiroga", "Bermúdez")[n % 2], "RO": lambda _: "Munteanu"}
    rows = [
        {
            "text": "Acude Nicanor, de quien cuida Ofelia Quiroga.",
            "NHC": f"{country}{7730000 + number}",
            "nombre": f"Nicanor {surname(number)}",
            "origen": country,
        }
        for country, surname in surnames.items()
        for number in range(60)
    ]
    table = pd.DataFrame(rows).replace("Ofelia Quiroga", "la Sra. Quiroga", regex=True)
    return da.read_corpus(table, patient="NHC", known={"nombre": "patient_name"})


def test_chance_matches_fall_on_the_group_whose_names_are_common(export):
    systems = {"own": lambda _: [(6, 13)], "all": lambda text: [(0, len(text))]}
    result = da.audit(export, systems, "origen")
    chance = result.chance_matches.set_index(["system", "group"])
    # Of the 30 who are no Quiroga, about half get a Quiroga as their decoy.
    assert 8 <= chance.loc[("own", "ES"), "patients_exposed"] <= 22
    assert chance.loc[("own", "RO"), "patients_matched"] == 0
    assert chance.loc[("all", "ES"), "patients_matched"] > 0
    assert chance.loc[("all", "ES"), "patients_exposed"] == 0
    [warning] = [each for each in result.warnings if "by chance" in each]
    assert warning.startswith("own:")
    assert ("origen = ES" in warning, "origen = RO" in warning) == (True, False)
    assert any("same register" in each for each in result.warnings)
    assert result.inputs["corpus"]["looked_for"] == ["patient_name"]


def test_decoys_are_no_gold(export):
    with_decoys, without = (da.audit(each, "rules", "origen") for each in (export, list(export)))
    assert without.chance_matches.empty
    assert with_decoys.groups.equals(without.groups)
    assert with_decoys.exposure.equals(without.exposure)


def test_workers_give_the_same_chance_matches(export):
    one, two = (da.audit(export, "rules", "origen", jobs=jobs) for jobs in (1, 2))
    assert one.chance_matches["patients_exposed"].any()
    assert one.chance_matches.equals(two.chance_matches)
