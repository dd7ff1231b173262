"""Prodigy's and doccano's JSON Lines, either of which may carry the other's keys."""

import pandas as pd
import pytest

import deid_audit as da
from tests.support import exports
from tests.support.export_notes import (
    BOTH,
    CITY,
    EVA,
    LINE,
    NAME,
    NONE,
    PAU,
    SPANS,
    TEXT,
    VINO,
    facts,
    gold_of,
    other,
    read,
)
from tests.support.exports import prodigy_task, save_lines


def test_prodigy_keeps_accepted_tasks_alone(tmp_path):
    refused_span = prodigy_task(other(BOTH, "b"))
    refused_span["spans"][0]["answer"] = "reject"
    tasks = [
        prodigy_task(NAME, _session_id="x"),
        prodigy_task(CITY, _session_id="y"),
        prodigy_task(NONE, answer="ignore"),
        refused_span,
        prodigy_task(other(NONE, "clean")),
        prodigy_task(other(NONE, "no"), answer="reject"),
        prodigy_task(other(NONE, "skip"), answer="ignore"),
        prodigy_task(other(NAME, "open"), answer=None),
        prodigy_task(other(NAME, "binary"), _view_id="ner"),
    ]
    found, warnings = read(save_lines(tmp_path / "p.jsonl", tasks))
    assert found == {"a": ["Ana Ruiz", "Lugo"], "b": ["Lugo"], "clean": []}
    assert "annotators disagree" in warnings
    assert all(f"left out ({id})" in warnings for id in ("no", "skip", "open", "binary"))


def test_a_rejected_task_is_not_taken_for_a_native_line(tmp_path):
    line = {"id": "a", "text": "Ana", "spans": [], "answer": "reject"}
    with pytest.raises(da.InputError, match=r"no note is annotated.*rejected"):
        read(save_lines(tmp_path / "p.jsonl", [line]))


def test_a_rejected_task_is_no_prediction(tmp_path):
    tasks = [prodigy_task(BOTH), prodigy_task(other(BOTH, "b"), answer="reject")]
    path = save_lines(tmp_path / "p.jsonl", tasks)
    with pytest.raises(da.InputError, match="no prediction for 1 note: b"):
        da.benchmark([BOTH, other(BOTH, "b")], f"predictions:{path}")


def test_doccano_unites_its_annotators_files_and_doubts_an_empty_note(tmp_path):
    for user, versions in {"eva": (NAME, BOTH, NONE), "leo": (CITY, NONE, NONE)}.items():
        exports.doccano(map(other, versions, "abc"), tmp_path).rename(tmp_path / f"{user}.jsonl")
    found, warnings = read(tmp_path)
    assert found == {"a": ["Ana Ruiz", "Lugo"], "b": ["Ana Ruiz", "Lugo"], "c": []}
    assert "counts as sensitive (a)" in warnings
    assert "remove it if nobody did (c)" in warnings


@pytest.mark.parametrize(
    "changes",
    [
        {"_view_id": "review", "view_id": "ner", "spans": SPANS},
        {"_is_binary": True, "spans": SPANS},
        {"_view_id": "text_input"},
        {"_view_id": "blocks", "accept": ["urgente"]},
        {"_view_id": "pages", "pages": [LINE]},
    ],
)
def test_an_accepted_prodigy_task_that_is_no_full_annotation(tmp_path, changes):
    line = {"text": "Vino Ana", "meta": {"id": "b"}, "answer": "accept"} | changes
    reviewed = prodigy_task(NAME, _view_id="review", view_id="ner_manual")
    found, warnings = read(save_lines(tmp_path / "p.jsonl", [reviewed, line]))
    assert found == {"a": ["Ana Ruiz"]}
    assert "left out (b)" in warnings


def test_two_patients_with_one_text_stay_two_notes(tmp_path):
    tasks = [prodigy_task(NONE, meta={"patient_id": patient}) for patient in "pq"]
    assert facts(save_lines(tmp_path / "p.jsonl", tasks)) == [("1", "p", {}), ("2", "q", {})]


@pytest.mark.parametrize("comments", [{"Comments": []}, {}])
@pytest.mark.parametrize(
    "imported",
    [
        {"entities": [VINO]},
        {"spans": [VINO]},
        {"spans": [{"start": 0, "end": 4, "label": "PER"}]},
        {"labels": [VINO], "tokens": ["Vino"]},
    ],
)
def test_doccanos_annotators_beat_the_spans_that_were_imported(tmp_path, imported, comments):
    rows = [
        {"id": number, "text": TEXT, **imported, "label": spans, **comments}
        for number, spans in enumerate([[], [EVA, PAU]])
    ]
    path = save_lines(tmp_path / "admin.jsonl", rows)
    assert gold_of(path) == gold_of(pd.DataFrame(rows)) == {"0": [], "1": ["Eva Sanz", "Pau"]}
    assert f"'label' were read, but not {next(iter(imported))}" in da.read_corpus(path).warnings[0]


def test_the_tool_that_exported_last_holds_the_gold(tmp_path):
    def prodigy(start, end, label):
        spans = [{"start": start, "end": end, "label": label}]
        return {"spans": spans, "answer": "accept", "_input_hash": 1}

    entities = [{"id": 1, "label": "PER", "start_offset": 18, "end_offset": 21}]
    for row in (
        {**prodigy(*VINO), "label": [PAU], "Comments": []},
        {"label": [VINO], "Comments": [], **prodigy(*PAU)},
        {"label": [VINO], "entities": entities, "relations": [], "Comments": []},
        {"entities": [VINO], "relations": [], "label": [PAU], "Comments": []},
    ):
        path = save_lines(tmp_path / "export.jsonl", [{"id": 1, "text": TEXT} | row])
        assert gold_of(path) == {"1": ["Pau"]}
