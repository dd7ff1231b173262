"""Files that look like a known layout and would read wrongly in silence if taken for it."""

import pandas as pd
import pytest

import deid_audit as da
from tests.support import exports
from tests.support.export_notes import BOTH, CITY, NAME, NONE, other, predicted, read
from tests.support.exports import label_studio_task as task
from tests.support.exports import label_studio_work as work
from tests.support.exports import prodigy_task, save_files, save_json, save_lines

SPANS = [{"start": 5, "end": 8, "label": "N"}]
LINE = {"id": "a", "text": "Vino Ana", "spans": SPANS}


@pytest.fixture
def file(tmp_path):
    return lambda name, content: save_files(tmp_path, {name: content}) / name


def facts(source, groups=None):
    return [(n.id, n.patient_id, n.attributes) for n in da.read_corpus(source, groups)]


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


def test_folders_of_parquet_files(tmp_path):
    notes = pd.DataFrame([LINE | {"sex": "no binario"}, LINE | {"id": "b"}])
    notes.to_parquet(tmp_path / "parts", partition_cols=["sex"])
    assert sorted(facts(tmp_path / "parts")) == [
        ("a", None, {"sex": "no binario"}),
        ("b", None, {}),
    ]
    (tmp_path / "hub").mkdir()
    for number, split in enumerate(("train", "test")):
        notes[number : number + 1].to_parquet(tmp_path / f"hub/{split}-00000-of-00001.parquet")
    with pytest.raises(da.InputError, match="holds the splits test, train"):
        read(tmp_path / "hub")


@pytest.mark.parametrize(
    "content",
    [
        "n1\tVino\tO\nn1\tAna\tB-PER\nn1\tRuiz\tI-PER\n",
        "sentence\tword\tlabel\ns1\tVino\tO\ns1\tAna\tB_PER\ns1\tRuiz\tI_PER\n",
        "token\tpred\tgold\nVino\tB-PER\tO\nAna\tO\tB-PER\nRuiz\tO\tI-PER\n",
        "1\tVino\tO\n2-3\tAnaRuiz\t_\n2\tAna\tB-PER\n3\tRuiz\tI-PER\n",
    ],
)
def test_conll_columns_are_found_wherever_they_stand(file, content):
    (found,) = da.read_corpus(file("notes.conll", content))
    assert (found.text, found.spans) == ("Vino Ana Ruiz", (da.Span(5, 13, "PER"),))


def test_conll_notes_are_divided_by_a_column_or_said_to_be_undivided(file):
    content = "doc_id\ttoken\ttag\na\tVino\tO\na\tAna\tB-N\nb\tEva\tB-N\n"
    assert read(file("t.tsv", content))[0] == {"a": ["Ana"], "b": ["Eva"]}
    label_studio = "-DOCSTART- -X- O\nAna -X- _ B-N\n\nEva -X- _ B-N\n"
    assert "count as one note" in read(file("t.conll", label_studio))[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Vino\t0\nAna\tB-N\nde\tO\nla\tO\n", "column 2: has 1 cell with no tag"),
        ("Ana\tB-N\tO\tO\nLugo\tO\tB-L\tO\nhoy\tO\tO\tB-F\n", "3 columns of tags"),
    ],
)
def test_conll_tags_that_cannot_be_told(file, content, cause):
    with pytest.raises(da.InputError, match=cause):
        read(file("t.conll", content))


def test_docbin_sections_are_not_the_spans_of_a_clean_note(tmp_path):
    from spacy.tokens import DocBin

    clean, marked = (exports.spanish()("Vino Ana Ruiz") for _ in range(2))
    clean.ents, marked.ents = [], [marked.char_span(5, 13, "N")]
    clean.spans["sections"] = [clean[:]]
    DocBin(docs=[clean, marked]).to_disk(path := tmp_path / "d.spacy")
    assert read(path)[0] == {"1": [], "2": ["Ana Ruiz"]}
    DocBin(docs=[clean]).to_disk(path)
    assert read(path)[0] == {"1": ["Vino Ana Ruiz"]}
    DocBin(attrs=["ENT_IOB"], docs=[marked]).to_disk(path)
    with pytest.raises(da.InputError, match=r"not a readable spaCy DocBin \(ValueError\)$"):
        read(path)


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


