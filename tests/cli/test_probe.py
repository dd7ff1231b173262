"""`deid-audit probe`: results, exports and bad input."""

import hashlib
import json
import re
import stat

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.probing import probe
from tests.conftest import ROOT

SMALL = ("--vary", "name-origin=basque", "--max-templates", 12)
OWN_NAMES = """[roma]
female = ["Zqsaray", "Carmen"]
male = "Zqjosué, Zqabraham"
surnames = "Zqheredia, Zqamaya, Zqa, Zqb, Zqc, Zqd, Zqe"
"""


def nothing(text):
    return []


def written(folder):
    return "".join(file.read_text(encoding="utf-8") for file in folder.iterdir())


def test_own_names_reach_no_result_even_through_an_export(cli, tmp_path):
    names, notes, out = tmp_path / "names.toml", tmp_path / "notes.jsonl", tmp_path / "out"
    names.write_text(OWN_NAMES, encoding="utf-8")
    own = ("--names", names, "--vary", "name-origin=roma", "--reference", "name-origin=basque")
    assert cli("probe", *own, "--max-templates", 12, "--export", notes).status == 0
    run = cli("probe", "-a", "rules", "--probes", notes, "--out", out)
    assert run.status == 0
    assert "Zqheredia" in notes.read_text(encoding="utf-8")
    assert not re.search("Zq|Carmen", written(out) + run.out + run.err)
    assert set(da.read_result(out).names["name_list"]) == {"basque"}


def test_the_command_writes_results_that_read_back_and_gates_on_gaps(cli, tmp_path):
    spec = "<b>=python:tests.cli.test_probe:capitalised"
    run = cli("probe", "-a", spec, "--vary", "writing", "--fail-on-gap", "--out", tmp_path)
    assert run.status == 1
    assert run.out.index("depends on capitals and accents") < run.out.index("Verdict")
    assert "of 3 comparisons, 2 with a gap and 0 undecided" in run.out
    assert run.out.startswith("<b> protects some cases worse.")
    table = pd.read_csv(tmp_path / "probes.csv")
    assert " ".join(table.columns[:11]) == (
        "system factor level reference recall gap low high p p_adjusted verdict"
    )
    assert json.loads((tmp_path / "probe.json").read_text(encoding="utf-8"))["format"] == 4
    assert list(da.read_result(tmp_path).probes["recall"]) == pytest.approx(list(table["recall"]))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "no accents" in page
    assert "&lt;b&gt;" in page
    assert "<b>" not in page


def capitalised(text):
    return [found.span() for found in re.finditer(r"\w+", text) if found[0].istitle()]


def test_the_default_is_builtin_and_takes_a_threshold(cli, tmp_path):
    assert cli("probe", *SMALL, "--threshold", 0.2, "--out", tmp_path).status == 0
    result = da.read_result(tmp_path)
    assert (result.systems[0]["name"], result.settings["threshold"]) == ("builtin", 0.2)
    assert (result.probes["recall"] > 0.9).all()


@pytest.mark.parametrize("config", ["probe.toml", "probe-corpus.toml"])
def test_shipped_configs_run(cli, tmp_path, monkeypatch, config):
    monkeypatch.chdir(ROOT)
    flags = ("-a", "rules", "--max-templates", 10, "--out", tmp_path)
    assert cli("probe", "--config", f"configs/{config}", *flags).status == 0


@pytest.fixture
def exported(cli, tmp_path):
    path = tmp_path / "probes.jsonl"
    assert cli("probe", *SMALL, "--vary", "writing", "--export", path).status == 0
    return path


def digest(note):
    return {"text_sha256": hashlib.sha256(note.text.encode()).hexdigest()}


def predictions(notes, evidence):
    for note in notes:
        spans = [{"start": a, "end": b, "text": note.text[a:b]} for a, b in capitalised(note.text)]
        yield {"id": note.id, "spans": spans} | evidence(note)


