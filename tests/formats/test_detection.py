"""Which files of a folder are read, and what is said of a file that cannot be."""

import json

import pandas as pd
import pytest

import deid_audit as da
from tests.support import exports
from tests.support.export_notes import BOTH, LINE, facts, read
from tests.support.exports import save_files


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
        ("a.csv", "id,relato\n1,Ana\n", "name that of the notes in --column"),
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
        ("a.doc", "Vino Ana.\n", "not a known format"),
    ],
)
def test_refusals_name_the_file_and_the_cause(file, name, content, cause):
    with pytest.raises(da.InputError, match=f"{name}.*{cause}") as caught:
        read(file(name, content))
    assert "Ana" not in str(caught.value)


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


def test_a_folder_is_read_once_whatever_links_lead_to_it(tmp_path):
    save_files(tmp_path, {"in/2024/a.txt": "Ana", "in/2024/a.ann": ""})
    save_files(tmp_path, {"elsewhere/b.txt": "Eva", "elsewhere/b.ann": ""})
    for link, target in {"loop": ".", "0-latest": "2024", "more": "../elsewhere"}.items():
        (tmp_path / "in" / link).symlink_to(target)
    assert read(tmp_path / "in")[0] == {"a": [], "b": []}
