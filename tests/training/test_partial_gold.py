"""Training on notes that mark only some identifiers."""

import json
import re
import warnings
from dataclasses import replace

import numpy as np
import pytest

import deid_audit as da
from deid_audit.anonymizers import Scored
from deid_audit.core import as_notice, token_bounds
from deid_audit.identifiers import MEDDOCAN_LABELS
from deid_audit.training.completion import completed
from deid_audit.training.dev_scores import Dev
from deid_audit.training.label_scheme import counterparts
from deid_audit.training.partial_gold import Part
from tests.support.markup import covered, note, record
from tests.support.tiny_models import easy_notes

MEDDOCAN = tuple(sorted(MEDDOCAN_LABELS))
PATIENT, STAFF = "NOMBRE_SUJETO_ASISTENCIA", "NOMBRE_PERSONAL_SANITARIO"
KIN = "FAMILIARES_SUJETO_ASISTENCIA"


class Scripted:
    """A teacher that finds the spans of one marked note, and is in doubt about some words."""

    labels = MEDDOCAN

    def __init__(self, marked, doubts=()):
        self.note, self.doubts = note(marked), doubts

    def score(self, ids, texts):
        assert texts == [self.note.text]
        probabilities = [
            0.6
            if self.note.text[start:end] in self.doubts
            else float(any(span.start <= start < span.end for span in self.note.spans))
            for start, end in zip(*token_bounds(self.note.text), strict=True)
        ]
        return [Scored(list(self.note.spans), np.array(probabilities))]


def completes(own, found, doubts=(), **options):
    return completed([note(own)], Scripted(found, doubts), **options)


def only(labels, notes):
    return [
        replace(each, spans=[span for span in each.spans if span.label in labels]) for each in notes
    ]


