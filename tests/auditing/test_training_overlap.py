import json
from importlib.resources import files

import pytest

import deid_audit as da
from tests.support.markup import note

MANIFEST = files("deid_audit") / "anonymizers/fast/builtin/deid-audit-model.json"
USES = {
    "train": "builtin: was trained on this corpus",
    "dev": "builtin: had this corpus as its dev",
}


def overlaps(corpus):
    warnings = da.audit(corpus, "builtin", "sex").warnings
    return [role for role, words in USES.items() if any(words in each for each in warnings)]


@pytest.mark.parametrize("role", USES)
def test_builtin_knows_a_corpus_by_its_digest(monkeypatch, role):
    notes = [note("Vino [NAME Ana].", sex="female")]
    assert overlaps(notes) == []
    digest = json.loads(MANIFEST.read_text())["inputs"][role][0]["sha256"]
    monkeypatch.setattr(da.Corpus, "sha256", lambda _: digest)
    assert overlaps(notes) == [role]


@pytest.mark.parametrize(("split", "learnt"), [("train", True), ("dev", True), ("test", False)])
def test_builtin_knows_the_splits_of_meddocan(shared_data, split, learnt):
    roles = overlaps(da.read_corpus(shared_data / "meddocan" / split))
    assert roles == (["train"] if learnt else [])
