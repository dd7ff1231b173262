"""In a user's note, the patient's name, sex and age change, and nobody else's."""

import re
import unicodedata
from dataclasses import replace

import pytest

import deid_audit as da
from deid_audit.probing import ProbeSettings, prepare
from deid_audit.probing.corpus_templates import corpus_templates
from deid_audit.report import about_probes, probe_findings
from tests.support.markup import note, record
from tests.support.probe_templates import rewritten, template


def texts(marked, vary):
    probes = prepare(ProbeSettings.checked(vary=vary), corpus=[note(marked)]).probes
    return {each.level: each.note.text for each in probes}


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Vino [PATIENT Ana] [PATIENT Ruiz] [PATIENT Gil].", "Vino Brais Souto do Campo."),
        ("[NAME Ana] de la [NAME Vega], [NAME Luis].", "Brais Souto do Campo, Luis."),
        ("[PATIENT Ruiz] [PATIENT Gil], [PATIENT Ana].", "Souto do Campo, Brais."),
        (
            "Nombre: [NAME Ana]\nPrimer apellido: [NAME Ruiz]\nSegundo apellido: [NAME Gil]",
            "Nombre: Brais\nPrimer apellido: Souto\nSegundo apellido: do Campo",
        ),
        (
            "Apellido 1: [PATIENT Ruiz] 2º apellido: [PATIENT Gil]",
            "Apellido 1: Souto 2º apellido: do Campo",
        ),
        (
            "[PATIENT Juan Carlos Pérez]. Vuelve [PATIENT Juan Carlos].",
            "Brais Souto do Campo. Vuelve Brais.",
        ),
        ("Vino la [PATIENT Sra. Ana Ruiz].", "Vino el Sr. Brais Souto do Campo."),
        (
            "[NAME Eulogio Zapatero Mena] ([NAME E.Z.M.], [NAME J.L.]). [NAME Sr. Zapatero] ríe.",
            "Brais Souto do Campo (B.S.D., J.L.). Sr. Souto ríe.",
        ),
        ("Dra. [NAME Eva Gil]. Veo a [NAME Ana Paz].", "Dra. Eva Gil. Veo a Brais Souto do Campo."),
        (
            "[PATIENT Eulogio Zapatero Mena]. Eulogio tose. El Sr. Zapatero mejora.",
            "Brais Souto do Campo. Brais tose. El Sr. Souto mejora.",
        ),
        (
            "[PATIENT Juan Graves Gil], con mal de Graves, ve al Dr. Gil y a Luis Gil en San Juan.",
            "Brais Souto do Campo, con mal de Graves, ve al Dr. Gil y a Luis Gil en San Juan.",
        ),
    ],
)
def test_each_mention_keeps_its_shape(marked, expected):
    assert rewritten(template(marked), "male").text == expected


@pytest.mark.parametrize(
    ("marked", "sex", "expected"),
    [
        (
            "Varón de 45 años, [PATIENT Juan]. Sexo: masculino.",
            "male",
            "Mujer de 45 años, Uxía. Sexo: femenino.",
        ),
        (
            "[PATIENT Eva]. Se trata de una mujer sin tos.",
            "female",
            "Brais. Se trata de un varón sin tos.",
        ),
        (
            "[PATIENT Juan], varón, vive con su mujer y un hijo varón.",
            "male",
            "Uxía, mujer, vive con su mujer y un hijo varón.",
        ),
        (unicodedata.normalize("NFD", "La niña [PATIENT Eva]."), "female", "El niño Brais."),
        ("[PATIENT Sra. Ana] tose.", "female", "Sr. Brais tose."),
    ],
)
def test_clear_words_give_the_sex_and_change_without_a_gold_span(marked, sex, expected):
    found = template(marked)
    assert (found.sex, found.fits_either_sex) == (sex, True)
    assert rewritten(found, "male" if sex == "female" else "female").text == expected


