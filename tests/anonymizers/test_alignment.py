import html.entities
import json
import quopri
import re
import textwrap
import unicodedata
from contextlib import suppress
from itertools import combinations, groupby, pairwise
from unittest.mock import patch
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.redaction_styles import STYLES
from deid_audit import Span
from deid_audit.anonymizers.alignment import matching, remains, scoring
from deid_audit.anonymizers.alignment.fidelity import MisfitError
from deid_audit.anonymizers.alignment.recovery import recover
from deid_audit.anonymizers.alignment.units import Units, spelled_words
from deid_audit.core import folded, is_token_character, token_bounds
from tests.support.markup import covered, note

PROSE = (
    "Acude a urgencias por dolor abdominal intenso, fiebre alta y vómitos durante cuatro horas. "
    "Niega alergias conocidas y refiere haber tomado paracetamol, sin ninguna mejoría.\n"
)
PARAPHRASE = (
    "Consulta porque desde esta tarde le duele mucho la tripa, con calentura y náuseas. "
    "No es alérgico a nada, y un analgésico no le alivió.\n"
)
NOTE = note(
    "Nombre: [NOMBRE José Muñoz].\nDomicilio: [CALLE Calle Mayor, 23]. NHC:[ID 2569870]\n"
    f"Varón de [EDAD 53 años] del [HOSPITAL Hospital La Paz]. {PROSE}"
    "Firmado: Dra. [NOMBRE Ana de la Peña]. Correo: [CORREO apena@salud.es]\n"
)
MARKING = ["X", "XXXX", "***", "[NOMBRE]", "redact mask", "redact label"]
RESAVED = {
    "upper": str.upper,
    "lower": str.lower,
    "NFD": lambda text: unicodedata.normalize("NFD", text),
    "no accents": lambda text: (
        unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()
    ),
    "CRLF and BOM": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "one line": lambda text: " ".join(text.split()),
    "wrapped": lambda text: textwrap.fill(text, 17),
    "tokenized": lambda text: re.sub(r"([.,:@])", r" \1 ", text),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "UTF-8 read as Latin-1": lambda text: text.encode().decode("latin-1"),
    "HTML entities": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
}


def accents_as(spell):
    return lambda text: re.sub("[À-ÿ]", lambda accent: spell(ord(accent[0])), text)


ESCAPED = {
    "JSON": lambda text: json.dumps(text)[1:-1],
    "JSON twice": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "JSON of NFD": lambda text: json.dumps(unicodedata.normalize("NFD", text))[1:-1],
    "JSON of mojibake": lambda text: json.dumps(text.encode().decode("latin-1"))[1:-1],
    "Python's ascii": lambda text: ascii(text)[1:-1],
    "Python's bytes": lambda text: repr(text.encode())[2:-1],
    "Unicode names": lambda text: text.encode("ascii", "namereplace").decode(),
    "octal": lambda text: "".join(chr(b) if b < 128 else f"\\{b:o}" for b in text.encode()),
    "JavaScript": accents_as(lambda code: f"\\u{{{code:x}}}"),
    "R": accents_as(lambda code: f"<U+{code:04X}>"),
    "R's bytes": accents_as(lambda code: f"<{code:x}>"),
    "Excel": accents_as(lambda code: f"_x{code:04X}_"),
    "named entities": accents_as(lambda code: f"&{html.entities.codepoint2name[code]};"),
    "entities twice": accents_as(lambda code: f"&amp;#x{code:X};"),
    "percent": quote,
    "form in Latin-1": lambda text: quote_plus(text, encoding="latin-1", errors="replace"),
    "quoted-printable": lambda text: quopri.encodestring(text.encode()).decode(),
    "RTF bytes": lambda text: accents_as(lambda c: f"\\'{c:x}")(text).replace("\n", "\\par "),
    "RTF characters": accents_as(lambda code: f"\\u{code}?"),
    "RTF with both": accents_as(lambda code: f"\\u{code}\\'{code:x}"),
    "UTF-7": accents_as(lambda code: chr(code).encode("utf-7").decode()),
    "UTF-8 read as Mac": lambda text: text.encode().decode("mac_roman"),
    "UTF-8 read as DOS": lambda text: text.encode().decode("cp850"),
    "UTF-8 misread twice": lambda text: text.encode().decode("latin-1").encode().decode("latin-1"),
    "DOS read as Latin-1": accents_as(lambda code: chr(code).encode("cp850").decode("latin-1")),
    "Windows read as Mac": accents_as(lambda code: bytes([code]).decode("mac_roman")),
    "soft hyphens": lambda text: re.sub("(?<=[a-z][aeiou])(?=[b-zñ][aeiouí])", "\u00ad", text),
}
RESAVED |= ESCAPED


