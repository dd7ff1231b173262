"""Tagging a repaired copy of damaged text, and mapping the spans back."""

import json
import quopri
import re
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import deid_audit as da
from deid_audit import Note, Span
from deid_audit.core import token_bounds
from deid_audit.probing.damage import DAMAGES
from deid_audit.repair import repair, repaired_note

NAME = "Ángela Muñoz Rodríguez"
FRAME = "Acude a consulta {} por dolor abdominal."
entities, mojibake = DAMAGES["html-entities"], DAMAGES["mojibake"]
WAYS = {
    **DAMAGES,
    "numeric entities": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    "entities twice": lambda text: entities(text).replace("&", "&amp;"),
    "entities without semicolons": lambda text: entities(text).replace(";", ""),
    "entities of mojibake": lambda text: entities(mojibake(text)),
    "RTF numbers": lambda text: re.sub("[^ -~]", lambda c: f"\\u{ord(c[0])}?", text),
    "JSON": lambda text: json.dumps(text)[1:-1],
    "JSON twice": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "Python bytes": lambda text: repr(text.encode())[2:-1],
    "percent": lambda text: quote(text, safe=" "),
    "percent, Latin-1": lambda text: quote(text, safe=" ", encoding="latin-1"),
    "quoted-printable": lambda text: quopri.encodestring(text.encode()).decode(),
    "quoted-printable, Latin-1": lambda text: quopri.encodestring(text.encode("latin-1")).decode(),
    "Latin-1 mojibake": lambda text: text.encode().decode("latin-1"),
    "Mac mojibake": lambda text: text.encode().decode("mac_roman"),
    "DOS mojibake": lambda text: text.encode().decode("cp850"),
    "mojibake twice": lambda text: mojibake(mojibake(text)),
    "mojibake, bytes dropped": lambda text: re.sub("[\xad\x81]", "", mojibake(text)),
    "mojibake, bytes replaced": lambda text: text.encode().decode("cp1252", "replace"),
    "mojibake, hyphen shown": lambda text: mojibake(text).replace("\xad", "-"),
    "cp850 as Windows": lambda text: text.encode("cp850").decode("cp1252"),
    "Windows as cp850": lambda text: text.encode("cp1252").decode("cp850"),
    "Windows as Mac": lambda text: text.encode("cp1252").decode("mac_roman"),
    "Windows as cp437": lambda text: text.encode("cp1252").decode("cp437"),
    "glyph numbers": lambda text: re.sub("[^ -~]", lambda c: f"(cid:{ord(c[0])})", text),
    "RTF as pandoc writes it": lambda text: re.sub("[^ -~]", lambda c: f"\\u{ord(c[0])} ?", text),
    "two signs a letter": lambda text: text.encode().decode("ascii", "replace"),
    "question marks": lambda text: text.encode("ascii", "replace").decode(),
    "two question marks": lambda text: re.sub("[^ -~]", "??", text),
}


@pytest.fixture(scope="module")
def builtin():
    return da.load_anonymizer("builtin")


@pytest.mark.parametrize("way", WAYS)
def test_a_damaged_name_is_restored_and_hidden_whole(way, builtin):
    text = FRAME.format(WAYS[way](NAME))
    assert repair(text).text == FRAME.format(NAME)
    (spans,) = builtin.predict([text])
    assert FRAME.format("") == text[: spans[0].start] + text[spans[-1].end :]
    assert da.redact([text], builtin) == [FRAME.format("X X X")]


