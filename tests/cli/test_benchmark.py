"""`deid-audit benchmark`: its files, its terminal output and its refusals."""

import json

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.benchmarking import benchmark
from deid_audit.results import BENCHMARK
from tests.conftest import ROOT
from tests.support.markup import note, record

NOTES = [
    note(f"[NAME Zoraida] vino el [DAY 0{n + 1}/02/2020].", f"n{n}", sex="FH"[n % 2], sentences=1)
    for n in range(6)
]


@pytest.fixture
def corpus(write_jsonl):
    return write_jsonl("notes.jsonl", map(record, NOTES))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def everything_in(folder):
    return "".join(file.read_text() for file in folder.iterdir())


def test_writes_the_same_tables_as_csv_and_json(cli, corpus, out):
    systems = ("-a", "rules", "-a", f"gold=predictions:{corpus}")
    run = cli("benchmark", corpus, *systems, "--by", "sex", "--label-map", "DATE=DAY", "--out", out)
    assert (run.status, run.err) == (0, "")
    assert run.out.index("gold protects best here") < run.out.index("Scores on")
    assert "0.6667" in run.out
    assert {file.name for file in out.iterdir()} == {
        "benchmark.json",
        "report.html",
        *(f"{name}.csv" for name in BENCHMARK.tables),
    }
    table = pd.read_csv(out / "benchmark.csv")
    assert list(table)[:6] == ["system", "measure", "label", "precision", "recall", "f1"]
    assert table.iloc[0, :6].tolist() == ["rules", "typed", "all", 1, 0.5, pytest.approx(2 / 3)]
    document = json.loads((out / "benchmark.json").read_text())
    assert (document["format"], document["command"]) == (4, "benchmark")
    assert [row["leak"] for row in document["summary"]] == [1, 0]
    assert document["summary"][1]["notes_per_second"] is None
    assert document["benchmark"][2]["precision"] is None
    assert "Zoraida" not in everything_in(out) + run.out


def test_a_result_survives_being_written_and_read(out, tmp_path):
    result = benchmark(NOTES, "rules", "sex")
    da.write_results(result, out)
    again = da.read_result(out)
    for name in BENCHMARK.tables:
        pd.testing.assert_frame_equal(getattr(again, name), getattr(result, name))
    da.write_report(again, tmp_path / "again.html")
    assert (tmp_path / "again.html").read_text() == (out / "report.html").read_text()


def test_a_damaged_or_absent_result_is_refused(out, tmp_path):
    da.write_results(benchmark(NOTES, "rules"), out)
    file = out / "benchmark.json"
    file.write_text(file.read_text().replace('"summary"', '"gone"'))
    with pytest.raises(da.InputError, match="not a whole benchmark result"):
        da.read_result(out)
    with pytest.raises(da.InputError, match=r"holds no audit\.json or benchmark\.json"):
        da.read_result(tmp_path)


def test_a_label_that_quotes_the_note_reaches_no_result(out):
    result = benchmark(NOTES, lambda text: [(0, 7, text[:7].upper()), (8, 12, text)])
    da.write_results(result, out)
    assert set(result.benchmark["label"]) == {"all", "DAY", "NAME", "(other)"}
    assert "labels withheld" in result.warnings[0]
    assert "zoraida" not in everything_in(out).lower()


def test_users_text_stays_text(cli, write_jsonl, out):
    hostile = "=<script>[/bold]\x1b[2J"
    spans = [{"start": 0, "end": 3, "label": hostile}]
    line = {"id": "n1", "text": "Ana", "spans": spans, "attributes": {"ward": hostile}}
    corpus = write_jsonl("notes.jsonl", [line])
    run = cli("benchmark", corpus, "-a", "[/bold]<i>=rules", "--by", "ward", "--out", out)
    assert run.status == 0
    assert "[/bold]<i>" in run.out
    assert "\x1b" not in run.out
    page = (out / "report.html").read_text()
    assert "<script>" not in page
    assert "<i>" not in page
    assert pd.read_csv(out / "benchmark.csv")["label"][1] == "'" + hostile


