"""Notes pass through in batches, and long work shows its progress."""

import gc
import pickle
import tempfile
import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deid_audit as da
from deid_audit.cli import progress
from deid_audit.core import batches, spool
from tests.support import troubled
from tests.support.markup import record


@pytest.fixture
def small_spool(monkeypatch, tmp_path):
    monkeypatch.setattr(spool, "MOST_BYTES_IN_MEMORY", 500)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    (tmp_path / "temporary").mkdir()
    return tmp_path / "temporary"


@given(st.lists(st.text(st.characters(), max_size=40)), st.integers(0, 200))
def test_a_spool_is_a_list_wherever_it_spills(items, limit):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "MOST_BYTES_IN_MEMORY", limit)
        patch.setattr(spool, "_BYTES_A_WRITE", limit // 2)
        kept = spool.Spool()
        for index, item in enumerate(items):
            kept.append(item)
            assert kept[index // 2] == items[index // 2]
        assert list(zip(kept, kept, strict=True)) == list(zip(items, items, strict=True))


def test_a_corpus_on_disk_is_like_one_in_memory(small_spool):
    notes = troubled.notes(100)
    corpus = da.Corpus(iter(notes))
    assert len(corpus) == 100
    assert list(corpus) == list(corpus) == list(pickle.loads(pickle.dumps(corpus))) == notes
    assert corpus.sha256() == da.Corpus(notes).sha256()
    assert not list(small_spool.iterdir())


def test_an_audit_of_files_on_disk_holds_a_few_batches(small_spool, write_jsonl):
    lines = [record(replace(note, id=f"streamed-{note.id}")) for note in troubled.notes(500)]
    corpus = da.read_corpus(write_jsonl("notes.jsonl", lines))
    saved = write_jsonl(
        "saved.jsonl", [line | {"spans": line["spans"][:1]} for line in lines[::-1]]
    )
    held = []

    def count_notes(_):
        notes = (each for each in gc.get_objects() if type(each) is da.Note)
        held.append(sum(note.id.startswith("streamed") for note in notes))

    result = da.audit(corpus, f"predictions:{saved}", "sex", progress=count_notes)
    assert 64 <= max(held) <= 3 * 64
    total = result.groups.iloc[0][["tp", "fp", "fn", "tn"]]
    assert total.tolist() == [1000, 0, 1500, 2500]


def test_no_room_for_the_working_copy_is_one_clear_error(small_spool):
    small_spool.rmdir()
    with pytest.raises(da.InputError, match="set TMPDIR"):
        da.Corpus(iter(troubled.notes(100)))


def test_a_bad_last_prediction_stops_the_run_before_any_tagging(write_jsonl):
    notes, seen = troubled.notes(200), []
    lines = [record(note) for note in notes]
    lines[-1]["text"] += " Otro."
    systems = [lambda text: seen.append(text) or [], f"predictions:{write_jsonl('p.jsonl', lines)}"]
    with pytest.raises(da.InputError, match="n199"):
        da.audit(iter(notes), systems, "sex")
    assert not seen


def test_very_long_notes_come_in_smaller_batches():
    notes = [da.Note(str(number), "a" * 900_000) for number in range(7)]
    assert [len(batch) for batch in batches(notes, 64)] == [3, 3, 1]


@pytest.mark.parametrize(
    ("total", "line"), [(200, "Work: 32%, 64 of 200"), (None, "Work: 64 done")]
)
def test_a_log_shows_progress_once_work_proves_long(capsys, monkeypatch, total, line):
    with progress.progress_bar("Work", total) as advance:
        advance(64)
    assert not capsys.readouterr().err

    monkeypatch.setattr(progress, "SECONDS_BEFORE_FIRST_LINE", 0.001)
    with progress.progress_bar("Work", total) as advance:
        advance(64)
        printed = ""
        while "64" not in printed:
            time.sleep(0.005)
            printed += capsys.readouterr().err
    assert line in printed
