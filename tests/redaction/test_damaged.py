"""Known identifiers and word lists in notes that an export damaged."""

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.probing.damage import DAMAGES

NAMES = ["María Núñez Ibáñez", "John Smith Brown", "Íñigo Peña Gómez"]
KNOWN = {"nombre": "patient_name"}
each_damage = pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)


def nothing(text):
    return []


def export(damage, in_register=str):
    texts = [damage(f"Acude {name} un día.") for name in NAMES]
    return pd.DataFrame({"text": texts, "nombre": list(map(in_register, NAMES))})


@each_damage
@pytest.mark.parametrize("is_register_damaged", [False, True])
def test_known_names_are_marked_and_hidden_whole(damage, is_register_damaged):
    table = export(damage, damage if is_register_damaged else str)
    corpus = da.read_corpus(table, column="text", known=KNOWN)
    assert list(corpus.mentions({"patient_name"})) == [[damage(name)] for name in NAMES]
    hidden = da.redact(table, nothing, column="text", known=KNOWN)
    assert hidden == [damage("Acude X X X un día.")] * 3


@pytest.mark.parametrize("sign", "\ufffd?")
def test_the_register_supplies_letters_that_cannot_be_guessed(sign):
    name = "Zo_ Fu__ S_".replace("_", sign)
    table = pd.DataFrame({"text": [f"Acude {name} hoy."], "nombre": ["ZOE FUÑE SA"]})
    corpus = da.read_corpus(table, column="text", known=KNOWN)
    assert list(corpus.mentions({"patient_name"})) == [[name]]


def test_an_audit_finds_patients_with_damaged_accents_exposed():
    table = export(DAMAGES["mojibake"]).assign(sex="F")
    corpus = da.read_corpus(table, column="text", known=KNOWN)
    exposure = da.audit(corpus, nothing, by="sex").exposure
    assert set(exposure.query("kind == 'patient_name'")["patients_exposed"]) == {3}


def test_a_name_that_stays_in_another_column_is_told(cli, tmp_path):
    path = tmp_path / "export.csv"
    path.write_text("text,otra\nPaciente: Eva N&uacute;&ntilde;ez,Núñez\n", "utf-8")
    assert "otra (1 time)" in cli("redact", path, "--out", tmp_path / "copy.csv").err


def test_annotated_names_are_not_marked_again():
    text = "Acude Eva Pe&ntilde;a. La Sra. Pe&ntilde;a mejora."
    spans = [{"start": 6, "end": 21, "label": "NAME"}]
    notes = [{"id": "n1", "text": text, "spans": spans, "nombre": "Eva Peña"}]
    with pytest.warns(da.AuditWarning, match="1 "):
        (note,) = da.read_corpus(notes, known=KNOWN)
    assert note.spans == (da.Span(6, 21, "NAME"), da.Span(31, 42, "patient_name"))


@each_damage
def test_word_lists_see_through_damage(damage):
    def everything(text):
        return [(0, len(text), "NAME")]

    text = damage("José, síndrome de Sjögren, Ángel")
    assert da.redact([text], nothing, always_hide=["jose", "Ángel"]) == [
        damage("X, síndrome de Sjögren, X")
    ]
    assert da.redact([text], everything, never_hide=["síndrome de Sjögren"]) == [
        damage("X, síndrome de Sjögren, X")
    ]


@each_damage
def test_a_column_that_is_found_only_through_damage_gets_no_warning(damage):
    table = pd.DataFrame({"text": [damage("Acude Íñigo Peña.")], "nombre": ["Íñigo Peña"]})
    corpus = da.read_corpus(table, column="text", known=KNOWN)
    assert "known_never_found" not in [notice.code for notice in corpus.notices]