@pytest.mark.parametrize(
    ("damaged", "meant"),
    [
        ("RA&UACUTE;L&NBSP;PE&NTILDE;A, MAR&#237;A", "RAÚL\xa0PEÑA, MARÍA"),
        (mojibake("Raúl Peña Díaz, nº 3").lower(), "raúl peña díaz, nº 3"),
        (mojibake("Raúl Peña Díaz").upper(), "RAÚL PEÑA DÍAZ"),
        (mojibake("Raúl Muñoz").title(), "Raúl Muñoz"),
        (mojibake("Ștefan Łoś – “bien”"), "Ștefan Łoś – “bien”"),
        (mojibake("Иван Nguyễn"), "Иван Nguyễn"),
        ("MARÃA y AdriÃ  Puig", "MARÍA y Adrià Puig"),
        ("Jos? Ib??ez, n? 4. ?Fiebre?", "José Ibáñez, nº 4. ?Fiebre?"),
        ("Mar¿a MU#OZ", "María MUÑOZ"),
        ("Zuba\ufffdiga", "Zubañiga"),
        ("Iba´n˜ez, Jos´ e, Rau´l, Garci ́a, 3 an ̃ os", "Ibáñez, José, Raúl, García, 3 años"),
        ("Gon\u0303 i, MUN\u0303 OZ, la n\u0303 es", "Goñi, MUÑOZ, la n\u0303 es"),
        ("nin˜o del ¨Ana Gil¨ en casa, Mu¨ller", "niño del ¨Ana Gil¨ en casa, Müller"),
        ("L U I S  G I L".replace(" ", "\xa0") + " y 3\xa0mg", "LUIS GIL y 3\xa0mg"),
        ("Jose´ Ruiz d´Urgell", "José Ruiz d´Urgell"),
        ("Soﬁa Ｒｕｉｚ", "Sofia Ruiz"),
        ("Ro\xadsa\u200brio Be\xad\nlmonte", "Rosario Belmonte"),
        ("Marcel·lí y MARCEL•LÍ", "Marcellí y MARCELLÍ"),
        ("Avisa a L U I S  G I L y a su hijo", "Avisa a LUIS GIL y a su hijo"),
        ("G I L - P A Z ,  A N A; S C H M I D T; L I  W E I", "GIL-PAZ, ANA; SCHMIDT; LI WEI"),
        ("N´ u˜ nez Ib´ a˜ nez", "Núñez Ibáñez"),
        ("MartÃ nez RÃOS, %C1ngel, Jos\\u233e", "Martínez RÍOS, Ángel, José"),
        ("P e d r o   d e   L e ó n", "Pedro de León"),
        ("Villa-\r\n  nueva, MORE-\nNO, Gutié- rrez", "Villanueva, MORENO, Gutiérrez"),
        ("<p>Ma<b>ri</b>na<br/>Gil</p>", "\nMarina\nGil\n"),
        (r"Ana\nGil\t12\/03\/2020 O\'Neill", "Ana\nGil\t12/03/2020 O'Neill"),
        (r"{\rtf1{\fonttbl{\f0 Times New Roman;}}\f0 Pe{\b\u241\'f1}a\tab Gil}", "Peña\tGil"),
        (r"{\rtf1\uc0 Pe\u241 a{\info{\author Eva}{\operator Gil}}}", "Peña\nEva\n\nGil\n"),
        (r"{\\rtf1 Pe\\'f1a\\par}", "Peña\n"),
        (r"{\\rtf1 Hijo:\\par\r\nLuis Gil}", "Hijo:\n\r\nLuis Gil"),
        (r"{\rtf1{\info{\author Eva}}Ana\tabGil}", "\nEva\nAna\tGil"),
        (r"{\rtf1 Gar{\*\bkmkstart _GoBack}{\*\bkmkend _GoBack}c\'eda}", "García"),
        (
            "{\\rtf1{\\fonttbl}Fern\r\nando GAR{\\loch\nCES} 12\n34 y\nEva}",
            "Fernando GARCES 1234 y\nEva",
        ),
        ('<td nowrap id="c1">Pe<a name="_GoBack"></a><!-- -->ña<br clear=all>', "\tPeña\n"),
        ('<style>p{font-family:"Georgia"}</style><st1:PersonName w:st="on">Eva', "Eva"),
        ("Jos\ufffd A\ufffd\ufffdn", "José Añón"),
        ("Ș T E F A N  R U S U, Carr´ e", "ȘTEFAN RUSU, Carré"),
        ("Ana%20Gil%2C%20ver%20www.a.es%20Pe%C3%B1a", "Ana Gil, ver www.a.es Peña"),
        ("Pe=C3=\n=B1a, PCR=13", "Peña, PCR=13"),
        ("Pe<U+00F1>a_x000D_ Pe<f1>a Pe\\303\\261a", "Peña\r Peña Peña"),
    ],
)
def test_other_damage_is_undone(damaged, meant):
    assert repair(damaged).text == meant


