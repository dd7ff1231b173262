import re
import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

import deid_audit as da
from deid_audit.redaction.word_lists import WordList
from tests.support.markup import note


def redacted(marked, name=None, **options):
    """Redact with an anonymizer that finds what is marked. `name` is the patient's."""
    found = note(marked)
    table = pd.DataFrame({"text": [found.text], "nombre": [name]})
    known = {"nombre": "patient_name"} if name else None
    return da.redact(table, lambda _: found.spans, column="text", known=known, **options)[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("en CAN MARTÍ y can marti.", "en X X y X X."),
        ("en Can\nMarti\u0301, Can-Martí", "en X\nX, X"),
        ("Can Martínez, el can, Decan Martí", "Can Martínez, el can, Decan Martí"),
        ("Pe\u00adña y Peñalba", "X y Peñalba"),
        ("Can Martí Sud, Can Martí Nord", "X X X, X X Nord"),
        ("Dr. Oró (a+b)", "X X (X)"),
    ],
)
def test_always_hide_takes_whole_words_whatever_their_case_and_accents(text, expected):
    entries = ["can martí", "Can Martí Sud", " PEÑA ", "Dr Oro", "a+b", "", "--", None]
    assert redacted(text, always_hide=entries) == expected


_PHRASES = st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=3).map(" ".join)


@given(st.lists(_PHRASES, min_size=1), st.lists(_PHRASES).map(" ".join))
def test_a_list_finds_what_a_pattern_for_each_entry_does(entries, text):
    expected = {
        match.span(1) for each in entries for match in re.finditer(rf"(?=\b({each})\b)", text)
    }
    assert list(WordList(entries, "always_hide").find(text)) == sorted(expected)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("con [N PARKINSON.]", "con PARKINSON."),
        ("[N Ana Parkinson, Ruiz]", "X Parkinson, X"),
        ("[N Parkinsoniano] [N Gil-Parkinson]", "X X-Parkinson"),
        ("[N Cruz Roja] y [N Cruz]", "Cruz Roja y X"),
        ("Sra. [N Cruz]. Roja la herida", "Sra. X. Roja la herida"),
        ("[N ana.parkinson@correo.es] [N www.parkinson.es]", "X X"),
        ("[N citas@hospital.es]", "citas@hospital.es"),
    ],
)
def test_a_never_hide_entry_uncovers_only_itself(marked, expected):
    assert redacted(marked, never_hide=["parkinson", "Cruz Roja", "citas@hospital.es"]) == expected


def test_what_must_be_hidden_beats_what_may_stay():
    marked = (
        "Paciente: [TERRITORIO Dolores Toledo], de [TERRITORIO Teruel], con [N Crohn] o [N Down]"
    )
    options = {"never_hide": ["Dolores", "Teruel", "Crohn", "Down"], "keep": "place"}
    result = redacted(marked, "Dolores Toledo", always_hide=["teruel", "down"], **options)
    assert result == "Paciente: X X, de X, con Crohn o X"


def test_a_word_of_the_patients_name_is_not_uncovered_where_the_matcher_passes_over_it():
    marked = "refiere [N dolores] en [TERRITORIO toledo]"
    options = {"never_hide": ["dolores"], "keep": "place"}
    assert redacted(marked, "Dolores Toledo", **options) == "refiere X en X"
    assert redacted(marked, "Ana Gil", **options) == "refiere dolores en toledo"


@pytest.mark.parametrize(
    ("marked", "keep", "expected", "doubt"),
    [
        ("[SEXO Mujer] de [AGE 45 años], [FECHAS ayer]", "Age, sex", "Mujer de 45 años, X", None),
        ("[FAMILIARES_SUJETO_ASISTENCIA madre]", ["kinship"], "madre", None),
        ("[FAMILIARES_SUJETO_ASISTENCIA madre Nuria]", ["kinship"], "X X", "FAMILIARES"),
        ("[ID_SUJETO_ASISTENCIA soltero] [ID_SUJETO_ASISTENCIA 773]", "trait", "soltero X", "ID_"),
        ("[LOCATION Chile], [LOCATION Mayor 5]", "place", "Chile, X X", "LOCATION"),
        ("[LOCATION Soria]", "address", "X", "LOCATION"),
        ("[LOCATION Soria]", ["address", "place"], "Soria", None),
        ("[PERSON Ana] [DOCTOR Gil]", "staff", "X Gil", "PERSON"),
        ("[PERSON Ana]", "patient_name", "X", "PERSON"),
        (
            "[SEXO M], [SEXO Olmedo], [AGE 7730412], [AGE 3 MESES]",
            "age sex",
            "M, X, X, 3 MESES",
            None,
        ),
        ("[ANOS 45]", "age", "X", "ANOS"),
    ],
)
def test_keep_leaves_a_kind_and_in_doubt_hides(marked, keep, expected, doubt, recwarn):
    assert redacted(marked, keep=keep) == expected
    assert [doubt in str(each.message) for each in recwarn] == ([True] if doubt else [])


def test_a_stated_kind_settles_a_label_and_another_span_still_hides():
    assert (
        redacted("[ANOS 45] [PER Gil]", keep="age,staff", kinds={"anos": "age", "PER": "staff"})
        == "45 Gil"
    )
    both = [lambda _: [(0, 7, "AGE")], lambda _: [(0, 2, "ID")]]
    assert da.redact(["45 años"], dict(zip("ab", both, strict=True)), keep="age") == ["X años"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keep": "edad"}, "--keep edad: not a kind; the kinds are patient_name"),
        ({"always_hide": [7]}, "expected words or a file"),
        ({"never_hide": "nowhere.txt"}, "nowhere.txt: cannot be read"),
        ({"known": {"nombre": "patient_name"}}, "columns of a DataFrame"),
    ],
)
def test_bad_settings(options, cause):
    with pytest.raises(da.InputError, match=cause):
        da.redact(["Ana"], "rules", **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_list_as_people_save_it(tmp_path, encoding, end):
    lines = ["Muñoz  ", "", "# vino", '"Can\u00a0Martí";', "#4411"]
    (tmp_path / "a.txt").write_bytes(end.join(lines).encode(encoding))
    text = unicodedata.normalize("NFD", "vino Muñoz de Can Martí, 4411")
    assert redacted(text, always_hide=tmp_path / "a.txt") == "vino X de X X, X"


def test_a_list_may_be_a_workbook_and_no_other_document(tmp_path):
    book = Workbook()
    for row in (["Muñoz"], [4411]):
        book.active.append(row)
    for name in ("a.xlsx", "a.docx"):
        book.save(tmp_path / name)
    (tmp_path / "a.rtf").write_text("{\\rtf1 Mu\\'f1oz}")
    assert redacted("Muñoz y 4411", always_hide=str(tmp_path / "a.xlsx")) == "X y X"
    for name in ("a.docx", "a.rtf"):
        with pytest.raises(da.InputError, match="is not plain text"):
            redacted("Muñoz", always_hide=tmp_path / name)


@pytest.mark.parametrize(
    ("content", "told"), [("\n# nada\n", "has no word"), ("Oró\nMuñoz, Gil", "Lines: 2$")]
)
def test_a_list_that_would_do_less_than_meant_is_told_without_its_words(tmp_path, content, told):
    (tmp_path / "a.txt").write_text(content)
    with pytest.warns(da.AuditWarning, match=told) as caught:
        redacted("Muñoz", always_hide=tmp_path / "a.txt")
    assert "Muñoz" not in str(caught[0].message)