def test_skip_invalid_leaves_a_note_out_for_every_system(cli, corpus, write_jsonl, out):
    records = [record(each) for each in NOTES]
    records[0]["text"] = records[0]["text"].upper()
    saved = write_jsonl("saved.jsonl", records)
    arguments = ("benchmark", corpus, "-a", "rules", "-a", f"predictions:{saved}", "--out", out)
    refused = cli(*arguments)
    assert (refused.status, out.exists()) == (2, False)
    assert "n0" in refused.err
    run = cli(*arguments, "--skip-invalid", "--by", "sex")
    assert "1 note (sex = female: 1)" in " ".join(run.out.split())
    assert da.read_result(out).summary["notes"].tolist() == [5, 5]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--label-map", "DATE"], "give FROM=TO"),
        (["--label-map", "A=B,C=D"], "give FROM=TO"),
        (["--label-map", "A=B", "--label-map", "A=C"], "once for each label"),
        (["--threshold", "0.5"], "no probabilities come from rules"),
        (["--threshold", "2"], "--threshold"),
        (["--threshold", "nan"], "--threshold"),
        (["--by", "height"], "no attribute 'height'"),
    ],
)
def test_bad_flags_get_one_line(cli, corpus, out, flags, message):
    run = cli("benchmark", corpus, "-a", "rules", "--out", out, *flags)
    assert (run.status, run.err.count("\n"), out.exists()) == (2, 1, False)
    assert message in run.err


def test_a_failing_anonymizer_leaves_no_result(cli, corpus, tmp_path, out):
    (tmp_path / "broken.py").write_text("def find(text):\n    raise ValueError(text)\n")
    run = cli("benchmark", corpus, "-a", f"python:{tmp_path}/broken.py:find", "--out", out)
    assert (run.status, out.exists()) == (3, False)
    assert "Zoraida" not in run.err


def test_one_commands_results_are_not_mixed_with_anothers(cli, corpus, out):
    da.write_results(da.audit(NOTES, "rules", "sex"), out)
    before = everything_in(out)
    run = cli("benchmark", corpus, "-a", "rules", "--out", out)
    assert (run.status, everything_in(out)) == (2, before)
    assert "holds the results of `audit`" in run.err


def test_a_config_file_can_hold_the_label_map(cli, corpus, tmp_path, out):
    config = tmp_path / "run.toml"
    config.write_text(f"corpus = '{corpus}'\nanonymizer = 'rules'\n[label-map]\nDATE = 'DAY'\n")
    assert cli("benchmark", "--config", config, "--out", out).status == 0
    assert da.read_result(out).settings["label_map"] == {"DATE": "DAY"}


def test_the_shipped_label_map_gives_presidio_typed_scores(cli, shared_data, out):
    run = cli(
        *("benchmark", shared_data / "meddocan/test", "--out", out),
        *("--config", ROOT / "configs/benchmark-presidio.toml"),
        *("-a", f"predictions:{shared_data}/predictions/presidio.jsonl"),
    )
    assert run.status == 0
    typed = da.read_result(out).benchmark.query("measure == 'typed'").set_index("label")
    assert typed.loc["EMAIL_ADDRESS", "f1"] > 0.9
    assert typed.loc["PERSON", "tp"] > 0


def test_builtin_is_the_default(cli, corpus, out, monkeypatch):
    stand_in = da.load_anonymizer("shipped=rules")
    monkeypatch.setattr("deid_audit.anonymizers.fast.adapter.load_builtin", lambda: stand_in)
    assert cli("benchmark", corpus, "--out", out).status == 0
    assert da.read_result(out).summary["system"].tolist() == ["shipped"]
    assert benchmark(NOTES).summary["system"].tolist() == ["shipped"]
