"""The free-text corpus. No failure may print a note: half of them are held out."""

import json
import re

import pytest

from corpora.freetext.build import FOLDER, HALVES, build
from deid_audit import read_corpus


@pytest.mark.parametrize("half", HALVES)
def test_json_lines_equal_a_rebuild(half):
    committed = (FOLDER / f"{half}.jsonl").read_text(encoding="utf-8")
    up_to_date = committed == build(FOLDER / f"{half}.txt")
    assert up_to_date, "run: python -m corpora.freetext"


@pytest.mark.parametrize("half", HALVES)
def test_half_opens_and_uses_the_documented_labels(half):
    corpus = read_corpus(FOLDER / f"{half}.jsonl")
    readme = (FOLDER / "README.md").read_text(encoding="utf-8")
    assert len(corpus) == 50
    assert not corpus.warnings
    labels = {span.label for note in corpus for span in note.spans}
    assert labels <= set(re.findall(r"`([A-Z_]+)`", readme))


def test_no_note_is_repeated():
    distinct = len({note.text for half in HALVES for note in read_corpus(FOLDER / f"{half}.jsonl")})
    assert distinct == 100


def test_marks_become_offsets(tmp_path):
    source = tmp_path / "notes.txt"
    source.write_text("# a F 30 usual\nVino [NAME Begoña] de [PAIS Perú].\n", encoding="utf-8")
    assert json.loads(build(source)) == {
        "id": "a",
        "text": "Vino Begoña de Perú.",
        "spans": [
            {"start": 5, "end": 11, "label": "NAME"},
            {"start": 15, "end": 19, "label": "PAIS"},
        ],
        "attributes": {"sex": "F", "age": 30, "writing": "usual"},
    }


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("Vino.\n", "text before"),
        ("# a F usual\nVino.\n", "note 1: expected"),
        ("# a F 30 usual\nVino [NAME Ana.\n", "note 1: a bracket"),
    ],
)
def test_broken_markup_is_refused(tmp_path, marked, cause):
    source = tmp_path / "notes.txt"
    source.write_text(marked, encoding="utf-8")
    with pytest.raises(ValueError, match=cause):
        build(source)
