"""Input past a limit of size or depth is refused by name."""

from dataclasses import replace

import pytest

import deid_audit as da
from deid_audit.io import limits
from tests.support import exports
from tests.support.export_notes import CLEAN
from tests.support.markup import note

DEEP = "[" * 101 + "]" * 101
ENTITIES = '<!DOCTYPE a [<!ENTITY b "c">]><a xmlns:xmi="http://www.omg.org/XMI">&b;</a>'


@pytest.mark.parametrize(
    ("name", "content", "refusal"),
    [
        ("a.jsonl", f'{{"id": 1, "text": "", "spans": [], "x": {DEEP}}}', "limit is 100 levels"),
        ("a.json", "[" * 200_000, "limit is 100 levels"),
        ("a.csv", f"text,spans\na,{DEEP}", "limit is 100 levels"),
        ("a.xml", "<a>" * 200_000, "limit is 100 levels"),
        ("a.xmi", "<a>" * 200_000, "limit is 100 levels"),
        ("a.xmi", ENTITIES, "DTD or entities is refused"),
        ("a.zip", exports.zipped({"a.xmi": "<a/>", "TypeSystem.xml": ENTITIES}), "DTD or entities"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_deep_nesting_and_entities_are_refused(tmp_path, name, content, refusal):
    with pytest.raises(da.InputError, match=f"{name}.*{refusal}"):
        da.read_corpus(exports.save_files(tmp_path, {name: content}) / name)


@pytest.mark.parametrize(
    ("content", "refusal"),
    [
        (f"by = {DEEP}", "limit is 100 levels"),
        ("by = " + "[" * 5000, "limit is 100 levels"),
        ("seed = " + "1" * 5000, "not valid TOML"),
        ('groups = "C:\\Users\\g.csv"', "Windows path in single quotes"),
    ],
    ids=lambda value: value[:12],
)
def test_awkward_configs(cli, tmp_path, content, refusal):
    (tmp_path / "c.toml").write_text(content)
    done = cli("corpus", "describe", "notes", "--config", tmp_path / "c.toml")
    assert done.status == 2
    assert refusal in done.err


def test_a_note_past_the_limit_is_refused(write_jsonl):
    path = write_jsonl("n.jsonl", [{"id": "a", "text": "a" * 10_000_001, "spans": []}])
    with pytest.raises(da.InputError, match="note a is longer than the limit of 10,000,000"):
        da.read_corpus(path)


@pytest.mark.parametrize("name", ["JSON Lines", "CSV", "CoNLL IOB2 tags"])
def test_lines_have_a_limit_but_a_file_that_streams_has_none(tmp_path, monkeypatch, name):
    path = exports.FILES[name]([replace(CLEAN, id=f"n{n}") for n in range(300)], tmp_path)
    monkeypatch.setattr(limits, "MOST_WHOLE_BYTES", 10)
    assert len(da.read_corpus(path)) == 300
    monkeypatch.setattr(limits, "MOST_LINE_CHARACTERS", 12)
    with pytest.raises(da.InputError, match="line 1: is longer than the limit of 12 characters"):
        da.read_corpus(path)


@pytest.mark.parametrize(
    "name", ["Label Studio", "DocBin", "xlsx", "zip", "Parquet of a DataFrame"]
)
def test_what_is_read_whole_has_a_limit_after_unpacking(tmp_path, monkeypatch, name):
    long = [note(f"{n}" + "a" * 30_000, f"n{n}", "p") for n in range(4)]
    path = tmp_path / "a.zip"
    path.write_bytes(exports.zipped({f"{n.id}.xmi": n.text for n in long}))
    path = path if name == "zip" else exports.FILES[name](long, tmp_path)
    monkeypatch.setattr(limits, "MOST_WHOLE_BYTES", 100_000)
    with pytest.raises(da.InputError, match="larger than the limit of"):
        da.read_corpus(path)
