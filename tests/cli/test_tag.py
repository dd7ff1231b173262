import json

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.formats import sample_path
from tests.support.capitals import SPEC
from tests.support.markup import note, record
from tests.support.small_export import COLUMNS, KNOWN, ROWS, SECRETS, read_columns, write_table


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def counts(corpus, spec, by):
    result = da.audit(corpus, {"system": spec}, by=by)
    return pd.concat([result.groups, result.labels])


def test_an_audit_from_the_file_is_that_of_the_live_system(cli, tmp_path):
    spec = "rules"
    out, corpus = tmp_path / "spans.jsonl", da.read_corpus(sample_path())
    run = cli("tag", sample_path(), "-a", spec, "--out", out)
    assert (run.status, run.err) == (0, "")
    assert out.stat().st_mode & 0o077 == 0
    pd.testing.assert_frame_equal(
        counts(corpus, f"predictions:{out}", "sex"), counts(corpus, spec, "sex")
    )


def test_the_file_holds_ids_spans_and_digests_alone(cli, tmp_path):
    out = tmp_path / "spans.jsonl"
    cli("tag", write_table(tmp_path / "a.csv"), *COLUMNS, "-a", SPEC, "--out", out)
    first, *_ = saved = lines(out)
    assert [each["id"] for each in saved[:4]] == ["1.evolución", "1.plan", "2.evolución", "3.plan"]
    assert {tuple(each) for each in saved} == {("id", "text_sha256", "spans")}
    assert first["spans"][0] == {"start": 11, "end": 17, "label": "NOMBRE"}
    assert [secret for secret in SECRETS if secret in out.read_text()] == []


def test_an_exports_spans_serve_its_audit_and_its_redaction(cli, tmp_path):
    export, out = write_table(tmp_path / "a.csv"), tmp_path / "spans.jsonl"
    cli("tag", export, *COLUMNS, "-a", SPEC, "--out", out)
    known = {"nombre": "patient_name"}
    corpus = da.read_corpus(export, column=["evolución", "plan"], patient="NHC", known=known)
    pd.testing.assert_frame_equal(
        counts(corpus, f"predictions:{out}", "sexo"), counts(corpus, SPEC, "sexo")
    )
    for name, spec in (("live.csv", SPEC), ("saved.csv", f"predictions:{out}")):
        assert cli("redact", export, *COLUMNS, "-a", spec, "--out", tmp_path / name).status == 0
    assert read_columns(tmp_path / "saved.csv") == read_columns(tmp_path / "live.csv")


def test_a_changed_note_is_noticed(cli, tmp_path, write_jsonl):
    notes = [note("Vino [N ANA].", "a", sex="F"), note("Vino [N EVA].", "b", sex="F")]
    out = tmp_path / "spans.jsonl"
    cli("tag", write_jsonl("a.jsonl", map(record, notes)), "-a", SPEC, "--out", out)
    with pytest.raises(da.InputError, match=r"do not fit 1 note: b\. In b, its text_sha256"):
        da.audit([notes[0], note("Vino [N LUZ].", "b", sex="F")], f"predictions:{out}", "sex")


def test_redacted_texts_become_spans(cli, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "vendor").mkdir()
    (tmp_path / "notes" / "a.txt").write_text("Hoy vino Ana Ruiz a la consulta.")
    (tmp_path / "vendor" / "a.txt").write_text("Hoy vino [NOMBRE] a la consulta.")
    out = tmp_path / "spans.jsonl"
    run = cli("tag", tmp_path / "notes", "-a", f"redacted:{tmp_path / 'vendor'}", "--out", out)
    assert run.out.startswith("Saved 1 span of 1 note.")
    assert [(span["start"], span["end"]) for span in lines(out)[0]["spans"]] == [(9, 17)]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a"])
def test_a_bare_text_is_one_note(cli, tmp_path, name):
    (tmp_path / name).write_text("Vino ANA.")
    assert cli("tag", tmp_path / name, "-a", SPEC, "--out", tmp_path / "s.jsonl").status == 0
    assert [(each["id"], len(each["spans"])) for each in lines(tmp_path / "s.jsonl")] == [("a", 1)]


def test_stale_gold_is_no_obstacle(cli, tmp_path, write_jsonl):
    notes = write_jsonl("a.jsonl", [{"id": "a", "text": "ANA", "spans": [{"start": 5, "end": 9}]}])
    assert cli("tag", notes, "-a", SPEC, "--out", tmp_path / "s.jsonl").status == 0
    assert lines(tmp_path / "s.jsonl")[0]["spans"] == [{"start": 0, "end": 3, "label": "NOMBRE"}]


def test_known_identifiers_are_saved_with_a_warning_and_no_record_number_as_id(cli, tmp_path):
    header = ["id", "nombre", "nacimiento", "evolución", "plan", "sexo"]
    export, out = write_table(tmp_path / "a.csv", ROWS, header), tmp_path / "spans.jsonl"
    known = [each.replace("NHC", "id") for each in KNOWN]
    run = cli("tag", export, *COLUMNS, *known, "-a", SPEC, "--out", out)
    assert "can find no leak" in run.err
    assert {"patient_name", "id_number"} <= {span["label"] for span in lines(out)[0]["spans"]}
    assert [secret for secret in SECRETS if secret in out.read_text() + run.err] == []


def test_no_input_is_overwritten_or_joined(cli, tmp_path, write_jsonl):
    (tmp_path / "notes").mkdir()
    notes = write_jsonl("notes/in.jsonl", [{"id": "a", "text": "ANA"}])
    saved = write_jsonl("saved.jsonl", [{"id": "a", "spans": []}])
    listed = write_jsonl("list.jsonl", ["ANA"])
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.jsonl")}
    for source, out, cause in [
        (notes, notes, "would be overwritten"),
        (notes, saved, "would be overwritten"),
        (notes, listed, "would be overwritten"),
        (notes.parent, notes, "would be overwritten"),
        (notes.parent, notes.with_name("spans.jsonl"), "inside the input folder"),
        (notes, tmp_path / "spans.csv", "end --out in .jsonl"),
    ]:
        run = cli("tag", source, "-a", f"predictions:{saved}", "--never-hide", listed, "--out", out)
        assert (run.status, cause in run.err) == (2, True)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_a_failed_run_leaves_no_file_and_resumes_in_two_jobs(
    cli, tmp_path, write_jsonl, monkeypatch
):
    monkeypatch.setenv("DEID_TEST_FOLDER", str(tmp_path))
    texts = ["parar ANA" if number == 70 else "vino ANA" for number in range(80)]
    notes, out = write_jsonl("a.jsonl", [{"text": each} for each in texts]), tmp_path / "s.jsonl"
    (tmp_path / "stop").touch()
    assert (cli("tag", notes, "-a", SPEC, "--out", out).status, out.exists()) == (3, False)
    for name in ("stop", "tagged"):
        (tmp_path / name).unlink()
    assert cli("tag", notes, "-a", SPEC, "--out", out, "--resume", "--jobs", 2).status == 0
    assert len((tmp_path / "tagged").read_text().split()) == 80 - 64
    assert [each["spans"][0]["start"] for each in lines(out)] == [t.index("ANA") for t in texts]
