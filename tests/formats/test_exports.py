"""What real exports hold: unannotated and rejected notes, several annotators, extra columns."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import deid_audit as da
from tests.support import exports
from tests.support.export_notes import BOTH, CITY, NAME, NONE, other, predicted, read
from tests.support.exports import label_studio_task as task
from tests.support.exports import label_studio_work as work
from tests.support.exports import prodigy_task, save_files, save_json, save_lines
from tests.support.markup import covered, note


@pytest.fixture
def file(tmp_path):
    return lambda name, content: save_files(tmp_path, {name: content}) / name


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


def test_label_studio_chooses_among_annotations(tmp_path):
    sex = {"from_name": "sex", "type": "choices", "value": {"choices": ["Mujer"]}}
    tasks = [
        task(BOTH, work(NAME), work(CITY)),
        task(other(BOTH, "truth"), work(BOTH), work(CITY, ground_truth=True)),
        task(other(BOTH, "clean"), work(NONE, result=[sex])),
        task(other(BOTH, "skipped"), work(NONE, was_cancelled=True)),
        task(other(BOTH, "new"), predictions=[work(BOTH)]),
    ]
    path = save_json(tmp_path / "p.json", tasks)
    found, warnings = read(path)
    assert found == {"a": ["Ana Ruiz", "Lugo"], "truth": ["Lugo"], "clean": []}
    assert "left out (skipped, new)" in warnings
    assert list(da.read_corpus(path))[-1].attributes == {"sex": "Mujer"}
    # People's spans never stand in for the model's.
    assert predicted(path)["new"] == ["NAME", "CITY"]
    assert predicted(path)["a"] == "the task has no prediction"


def test_label_studios_utf16_offsets_and_escaped_line_ends(tmp_path):
    gold = note("😀 Vino [NAME Ana\nRuiz].")
    done = work(gold)
    done["result"][0]["value"] |= {"start": 8, "end": 16, "text": "Ana\\nRuiz"}
    found, warnings = read(save_json(tmp_path / "p.json", [task(gold, done)]))
    assert found == {"n1": ["Ana\nRuiz"]}
    assert "UTF-16 units" in warnings


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": {"text": "/data/upload/1/a.txt"}}, "the address of its text"),
        ({"annotations": [7]}, "not of their ids"),
        ({"annotations": [{"result": [{"type": "hypertextlabels"}]}]}, "annotate it as <Text>"),
        ({"predictions": [work(NAME), work(CITY)]}, "keep those of one model version"),
    ],
)
def test_label_studio_tasks_that_cannot_be_used(tmp_path, changes, cause):
    with pytest.raises(da.InputError, match=cause):
        predicted(save_json(tmp_path / "p.json", [task(BOTH, work(BOTH)) | changes]))


def test_inception_prefers_curated_then_finished_work(file):
    files = exports.inception_files(
        [
            (BOTH, "eva", "FINISHED"),
            (CITY, "CURATION_USER", "CURATION_FINISHED"),
            (other(NAME, "two"), "eva", "FINISHED"),
            (other(CITY, "two"), "leo", "FINISHED"),
            (other(NAME, "one"), "eva", "FINISHED"),
            (other(CITY, "one"), "leo", "IN_PROGRESS"),
            (other(NONE, "one"), "CURATION_USER", "CURATION_IN_PROGRESS"),
            (other(NONE, "clean"), "eva", "FINISHED"),
            (other(NAME, "begun"), "eva", "IN_PROGRESS"),
            (other(NONE, "opened"), "eva", "IN_PROGRESS"),
            (other(NAME, "new"), "INITIAL_CAS", None),
        ]
    )
    found, warnings = read(file("p.zip", exports.zipped(files)))
    assert found == {
        **{"a": ["Lugo"], "two": ["Ana Ruiz", "Lugo"], "one": ["Ana Ruiz"]},
        **{"clean": [], "begun": ["Ana Ruiz"]},
    }
    assert "left out (new, opened)" in warnings
    assert "may lack their span (begun)" in warnings


def test_a_document_that_only_a_manager_closed_is_not_clean(file):
    files = exports.inception_files([(NONE, "eva", "FINISHED")])
    project = json.loads(files["exportedproject.json"])
    project["annotation_documents"][0]["annotatorState"] = None
    with pytest.raises(da.InputError, match="no note is annotated"):
        read(file("p.zip", exports.zipped(files | {"exportedproject.json": json.dumps(project)})))


def test_inceptions_export_of_one_document(file):
    xmi = exports.cas(BOTH, "webanno.custom.PHI", "kind").to_xmi()
    files = {"admin.xmi": xmi, "TypeSystem.xml": exports.uima_types().to_xml()}
    assert read(file("webanno1export.zip", exports.zipped(files))) == (
        {"a": ["Ana Ruiz", "Lugo"]},
        "",
    )


def test_several_uima_layers_are_told_and_a_comment_is_no_label(file):
    content = exports.cas(NAME)
    content.add(exports.uima_types().get_type("webanno.custom.PHI")(begin=2, end=6, nota="Ana"))
    corpus = da.read_corpus(file("a.json", content.to_json()))
    assert [span.label for span in next(iter(corpus)).spans] == ["PHI", "NAME"]
    assert "layers NamedEntity, PHI" in corpus.warnings[0]


def test_a_uima_offset_inside_a_character_is_refused(file):
    content = exports.cas(NAME).to_json().replace('"begin": 8', '"begin": 1')
    with pytest.raises(da.InputError, match="inside a character"):
        read(file("a.json", content))


def test_docbin_tells_unannotated_docs_from_clean_ones_and_reads_span_groups(tmp_path):
    from spacy.tokens import DocBin

    unread, clean, grouped, sections = (exports.spanish()("Vino Ana Ruiz") for _ in range(4))
    clean.ents = []
    grouped.spans["sc"] = [grouped[1:], grouped[2:]]
    sections.ents, sections.spans["sections"] = [sections.char_span(5, 8, "N")], [sections[:]]
    DocBin(docs=[unread, clean, grouped, sections]).to_disk(tmp_path / "d.spacy")
    found, warnings = read(tmp_path / "d.spacy")
    assert found == {"2": [], "3": ["Ana Ruiz", "Ruiz"], "4": ["Ana"]}
    assert "left out (1)" in warnings
    assert "sections were not read" in warnings


@pytest.mark.parametrize(
    "content",
    [
        "Vino O\nAna B-PER\n# O\n",
        "token\ttag\r\nVino\tO\r\nAna\tPER\r\n#\tO",
        "# text = Vino O\n1\tVino\tVERB\tO\t_\n2\tAna\tPROPN\tS-PER\t_\n3\t#\tSYM\tO\t_\n",
        "-DOCSTART- -X- O\n\n\nVino -X- _ O\nAna -X- _ I-PER\n#  -X- _ O\n\n",
        "Vino\tO\n \tO\nAna\tU-PER\n#\tO\t\n",
    ],
)
def test_conll_as_tools_write_it(file, content):
    (found,) = da.read_corpus(file("notes.conll", content))
    assert (found.text, found.spans) == ("Vino Ana #", (da.Span(5, 8, "PER"),))


def test_conll_with_gold_and_predicted_tags_side_by_side(file):
    path = file("eval.txt", "Ana B-PER O\nde O O\nLugo B-LOC B-ORG\n\nFin O O\n")
    found, warnings = read(path)
    assert found == {"1": ["Ana", "Lugo"]}
    assert "count as one note" in warnings
    assert predicted(path) == {"1": ["ORG"]}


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


def test_a_dataframes_index_gaps_and_groups():
    notes = pd.DataFrame(
        {
            "text": ["Ana", "Nada", "Luis"],
            "spans": [[[0, 3]], [], None],
            "ID Paciente": [7, np.nan, 8],
            "day": pd.to_datetime(["2024-05-01", None, None]),
        },
        index=pd.Index([1, 2, 3], name="note_id"),
    )
    corpus = da.read_corpus(notes, groups=pd.DataFrame({"ID": [1.0, 2.0], "age": [7.5, pd.NA]}))
    assert [(n.id, n.patient_id, n.attributes) for n in corpus] == [
        ("1", "7", {"day": "2024-05-01 00:00:00"}),
        ("2", None, {}),
    ]
    assert corpus.table.by_note == {"1": {"age": "7.5"}, "2": {"age": ""}}
    assert "left out (3)" in corpus.warnings[0]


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


def test_the_splits_of_a_dataset_are_never_mixed(tmp_path):
    from datasets import DatasetDict

    splits = DatasetDict({name: exports.dataset_of_tags([BOTH]) for name in ("train", "test")})
    splits.save_to_disk(tmp_path)
    for source in (splits, tmp_path):
        with pytest.raises(da.InputError, match="holds the splits train, test"):
            read(source)
    assert read(tmp_path / "test")[0] == read({"test": splits["test"]})[0]


def test_notes_without_ids_take_their_files_name_in_a_folder(tmp_path):
    line = json.dumps({"text": "Ana", "label": [[0, 3, "N"]]}) + "\n"
    assert list(read(save_files(tmp_path, {"a.json": line, "b.json": line * 2}))[0]) == [
        *("a", "b-1", "b-2")
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,text\n1,Ana\n", "no note is annotated"),
        ("a.csv", "id,text,spans\n1,Vino\nAna,[]\n", "line 2: fewer cells"),
        ("a.csv", "id,text,spans\n1,Ana,Ana\n", "line 2: expected a list of spans"),
        ("a.csv", 'id,text,spans\n1,Ana,"[[0, 3"\n', "line 2, 'spans': not valid JSON"),
        ("a.csv", "id,text,start,end\n1,Ana y Eva,0,3\n1,Eva y Ana,0,3\n", "differ in their text"),
        ("a.conll", "Ana\nvino\n", "no note is annotated"),
        ("a.conllu", "1\tAna\tAna\n2\to\tO\n3\tEva\tEva\n", "no column of tags"),
        ("a.conll", "Vino O\nAna\n", "line 2: has 1 columns"),
        ("a.json", '[{"tokens": ["Ana"], "ner_tags": [1]}]', "ClassLabel"),
        ("a.json", '[{"tokens": ["Ana"], "tags": ["O", "O"]}]', "1 tokens but 2 tags"),
        ("a.tsv", "#FORMAT=WebAnno TSV 3.3\n", "export as UIMA CAS"),
        (
            "a.xmi",
            '<XMI xmlns="http://www.omg.org/XMI"><a xmlns="http:///b.ecore"/></XMI>',
            "TypeSystem.xml",
        ),
        ("a.zip", exports.zipped({"exportedproject.json": "{}"}), "secondary format"),
        ("a.zip", exports.zipped({"admin.jsonl": "{}"}), "unpack any other zip"),
        ("a.txt", "Vino Ana.\n", "not a known format"),
    ],
)
def test_refusals_name_the_file_and_the_cause(file, name, content, cause):
    with pytest.raises(da.InputError, match=f"{name}.*{cause}") as caught:
        read(file(name, content))
    assert "Ana" not in str(caught.value)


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


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("doccano/export_entities_relations.jsonl", "Sergey Brin"),
        ("doccano/export_label.jsonl", "Obama"),
        ("label-studio/ner_annotations.json", "February 22"),
        ("uima-cas-json/casWithEmojiUnicodeTextAndAnnotations.json", "👻"),
        ("uima-cas-json/casWithTextAndAnnotations.json", "test"),
        ("uima-cas-json/tsv3-testSimpleSlotFeature.json", "a"),
    ],
)
def test_the_last_span_of_other_tools_own_examples(shared_data, name, marked):
    assert list(read(shared_data / "formats" / name)[0].values())[-1][-1] == marked


def test_label_studios_own_predictions_are_no_gold(shared_data):
    path = shared_data / "formats/label-studio/ner_tasks.json"
    assert predicted(path) == {"1": ["Date"]}
    with pytest.raises(da.InputError, match="no note is annotated"):
        read(path)
