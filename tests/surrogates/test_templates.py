"""The template language. `tests/probing/` covers what a user's file may hold."""

from random import Random

import pytest

from deid_audit import Span
from deid_audit.surrogates import Text, expand, fix_wording, parse, text_and_spans

SLOTS = {"name": [Text("ana gil", "NAME")], "who": [Text("la "), Text("niña", "SEX")]}


def written(nodes, rng, conditions=()):
    return text_and_spans(expand(nodes, rng, SLOTS.__getitem__, conditions.__contains__))


def readings(source, *conditions):
    rng = Random(0)
    return {written(parse(source), rng, conditions)[0] for _ in range(200)}


@pytest.mark.parametrize(
    ("source", "conditions", "expected"),
    [
        ("{name}, {Name}, {NAME}, {Who}", [], {"ana gil, Ana gil, ANA GIL, La niña"}),
        ("alt{o|a}", [], {"alto"}),
        ("alt{o|a}", ["female"], {"alta"}),
        ("{?|¿}", ["female"], {"¿"}),
        ("{{a}} [[TAC b] c | d", [], {"{a} [TAC b] c | d"}),
        ("{?|a|b|}.", [], {"a.", "b.", "."}),
        ("{?|a{?|1|2}|{name}}}}", [], {"a1}", "a2}", "ana gil}"}),
        ("{?child|a|b|c}", ["child"], {"a"}),
        ("{?child|a|b|c}", [], {"b", "c"}),
        ("x{?child|a|}", [], {"x"}),
        ("{9..11}", [], {"9", "10", "11"}),
        ("{36,9..37,1}", [], {"36,9", "37,0", "37,1"}),
    ],
)
def test_markup_gives_these_readings(source, conditions, expected):
    assert readings(source, *conditions) == expected


def test_identifiers_become_spans():
    nodes = parse("{Who}, {name}, [SEX {varón|mujer}], [DATE 3|5]")
    assert written(nodes, Random(0), ["female"]) == (
        "La niña, ana gil, mujer, 3|5",
        [Span(3, 7, "SEX"), Span(9, 16, "NAME"), Span(18, 23, "SEX"), Span(25, 28, "DATE")],
    )


def test_a_fixed_wording_changes_only_in_its_slots():
    rng = Random(0)
    wording = fix_wording(parse("{?|a|b|{?|c|d}} alt{o|a} {1..3}"), rng, female=True)
    texts = {written(wording, rng)[0] for _ in range(50)}
    assert len({text[0] for text in texts}) == 1
    assert {text[1:] for text in texts} == {" alta 1", " alta 2", " alta 3"}


@pytest.mark.parametrize("source", ["{?|a|b", "{?|a|{b|c}", "{a", "a}", "{a|b|c}", "[SEX {name}]"])
def test_malformed_markup_is_refused(source):
    with pytest.raises(ValueError, match="malformed markup"):
        parse(source)
