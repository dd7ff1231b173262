"""Warnings as data: the catalogue, their wording, and their way through files."""

import ast
import json
import pickle
from pathlib import Path
from string import Formatter

import numpy as np
import pytest

import deid_audit as da
from deid_audit.core import Notice, as_notice, notice_from_json, notice_to_json, shortlist, warn
from deid_audit.core.notices import catalogue
from deid_audit.formats.conventions import convention_notice, conventions_for
from tests.conftest import ROOT
from tests.support.markup import note

NESTED = Notice(
    "in_listed_notes",
    source=Path("{n}.jsonl"),
    notes=np.int64(1203),
    what=Notice("left_out", reason=Notice("task_rejected")),
    ids=shortlist([f"n{n}" for n in range(1203)], most=2),
)


def placeholders(wording):
    forms = [wording] if isinstance(wording, str) else wording
    return {name: spec for form in forms for _, name, spec, _ in Formatter().parse(form) if name}


@pytest.fixture(scope="module")
def source():
    files = (ROOT / "deid_audit").rglob("*.py")
    return [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]


def test_every_code_has_both_wordings_with_the_same_placeholders():
    counts = {code for code, entry in catalogue().items() if isinstance(entry["en"], list)}
    for code, entry in catalogue().items():
        english, on_page = placeholders(entry["en"]), entry.get("en_page", entry["en"])
        assert placeholders(entry["es"]) == placeholders(on_page), code
        assert placeholders(on_page).items() <= english.items(), code
        assert set(english.values()) <= {"", ",", "d", "list", "notice", *counts}, code


def test_every_code_is_used(source):
    used = {node.value for node in source if isinstance(node, ast.Constant)}
    used |= {spec for entry in catalogue().values() for spec in placeholders(entry["en"]).values()}
    # What earlier releases gave must stay readable.
    assert catalogue().keys() - used == {"trained_on_partial_gold"}


def test_every_notice_in_the_source_has_a_code_and_its_values(source):
    made = 0
    for node in source:
        match node:
            case ast.Call(func=ast.Name(id="Notice"), args=[ast.Constant(value=code)]):
                made += 1
                given = {keyword.arg for keyword in node.keywords}
                assert given == placeholders(catalogue()[code]["en"]).keys(), code
    assert made > 100


def test_every_habit_of_counting_offsets_has_its_words():
    texts = ("\ufeff😀\r\ne\u0301\n", "é")
    habits = {each for text in texts for each in conventions_for(text, most_habits=1)}
    assert len({convention_notice(each).on_page("es") for each in habits}) == 9


def test_a_notice_is_worded_in_either_language():
    assert str(NESTED) == (
        "{n}.jsonl: in 1,203 notes, the task was rejected, so it was left out "
        "(n0, n1 and 1,201 more)"
    )
    assert NESTED.on_page("es") == (
        "{n}.jsonl: en 1.203 notas, la tarea se rechazó, por lo que se excluyó (n0, n1 y 1.201 más)"
    )
    assert str(Notice("rows_without_note", source="g.csv", rows=1)) == "g.csv: no note for 1 row"


def test_a_notice_survives_json_and_pickle_and_keeps_no_item_that_it_does_not_show():
    stored = json.dumps(notice_to_json(NESTED))
    assert {notice_from_json(json.loads(stored)), pickle.loads(pickle.dumps(NESTED))} == {NESTED}
    assert "n2" not in stored


def test_pythons_warning_is_english_text_that_carries_its_notice():
    with pytest.warns(da.AuditWarning) as caught:
        warn([NESTED])
    assert caught[0].message.args == (str(NESTED),)
    assert as_notice(caught[0].message) == NESTED


def test_a_corpus_takes_text_and_keeps_the_notices_that_it_had():
    corpus = da.Corpus([note("Vino.")], warnings=[NESTED, "mine"])
    joined = corpus.joined(None, [None], [*corpus.warnings, "more"])
    assert joined.warnings == (str(NESTED), "mine", "more")
    assert [each.on_page("es") for each in joined.notices] == [NESTED.on_page("es"), None, None]


def test_a_corpus_made_with_anothers_warnings_keeps_their_spanish():
    first = da.Corpus([note("Vino.")], warnings=[Notice("rows_without_note", source="g", rows=2)])
    assert da.Corpus(first, warnings=first.warnings).notices == first.notices


def test_the_warnings_of_format_1_are_translated_as_they_were():
    """The file holds a sample of each, with the Spanish that its release gave it."""
    samples = json.loads((ROOT / "tests/stored/warnings-1.json").read_text(encoding="utf-8"))
    assert {english: notice_from_json(english).on_page("es") for english in samples} == samples


@pytest.mark.parametrize(
    "text", ["notes.jsonl: in 3 notes, something new (a, b, c)", "mine and 3 more", "", "{n}"]
)
def test_text_that_is_unknown_even_in_part_is_not_translated(text):
    notice = notice_from_json(text)
    assert (str(notice), notice.on_page("en"), notice.on_page("es")) == (text, text, None)
