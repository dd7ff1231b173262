"""A user's annotated notes as the probe's templates."""

import unicodedata

import pytest

import deid_audit as da
from deid_audit.probing import ProbeSettings, prepare
from deid_audit.probing.corpus_templates import corpus_templates
from tests.support.markup import covered, note, record
from tests.support.probe_templates import rewritten, template


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        (
            "Nombre: [PATIENT Ana Eva].\nApellidos: [PATIENT Gil Paz].\nHoy [PATIENT Ana] tose.",
            "Nombre: Uxía.\nApellidos: Souto do Campo.\nHoy Uxía tose.",
        ),
        (
            "[PATIENT GIL PAZ, ANA]. La Sra. [PATIENT Gil] ([PATIENT A.G.P.]) ve a [DOCTOR Eva].",
            "SOUTO DO CAMPO, UXÍA. La Sra. Souto (U.S.D.) ve a Eva.",
        ),
        (
            "[NAME Ana Gil Paz] viene con [NAME Luis Gil Paz]. [NAME Ana] tose.",
            "Uxía Souto do Campo viene con Luis Gil Paz. Uxía tose.",
        ),
        (
            "Vino [PATIENT Dolores]. Dolores leves. Se cita a Dolores.",
            "Vino Uxía. Dolores leves. Se cita a Uxía.",
        ),
        (
            "DNI: [ID 12345678Z], [AGE 7 años], [PHONE 600111222]. Madre: [PHONE 600333444].",
            "RUT: 1-9, 40 años, 999. Madre: 600333444.",
        ),
        (
            unicodedata.normalize("NFD", "\ufeff😀 [PATIENT José Muñoz]\r\n[PATIENT Muñoz]"),
            "\ufeff😀 Uxía Souto do Campo\r\nSouto",
        ),
    ],
)
def test_every_mention_of_the_patient_changes_together(marked, expected):
    assert rewritten(template(marked), "female").text == expected


def test_other_gold_spans_keep_their_words():
    found = template("[FECHAS 1/2/20] [X Li] en [HOSPITAL La Paz]", {"X": "name"})
    result = rewritten(found, "male")
    assert covered(result.text, result.gold) == ["1/2/20", "Brais", "La Paz"]
    assert [span.label for span in result.gold] == ["FECHAS", "X", "HOSPITAL"]


def test_nested_spans_swap_the_name_once():
    spans = (da.Span(0, 12, "LINE"), da.Span(5, 12, "PATIENT"), da.Span(5, 8, "PATIENT"))
    (found,), _ = corpus_templates(da.Corpus([da.Note("a", "Vino Ana Gil.", spans)]), {})
    assert rewritten(found, "male").text == "Vino Brais Souto do Campo."


def test_words_that_mark_gender_follow_the_name_and_others_stay():
    found = template(
        "Datos del paciente. Doña [PATIENT Ana]. Sexo: [SEX M]. Es una [SEX mujer] fumadora. "
        "Fue dada de alta. La muestra fue remitida. Su madre, diabética, llama a la paciente."
    )
    assert rewritten(found, "male").text == (
        "Datos del paciente. Don Brais. Sexo: H. Es un varón fumador. "
        "Fue dado de alta. La muestra fue remitida. Su madre, diabética, llama al paciente."
    )


def test_a_note_keeps_its_sex_and_one_that_fits_one_sex_stays_out_of_name_sex():
    notes = [
        note("[PATIENT Ana] está embarazada.", "a", sex="mujer"),
        note("[PATIENT Luis] tose.", "b", sex="varón"),
    ]
    probes = prepare(ProbeSettings.checked(vary="name-origin,name-sex"), corpus=notes).probes
    origin = {(each.template, each.sex) for each in probes if each.factor == "name-origin"}
    assert origin == {("t1", "female"), ("t2", "male")}
    assert {each.template for each in probes if each.factor == "name-sex"} == {"t2"}


def test_a_patient_or_a_copied_note_gives_one_template():
    texts = ("[PATIENT Ana] tose.", "[PATIENT Ana] ríe.", "[PATIENT Eva] tose.", "Nada.")
    notes = [note(text, f"n{n}", "p" if n < 2 else None) for n, text in enumerate(texts)]
    templates, warnings = corpus_templates(da.Corpus(notes), {})
    assert len(templates) == 1
    assert "3 notes gave no template" in str(warnings[0])


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Historia [NHC 7730412].", "Historia 1-9."),
        ("MRN [MEDICALRECORD 7730412].", "MRN 1-9."),
        ("Número [SSN 7730412].", "Número 1-9."),
        ("[NHC 7730412], documento [DNI 12345678Z].", "7730412, documento 1-9."),
        ("Vive en [DOMICILIO Mayor 3].", "Vive en Prat 1."),
        ("Vive en [LOC Soria], [CONTACT ana3@example.org].", "Vive en Soria, ana3@example.org."),
    ],
)
def test_any_label_that_surely_marks_a_value_fills_its_slot(marked, expected):
    found = template(f"[PATIENT Ana]. {marked}")
    assert rewritten(found, "female").text == f"Uxía. {expected}"


def test_a_label_for_gender_gives_the_sex_and_follows_the_name():
    found = template("[PATIENT Ana], 40 a., ¿[GENERO femenino]?")
    assert (found.sex, rewritten(found, "male").text) == ("female", "Brais, 40 a., ¿masculino?")


def test_unknown_labels_say_how_to_map_them():
    with pytest.raises(da.InputError, match=r"--slot LABEL=name\. Its labels are: QUIEN"):
        template("[QUIEN Ana] tose.")


def test_nothing_of_the_notes_reaches_the_results(cli, write_jsonl, tmp_path):
    notes = [note(f"[PATIENT Xqana Xqgil] sufre xqtos {n}.", f"xq{n}") for n in range(12)]
    corpus = write_jsonl("notes.jsonl", map(record, notes))
    run = cli("probe", "-a", "rules", "--corpus", corpus, "--out", tmp_path / "out")
    results = [file.read_text(encoding="utf-8") for file in (tmp_path / "out").iterdir()]
    assert run.status == 0
    assert "age-form: no template" in run.err
    assert "xq" not in "".join([*results, run.out, run.err]).lower()


def test_no_meddocan_patient_keeps_a_name(shared_data):
    corpus = da.read_corpus(shared_data / "meddocan" / "dev")
    templates, _ = corpus_templates(corpus, {})
    assert len(templates) == len(corpus)
    for found in templates:
        result = rewritten(found, found.sex or "male")
        names = [span for span in result.gold if span.label == "NOMBRE_SUJETO_ASISTENCIA"]
        words = " ".join(covered(result.text, names)).title().replace(",", "").split()
        assert set(words) <= {"Uxía", "Brais", "Souto", "Do", "Campo"}
