"""What annotation tools and taggers really write, beyond the layouts that they document."""

import json
import tracemalloc
from pathlib import PureWindowsPath

import pandas as pd
import pytest

import deid_audit as da
from tests.support import exports
from tests.support.exports import label_studio_task as task
from tests.support.exports import label_studio_work as work
from tests.support.exports import save_files, save_json, save_lines
from tests.support.markup import covered, note

TEXT = "Vino Eva Sanz con Pau."
EVA, PAU, VINO = [5, 13, "PER"], [18, 21, "PER"], [0, 4, "PER"]


@pytest.fixture
def file(tmp_path):
    return lambda name, content: save_files(tmp_path, {name: content}) / name


def marked(source):
    return {n.id: covered(n.text, n.spans) for n in da.read_corpus(source)}


def labelled(source):
    return [(n.text[s.start : s.end], s.label) for n in da.read_corpus(source) for s in n.spans]


def predicted(path, **texts):
    found = da.load_anonymizer(f"predictions:{path}").tag(list(texts), list(texts.values()))
    return [covered(text, spans) for text, spans in zip(texts.values(), found, strict=True)]


def quoting(text, start, end, quote):
    return [{"id": "a", "text": text, "spans": [[start, end, "PER", quote]]}]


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
    assert marked(path) == marked(pd.DataFrame(rows)) == {"0": [], "1": ["Eva Sanz", "Pau"]}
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
        assert marked(path) == {"1": ["Pau"]}


@pytest.mark.parametrize("as_csv", [False, True])
@pytest.mark.parametrize("comment", ["nota", "text", "observaciones"])
def test_a_comment_in_label_studio_never_replaces_the_note(tmp_path, comment, as_csv):
    regions = json.dumps([{"start": 18, "end": 21, "text": "Pau", "labels": ["PER"]}])
    rows = [
        {"historia": TEXT, "id": 1, "phi": regions if as_csv else json.loads(regions)},
        {"historia": "Alta.", "id": 2, comment: "La he leído dos veces y no hay nada que marcar."},
    ]
    rows = [row | {"annotator": 1, "annotation_id": row["id"]} for row in rows]
    pd.DataFrame(rows).to_csv(tmp_path / "p.csv", index=False)
    path = tmp_path / "p.csv" if as_csv else save_json(tmp_path / "p.json", rows)
    assert [each.text for each in da.read_corpus(path)] == [TEXT, "Alta."]


def test_a_short_note_in_label_studio_is_not_outdone_by_another_field(tmp_path):
    notes = [note("Vino [PER Pau].", "a"), note("Alta.", "b", servicio="Medicina Interna")]
    path = save_json(tmp_path / "p.json", [task(each, work(each)) for each in notes])
    assert list(da.read_corpus(path)) == notes


def test_predictions_listed_by_id_say_how_to_export_them(tmp_path):
    gold = note("Vino [PER Pau].")
    path = save_json(tmp_path / "p.json", [task(gold, work(gold), predictions=[31])])
    assert marked(path) == {"n1": ["Pau"]}
    with pytest.raises(da.InputError, match=r'only by id.*snapshot.*"only_id": false'):
        predicted(path, n1=gold.text)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [("Vino Pau", 5, 9), ("Vino Pau.", 5, 9), ("Él es Pau.", 7, 10), ("a\nVino Pau", 7, 11)],
)
def test_a_repair_names_no_cause_that_the_quotes_do_not_single_out(text, start, end):
    corpus = da.read_corpus(quoting(text, start, end, "Pau"))
    assert [covered(each.text, each.spans) for each in corpus] == [["Pau"]]
    assert "a cause that cannot be told" in corpus.warnings[0]


def test_an_emoji_is_a_likelier_cause_than_a_line_end():
    assert "UTF-16" in da.read_corpus(quoting("😀\nVino Pau.", 8, 11, "Pau")).warnings[0]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
def test_a_quote_may_have_lost_its_line_end(line_end):
    name = f"Eva{line_end}Sanz"
    corpus = da.read_corpus(quoting(f"Vino {name} hoy.", 5, 5 + len(name), "EvaSanz"))
    assert ([covered(n.text, n.spans) for n in corpus], corpus.warnings) == ([[name]], ())


def test_one_error_lists_every_note_whose_spans_do_not_fit():
    spans = {"a": [1, 4, "PER", "Pau"], "b": PAU, "c": [20, 90, "PER"], "d": [3, 3, "PER"]}
    with pytest.raises(da.InputError, match=r"note a: span 1-4 .* 3 notes: a, c, d$"):
        da.read_corpus([{"id": id, "text": TEXT, "spans": [span]} for id, span in spans.items()])


@pytest.mark.parametrize("is_zipped", [True, False])
def test_an_older_inception_projects_unfinished_curation_is_no_gold(tmp_path, is_zipped):
    files = exports.inception_files(
        [
            (note("Vino [PER Pau]."), "eva", "FINISHED"),
            (note("Vino Pau."), "CURATION_USER", "CURATION_IN_PROGRESS"),
        ]
    )
    files["exportedproject4410982236701.json"] = files.pop("exportedproject.json")
    save_files(tmp_path, {"p.zip": exports.zipped(files)} if is_zipped else files)
    assert marked(tmp_path) == {"n1": ["Pau"]}


