"""Label Studio's exports: which annotation counts, which field is the note, and predictions."""

import json

import pandas as pd
import pytest

import deid_audit as da
from tests.support.export_notes import (
    BOTH,
    CITY,
    NAME,
    NONE,
    TEXT,
    gold_of,
    hidden_by,
    other,
    predicted,
    read,
)
from tests.support.exports import label_studio_task as task
from tests.support.exports import label_studio_work as work
from tests.support.exports import save_json
from tests.support.markup import note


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


def test_label_studios_own_predictions_are_no_gold(shared_data):
    path = shared_data / "formats/label-studio/ner_tasks.json"
    assert predicted(path) == {"1": ["Date"]}
    with pytest.raises(da.InputError, match="no note is annotated"):
        read(path)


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
    assert gold_of(path) == {"n1": ["Pau"]}
    with pytest.raises(da.InputError, match=r'only by id.*snapshot.*"only_id": false'):
        hidden_by(path, n1=gold.text)