def test_label_studios_choices_reviews_and_missing_predictions(tmp_path):
    def choice(answer, **offsets):
        return {"from_name": "sex", "type": "choices", "value": {"choices": [answer], **offsets}}

    about = [choice("x", start=7, end=15), choice("CITY", start=19, end=23)]
    tasks = [
        task(BOTH, work(NONE, result=[*about, *work(NAME)["result"]])),
        task(other(NONE, "sex"), *(work(NONE, result=[choice(sex)]) for sex in "FH")),
        task(other(BOTH, "bad"), work(NONE, last_action="rejected")),
    ]
    corpus = da.read_corpus(path := save_json(tmp_path / "p.json", tasks))
    assert [(n.spans, n.attributes) for n in corpus] == [(BOTH.spans, {}), ((), {"sex": None})]
    assert "annotators differ on sex" in corpus.warnings[0]
    coverage = da.load_anonymizer(f"predictions:{path}").coverage((n.id, n.text) for n in corpus)
    assert "holds no predictions" in str(coverage.warnings[0])


def test_label_studios_flat_export_of_hypertext_is_not_a_clean_note(tmp_path):
    row = {"id": 1, "text": "[{x}] Ana", "annotator": 1, "annotation_id": 1}
    assert read(save_json(tmp_path / "p.json", [row]))[0] == {"1": []}
    row["ner"] = [{"start": "/p[1]", "end": "/p[1]", "hypertextlabels": ["N"]}]
    with pytest.raises(da.InputError, match="annotate it as <Text>"):
        read(save_json(tmp_path / "p.json", [row]))


@pytest.mark.parametrize("as_json", [False, True])
def test_inception_names_an_annotators_file_at_random(file, as_json):
    done = [
        (NAME, "jo", "FINISHED"),
        (CITY, "jo2", "IGNORE"),
        (other(NONE, "clean"), "eva", "FINISHED"),
        (other(NAME, "new"), "INITIAL_CAS", None),
    ]
    files = exports.inception_files(done)
    for number, (version, user, _) in enumerate(done, start=8090299544098498525):
        folder = f"annotation/{version.id}.txt"
        packed = files.pop(f"{folder}/{user}.zip")
        if as_json:
            files[f"{folder}/{user:_<3}{number}.json"] = exports.cas(version).to_json()
        else:
            files[f"{folder}/inception-document{number}.zip"] = packed
    found, warnings = read(file("p.zip", exports.zipped(files)))
    assert found == {"a": ["Ana Ruiz"], "clean": []}
    assert warnings.endswith("left out (new)")


@pytest.mark.parametrize(
    ("table", "cells", "warning"),
    [
        ("id,nhc\n1,7\n2,8", {"nhc": "7"}, ""),
        ("id,subject_id\n1,7\n2,7", {"subject_id": "7"}, "name that column patient_id"),
        ("id,note_id\n1,x\n2,y", {"note_id": "x"}, ""),
        ("patient_id,doc_id\np1,x\np2,y", {"doc_id": "x"}, ""),
        ("id,note_id,sex\n0,1,F\n1,2,H", {"sex": "F"}, ""),
        ("id,note_id\n1,2\n2,1", {"note_id": "2"}, "in another order"),
        ("note_id,nhc,sex\n1,p1,F\n2,p2,H", {"sex": "F"}, ""),
    ],
)
def test_which_columns_of_a_group_table_are_its_keys(file, table, cells, warning):
    notes = [LINE | {"id": n, "patient_id": f"p{n}"} for n in "12"]
    corpus = da.read_corpus(notes, file("g.csv", table))
    assert corpus.table.by_note["1"] == cells
    assert [warning in each for each in corpus.warnings] == [True] * bool(warning)


def test_a_folder_is_read_once_whatever_links_lead_to_it(tmp_path):
    save_files(tmp_path, {"in/2024/a.txt": "Ana", "in/2024/a.ann": ""})
    save_files(tmp_path, {"elsewhere/b.txt": "Eva", "elsewhere/b.ann": ""})
    for link, target in {"loop": ".", "0-latest": "2024", "more": "../elsewhere"}.items():
        (tmp_path / "in" / link).symlink_to(target)
    assert read(tmp_path / "in")[0] == {"a": [], "b": []}