def hidden(original, anonymized):
    return covered(original, recover(original, anonymized).spans)


def hidden_letters(text, spans):
    return {i for span in spans for i in range(span.start, span.end) if text[i].isalnum()}


@pytest.mark.parametrize("style", [*MARKING, "deleted", "made-up"])
@pytest.mark.parametrize("resave", [str, *RESAVED.values()], ids=["as it is", *RESAVED])
def test_each_style_gives_back_what_was_hidden_however_it_was_saved(style, resave):
    found = recover(NOTE.text, resave(STYLES[style](NOTE.text, NOTE.spans))).spans
    assert hidden_letters(NOTE.text, found) == hidden_letters(NOTE.text, NOTE.spans)


@pytest.mark.parametrize(
    "resave", [*RESAVED.values(), " ".join, lambda text: "".join(text.split())]
)
def test_another_form_of_the_same_text_hides_nothing(resave):
    assert hidden(NOTE.text, resave(NOTE.text)) == []
    assert hidden(unicodedata.normalize("NFD", NOTE.text), resave(NOTE.text)) == []


@pytest.mark.parametrize("escape", ESCAPED.values(), ids=ESCAPED)
def test_an_escaped_word_stays_visible_in_a_short_note(escape):
    text = "Vino Íñigo Muñoz con José.\nÁvila, 3 años."
    assert hidden(text, escape(text)) == []
    assert hidden(text, escape(text.replace("Muñoz", "[NOMBRE]"))) == ["Muñoz"]
    assert hidden(text, escape(text.replace("Muñoz", "Muñ***"))) == ["oz"]


@pytest.mark.parametrize(
    ("original", "written", "gone"),
    [
        ("Jos&eacute; Mu&ntilde;oz, Ana", "José Muñoz, [NOMBRE]", ["Ana"]),
        ("JosÃ© MuÃ±oz, Ana", "José Muñoz, [NOMBRE]", ["Ana"]),
        ("pH=20, José, Ana", "pH=3D20,=20Jos=C3=A9,=20***", ["Ana"]),
        ("NHC =41234, Ana", "NHC =41***, ***", ["234", "Ana"]),
        ("edad=53, C:\\notas", "edad=41, C:\\notas", ["53"]),
    ],
)
def test_what_looks_like_an_escape_in_the_original(original, written, gone):
    assert hidden(f"Vino con {original} ayer.", f"Vino con {written} ayer.") == gone


