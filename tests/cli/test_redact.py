import gzip
import json
import subprocess
import sys

import pytest

from deid_audit.anonymizers import as_adapters
from deid_audit.core import InputError
from deid_audit.formats import sample_path
from deid_audit.redaction import Source, checked_notes, write_redacted
from deid_audit.redaction.masking import Style
from deid_audit.running import Execution
from tests.conftest import ROOT
from tests.support.capitals import SPEC, find


def files_under(folder):
    return sorted(str(p.relative_to(folder)) for p in folder.rglob("*") if p.is_file())


@pytest.fixture
def many(tmp_path, write_jsonl, monkeypatch):
    """200 notes. While `stop` exists, the anonymizer fails on one in the third batch."""
    monkeypatch.setenv("DEID_TEST_FOLDER", str(tmp_path))
    texts = ["parar SECRETO reservado" if n == 150 else f"vio a ANA {n}" for n in range(200)]
    return write_jsonl("in.jsonl", [{"id": f"n{n}", "text": t} for n, t in enumerate(texts)])


def test_a_folder_keeps_its_tree_and_loses_its_annotations(cli, tmp_path):
    notes, out = tmp_path / "notes", tmp_path / "out"
    (notes / "sub").mkdir(parents=True)
    (notes / "a.txt").write_bytes("vino IÑAKI\r\n".encode("cp1252"))
    (notes / "sub" / "a.txt").write_text("vino ANA")
    (notes / "empty.txt").write_text("")
    (notes / "a.ann").write_text("T1\tNOMBRE 5 10\tIÑAKI\n")
    for name in ("a.xml", "spans.jsonl", ".a.txt.swp"):
        (notes / name).write_text("IÑAKI")
    run = cli("redact", notes, "-a", SPEC, "--out", out)
    assert run.status == 0
    assert files_under(out) == ["a.txt", "empty.txt", "sub/a.txt"]
    assert (out / "a.txt").read_bytes() == b"vino X\r\n"
    assert (out / "sub" / "a.txt").read_text() == "vino X"
    assert "not copied: 1 .ann file, 1 .jsonl file, 1 .xml file" in run.err
    assert "the names of the files" in run.err
    assert "2 of 3 notes" in run.out
    assert all(path.stat().st_mode & 0o077 == 0 for path in (out, *out.rglob("*")))