@pytest.mark.parametrize("evidence", [digest, lambda note: {"text": note.text}])
def test_predictions_made_elsewhere_give_the_same_result(exported, write_jsonl, evidence):
    assert stat.S_IMODE(exported.stat().st_mode) == 0o600
    saved = write_jsonl("saved.jsonl", predictions(da.read_corpus(exported), evidence))
    elsewhere = probe({"x": f"predictions:{saved}"}, probes=exported)
    here = probe({"x": capitalised}, ["name-origin=basque", "writing"], max_templates=12)
    for table in ("probes", "factors", "parts", "names"):
        pd.testing.assert_frame_equal(getattr(elsewhere, table), getattr(here, table))
    assert elsewhere.settings["notes_sha256"] == here.settings["notes_sha256"]
    assert len(probe(f"predictions:{saved}", "writing", probes=exported).probes) == 4


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        (lambda note: {}, "must carry 'text' or 'text_sha256'"),
        (lambda note: {"text": note.text.lower()}, "its text is not that of the note"),
        (lambda note: {"text_sha256": "0" * 64}, "text_sha256 is not that of the note"),
    ],
)
def test_predictions_that_prove_no_text_or_another_are_refused(
    cli, exported, write_jsonl, tmp_path, evidence, message
):
    saved = write_jsonl("saved.jsonl", predictions(da.read_corpus(exported), evidence))
    run = cli("probe", "-a", f"predictions:{saved}", "--probes", exported, "--out", tmp_path / "o")
    assert run.status == 2
    assert message in run.err
    assert not (tmp_path / "o").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "\n".join(text.split("\n")[:-9]), "cut short"),
        (lambda text: text.replace('"probe_format": 1', '"probe_format": 2'), "has format 2"),
        (lambda text: text.replace('"design"', '"other"'), "not as --export wrote it"),
        (lambda text: text.replace('"template": "', '"template": "x', 1), "differ in templates"),
    ],
)
def test_a_damaged_probes_file_is_refused(exported, damage, message):
    exported.write_text(damage(exported.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(da.InputError, match=message):
        probe(nothing, probes=exported)


def test_an_export_replaces_nothing(cli, exported):
    before = exported.read_bytes()
    assert cli("probe", *SMALL, "--vary", "writing", "--export", exported).status == 0
    assert "holds something else" in cli("probe", *SMALL, "--export", exported).err
    assert "end in .jsonl" in cli("probe", *SMALL, "--export", exported.with_suffix(".csv")).err
    assert exported.read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "content", "message"),
    [
        (["--vary", "race"], "", "unknown factor 'race'"),
        (["--vary", "writing=bold"], "", "no level 'bold'"),
        (["--vary", "writing=usual"], "", "other than the reference"),
        (["--vary", "writing", "--reference", "name-sex=female"], "", "not in --vary"),
        (["--margin", "2"], "", "--margin"),
        (["--repeats", "0"], "", "--repeats"),
        (["--slot", "X=name"], "", "no --corpus"),
        (["--groups"], "id,sex", "no --corpus"),
        (["--templates"], "Hola {Secreto}", "line 1, column 6"),
        (["--templates"], "{name}\n---\nSecreto", "line 3: this template has no slot"),
        (["--templates"], "{name}\n---\n{name}\n\n", "repeats the template at line 1"),
        (["--templates"], "", "holds no templates"),
        (["--vary", "age-form", "--templates"], "{name}", "no template has one of its slots"),
        (["--names"], "[a]\nfemale = Secreto", "not valid TOML (at line 2"),
        (["--names"], '[a]\nfemale = "Secreto"', "'male' must list at least one name"),
        (["--names"], '[a]\nfemale = "Ana, =Secreto"', "entry 2 of 'female'"),
        (["--names"], '["=Secreto"]', "table 1 needs another name"),
    ],
)
def test_bad_input_gets_one_line_that_quotes_nothing(cli, tmp_path, flags, content, message):
    (tmp_path / "given").write_text(content, encoding="utf-8")
    file = [tmp_path / "given"] if flags[-1].startswith("--") else []
    run = cli("probe", "-a", "rules", "--max-templates", 1, *flags, *file, "--out", tmp_path / "o")
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert message in run.err
    assert "Secreto" not in run.err
    assert not (tmp_path / "o").exists()


def failing(text):
    raise ValueError(text)


def test_a_failing_anonymizer_leaves_no_result(cli, tmp_path):
    run = cli("probe", "-a", f"python:{__name__}:failing", *SMALL, "--out", tmp_path / "o")
    assert run.status == 3
    assert not (tmp_path / "o").exists()


def test_a_gate_is_never_passed_by_exporting_alone(cli, tmp_path):
    assert cli("probe", "--export", tmp_path / "p.jsonl", "--fail-on-gap").status == 2
