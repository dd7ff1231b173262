"""Pickles in the first release's shape. They are built here, as pandas's own change with it."""

import copy
import json
import pickle
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.results import MITIGATE
from tests.conftest import ROOT
from tests.support.markup import note, record

NOTES = [note("Vino [NAME Ana].", f"n{i}", sex=("female", "male")[i % 2]) for i in range(24)]


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("result", "AuditResult"),
        ("probe_result", "ProbeResult"),
        ("mitigation_result", "MitigationResult"),
        ("benchmarking.result", "BenchmarkResult"),
    ],
)
def test_a_result_class_is_found_where_it_was(module, name):
    reference = f"cdeid_audit.auditing.{module}\n{name}\n.".encode()
    code = f"import pickle; print(pickle.loads({reference!r}).__name__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == name


def test_a_result_without_notices_gives_the_same_report(tmp_path):
    result = da.audit(NOTES, "rules", "sex")
    assert result.warnings
    old = copy.copy(result)
    del vars(old)["notices"]
    da.write_report(result, tmp_path / "new.html", lang="es")
    da.write_report(pickle.loads(pickle.dumps(old)), tmp_path / "old.html", lang="es")
    assert (tmp_path / "old.html").read_bytes() == (tmp_path / "new.html").read_bytes()


def test_a_mitigation_without_the_tables_of_equal_cost_opens_as_its_file_does(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/stored/format-3.zip") as archive:
        result = da.read_result(archive.extract("mitigate-notes.json", tmp_path))
        stored = json.loads(archive.read("mitigate-notes.json"))
    old = copy.copy(result)
    for name in MITIGATE.tables.keys() - stored.keys():
        del vars(old)[name]
    vars(old)["choice"] = result.choice[list(stored["choice"][0])]
    opened = pickle.loads(pickle.dumps(old))
    for name in MITIGATE.tables:
        pd.testing.assert_frame_equal(getattr(opened, name), getattr(result, name))


def test_a_corpus_with_its_warnings_as_text():
    old = da.Corpus(NOTES)
    del old.notices
    vars(old)["warnings"] = ("g.csv: no note for 2 rows",)
    corpus = pickle.loads(pickle.dumps(old))
    assert list(corpus) == NOTES
    assert "g.csv: no note for 2 rows" in da.audit(corpus, "rules", "sex").warnings


def test_a_corpus_whose_classes_stood_beside_the_note():
    corpus = da.read_corpus(
        [record(each) for each in NOTES], pd.DataFrame({"id": ["n0"], "ward": "a"})
    )
    old = pickle.dumps(corpus, 2).replace(b"core.corpus\n", b"core.notes\n")
    assert all(b"core.notes\n" + name in old for name in (b"Corpus", b"Facts", b"GroupTable"))
    opened = pickle.loads(old)
    assert (list(opened), opened.table) == (list(corpus), corpus.table)
