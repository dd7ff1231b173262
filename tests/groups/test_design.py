import json
import unicodedata
from dataclasses import replace

import pytest

import deid_audit as da
from deid_audit.groups import (
    AgeBands,
    Design,
    assign_groups,
    read_design,
    with_design,
    wording_digest,
)
from tests.support.markup import note

NOTES = [
    note("Vino [NAME Ana Ruiz].\r\nSin fiebre.", "7.evolución"),
    note("Sin cambios.", "7.motivo/juicio"),
    note("Acude [NAME Li Wei] con tos.", "12.evolución"),
    note("Sin cambios.", "12.motivo/juicio"),
]
GROUPS = [("España", "0-17"), ("España", "18-44"), ("China", "65+"), ("China", "unknown")]


def stored():
    notes = [
        {
            "id": each.id,
            "digest": wording_digest(each.text),
            "characters": len(each.text),
            "groups": {"nacionalidad": country, "age": band},
        }
        for each, (country, band) in zip(NOTES, GROUPS, strict=True)
    ]
    return {
        "kind": "deid-audit design",
        "format": 1,
        "by": ["nacionalidad", "age"],
        "age_bands": ["0-17", "18-44", "45-64", "65+"],
        "groups": {"nacionalidad": {"España": 90, "China": 10}},
        "strata": [
            {"name": "a", "patients": 90, "drawn": 1},
            {"name": "b", "patients": 10, "drawn": 1},
        ],
        "patients": [
            {"id": "p1", "stratum": "a", "is_premarked": True, "notes": notes[:2]},
            {"id": "p2", "stratum": "b", "is_premarked": False, "notes": notes[2:]},
        ],
    }


DESIGN = Design.model_validate(stored())


def described(corpus):
    by = [["nacionalidad"], ["edad"]]
    countries, ages = assign_groups(corpus, by, AgeBands([18, 45, 65])).groupings
    facts = corpus.facts
    return sorted(zip(facts.ids, facts.patient_ids, countries.of_note, ages.of_note, strict=True))


EXPECTED = sorted(
    (each.id, patient, *groups)
    for each, patient, groups in zip(NOTES, ["p1", "p1", "p2", "p2"], GROUPS, strict=True)
)


@pytest.mark.filterwarnings("ignore::deid_audit.AuditWarning")
@pytest.mark.parametrize("format", ["jsonl", "brat", "xml", "conll"])
def test_notes_get_their_ids_patients_and_groups_back_from_any_format(tmp_path, format):
    da.write_corpus(NOTES, tmp_path / "back", format)
    assert described(with_design(da.read_corpus(tmp_path / "back"), DESIGN)) == EXPECTED


@pytest.mark.parametrize(
    "rename",
    [
        lambda number, id: str(number),
        lambda number, id: unicodedata.normalize("NFD", id).replace("/", "%2F") + ".txt",
    ],
)
def test_notes_whose_ids_were_lost_or_rewritten_are_recognized(rename):
    back = [replace(each, id=rename(number, each.id)) for number, each in enumerate(NOTES)]
    assert described(with_design(da.Corpus(back), DESIGN)) == EXPECTED


def test_the_id_tells_apart_two_notes_of_one_text():
    back = da.Corpus([replace(NOTES[3], id="12.motivo%2Fjuicio")])
    assert with_design(back, DESIGN).facts.patient_ids == ["p2"]


def test_the_design_beats_what_the_notes_say_and_keeps_the_rest(tmp_path):
    (tmp_path / "more.csv").write_text("id,servicio\n7.evolución,UCI\n", encoding="utf-8")
    rows = [{"id": NOTES[0].id, "text": NOTES[0].text, "spans": [], "nacionalidad": "Perú"}]
    corpus = with_design(da.read_corpus(rows, tmp_path / "more.csv"), DESIGN)
    found = assign_groups(corpus, [["nacionalidad", "servicio"]], AgeBands([18])).groupings
    assert found[0].of_note == ["España,UCI"]


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (note("Otra nota de Eva.", "99"), "not in the design.*: 99;"),
        (replace(NOTES[0], id="copy"), "stand twice: copy;"),
        (note("Acude Li Wey con tos.", "12.evolución"), "not the one that was drawn.*12.evolución"),
    ],
)
def test_a_foreign_or_edited_note_is_an_error(extra, cause):
    with pytest.raises(da.InputError, match=cause) as caught:
        with_design(da.Corpus([NOTES[0], extra]), DESIGN)
    assert extra.text not in str(caught.value)


def test_other_line_ends_are_told():
    back = note("Vino [NAME Ana Ruiz].\nSin fiebre.", "7.evolución")
    with pytest.warns(da.AuditWarning, match="spacing"):
        with_design(da.Corpus([back]), DESIGN)


def test_a_design_is_read_from_its_file_or_its_folder(tmp_path):
    (tmp_path / "design.json").write_text(json.dumps(stored()), encoding="utf-8-sig")
    assert read_design(tmp_path) == read_design(tmp_path / "design.json") == DESIGN
    assert DESIGN.patients[0].note_ids == ("7.evolución", "7.motivo/juicio")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(stored())[:200], "not valid JSON"),
        (json.dumps([{"data": {"text": "Ana"}}]), "not the design"),
        (json.dumps({"format": 1}), "not the design"),
        (json.dumps(stored() | {"format": 2}), "later release"),
        (json.dumps(stored() | {"patients": stored()["patients"][:1]}), "not those that"),
        (json.dumps(stored() | {"patients": stored()["patients"] * 2}), "listed twice"),
        (json.dumps(stored()).replace('"patients": 10', '"patients": 0'), "strata.1.patients"),
    ],
)
def test_a_damaged_or_foreign_file_is_named(tmp_path, content, cause):
    (tmp_path / "d.json").write_text(content)
    with pytest.raises(da.InputError, match=f"d.json.*{cause}"):
        read_design(tmp_path / "d.json")