def test_a_file_name_that_shows_a_hidden_word_is_told(cli, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    for name in ("alta_Ruiz.txt", "alta_2.txt"):
        (notes / name).write_text("alta de ANA RUIZ, ver TXT")
    run = cli("redact", notes, "-a", SPEC, "--out", tmp_path / "out")
    assert run.err.endswith("can still be read in: the names of the files (1 time)\n")


def test_a_column_passes_over_stray_text_files(cli, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "README.txt").write_text("Altas")
    (notes / "a.csv").write_text("cuerpo\nANA\n")
    run = cli("redact", notes, "-a", SPEC, "--column", "cuerpo", "--out", tmp_path / "out")
    assert (run.status, files_under(tmp_path / "out")) == (0, ["a.csv"])


@pytest.mark.parametrize("out", ["a.ann", "saved/a.txt"])
def test_gold_and_a_folder_of_saved_output_are_inputs_too(cli, tmp_path, out):
    (tmp_path / "saved").mkdir()
    files = {"a.txt": "vino ANA", "a.ann": "T1\tN 5 8\tANA\n", "saved/a.txt": "vino [N]"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    spec = f"redacted:{tmp_path / 'saved'}"
    run = cli("redact", tmp_path / "a.txt", "-a", spec, "--out", tmp_path / out)
    assert "would be overwritten" in run.err
    assert (tmp_path / out).read_text() == files[out]


def test_an_empty_folder_can_take_the_copy(cli, tmp_path, monkeypatch):
    for name in ("notes", "out"):
        (tmp_path / name).mkdir()
    (tmp_path / "notes" / "a.jsonl").write_text('{"id": "../x", "text": "ANA"}\n')
    monkeypatch.chdir(tmp_path / "out")
    assert cli("redact", "../notes", "-a", SPEC, "--out", ".").status == 0
    assert files_under(tmp_path) == ["notes/a.jsonl", "out/a.jsonl"]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.jsonl"]


def test_no_input_is_ever_overwritten(cli, tmp_path, write_jsonl):
    (tmp_path / "notes").mkdir()
    notes = write_jsonl("notes/in.jsonl", [{"id": "a", "text": "ANA"}])
    saved = write_jsonl("saved.jsonl", [{"id": "a", "spans": []}])
    (tmp_path / "soft.jsonl").symlink_to(notes)
    (tmp_path / "hard.jsonl").hardlink_to(notes)
    (tmp_path / "link").symlink_to(notes.parent)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for source, out in [
        (notes, notes),
        (notes, tmp_path / "soft.jsonl"),
        (notes, tmp_path / "hard.jsonl"),
        (notes, tmp_path / "new" / ".." / "notes" / "in.jsonl"),
        (notes, saved),
        (notes, tmp_path / "copy.csv"),
        (notes.parent, notes.parent),
        (notes.parent, tmp_path / "link" / "inside"),
        (notes.parent, tmp_path),
    ]:
        run = cli("redact", source, "-a", f"predictions:{saved}", "--out", out)
        assert run.status == 2, out
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_a_failed_run_leaves_no_copy_and_resumes(cli, tmp_path, many):
    out = tmp_path / "out" / "copy.jsonl"
    (tmp_path / "stop").touch()
    run = cli("redact", many, "-a", SPEC, "--out", out)
    assert run.status == 3
    assert "n150" in run.err
    assert "SECRETO" not in run.err + run.out
    assert "reservado" not in run.err + run.out
    assert all(name.endswith(".batch.json.gz") for name in files_under(out.parent))

    (tmp_path / "stop").unlink()
    (tmp_path / "tagged").unlink()
    assert cli("redact", many, "-a", SPEC, "--out", out, "--resume").status == 0
    assert len((tmp_path / "tagged").read_text().split()) == 200 - 128
    assert [path.name for path in out.parent.iterdir()] == ["copy.jsonl"]
    texts = [json.loads(line)["text"] for line in out.read_text().splitlines()]
    assert texts == ["parar X reservado" if n == 150 else f"vio a X {n}" for n in range(200)]


def quotes_in_labels(text):
    return [(start, end, text[start:end]) for start, end, _ in find(text)]


def test_a_stopped_run_stores_no_label_that_quotes_a_note(cli, tmp_path, many):
    (tmp_path / "stop").touch()
    cli("redact", many, "-a", f"python:{__name__}:quotes_in_labels", "--out", tmp_path / "o.jsonl")
    stored = b"".join(gzip.decompress(path.read_bytes()) for path in tmp_path.rglob("*.gz"))
    assert (b"UNLABELLED" in stored, b"ANA" in stored) == (True, False)


def test_a_killed_run_leaves_nothing_that_looks_complete(tmp_path, many):
    (tmp_path / "stop").write_text("kill")
    command = ["-m", "deid_audit", "redact", many, "-a", SPEC, "--out", tmp_path / "out/copy.jsonl"]
    assert subprocess.run([sys.executable, *command], cwd=ROOT, check=False).returncode == 9
    left = files_under(tmp_path / "out")
    assert left
    assert all(name.startswith(".writing-") and "unfinished" in name for name in left)


def test_two_jobs_write_the_same_copy(cli, tmp_path, many):
    for jobs in (1, 2):
        out = tmp_path / f"{jobs}.jsonl"
        assert cli("redact", many, "-a", SPEC, "--out", out, "--jobs", jobs).status == 0
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


def test_a_cluster_writes_the_same_copy(cli, tmp_path, many):
    distributed = pytest.importorskip("distributed")
    assert cli("redact", many, "-a", SPEC, "--out", tmp_path / "here.jsonl").status == 0
    options = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as cluster:
        flags = ["--out", tmp_path / "there.jsonl", "--scheduler", cluster.scheduler_address]
        assert cli("redact", many, "-a", SPEC, *flags).status == 0
    assert (tmp_path / "here.jsonl").read_bytes() == (tmp_path / "there.jsonl").read_bytes()


def test_gold_as_predictions_leaves_no_identifier_of_the_sample(cli, tmp_path):
    out = tmp_path / "out.jsonl"
    gold = f"predictions:{sample_path()}"
    assert cli("redact", sample_path(), "-a", gold, "--style", "label", "--out", out).status == 0
    lines = zip(*(path.read_text().splitlines() for path in (sample_path(), out)), strict=True)
    for original, copy in (map(json.loads, pair) for pair in lines):
        text = original["text"]
        for span in sorted(original.pop("spans"), key=lambda span: -span["start"]):
            text = f"{text[: span['start']]}[{span['label']}]{text[span['end'] :]}"
        assert copy == original | {"text": text}


@pytest.mark.parametrize(
    ("saved", "message"),
    [({"id": "a", "text": "otro", "spans": []}, "do not fit 1 note: a"), (None, "no prediction")],
)
def test_saved_spans_must_fit_every_note(cli, tmp_path, write_jsonl, saved, message):
    notes = write_jsonl("in.jsonl", [{"id": name, "text": "ANA"} for name in "ab"])
    spans = write_jsonl("saved.jsonl", filter(None, [saved, {"id": "b", "spans": []}]))
    run = cli("redact", notes, "-a", f"predictions:{spans}", "--out", tmp_path / "out.jsonl")
    assert (run.status, files_under(tmp_path)) == (2, ["in.jsonl", "saved.jsonl"])
    assert message in run.err


@pytest.mark.parametrize("later", [["EVA", "LUZ"], ["ANA"], ["ANA", "LUZ", "EVA"]])
def test_an_input_that_changes_meanwhile_is_refused(tmp_path, write_jsonl, later):
    source = Source(write_jsonl("in.jsonl", [{"text": "ANA"}, {"text": "LUZ"}]))
    systems = as_adapters(SPEC)
    notes = checked_notes(source, systems)
    write_jsonl("in.jsonl", [{"text": text} for text in later])
    with pytest.raises(InputError, match="changed while"):
        write_redacted(source, notes, systems, Execution(), tmp_path / "out.jsonl", Style.MASK)
    assert files_under(tmp_path) == ["in.jsonl"]


@pytest.mark.parametrize("encoding", ["cp850", "mac-roman", "cp1252"])
def test_an_older_code_page_is_suggested_once_and_then_read(cli, tmp_path, encoding):
    (notes := tmp_path / "notes").mkdir()
    for name in "ab":
        (notes / f"{name}.txt").write_text("Nombre: Inés Muñoz Fernández.\nLesión.", encoding)
    guessed = cli("redact", notes, "--out", tmp_path / "guessed")
    assert guessed.err.count(f"--encoding {encoding}") == (encoding != "cp1252")
    stated = cli("redact", notes, "--encoding", encoding, "--out", tmp_path / "stated")
    assert "--encoding" not in stated.err
    assert (tmp_path / "stated/a.txt").read_text(encoding) == "Nombre: X X X.\nLesión."


@pytest.mark.parametrize("opening", ["", "\ufeff", "\n"])
def test_rtf_is_redacted_with_a_warning(cli, tmp_path, opening):
    document = opening + r"{\rtf1\ansi Nombre: %s.\par}"
    (note := tmp_path / "note.txt").write_text(document % r"In\'e9s Mu\'f1oz", "utf-8")
    assert "RTF in 1 note" in cli("redact", note, "--out", tmp_path / "copy.txt").err
    assert (tmp_path / "copy.txt").read_text("utf-8") == document % "X X"
