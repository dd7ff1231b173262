import json
import os
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.results import AUDIT
from tests.conftest import ROOT
from tests.support.markup import note, record
from tests.support.planted import hide_marked, row, ward

MARKED = "python:tests.support.planted:hide_marked"
USUAL = [(45, 3, 5, 200), (46, 4, 4, 200)] * 20
WORSE = [(30, 3, 20, 200), (31, 4, 19, 200)] * 20
FLAWLESS = [(50, 0, 0, 200)] * 40


@pytest.fixture
def run(cli, write_jsonl, tmp_path):
    def audit(notes, *flags, spec=MARKED):
        corpus = write_jsonl("notes.jsonl", map(record, notes))
        return cli("audit", corpus, "-a", spec, "--by", "ward", "--out", tmp_path / "out", *flags)

    return audit


def files(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}


def test_findings_lead_and_files_equal_the_apis_tables(run, tmp_path):
    notes = ward("a", WORSE) + ward("b", USUAL) + ward("c", FLAWLESS)
    done = run(notes, "--reference", "ward=c")
    assert done.status == 0
    said = " ".join(done.out.split())
    assert "66.7% of patients have a direct identifier visible" in said[:120]
    assert "Worse off with hide_marked: patients with ward = a; patients with ward = b." in said

    out = tmp_path / "out"
    expected, stored = (
        da.audit(notes, hide_marked, "ward", reference={"ward": "c"}),
        da.read_result(out),
    )
    for name, columns in AUDIT.tables.items():
        table = getattr(expected, name)
        pd.testing.assert_frame_equal(getattr(stored, name), table)
        pd.testing.assert_frame_equal(pd.read_csv(out / f"{name}.csv", dtype=columns), table)
    document = json.loads(files(out)["audit.json"], parse_constant=pytest.fail)
    assert document["format"] == 4
    assert document["inputs"]["corpus"]["sha256"] == da.Corpus(notes).sha256()
    da.write_report(stored, tmp_path / "again.html")
    assert (tmp_path / "again.html").read_text(encoding="utf-8") == files(out)["report.html"]


def test_the_same_seed_gives_the_same_files(run, tmp_path):
    notes = ward("a", WORSE) + ward("b", USUAL)
    run(notes, "--seed", "3")
    first = files(tmp_path / "out")
    run(notes, "--seed", "3")
    assert files(tmp_path / "out") == first


@pytest.mark.parametrize(
    ("wards", "flag", "status", "said"),
    [
        ((WORSE, USUAL), "--fail-on-gap", 1, "failed: of 20 comparisons, 16 with a gap"),
        ((WORSE[:4], USUAL), "--fail-on-gap", 0, "0 with a gap and 20 undecided"),
        ((USUAL, USUAL), "--require-margin", 0, "passed: 2 of 2 recall comparisons"),
        ((FLAWLESS, FLAWLESS), "--require-margin", 1, "failed: 0 of 2"),
        ((USUAL, []), "--require-margin", 1, "failed: 0 of 1"),
    ],
)
def test_gates(run, tmp_path, wards, flag, status, said):
    done = run(ward("a", wards[0]) + ward("b", wards[1]), flag)
    assert (done.status, said in done.out) == (status, True)
    assert (tmp_path / "out/report.html").exists()


def test_no_gap_is_never_called_fair(run):
    done = run(ward("a", USUAL) + ward("b", USUAL))
    assert "no group is worse off, but protection is poor overall" in done.out
    assert not {"fair", "unbiased", "compliant"} & set(done.out.lower().split())


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--groups", "absent.csv"], 2, "absent.csv: cannot be read"),
        (["-a", "predictions:absent"], 2, "absent: no such file"),
        (["--by", "sex"], 2, "notes.jsonl: no attribute 'sex'"),
        (["--reference", "ward"], 2, "give ATTRIBUTE=GROUP"),
        (["--margin", "wide"], 2, "--margin"),
        (["--bogus"], 2, "--bogus"),
        (["-a", "python:json:loads"], 3, "failed on note a-0"),
    ],
)
def test_errors_take_one_line_and_leave_no_result(run, tmp_path, flags, status, cause):
    done = run(ward("a", USUAL), *flags)
    assert (done.status, done.out) == (status, "")
    (line,) = done.err.splitlines()
    assert line.startswith("error: ")
    assert cause in line
    assert not (tmp_path / "out").exists()


def test_a_groups_table_in_the_results_folder_is_not_overwritten(run, tmp_path):
    (tmp_path / "out").mkdir()
    (table := tmp_path / "out/groups.csv").write_text("id,ward\na-0,x\n")
    done = run(ward("a", USUAL), "--groups", table)
    assert (done.status, files(tmp_path / "out")) == (2, {"groups.csv": "id,ward\na-0,x\n"})


