import unicodedata
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deid_audit import Note, Span
from deid_audit.core import token_bounds
from deid_audit.metrics import GoldTokens
from tests.support.markup import note


def count(gold, hidden, labels=("NAME", "ID")):
    return GoldTokens([gold], labels).count([note(hidden).spans])


def slow_tokens(text):
    runs = groupby(range(len(text)), lambda i: unicodedata.category(text[i])[0] in "LNM")
    return [set(positions) for inside, positions in runs if inside]


def slow_counts(text, gold_spans, hidden_spans):
    gold = {i for span in gold_spans for i in range(span.start, span.end)}
    hidden = {i for span in hidden_spans for i in range(span.start, span.end)}
    outcomes = [
        ("tp" if token & gold <= hidden else "fn")
        if token & gold
        else ("fp" if token & hidden else "tn")
        for token in slow_tokens(text)
    ]
    return [outcomes.count(name) for name in ("tp", "fp", "fn", "tn")]


@st.composite
def tagged_notes(draw):
    text = draw(st.text("añ7 _-\n\u0301\ufeff😀𐐀", min_size=1, max_size=25))
    ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = st.lists(st.builds(lambda e, label: Span(*e, label), ends, st.sampled_from("AB")))
    return Note("n", text, draw(spans)), draw(spans)


@given(st.lists(tagged_notes(), min_size=1, max_size=4))
def test_a_batch_counts_as_the_definition_does(batch):
    notes, hidden = zip(*batch, strict=True)
    counts = GoldTokens(notes, "AB").count(hidden)
    assert counts.tokens.tolist() == [slow_counts(n.text, n.spans, spans) for n, spans in batch]
    assert counts.label_tp.sum(axis=1).tolist() == counts.tokens[:, 0].tolist()
    assert counts.label_fn.sum(axis=1).tolist() == counts.tokens[:, 2].tolist()


def test_tokens_are_runs_of_letters_digits_and_marks():
    text = "NHC:123_4 Jose\u0301, 3ºB"
    tokens = [text[start:end] for start, end in zip(*token_bounds(text), strict=True)]
    assert tokens == ["NHC", "123", "4", "Jose\u0301", "3ºB"]


@pytest.mark.parametrize(
    ("gold", "hidden", "expected"),
    [
        ("[NAME Ana Ruiz] vino", "[X Ana Ru]iz vino", [1, 0, 1, 1]),
        ("[NAME Ana Ruiz] vino", "[X An][Y a] [X Ruiz v]ino", [2, 1, 0, 0]),
        ("nhc[ID 123] hoy", "nhc[X 123] hoy", [1, 0, 0, 1]),
        ("[ID 12-34], sí", "[X 12]-[X 34][X ,] sí", [2, 0, 0, 1]),
        ("", "", [0, 0, 0, 0]),
    ],
)
def test_outcomes(gold, hidden, expected):
    assert count(note(gold), hidden).tokens.tolist() == [expected]


def test_a_nested_span_gives_its_token_its_label():
    gold = Note("n", "Clínica Ruiz", [Span(0, 12, "ID"), Span(8, 12, "NAME")])
    assert count(gold, "Clínica Ruiz").label_fn.tolist() == [[1, 1]]


def test_tokens_of_other_labels_count_nowhere():
    gold = note("[NAME Ana] con [ID 12 34] hoy")
    assert count(gold, "Ana con [X 12] 34 hoy", ["NAME"]).tokens.tolist() == [[0, 0, 1, 2]]