def test_a_small_project_is_read_without_reserving_the_whole_limit(tmp_path):
    path = exports.inception_folder([note("Vino [PER Pau].")], tmp_path)
    tracemalloc.start()
    try:
        assert marked(path) == {"n1": ["Pau"]}
        assert tracemalloc.get_traced_memory()[1] < 50 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("S_PER O B_LOC E_LOC", [("a", "PER"), ("c d", "LOC")]),
        ("U_PER U_PER B_LOC L_LOC", [("a", "PER"), ("b", "PER"), ("c d", "LOC")]),
        ("S_PER S_PER S_LOC S_LOC", [("a", "PER"), ("b", "PER"), ("c", "LOC"), ("d", "LOC")]),
        ("O E_MAIL E_MAIL O", [("b c", "E_MAIL")]),
        ("S_SOCIAL O NOMBRE O", [("a", "S_SOCIAL"), ("c", "NOMBRE")]),
    ],
)
def test_prefixes_before_an_underscore_are_told_from_bare_labels(file, tags, expected):
    lines = "".join(f"{token} {tag}\n" for token, tag in zip("abcd", tags.split(), strict=True))
    assert labelled(file("n.conll", lines)) == expected
    assert labelled([{"tokens": list("abcd"), "tags": tags.split()}]) == expected


@pytest.mark.parametrize("name", ["n.conllu", "n.txt"])
@pytest.mark.parametrize("key", ["NER", "ner", "NE", "name"])
def test_conllu_with_its_tags_in_the_last_column(file, name, key):
    rows = [
        ("1", "Pau", f"{key}=B-PER|SpaceAfter=No"),
        ("2", ",", "_"),
        ("2.1", "va", "_"),
        ("3", "Mar", f"start_char=5|{key}=B-LOC"),
        ("4-5", "del", "_"),
        ("4", "de", f"{key}=I-LOC"),
        ("5", "el", f"{key}=I-LOC"),
        ("6", "Sur", f"Entity=(e1-place)|{key}=I-LOC"),
    ]
    lines = ("\t".join([number, word, *"_" * 7, misc]) + "\n" for number, word, misc in rows)
    path = file(name, "# newdoc id = a\n" + "".join(lines))
    assert labelled(path) == [("Pau", "PER"), ("Mar del Sur", "LOC")]
    assert predicted(path, a="Pau, Mar del Sur") == [["Pau", "Mar del Sur"]]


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
    assert predicted(paths[layout], a="Vino Íñigo Peña") == [["Íñ", "igo", "Peña"]]


def test_a_bare_list_of_spans_belongs_to_the_note_that_its_file_names(tmp_path):
    found = [{"entity_type": "PERSON", "start": 18, "end": 21, "recognition_metadata": {}}]
    save_files(tmp_path, {"a.json": "[]", "b.json": json.dumps(found)})
    assert predicted(tmp_path, a=TEXT, b=TEXT) == [[], ["Pau"]]
    assert predicted(tmp_path / "a.json", a=TEXT) == [[]]
    for unusable in ("", json.dumps(found) * 2):
        with pytest.raises(da.InputError, match=r"c\.json: expected one list of spans"):
            predicted(save_files(tmp_path, {"c.json": unusable}), c=TEXT)


@pytest.mark.parametrize("quote", ["", ' text="Pau"'])
def test_cdata_marks_that_were_escaped_are_not_text(file, quote):
    xml = "<a><TEXT>&lt;![CDATA[{}]]&gt;</TEXT><TAGS><P start='{}' end='{}'{}/></TAGS></a>"
    (found,) = da.read_corpus(file("a.xml", xml.format(TEXT, 18, 21, quote)))
    assert (found.text, covered(found.text, found.spans)) == (TEXT, ["Pau"])
    assert marked(file("a.xml", xml.format(TEXT, 27, 30, quote))) == {"a": ["Pau"]}


def test_spacys_training_pairs(tmp_path):
    pairs = [[TEXT, {"entities": [EVA, PAU]}], ["Alta.", {"entities": []}]]
    for source in (
        save_json(tmp_path / "list.json", pairs),
        save_lines(tmp_path / "lines.jsonl", pairs),
        save_json(tmp_path / "bare.json", [[text, marks["entities"]] for text, marks in pairs]),
        save_lines(tmp_path / "tool.json", [{"classes": ["PER"], "annotations": [*pairs, None]}]),
        list(map(tuple, pairs)),
    ):
        assert marked(source) == {"1": ["Eva Sanz", "Pau"], "2": []}
    with pytest.raises(da.InputError, match="spaCy 2's JSON training format"):
        marked(save_json(tmp_path / "v2.json", [{"id": 0, "paragraphs": [{"sentences": []}]}]))


@pytest.mark.parametrize("format", ["brat", "xml"])
def test_reserved_names_are_encoded_and_read_back(tmp_path, format):
    ids = [
        *("CON", "nul", "Aux.1", "PRN .x", "com1", "LPT²", "conin$", "CON.", "a.", "b "),
        *("%43ON", "%2543ON", "c%2E", "50%", "d%20e", "CONSULTA", "~$f", "TypeSystem"),
    ]
    da.write_corpus([note("[PER Pau]", id) for id in ids], tmp_path, format)
    names = [PureWindowsPath(path.name) for path in tmp_path.iterdir()]
    assert [name for name in names if name.is_reserved() or name.stem[-1] in ". "] == []
    assert {"50%", "d%20e", "CONSULTA"} <= {name.stem for name in names}
    assert marked(tmp_path) == {id: ["Pau"] for id in ids}


def test_a_label_is_one_label_however_its_accent_is_stored():
    spans = [[5, 13, "PROFESI\u00d3N"], [18, 21, "PROFESIO\u0301N"]]
    assert {label for _, label in labelled([{"text": TEXT, "spans": spans}])} == {"PROFESIÓN"}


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