def test_a_failed_write_replaces_no_earlier_file(run, tmp_path):
    run(ward("a", USUAL))
    (tmp_path / "out/gaps.csv").unlink()
    before = files(tmp_path / "out")
    (tmp_path / "out/gaps.csv").mkdir()
    assert run(ward("a", WORSE)).status == 2
    (tmp_path / "out/gaps.csv").rmdir()
    assert files(tmp_path / "out") == before


def test_a_flag_beats_the_config_file(cli, write_jsonl, tmp_path, monkeypatch):
    write_jsonl("notes.jsonl", map(record, ward("a", WORSE) + ward("b", USUAL)))
    (tmp_path / "c.toml").write_text(
        f'corpus = "notes.jsonl"\nanonymizer = "{MARKED}"\nby = ["ward"]\nout = "out"\n'
        'reference = {ward = "b"}\nfail-on-gap = true\nage_bands = [18, 65]\nmargin = 0.05\n'
    )
    monkeypatch.chdir(tmp_path)
    assert cli("audit", "--config", "c.toml").status == 1
    assert cli("audit", "--config", "c.toml", "--no-fail-on-gap", "--margin", "0.1").status == 0
    settings = da.read_result("out").settings
    assert (settings["margin"], settings["reference"]) == (0.1, {"ward": "b"})
    assert settings["age_bands"] == ["0-17", "18-64", "65+"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("margn = 1", "unknown key 'margn'"),
        ("seed = 1.5", "bad value for 'seed'"),
        ("=", "not valid TOML"),
    ],
)
def test_bad_config_files(run, tmp_path, content, cause):
    (tmp_path / "c.toml").write_text(content)
    done = run(ward("a", USUAL), "--config", tmp_path / "c.toml")
    assert (done.status, f"c.toml: {cause}" in done.err) == (2, True)


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.seen = set()
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.seen.add(tag)


def test_markup_in_names_stays_text(run, tmp_path):
    group = "=cmd()<script>[/bold]\x1b[2J"
    notes = ward(group, WORSE) + ward("b", USUAL)
    notes = [replace(n, spans=[replace(n.spans[0], label="@<img src=x>")]) for n in notes]
    done = run(notes, spec=f"<iframe>[red]={MARKED}")
    assert "=cmd()<script>[/bold]\\x1b[2J" in done.out
    assert "\x1b" not in done.out
    page = files(tmp_path / "out")["report.html"]
    assert "&lt;script&gt;" in page
    assert not Tags(page).seen & {"script", "img", "iframe"}
    labels = pd.read_csv(tmp_path / "out/labels.csv")
    assert row(labels, group=f"'{group}").label == "'@<img src=x>"
    assert group in set(da.read_result(tmp_path / "out").groups.group)


def test_no_note_text_reaches_any_output(run, tmp_path):
    marked = "Zzfuera [NAME Zzdentro] [SEX Zzsexo] [PAIS Zzpais] [AGE Zzedad]"
    notes = [note(marked, f"n{i}", f"Zzpaciente{i}", ward="ab"[i % 2]) for i in range(30)]
    done = run(notes, "--by", "sex", "--by", "country,age", spec="rules")
    assert done.status == 0
    assert "Zz" not in "".join([done.out, done.err, *files(tmp_path / "out").values()])


def test_results_of_a_later_format_are_refused(tmp_path):
    (tmp_path / "audit.json").write_text('{"format": 99}')
    with pytest.raises(da.InputError, match=r"format 99, from a later release.*upgrade deid-audit"):
        da.read_result(tmp_path)


@pytest.mark.parametrize("config", ["sample", "meddocan"])
def test_the_ready_configs_run(cli, tmp_path, monkeypatch, request, config):
    monkeypatch.chdir(ROOT)
    corpus = (
        [request.getfixturevalue("shared_data") / "meddocan/test"] if config == "meddocan" else []
    )
    assert (
        cli("audit", *corpus, "--config", f"configs/{config}.toml", "--out", tmp_path).status == 0
    )
    assert row(da.read_result(tmp_path).groups, group="all").notes >= 250


@pytest.mark.parametrize(("second_ward", "status"), [(USUAL, 0), (WORSE, 1)])
def test_the_status_is_the_gates_though_nobody_reads_the_summary(
    run, monkeypatch, second_ward, status
):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as closed, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", closed)
        done = run(ward("a", USUAL) + ward("b", second_ward), "--fail-on-gap")
    assert done.status == status