@pytest.mark.parametrize(
    ("original", "written", "gone"),
    [
        ("García", "GarXXX", ["cía"]),
        ("García", "Garxxx", ["cía"]),
        ("García", "G*****", ["arcía"]),
        ("García", "G****a", ["arcí"]),
        ("García", "XXrcXX", ["Ga", "ía"]),
        ("García", "Gar[NOMBRE]", ["cía"]),
        ("García", "Gar", ["cía"]),
        ("García", "GarLópez", ["cía"]),
        ("Garci\u0301a", "GarcíX", ["a"]),
        ("Ana García", "A. G.", ["na", "arcía"]),
        ("12345678Z", "*****678Z", ["12345"]),
        ("28035", "28000", ["035"]),
        ("NHC12345", "NHCXXXXX", ["12345"]),
        ("Canaria. España", "nariaña", ["Ca", "Espa"]),
        ("Franco. NHC", ". NC", ["Franco", "H"]),
        ("Francisco Gil", "FNorberto Sanz", ["rancisco Gil"]),
        ("02400", "Juan Pérez00", ["024"]),
        ("MartínezNºCol", "Eva SanzNºCol", ["Martínez"]),
        ("Müller", "Mueller", []),
        ("Muñoz", "Mu?oz", ["ñ"]),
        ("Ana García", "García, Ana", []),
        ("17/06/2016", "2016-06-17", []),
        ("Pedro", "[PEDRO]", []),
        ("Pedro", "<NOMBRE>Pedro</NOMBRE>", []),
        ("Pedro Ruiz", "[NOMBRE: Pedro Ruiz]", []),
        ("Pedro Ruiz", "[NOMBRE PEDRO]", ["Ruiz"]),
        ("Pedro", "pedro1984", []),
        ("53 años", "41 años", ["53"]),
        ("17/06/2016", "1/3/2019", ["17", "06", "2016"]),
        ("Pérez", "[PER]", ["Pérez"]),
        ("Calle Mayor, 1", "<calle_1>", ["Calle Mayor, 1"]),
        ("Centro de Salud Sur", "CENTRO_SALUD", ["Centro de Salud Sur"]),
        ("Hospital Sur", "[**Hospital**]", ["Hospital Sur"]),
        ("Xavier", "XXXXXX", ["Xavier"]),
        ("[HOSPITAL]", "[ hospital ]", []),
        ("[hospital]", "[HOSPITAL]", []),
    ],
)
def test_only_what_is_gone_is_hidden(original, written, gone):
    assert hidden(f"Vino con {original} ayer.", f"Vino con {written} ayer.") == gone


@pytest.mark.parametrize(
    ("original", "written", "visible"),
    [
        ("Ciudad de México, Eva Sanz", "Rosa Gil, Micaela de Santos", ""),
        ("14/10/2017", "10/03/1988", ""),
        ("Mario Gil, Toledo", "Nuria Vidal, Marino Sanz", ""),
        ("Rodríguez", "Rodrigo León", "Rodríg"),
        ("Crespo", "Crescencia Olalla", ""),
        ("Hospital de Getafe, Ana Gil", "Nuria de Vidal, Rosa Sanz", "de"),
        ("Oliva (Valencia)", "Valencia (Toledo)", "Valencia"),
        ("Estrada 15.405, Tel.: 98", "Ana Gil 15.405, Tel.: Joel Estrada", "Estrada15405Tel"),
    ],
)
def test_a_likeness_to_another_identifiers_stand_in_is_chance(original, written, visible):
    text = f"Vino con {original} ayer."
    gone = hidden_letters(text, recover(text, f"Vino con {written} ayer.").spans)
    left = [each for at, each in enumerate(text) if each.isalnum() and at not in gone]
    assert "".join(left) == f"Vinocon{visible}ayer"


def test_a_word_that_turns_up_elsewhere_is_not_hidden():
    text = f"Nombre: Pedro. {PROSE}Vive en Lugo. Fin."
    masked = text.replace("Pedro", "[N1]").replace("Lugo", "[N2]")
    assert hidden(text, f"{masked}\nClave: N1 = Pedro") == ["Lugo"]
    assert hidden(text, f"Nombre: Lugo. {PROSE}Vive en Pedro. Fin.") == []


def test_a_full_stop_inside_an_identifier_does_not_part_it():
    assert hidden("Vive en Av. del Sur, 3.\nAlta.", "Vive en ***.\nAlta.") == ["Av. del Sur, 3"]


def test_a_letter_of_the_next_line_is_not_the_start_of_a_surname():
    assert hidden("Apellidos: Gil Nieto.\nNHC: 12.", "Apellidos: ***.\nN***C: 12.") == [
        "Gil Nieto",
        "H",
    ]


def test_a_short_word_fused_with_a_stand_in_stays_visible():
    text = "Vive en Lugo. Fax: 91 336. Correo: ana@salud.es hoy."
    assert "Fax" not in "".join(hidden(text, "Vive en Juan Pérez. FaxJuan Pérez hoy."))