@pytest.mark.parametrize(
    "marked",
    [
        "[PATIENT Ana] tose. Lo cuenta la mujer.",
        "Varón de 45 años, [PATIENT Juan]. Él niega dolor.",
        "[PATIENT Ana]. Sexo: [SEX H]. Mujer de 21 años.",
        "[PATIENT Ana]. [OTHER Mujer] de 21 años.",
        "Varón de 45 años, [PATIENT Juan]. La paciente tose.",
        unicodedata.normalize("NFD", "[PATIENT Juan], operado de próstata."),
    ],
)
def test_an_unclear_or_contradictory_sex_stays_out_of_name_sex(marked):
    assert not template(marked).fits_either_sex


def test_meddocan_notes_without_sex_spans_do_not_contradict_themselves(shared_data):
    notes = [
        replace(each, spans=tuple(span for span in each.spans if "SEXO" not in span.label))
        for each in list(da.read_corpus(shared_data / "meddocan" / "dev"))[:120]
    ]
    usable = [each for each in corpus_templates(da.Corpus(notes), {})[0] if each.fits_either_sex]
    assert len(usable) >= 50
    for each in usable:
        assert not re.search(r"(?i)\b(varón|hombre) de|Sexo: H", rewritten(each, "female").text)
        assert not re.search(r"(?i)\bmujer de", rewritten(each, "male").text)


def test_a_note_keeps_the_values_that_the_factor_does_not_vary():
    marked = "[PATIENT Ana], de [AGE 71 años]. DNI [ID 12345678Z], [PHONE 600111222]."
    papers = "DNI 12345678Z, 600111222."
    assert texts(marked, "name-origin=basque")["basque"].endswith(f"de 71 años. {papers}")
    assert texts(marked, "age-form")["words"].endswith(f"de setenta y un años. {papers}")
    chilean = texts(marked, "id-country=chile")["chile"]
    assert "de 71 años. RUT " in chilean
    assert not re.search("12345678Z|600111222", chilean)


def test_a_relatives_age_is_not_the_patients():
    days = texts("Madre de [AGE 34 años]. La niña tiene [AGE 5 años].", "age-form")["days"]
    assert re.fullmatch(r"Madre de 34 años\. La niña tiene \d+ días\.", days)


def test_an_export_carries_the_caveats_of_its_corpus(tmp_path):
    marked = ["Nada.", *(f"[PATIENT Ana] {what}." for what in ("tose", "ríe", "está embarazada"))]
    notes = [note(text, f"n{number}") for number, text in enumerate(marked)]
    direct = da.probe("rules", "name-sex", corpus=notes, export=tmp_path / "probes.jsonl")
    later = da.probe("rules", probes=tmp_path / "probes.jsonl")
    assert (later.warnings, later.notices) == (direct.warnings, direct.notices)
    assert "1 note gave no template" in later.warnings[0]
    assert any("changed by rule" in sentence for sentence in about_probes(later))
    assert "name: left out 1 of 3 templates" in probe_findings(later, "rules")[-1].details[0]


def test_a_table_tells_which_templates_share_a_patient(cli, write_jsonl, tmp_path):
    texts = ("Vino [PATIENT Ana].", "Vuelve [PATIENT Ana].", "Ingresa [PATIENT Eva].")
    corpus = write_jsonl("notes.jsonl", (record(note(t, f"n{i}")) for i, t in enumerate(texts)))
    table, out = tmp_path / "patients.csv", tmp_path / "out"
    table.write_text("id,patient_id\nn0,a\nn1,a\nn2,b\n")
    flags = ("-a", "rules", "--vary", "writing", "--corpus", corpus, "--out", out)
    for more, templates in (((), 3), (("--groups", table), 2)):
        assert cli("probe", *flags, *more).status == 0
        assert da.read_result(out).settings["templates"] == templates
    assert "groups" in da.read_result(out).inputs
