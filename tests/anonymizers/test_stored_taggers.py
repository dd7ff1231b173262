"""A tagger of format 2 gives what it gave when it was stored. Format 1 is in `format-1.zip`.

To keep the archive small, its tagger has the word vectors of a few sample notes only.
"""

import json
import zipfile

import pytest

import deid_audit as da
from tests.conftest import ROOT


def test_it_gives_the_stored_spans_and_probabilities(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/stored/tagger-2.zip") as archive:
        archive.extractall(tmp_path)
    tagger = da.load_anonymizer(str(tmp_path / "tagger"))
    stored = json.loads((tmp_path / "scored.json").read_text(encoding="utf-8"))
    assert stored
    for before in stored:
        [now] = tagger.score(["note"], [before["text"]])
        assert now.spans == [da.Span(*span) for span in before["spans"]] != []
        assert now.probabilities == pytest.approx(before["probabilities"], rel=1e-2)