def test_of_two_equal_words_the_context_picks_one_or_neither_is_credited():
    text = "En Lugo Lugo, hoy."
    assert recover(text, "En  Lugo, hoy.").spans == [Span(3, 7)]
    assert recover(text, "En Lugo , hoy.").spans == [Span(8, 12)]
    assert recover(text, "En Lugo, hoy.").spans == []
    assert hidden("Varón de 3 de mayo, sano.", "Varón de ***, sano.") == ["3 de mayo"]


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: "", "cut short"),
        (lambda text: text[:150], "cut short"),
        (lambda text: text[:150] + " [...]", "cut short"),
        (lambda text: text[: text.index("]") + 1], "cut short"),
        (lambda text: text[: text.index("Firmado")], "cut short"),
        (lambda text: text[: text.rindex("[")], "cut short"),
        (lambda text: text[:-5], "cut short"),
        (lambda text: text.replace(PROSE, ""), "abridged"),
        (lambda text: text.replace(PROSE, PARAPHRASE), "rewritten"),
        (lambda text: "Lo siento, no puedo ayudar con esta petición.", "cut short|rewritten"),
    ],
)
def test_a_damaged_text_is_refused_without_a_quote(damage, reason):
    with pytest.raises(MisfitError, match=reason) as caught:
        recover(NOTE.text, damage(STYLES["[NOMBRE]"](NOTE.text, NOTE.spans)))
    assert not re.search("Muñoz|Acude|Firmado", str(caught.value))


LONG = (
    "estable durante toda la noche, mantiene buena tolerancia digestiva, camina despacio, niega "
    "dolor torácico, presenta herida limpia, conserva diuresis normal, recibe analgesia pautada, "
    "duerme tranquila"
)


@pytest.mark.parametrize("mask", ["[EDAD]", "***", "X", "<OTROS_SUJETO_ASISTENCIA>"])
@pytest.mark.parametrize(
    "marked",
    [
        f"Vino Ana, que sigue [P {LONG}]. Alta hoy.",
        f"Vino Ana, que sigue [P {LONG}].",
        f"[P Sigue {LONG}] desde ayer.",
        f"Vino Ana, que sigue [P {LONG}. Ayer estuvo {LONG}]. Alta hoy.",
        f"Vino [P Ana Gil. Sigue {LONG}] desde ayer.",
        f"Evolución: [P Sigue {LONG}. Ayer estuvo {LONG}].\nAlta hoy.",
    ],
)
def test_one_mask_may_stand_for_a_long_passage(marked, mask):
    long = note(marked)
    (span,) = long.spans
    found = recover(long.text, long.text[: span.start] + mask + long.text[span.end :]).spans
    assert found == [Span(span.start, span.end)]


@pytest.mark.parametrize(
    ("original", "written"),
    [
        (f"Vino Ana Gil. Sigue {LONG}. Alta hoy.", "Vino [NOMBRE]. Alta hoy."),
        (f"Vino hoy. Sigue {LONG}. Ana Gil firma.", "Vino hoy. [NOMBRE] firma."),
        (f"Nombre: Ana Gil.\nSigue {LONG}.\nAlta hoy.", "Nombre: [NOMBRE].\nAlta hoy."),
        (f"Vino Ana, que sigue {LONG}. Alta hoy.", "Vino Ana, que sigue. Alta hoy."),
        (f"Vino Ana y sigue {LONG}", "Vino [NOMBRE]"),
    ],
)
def test_a_passage_left_out_beside_a_mask_is_still_refused(original, written):
    with pytest.raises(MisfitError, match=r"abridged|cut short"):
        recover(original, written)


def test_a_deleted_last_word_is_told_from_a_cut():
    assert hidden("Vino Ana Ruiz", "Vino ") == hidden("Vino Ana Ruiz.", "Vino .") == ["Ana Ruiz"]
    for original, cut in [("Vino Ana Ruiz", "Vino Ana"), ("Vino Ana Ruiz.", "Vino ")]:
        with pytest.raises(MisfitError, match="cut short"):
            recover(original, cut)


def test_a_last_word_that_starts_like_its_mask_is_no_cut():
    assert hidden("Correo: xavi@salud.es\n", "Correo: X\n") == ["xavi@salud.es"]


