"""Offsets that do not fit are repaired where quotes prove how, and otherwise named."""

import pytest

import deid_audit as da
from tests.support.export_notes import PAU, TEXT
from tests.support.markup import covered


def quoting(text, start, end, quote):
    return [{"id": "a", "text": text, "spans": [[start, end, "PER", quote]]}]


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [("Vino Pau", 5, 9), ("Vino Pau.", 5, 9), ("Él es Pau.", 7, 10), ("a\nVino Pau", 7, 11)],
)
def test_a_repair_names_no_cause_that_the_quotes_do_not_single_out(text, start, end):
    corpus = da.read_corpus(quoting(text, start, end, "Pau"))
    assert [covered(each.text, each.spans) for each in corpus] == [["Pau"]]
    assert "a cause that cannot be told" in corpus.warnings[0]


def test_an_emoji_is_a_likelier_cause_than_a_line_end():
    assert "UTF-16" in da.read_corpus(quoting("😀\nVino Pau.", 8, 11, "Pau")).warnings[0]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
def test_a_quote_may_have_lost_its_line_end(line_end):
    name = f"Eva{line_end}Sanz"
    corpus = da.read_corpus(quoting(f"Vino {name} hoy.", 5, 5 + len(name), "EvaSanz"))
    assert ([covered(n.text, n.spans) for n in corpus], corpus.warnings) == ([[name]], ())


def test_one_error_lists_every_note_whose_spans_do_not_fit():
    spans = {"a": [1, 4, "PER", "Pau"], "b": PAU, "c": [20, 90, "PER"], "d": [3, 3, "PER"]}
    with pytest.raises(da.InputError, match=r"note a: span 1-4 .* 3 notes: a, c, d$"):
        da.read_corpus([{"id": id, "text": TEXT, "spans": [span]} for id, span in spans.items()])
