import re
import unicodedata
from functools import partial

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deid_audit import AnonymizerError, InputError, Span
from deid_audit.redaction import redact
from deid_audit.redaction.masking import Style, redact_text
from tests.support.markup import note


def hidden(marked, style=Style.MASK):
    each = note(marked)
    return redact_text(each.text, each.spans, style)


@st.composite
def texts_with_spans(draw):
    """No character but a space occurs twice, so that each can be traced into the output."""
    shapes = draw(st.text("ae. \n\r\u00a0\u0301", min_size=1, max_size=30))
    first = {"a": 0x4E00, "e": 0x20000, ".": 0x2190, "\u0301": 0x300}
    text = "".join(chr(first[c] + i) if c in first else c for i, c in enumerate(shapes))
    pairs = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    return text, [Span(*pair, draw(st.sampled_from("AB"))) for pair in draw(st.lists(pairs))]


def hidden_flags(text, spans):
    flags = []
    for index, character in enumerate(text):
        is_accent = index > 0 and flags[-1] and unicodedata.category(character) == "Mn"
        flags.append(is_accent or any(span.start <= index < span.end for span in spans))
    return flags


@settings(max_examples=150)
@given(texts_with_spans())
def test_mask_hides_the_union_and_nothing_more(case):
    text, spans = case
    pairs = zip(text, hidden_flags(text, spans), strict=True)
    expected = "".join("X" if flag and not c.isspace() else c for c, flag in pairs)
    assert redact_text(text, spans, Style.MASK) == re.sub("X+", "X", expected)


@settings(max_examples=150)
@given(texts_with_spans())
def test_label_hides_the_union_and_nothing_more(case):
    text, spans = case
    pairs = zip(text, hidden_flags(text, spans), strict=True)
    expected = "".join("X" if flag else character for character, flag in pairs)
    result = redact_text(text, spans, Style.LABEL)
    assert re.sub(r"(\[[AB]\])+", "X", result) == re.sub("X+", "X", expected)
    assert result == redact_text(text, [*reversed(spans), *spans], Style.LABEL)


def test_mask_writes_one_x_for_each_run_between_spaces():
    assert hidden("[N Ana Ruiz], el [F 10/01].") == "X X, el X."
    assert hidden("[N Ana\r\n Ruiz]") == "X\r\n X"
    assert hidden("NHC[ID 123]b [N Ana][N Ruiz]") == "NHCXb X"


def test_label_writes_one_label_for_each_span():
    assert hidden("[N Ana\nRuiz], [F 10][ID /01].", Style.LABEL) == "[N], [F][ID]."
    nested = [Span(0, 3, "CITY"), Span(0, 12, "HOSPITAL"), Span(8, 14, "NAME")]
    assert redact_text("Lugo General 2 hoy", nested, Style.LABEL) == "[HOSPITAL] hoy"


def test_a_decomposed_accent_goes_with_its_letter():
    assert hidden("[N Jose]\u0301 Mari\u0301a") == "X Mari\u0301a"
    assert hidden("[N Jose]\u0301.", Style.LABEL) == "[N]."


def test_a_byte_order_mark_stays():
    assert hidden("[N \ufeffAna] vino") == "\ufeffX vino"
    assert hidden("[N \ufeff]Ana", Style.LABEL) == "\ufeffAna"


@pytest.mark.parametrize(
    ("quote", "label"),
    [("Li", "Li"), ("Ana Ruiz", "Ruiz"), ("Ana Ruiz", "NAME:Ana"), ("Íñigo Gil", "N_INIGO_GIL")],
)
def test_a_label_that_quotes_the_hidden_text_is_not_written_back(quote, label):
    assert redact([quote], lambda _: [(0, len(quote), label)], style="label") == ["[UNLABELLED]"]


@pytest.mark.parametrize(
    ("quote", "label"),
    [("HOSPITAL DEL MAR", "HOSPITAL"), ("ana@email.com", "EMAIL"), ("N", "NAME")],
)
def test_a_label_may_be_like_a_hidden_word(quote, label):
    assert redact([quote], lambda _: [(0, len(quote), label)], style="label") == [f"[{label}]"]


def test_redact_hides_what_any_anonymizer_finds():
    texts = (text for text in ["Ana: ana@correo.es", ""])
    assert redact(texts, ["rules", lambda text: [(0, min(3, len(text)))]]) == ["X: X", ""]
    assert redact([], "rules") == []


@pytest.mark.parametrize("empty", [None, float("nan"), pd.NA, pd.NaT, ""], ids=repr)
@pytest.mark.parametrize("container", [list, iter, partial(pd.Series, dtype=object)])
def test_redact_returns_an_empty_cell_as_it_came(empty, container):
    first, text, last = redact(container([empty, "Ana vino", empty]), lambda _: [(0, 3)])
    assert (first is empty, text, last is empty) == (True, "X vino", True)


@pytest.mark.parametrize("dtype", ["str", "string", "category"])
def test_a_redacted_column_keeps_its_gaps(dtype):
    table = pd.DataFrame({"text": [None, "Ana vino", None]}, index=[7, 3, 5], dtype=dtype)
    table["copy"] = redact(table["text"], lambda _: [(0, 3)])
    assert table["copy"].dropna().to_dict() == {3: "X vino"}


def test_redact_uses_the_shipped_tagger():
    assert redact(["Nombre: Ana.\nApellidos: Ruiz Gil."]) == ["Nombre: X.\nApellidos: X X."]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("Ana", {}, "list of texts"),
        (pd.DataFrame({"text": ["Ana"]}), {}, "list of texts"),
        (["Ana", None, 1.5], {}, "#2 is a float"),
        (["Ana"], {"style": "blur"}, "mask or label"),
    ],
)
def test_redact_refuses_bad_arguments(texts, options, message):
    with pytest.raises(InputError, match=message):
        redact(texts, "rules", **options)


def test_a_failure_is_never_a_text_returned_as_it_was():
    with pytest.raises(AnonymizerError, match="#0"):
        redact(["Ana"], lambda _: [(0, 99)])