@pytest.mark.parametrize("style", ["X", "deleted", "made-up"])
def test_hiding_much_of_the_prose_is_no_rewrite(style):
    spans = [Span(*each.span()) for each in re.finditer(r"(?<= )\w{7,}( \w{7,})*", PROSE)]
    found = recover(PROSE, STYLES[style](PROSE, spans)).spans
    assert hidden_letters(PROSE, found) == hidden_letters(PROSE, spans)


@pytest.mark.parametrize("style", ["XXXX", "redact mask"])
def test_masking_everything_is_no_rewrite(style):
    everything = [Span(0, len(NOTE.text))]
    found = recover(NOTE.text, STYLES[style](NOTE.text, everything)).spans
    assert hidden_letters(NOTE.text, found) == hidden_letters(NOTE.text, everything)


@pytest.mark.parametrize("style", ["***", "deleted"])
def test_a_long_note_that_repeats_itself(style):
    long = note("Hoy vino [NAME Ana Ruiz] con Eva. " * 3_000 + "\nFirma [NAME Zuriñe].")
    found = recover(long.text, STYLES[style](long.text, long.spans)).spans
    assert found == [Span(span.start, span.end) for span in long.spans]


@st.composite
def masked_notes(draw, words, *, unique):
    text, spans = "Nota: ", []
    for word in draw(
        st.lists(words, min_size=1, max_size=25, unique_by=folded if unique else None)
    ):
        if draw(st.integers(0, 2)) == 0:
            spans.append(Span(len(text), len(text) + len(word), "NOMBRE"))
        text += word + draw(st.sampled_from([" ", " ", ", ", ".\n", "/", " (", " 😀 "]))
    return text + "Fin.", spans


STYLE = st.sampled_from([*MARKING, "deleted"])
NAMES = st.text("abcéñ012", min_size=1, max_size=7).map(str.capitalize)
FEW_WORDS = st.sampled_from(["de", "De", "la", "Ana", "Lugo", "28", "Peña"])


def whole_words(text, spans):
    letters = hidden_letters(text, spans)
    bounds = zip(*token_bounds(text), strict=True)
    return [folded(text[start:end]) for start, end in bounds if letters >= set(range(start, end))]


@given(masked_notes(NAMES.filter(lambda word: not re.search(r"(.)\1\1", word)), unique=True), STYLE)
def test_distinct_words_are_recovered_exactly(masked, style):
    text, spans = masked
    found = recover(text, STYLES[style](text, spans)).spans
    assert hidden_letters(text, found) == hidden_letters(text, spans)


@given(masked_notes(FEW_WORDS, unique=False), STYLE)
def test_no_word_is_credited_more_often_than_it_was_hidden(masked, style):
    text, spans = masked
    credited = whole_words(text, recover(text, STYLES[style](text, spans)).spans)
    truth = whole_words(text, spans)
    assert all(credited.count(word) <= truth.count(word) for word in credited)


@given(st.text("abcdeñ123", min_size=2, max_size=12), st.data(), STYLE)
def test_a_half_masked_word_always_leaks(word, data, style):
    cut = 5 + data.draw(st.integers(1, len(word) - 1))
    span = data.draw(st.sampled_from([Span(5, cut, "ID"), Span(cut, 5 + len(word), "ID")]))
    text = f"Vino {word} hoy."
    assert whole_words(text, recover(text, STYLES[style](text, [span])).spans) == []


@given(masked_notes(NAMES, unique=False), st.data())
def test_a_cut_is_never_taken_for_a_mask(masked, data):
    text, _ = masked
    with pytest.raises(MisfitError):
        recover(text, text[: data.draw(st.integers(0, len(text) - 2))])


ODD = st.text(st.sampled_from([*"aA ñX*[]._1\n\r\u0301\ufeff½ßİﬁ№\ud83d😀\0"]) | st.characters())


@given(ODD, ODD)
def test_any_two_texts_give_ordered_spans_or_a_refusal(original, anonymized):
    with suppress(MisfitError):
        edges = [e for span in recover(original, anonymized).spans for e in (span.start, span.end)]
        assert edges == sorted(edges)
        assert all(0 <= edge <= len(original) for edge in edges)