def trained(*arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        manifest = da.train(*arguments, **options)
    return manifest, [as_notice(each.message).code for each in caught]


@pytest.mark.parametrize(
    ("own", "found", "expected"),
    [
        ("[NAME Li] vino ayer", "Li vino [FECHAS ayer]", f"[{PATIENT} Li] vino [FECHAS ayer]"),
        ("Dr. [NAME Li]", f"Dr. [{STAFF} Li]", f"Dr. [{STAFF} Li]"),
        ("[NAME Soria]", "[TERRITORIO Soria]", f"[{PATIENT} Soria]"),
        ("[NAME Ana] Ruiz vino", f"[{PATIENT} Ana Ruiz] vino", f"[{PATIENT} Ana Ruiz] vino"),
        ("CHU ([CITY Lugo])", "[HOSPITAL CHU (Lugo)]", "[HOSPITAL CHU] ([TERRITORIO Lugo])"),
        ("en [SALA Roble]", "en Roble", "en [SALA Roble]"),
    ],
)
def test_own_spans_win_in_the_teachers_labels_and_the_teacher_fills_the_rest(own, found, expected):
    assert completes(own, found) == [note(expected)]


def test_a_sentence_in_doubt_is_left_out_unless_it_has_a_span_of_its_own():
    own = "Sigue estable. Visto en Arce en mayo.\nVino [NAME Li] de Olmo.\nAlta en junio."
    found = (
        "Sigue estable. Visto en Arce en [FECHAS mayo].\nVino Li de Olmo.\nAlta en [FECHAS junio]."
    )
    expected = f"Sigue estable. \nVino [{PATIENT} Li] de Olmo.\nAlta en [FECHAS junio]."
    assert completes(own, found, ["Arce", "Olmo"]) == [note(expected)]
    assert completes("Visto en Arce.", "Visto en Arce.", ["Arce"]) == []


def test_a_corpus_that_is_whole_for_a_kind_refutes_the_teacher_in_that_kind_alone():
    own = "Test de Romberg con su madre.\nVino [NAME Li]."
    found = f"Test de [{STAFF} Romberg] con su [{KIN} madre].\nVino Li."
    (whole,) = completes(own, found, ["Romberg"], whole_for=["NAME"])
    assert covered(whole.text, whole.spans) == ["madre", "Li"]
    (patients_only,) = completes(own, found, whole_for=["patient_name"])
    assert covered(patients_only.text, patients_only.spans) == ["Romberg", "madre", "Li"]


@pytest.mark.parametrize(
    ("label", "closest", "also"),
    [
        ("patient_name", PATIENT, PATIENT),
        ("relative_name", KIN, KIN),
        ("id_number", "ID_SUJETO_ASISTENCIA", "ID_ASEGURAMIENTO"),
        ("contact", "NUMERO_TELEFONO", "CORREO_ELECTRONICO"),
        ("place", "TERRITORIO", "PAIS"),
        ("facility", "HOSPITAL", "CENTRO_SALUD"),
        ("staff", STAFF, "ID_TITULACION_PERSONAL_SANITARIO"),
        ("trait", "OTROS_SUJETO_ASISTENCIA", "OTROS_SUJETO_ASISTENCIA"),
        ("LOC", "TERRITORIO", "CALLE"),
        ("Profesión", "PROFESION", "PROFESION"),
    ],
)
def test_a_label_has_the_counterparts_of_its_kind(label, closest, also):
    found = counterparts(label, MEDDOCAN)
    assert found[0] == closest
    assert also in found


@pytest.mark.parametrize(
    ("own", "elsewhere", "is_partial"),
    [
        (["PROFESION", "SITUACION_LABORAL", "ACTIVIDAD"], MEDDOCAN, True),
        ([PATIENT, STAFF, "NOMBRE_FAMILIAR", "FECHAS"], MEDDOCAN, True),
        (["NAME"], ["PROFESION"], True),
        (["NAME", "DATE"], [PATIENT, "FECHAS"], False),
        (["PER", "LOC", "ORG", "MISC"], MEDDOCAN, True),
        (["NAME", "DATE", "ID"], ["NAME", "DATE", "ID", "AGE", "PHONE"], False),
        (["NAME", "DATE", "ID", "AGE", "PHONE", "CITY"], MEDDOCAN, False),
        (["PHI"], MEDDOCAN, False),
        ([], MEDDOCAN, False),
    ],
)
def test_a_corpus_of_few_kinds_is_partial_beside_one_that_has_others(own, elsewhere, is_partial):
    corpus = da.Corpus([note("Vino " + " ".join(f"[{label} x]" for label in own))])
    assert Part.of(corpus, elsewhere).is_partial == is_partial


def test_a_corpus_of_one_kind_does_not_teach_that_the_others_are_plain(tmp_path):
    jobs = [
        replace(each, text=f"{each.text}\nEs albañil.", spans=[job])
        for each in easy_notes(40, "j")
        for job in [da.Span(len(each.text) + 4, len(each.text) + 11, "PROFESION")]
    ]
    manifest, said = trained([easy_notes(10), jobs], tmp_path, updates=60)
    text = "Ana Ruiz vino hoy.\nsin fiebre.\nNHC:4821 desde Lugo.\nEs albañil."
    found = da.load_anonymizer(tmp_path).predict([text])[0]
    assert covered(text, found) == ["Ana Ruiz", "4821", "Lugo", "albañil"]
    assert said == ["few_kinds_completed"]
    (corpus,) = manifest["completion"]["corpora"]
    assert (corpus["whole_for"], corpus["spans_added"]) == (["PROFESION"], 120)
    assert {path.name for path in tmp_path.iterdir()} == {
        *manifest["files"],
        "deid-audit-model.json",
    }


def test_known_identifiers_alone_are_completed_by_builtin_and_stay_out_of_sight(cli, tmp_path):
    names = ["Ainhoa Quiroga", "Mamadou Diallo", "Wei Zhang", "Ionela Popescu"]
    rows = [f"{name},Paciente: {name}. Fecha de ingreso: 12/03/2021." for name in names]
    export, out = tmp_path / "export.csv", tmp_path / "model"
    export.write_text("\n".join(["nombre,text", *rows]), encoding="utf-8")
    flags = ("--known", "nombre=patient_name", "--model", "spacy", "--epochs", 1)
    run = cli("train", export, *flags, "--out", out)
    said = " ".join(run.err.split())
    assert "the tagger 'builtin' marked the others" in said
    assert f"patient_name → {PATIENT}" in said
    assert "Share hidden of the spans marked in 1 dev note" in run.out
    stored = (out / "deid-audit-model.json").read_text()
    assert json.loads(stored)["labels"] == ["FECHAS", PATIENT]
    assert not re.search(
        "|".join(["F1", "dev_f1", *" ".join(names).split()]), said + run.out + stored
    )


def test_a_dev_corpus_of_one_kind_gets_the_f1_of_that_kind(cli, write_jsonl, tmp_path):
    notes = write_jsonl("notes.jsonl", map(record, easy_notes(10)))
    dev = write_jsonl("dev.jsonl", map(record, only(["NAME"], easy_notes(4, "d"))))
    run = cli("train", notes, "--dev", dev, "--updates", 40, "--out", tmp_path / "model")
    assert "Typed F1 of NAME on 4 dev notes: 1.000" in run.out


@pytest.mark.parametrize(
    ("gold", "found", "f1"),
    [
        ("partial", f"[{PATIENT} Li] con [{STAFF} Romberg] [FECHAS ayer]", 1),
        ("partial", f"Li con [{STAFF} Romberg] [FECHAS ayer]", 0),
        ("whole", f"[{PATIENT} Li] con Romberg [FECHAS ayer]", 1),
        ("whole", f"[{PATIENT} Li] con [{STAFF} Romberg] [FECHAS ayer]", 2 / 3),
    ],
)
def test_what_dev_notes_could_not_have_marked_is_no_mistake(gold, found, f1):
    part = Part.of(da.Corpus([note("[NAME Li] con Romberg ayer")], gold=gold), MEDDOCAN)
    assert Dev([part], [part], MEDDOCAN).f1(lambda _: [list(note(found).spans)]) == f1
