"""INCEpTION's exports and UIMA's CAS: whose work counts, and which layers."""

import json
import tracemalloc

import pytest

import deid_audit as da
from tests.support import exports
from tests.support.export_notes import BOTH, CITY, NAME, NONE, gold_of, other, read
from tests.support.exports import save_files
from tests.support.markup import note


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
    assert gold_of(tmp_path) == {"n1": ["Pau"]}


def test_a_small_project_is_read_without_reserving_the_whole_limit(tmp_path):
    path = exports.inception_folder([note("Vino [PER Pau].")], tmp_path)
    tracemalloc.start()
    try:
        assert gold_of(path) == {"n1": ["Pau"]}
        assert tracemalloc.get_traced_memory()[1] < 50 * 2**20
    finally:
        tracemalloc.stop()