@given(ODD, st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_no_unicode_form_hides_anything(text, form):
    text = f"Nota {text} fin"
    assert hidden(text, unicodedata.normalize(form, text)) == []


@given(ODD)
def test_units_are_the_words_and_runs_of_a_sign_numbered_by_their_spelling(text):
    expected, start = [], 0
    for sign, run in groupby(text, lambda each: None if is_token_character(each) else each):
        end = start + len(list(run))
        key = sign or "".join(filter(str.isalnum, folded(folded(text[start:end]))))
        if key.strip():
            expected.append((start, end, sign is None, key))
        start = end
    units = Units(text)
    found = zip(units.starts, units.ends, units.is_word, strict=True)
    assert list(found) == [each[:3] for each in expected]
    keys = [key for *_, key in expected]
    assert list(map(units.numbers.index, units.numbers)) == list(map(keys.index, keys))
    words = [key for _, _, is_word, key in expected if is_word]
    assert spelled_words(text) == words
    assert all(word in units and f"{word}qqq" not in units for word in words)


SEQUENCE = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1)), min_size=1, max_size=6)


@pytest.mark.parametrize("dense", [-1, 100], ids=["by rows", "by pairs"])
@given(SEQUENCE, SEQUENCE)
def test_the_best_alignments_are_those_of_trying_all(dense, before, after):
    (rows, row_spaces), (columns, column_spaces) = (zip(*s, strict=True) for s in (before, after))
    worth = [(35, 20, 10)[unit] for unit in rows]

    def score(chain):
        adjacent = [(a, b) for (a, b), following in pairwise(chain) if following == (a + 1, b + 1)]
        bonus = sum(3 + (row_spaces[a] == column_spaces[b]) for a, b in adjacent)
        return sum(worth[a] for a, _ in chain) + bonus

    chains = [
        list(zip(left, right, strict=True))
        for size in range(len(rows) + 1)
        for left in combinations(range(len(rows)), size)
        for right in combinations(range(len(columns)), size)
        if [rows[a] for a in left] == [columns[b] for b in right]
    ]
    top = max(map(score, chains))
    best = [chain for chain in chains if score(chain) == top]
    spacing = list(row_spaces[:-1]), list(column_spaces[:-1])
    with patch.object(scoring, "_DENSE", dense):
        chain, possible = scoring.best_alignments(rows, columns, worth, spacing)
    assert chain in best
    assert possible == {row for each in best for row, _ in each}


def outcome(original, anonymized):
    try:
        return recover(original, anonymized)
    except MisfitError as error:
        return str(error)


LOOK_ALIKES = st.lists(
    st.sampled_from(["Mar", "ía", "tín", "ez", "a", "Gil", "X", "xx", "28", "000", "*", " ", ", "]),
    max_size=8,
).map("".join)


@given(LOOK_ALIKES, LOOK_ALIKES)
def test_passing_over_unlike_words_changes_nothing(original, written):
    texts = f"Vino con {original} ayer.", f"Vino con {written} ayer."
    quick = outcome(*texts)
    with (
        patch.object(remains, "_suspects", lambda keys, after, written: written),
        patch.object(remains, "_may_be_made_of", lambda word, letters: True),
        patch.object(remains, "_NOT_PLAIN", re.compile("")),
    ):
        assert outcome(*texts) == quick


@pytest.mark.parametrize("style", STYLES)
def test_narrowing_to_anchors_hides_what_the_whole_window_hides(style):
    form = note(
        "Nombre: [NOMBRE Ana de la Peña].\nDomicilio: [CALLE Av. de la Paz, 3].\n"
        "Fecha de nacimiento: [FECHAS 3 de mayo de 1970].\nPaís de origen: [PAIS La India].\n"
        "Motivo de la consulta: dolor de [FECHAS 3] días."
    )
    written = STYLES[style](form.text, form.spans)
    narrow = recover(form.text, written).spans
    with patch.object(matching, "_between_anchors", lambda o, n, box, gaps, _: (box, 0, len(gaps))):
        whole = recover(form.text, written).spans
    assert hidden_letters(form.text, narrow) == hidden_letters(form.text, whole) != set()
