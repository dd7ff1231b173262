"""Tables, DataFrames and JSON in the layouts that no one tool owns."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import deid_audit as da
from tests.support import exports
from tests.support.export_notes import (
    BOTH,
    EVA,
    LINE,
    PAU,
    SPANS,
    TEXT,
    facts,
    gold_of,
    hidden_by,
    other,
    predicted,
    read,
)
from tests.support.exports import save_files, save_json, save_lines
from tests.support.markup import covered, note


@pytest.mark.parametrize(
    "spans",
    [
        [[5, 8, "N"]],
        [(5, 8, "N")],
        [da.Span(5, 8, "N")],
        np.array([{"start": np.int64(5), "end": 8.0, "entity_group": "N", "word": "Ana"}]),
        [{"offsets": [[5, 8]], "type": "N", "text": ["Ana"]}],
        {"start": [5], "end": [8], "label": ["N"]},
        {"sc": [{"start_char": 5, "end_char": 8, "label": "N"}]},
        '[{"start_position": "5", "end_position": "8", "entity_type": "N"}]',
        "[(5, 8, 'N')]",
    ],
)
def test_ways_to_write_spans_in_a_cell(spans):
    (found,) = da.read_corpus(pd.DataFrame({"Texto": ["Vino Ana"], "Entidades": [spans]}))
    assert found == da.Note("1", "Vino Ana", (da.Span(5, 8, "N"),))


def test_an_audit_from_dataframes_alone():
    corpus = da.read_corpus(exports.frame([replace(BOTH, attributes={"ward": "a"})]))
    found = pd.DataFrame({"id": ["a"], "start": [7], "end": [10], "label": ["N"]})
    total = da.audit(corpus, found, "ward").groups.iloc[0]
    assert (total.system, total.tp, total.fn) == ("predictions", 1, 2)


def test_a_table_with_gold_and_predictions_never_scores_the_gold(file):
    path = file("t.csv", 'id,text,spans,predictions\na,Ana,"[[0,3,""N""]]",[]\nb,Eva,[],\n')
    assert read(path)[0] == {"a": ["Ana"], "b": []}
    assert predicted(path) == {"a": [], "b": "there is no list of spans (write [] for none)"}


@pytest.mark.parametrize(
    "header", ["filename\tlabel\toff0\toff1\tspan", "id\ttype\tstart\tend\ttext"]
)
def test_predictions_with_a_row_a_span_and_its_quote(file, header):
    path = file("p.tsv", f"{header}\na\tN\t8\t16\tAna Ruiz\nb\t\t\t\t\na\tC\t20\t24\tLugo\n")
    first, second = da.load_anonymizer(f"predictions:{path}").tag("ab", [BOTH.text] * 2)
    assert (covered(BOTH.text, first), second) == (["Ana Ruiz", "Lugo"], [])


def test_rows_of_tokens_join_by_document_or_follow_their_text():
    rows = [
        {"id": 0, "doc_id": "a", "tokens": ["Vino", "Ana"], "labels": ["O", "B-N"]},
        {"id": 1, "doc_id": "a", "tokens": ["Ruiz"], "labels": ["I-N"]},
        {"doc_id": "b", "text": "Eva\n Gil.", "tokens": ["Eva", "Gil", "."], "tags": [*"NNO"]},
        {"doc_id": "hidden", "tokens": ["Eva"], "labels": [None]},
    ]
    found, warnings = read(rows)
    assert found == {"a": ["Ana", "Ruiz"], "b": ["Eva\n Gil"]}
    assert "left out (hidden)" in warnings
    assert "if rows are sentences" in read([{"tokens": ["Eva"], "tags": ["B-N"]}])[1]


def test_neither_a_title_nor_a_note_is_taken_for_the_header(file):
    content = "Informe\nid;texto;spans\na;Ana, nota, id, spans, tos, mocos;[]\n"
    assert read(file("t.csv", content)) == ({"a": []}, "")


def test_a_second_sheet_of_notes_is_not_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "n.xlsx") as book:
        for year in ("2023", "2024"):
            exports.frame([other(BOTH, year)]).to_excel(book, sheet_name=year)
    with pytest.raises(da.InputError, match="several sheets hold notes"):
        read(tmp_path / "n.xlsx")


def test_a_note_that_excel_cut_is_refused(tmp_path):
    with pytest.raises(da.InputError, match="cut at Excel's limit of 32,767"):
        read(exports.workbook([note("a" * 32_767)], tmp_path))


def test_other_keys_of_a_native_line_are_attributes_and_native_keys_win(tmp_path):
    others = {"note_id": "x", "sex": "F", "age": 1, "meta": {"nhc": "p"}, "metadata": "[urgente]"}
    path = save_lines(tmp_path / "n.jsonl", [LINE | others | {"attributes": {"age": 2}}])
    assert facts(path) == [("a", "p", {"sex": "F", "age": 2})]


@pytest.mark.parametrize("key", ["predictions", "predicted_entities", "spans_pred"])
def test_gold_never_stands_in_for_the_predictions_on_its_line(tmp_path, key):
    path = save_lines(tmp_path / "n.jsonl", [LINE | {key: []}, LINE | {"id": "b"}])
    assert predicted(path) == {"a": [], "b": "there is no list of spans (write [] for none)"}
    assert read(path) == ({"a": ["Ana"], "b": ["Ana"]}, "")


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        (LINE | {"spans": [], "entities": SPANS}, "but not entities"),
        ({"text": "Vino Ana", "ents": SPANS, "spans": {"sents": [[0, 8]]}}, "but not ents"),
        ({"text": "Vino Ana", "spans": []}, "matched by its position"),
        ({"id": "a", "text": "Vino Ana", "entities": [[0, 4, "O"]]}, "if O means outside"),
        ({"tokens": ["Vino", "Ana"], "tags": ["LABEL_0", "LABEL_1"]}, "no token has the tag O"),
    ],
)
def test_a_doubtful_line_gets_a_warning(tmp_path, row, warning):
    assert warning in read(save_lines(tmp_path / "n.jsonl", [row]))[1]


def test_parts_of_speech_are_not_the_tags():
    row = {"id": "a", "tokens": ["Vino", "Ana"], "tags": ["V", "N"], "labels": ["O", " B-N"]}
    assert read([row])[0] == {"a": ["Ana"]}


def test_lists_that_numpy_printed_without_commas(tmp_path):
    from datasets import Dataset

    tokens = {"id": "a", "tokens": ["d'Or", '" "', "Ana"], "ner_tags": ["O", "O", "B-N"]}
    for row, marked in ((tokens, ["Ana"]), (LINE | {"spans": SPANS * 2}, ["Ana"] * 2)):
        Dataset.from_list([row]).to_csv(tmp_path / "d.csv")
        assert read(tmp_path / "d.csv")[0] == {"a": marked}


def test_a_row_a_span_with_the_patient_on_any_row_or_with_ids_of_spans(file):
    rows = "id,nhc,text,start,end\n{},,Ana y Eva,0,3\n{},7,Ana y Eva,6,9\n"
    assert facts(file("t.csv", rows.format("a", "a"))) == [("a", "7", {})]
    assert "if 'id' numbers the spans" in read(file("t.csv", rows.format("T1", "T2")))[1]


def test_a_text_that_pandas_stored_as_a_formula_stays_text(tmp_path):
    notes = pd.DataFrame([LINE | {"text": "=x() Ana", "g": "=cmd()"}, LINE | {"id": "b"}])
    notes.to_excel(tmp_path / "n.xlsx")
    assert read(tmp_path / "n.xlsx")[0] == {"a": ["Ana"], "b": ["Ana"]}
    assert facts(tmp_path / "n.xlsx") == [("a", None, {"g": "=cmd()"}), ("b", None, {})]


@pytest.mark.parametrize("layout", ["lines", "rows", "bare"])
@pytest.mark.parametrize("key", ["entity_group", "entity"])
def test_a_pipelines_word_is_no_quote(tmp_path, key, layout):
    words = [("in", 5, 7), ("##igo", 7, 10), ("[UNK]", 11, 15)]
    spans = [{key: "PER", "score": 0.9, "word": w, "start": s, "end": e} for w, s, e in words]
    pd.DataFrame(spans).assign(id="a").to_csv(tmp_path / "p.csv", index=False)
    paths = {
        "lines": save_lines(tmp_path / "p.jsonl", [{"id": "a", "entities": spans}]),
        "rows": tmp_path / "p.csv",
        "bare": save_json(tmp_path / "a.json", spans),
    }
    assert hidden_by(paths[layout], a="Vino Íñigo Peña") == [["Íñ", "igo", "Peña"]]


def test_a_bare_list_of_spans_belongs_to_the_note_that_its_file_names(tmp_path):
    found = [{"entity_type": "PERSON", "start": 18, "end": 21, "recognition_metadata": {}}]
    save_files(tmp_path, {"a.json": "[]", "b.json": json.dumps(found)})
    assert hidden_by(tmp_path, a=TEXT, b=TEXT) == [[], ["Pau"]]
    assert hidden_by(tmp_path / "a.json", a=TEXT) == [[]]
    for unusable in ("", json.dumps(found) * 2):
        with pytest.raises(da.InputError, match=r"c\.json: expected one list of spans"):
            hidden_by(save_files(tmp_path, {"c.json": unusable}), c=TEXT)


def test_spacys_training_pairs(tmp_path):
    pairs = [[TEXT, {"entities": [EVA, PAU]}], ["Alta.", {"entities": []}]]
    for source in (
        save_json(tmp_path / "list.json", pairs),
        save_lines(tmp_path / "lines.jsonl", pairs),
        save_json(tmp_path / "bare.json", [[text, marks["entities"]] for text, marks in pairs]),
        save_lines(tmp_path / "tool.json", [{"classes": ["PER"], "annotations": [*pairs, None]}]),
        list(map(tuple, pairs)),
    ):
        assert gold_of(source) == {"1": ["Eva Sanz", "Pau"], "2": []}
    with pytest.raises(da.InputError, match="spaCy 2's JSON training format"):
        gold_of(save_json(tmp_path / "v2.json", [{"id": 0, "paragraphs": [{"sentences": []}]}]))


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        ("1", "1.0", "a decimal part"),
        ("n1", "N1", "upper and lower case"),
        ("n1", "n1.txt", "a file's extension"),
        ("007", 7, "leading zeros"),
        ("281234567890", "2,81235E+11", "scientific notation"),
    ],
)
def test_predictions_under_rewritten_ids_say_how_the_ids_differ(tmp_path, ours, theirs, cause):
    path = save_lines(tmp_path / "p.jsonl", [{"id": theirs, "spans": []}])
    with pytest.raises(da.InputError, match=f"p.jsonl: no prediction for 1 note: {ours};.*{cause}"):
        da.benchmark([note("[PER Pau]", ours)], f"predictions:{path}")


def spans_in_a_table(file, start, end):
    text = "Vino Ana Ruiz" + " y" * 1000
    (read_note,) = da.read_corpus(file("a.csv", f"id;text;start;end\na;{text};{start};{end}\n"))
    return [(span.start, span.end) for span in read_note.spans]


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("5.0E+00", "1.3E+01", (5, 13)),
        ("0,00E+00", "1,30E+01", (0, 13)),
        ("5e0", "1.235000000000000000e+03", (5, 1235)),
    ],
)
def test_an_offset_in_exponent_notation(file, start, end, expected):
    assert spans_in_a_table(file, start, end) == [expected]


@pytest.mark.parametrize("end", ["1.23E+03", "1E+01", "1.35E+01", "8.0E-01"])
def test_an_exponent_that_may_be_rounded_or_is_not_whole_is_refused(file, end):
    with pytest.raises(da.InputError, match=r"a\.csv, line 2"):
        spans_in_a_table(file, "5.0E+00", end)