CLEAN = """\ufeffP A C, 3 x 4, A B C D E, hepatitis B y C y VIH, M G F C, T A C  R M N.
50%25, 7%Ca, 20%de. nitritos-
leucocitos+
¿dolor? ¿Fiebre?no. Tos?si. Anemia? <5 & >2, Smith&Nephew; I+D&notas; pH=7E, ritmo=FA, TA=110/70.
Vall d´Hebron, l´Olla, O´Brien, 1´5 mg, ¨Pedro Kourí¨, x10^9, ~3 cm, C\\Mayor, c\\nueva s\\n.
12\\03\\2020, C:\\temp\\nuria. João Guimarães, SÃO PAULO, irmã», «ACUDIÓ», «aquí»… Paraŀlel, ±2.
ASA III-
ESTUDIO. VIH-
VHC-
Pérez-
Bustamante, intra- y extrahepática. Hola¡qué tal! 4 ¥ 3, 3\xa0mg, Sr.\xa0Gil, pieza #13, Jose\u0301.
https://example.org/Ana%20Pe%C3%B1a <a title="Ana Gil"> <paciente>
<p id="nhc4455667"> <span data-name="ana"> <!-- Ana Gil --> <b y c> <Ana>"""


def test_clean_text_is_left_as_it_is():
    corpora = Path(__file__).parents[2] / "corpora"
    notes = [
        *da.read_corpus(corpora / "sample"),
        *da.read_corpus(corpora / "freetext/tuning.jsonl"),
    ]
    for text in (CLEAN, *CLEAN.splitlines(), *(note.text for note in notes)):
        assert repair(text).text == text


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("Nombre: <b>Luc&iacute;a</b> Pe<i>&ntilde;a</i>.", "Nombre: <b>X</b> X<i>X</i>."),
        (r"{\rtf1 Nombre:\tab\'c1ngel Gil\par}", r"{\rtf1 Nombre:\tab X X\par}"),
        (r"Nombre:\n\u00c1ngel Gil", r"Nombre:\nX X"),
        (
            r"{\rtf1{\fonttbl{\f0 Lucida Sans;}}Nombre: {\b Luc\'eda} Pe\u241?a\par Sin fiebre.}",
            r"{\rtf1{\fonttbl{\f0 Lucida Sans;}}Nombre: {\b X} X\par Sin fiebre.}",
        ),
    ],
)
def test_markup_stays_in_the_redacted_copy(text, redacted, builtin):
    assert da.redact([text], builtin) == [redacted]


def test_a_broken_table_of_rtf_does_not_swallow_the_note():
    assert "Eva Gil" in repair(r"{\rtf1{\fonttbl{\f0 Arial;} Eva Gil}").text


def test_rules_read_the_repaired_text():
    text = r"Correo: bego&ntilde;a&#64;example.org, 612&#32;345&#32;678, 12\/03\/2020."
    assert da.redact([text], "rules") == ["Correo: X, X, X."]


def test_gold_spans_move_with_a_repaired_note():
    text = "<b>Dra. Pe&ntilde;a</b>, Le\xadón"
    spans = [Span(8, 19, "NAME"), Span(25, 30, "PLACE"), Span(0, 3, "TAG")]
    note = repaired_note(Note("1", text, spans, gold="partial"))
    assert [note.text[span.start : span.end] for span in note.spans] == ["Peña", "León"]
    assert note.gold == "partial"


PARTS = st.sampled_from(
    [
        *("Nombre: ", "Ana", "Gil", "Mar", "ez", " ", " ", "\n", "-", "12", "03", "e", "R u i z"),
        *("&iacute;", "&nbsp;", "&#47;", "&#39;", "&amp;", "<b>", "</b>", "<br>", "%20", "%C3%B1"),
        *(r"\'f1", r"\u237?", r"\par ", r"\b0 ", "{", "}", r"\n", r"\u00e1", "=C3=A9", "=\n"),
        *("Ã", "±", "\xad", "ã", "\ufffd", "?", "¿", "´", "˜", "ı", "\u0301", "ﬁ", "l·l", "¤", "İ"),
    ]
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(PARTS, max_size=14).map("".join), st.sampled_from([0.001, 0.3, 0.9]))
def test_a_threshold_hides_exactly_the_original_tokens_that_reach_it(builtin, text, threshold):
    (plain,) = builtin.score(["1"], [text])
    builtin.threshold = threshold
    try:
        (scored,) = builtin.score(["1"], [text])
    finally:
        builtin.threshold = None
    hidden = np.zeros(len(text), bool)
    for span in scored.spans:
        assert 0 <= span.start < span.end <= len(text)
        assert not hidden[span.start : span.end].any()
        hidden[span.start : span.end] = True
    touched = [hidden[start:end].any() for start, end in zip(*token_bounds(text), strict=True)]
    assert touched == list(plain.probabilities >= threshold)
