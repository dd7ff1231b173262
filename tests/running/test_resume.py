"""A stopped run goes on from its finished batches, and from no others."""

import gzip
import json
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.core import notice_from_json
from deid_audit.results import notices_of
from tests.conftest import ROOT
from tests.support import troubled
from tests.support.markup import record

AUDIT = ("audit", "notes.jsonl", "-a", troubled.SPEC, "--by", "sex", "--out", "out")
NOTES = troubled.notes(200)
KEPT = Path("kept")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch, write_jsonl):
    monkeypatch.chdir(tmp_path)
    write_jsonl("notes.jsonl", map(record, NOTES))


def stopped(run, systems=troubled.SPEC):
    """Two batches are finished when it fails."""
    Path("raise").write_text("150")
    with pytest.raises(da.AnonymizerError):
        run(NOTES, systems, "sex", resume=KEPT)
    Path("raise").unlink()
    troubled.diary("tagged")
    return sorted(KEPT.iterdir())


def test_a_killed_command_goes_on_where_it_stopped(cli, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path("die-once").write_text("150")
    assert subprocess.run([sys.executable, "-m", "deid_audit", *AUDIT]).returncode == -9
    (folder,) = Path("out").iterdir()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    for file in folder.iterdir():
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert b"Gil" not in gzip.decompress(file.read_bytes())
    troubled.diary("tagged")

    assert cli(*AUDIT, "--resume").status == 0
    assert troubled.diary("tagged") == list(range(128, 200))
    assert not folder.exists()
    cli(*AUDIT, "--out", "whole")
    assert troubled.tables("out") == troubled.tables("whole") != {}


def test_without_the_flag_it_starts_again_and_says_so(cli):
    Path("raise").write_text("150")
    assert "add --resume" in cli(*AUDIT).err
    Path("raise").unlink()
    troubled.diary("tagged")
    assert "--resume was not given" in cli(*AUDIT).err
    assert len(troubled.diary("tagged")) == 200


def test_resuming_a_fresh_start_takes_nothing_from_the_run_before_it(cli):
    for failing in ("150", "70"):
        Path("raise").write_text(failing)
        assert cli(*AUDIT).status == 3
    assert len(list(Path("out/.unfinished/earlier").iterdir())) == 2
    Path("raise").unlink()
    troubled.diary("tagged")
    assert cli(*AUDIT, "--resume").status == 0
    assert troubled.diary("tagged") == list(range(64, 200))
    assert not Path("out/.unfinished").exists()


@pytest.mark.parametrize(
    "code",
    [
        "import functools\nhide = functools.partial(lambda end, text: [(0, end)], {end})",
        "import functools\nhide = functools.cache(lambda text: [(0, {end})])",
        "hide = lambda text: [(0, {end})]\nhide.version = '1.0'",
    ],
    ids=["partial", "cached", "own version"],
)
def test_an_edit_to_the_file_that_a_spec_names_is_noticed(code):
    systems = [troubled.SPEC, "python:mine.py:hide"]
    Path("mine.py").write_text(code.format(end=3))
    stopped(da.audit, systems)
    Path("mine.py").write_text(code.format(end=12))
    with pytest.warns(da.AuditWarning, match="left 2 of 2 files unused"):
        da.audit(NOTES, systems, "sex", resume=KEPT)


SCRIPT = """
import sys
from deid_audit.anonymizers.loading import as_adapters
from deid_audit.running.recipes import identity

CELL = '''
NAMES = {"Ana", "Eva", "Gil", "Ruiz", "Sanz"}
class Mine:
    def predict(self, texts):
        return [[(0, END)] if text in NAMES else [] for text in texts]
'''
for end in "33", "4":
    exec(compile(CELL.replace("END", end), f"kernel-{sys.argv[1]}.py", "exec"))
    print(identity(as_adapters(Mine())[0]))
"""


def test_a_class_from_a_notebook_is_recognised_after_a_restart(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    printed = []
    for start in "12":
        monkeypatch.setenv("PYTHONHASHSEED", start)
        printed.append(subprocess.check_output([sys.executable, "-c", SCRIPT, start]).splitlines())
    assert printed[0] == printed[1]
    assert len(set(printed[0])) == 2


@pytest.mark.parametrize("as_text", [False, True])
def test_a_batchs_warning_is_kept_once_whether_stored_as_a_notice_or_as_text(as_text):
    Path("warn").write_text("70")
    files = stopped(da.audit)
    for file in files if as_text else ():
        stored = json.loads(gzip.decompress(file.read_bytes()))
        stored["warnings"] = [str(notice_from_json(each)) for each in stored["warnings"]]
        file.write_bytes(gzip.compress(json.dumps(stored).encode()))
    Path("warn").write_text("170")
    resumed = da.audit(NOTES, troubled.SPEC, "sex", resume=KEPT)
    assert min(troubled.diary("tagged")) == 128
    assert [each.code for each in notices_of(resumed)].count("warning_withheld") == 1
    assert resumed.warnings == da.audit(NOTES, troubled.SPEC, "sex").warnings


def test_a_benchmark_resumes_with_its_probabilities():
    systems = [troubled.SPEC, "builtin"]
    stopped(da.benchmark, systems)
    resumed = da.benchmark(NOTES, systems, "sex", resume=KEPT)
    assert min(troubled.diary("tagged")) == 128
    assert not KEPT.exists()
    whole = da.benchmark(NOTES, systems, "sex")
    pd.testing.assert_frame_equal(resumed.benchmark, whole.benchmark)
    pd.testing.assert_frame_equal(resumed.thresholds, whole.thresholds)
    assert resumed.summary.auroc[1] == whole.summary.auroc[1]
    assert resumed.warnings == whole.warnings


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"only_labels": "NAME"},
        {"anonymizers": [troubled.SPEC, "rules"]},
        {"corpus": [replace(note, text=note.text + " Alta.") for note in NOTES]},
        {"corpus": [replace(note, spans=note.spans[:1]) for note in NOTES[:-1]] + NOTES[-1:]},
    ],
    ids=["seed", "labels", "systems", "texts", "gold spans"],
)
def test_batches_from_another_run_are_not_used(change):
    stopped(da.audit)
    arguments = {"corpus": NOTES, "anonymizers": troubled.SPEC, "by": "sex", "resume": KEPT}
    with pytest.warns(da.AuditWarning, match="left 2 of 2 files unused"):
        da.audit(**arguments | change)
    assert len(troubled.diary("tagged")) == 200


def test_a_program_gets_only_the_unfinished_notes_and_starts_once():
    Path("program.py").write_text(
        "import json, sys\n"
        "ids = [json.loads(line)['id'] for line in sys.stdin]\n"
        "print(len(ids), file=open('asked', 'a'))\n"
        "for each in ids:\n"
        "    print(json.dumps({'id': each, 'spans': []}))\n"
    )
    systems = [troubled.SPEC, f"command:{sys.executable} program.py"]
    stopped(da.audit, systems)
    da.audit(NOTES, systems, "sex", resume=KEPT)
    assert troubled.diary("asked") == [200, 200 - 128]


class HidesUpTo:
    def __init__(self, end):
        self.end = end

    def predict(self, texts):
        return [[(0, self.end)] for _ in texts]


@pytest.mark.parametrize(("end", "first_tagged"), [(12, 128), (30, 0)])
def test_objects_of_one_class_are_told_apart_by_their_state(end, first_tagged):
    stopped(da.audit, [troubled.SPEC, HidesUpTo(12)])
    da.audit(NOTES, [troubled.SPEC, HidesUpTo(end)], "sex", resume=KEPT)
    assert min(troubled.diary("tagged")) == first_tagged


def another_format(content):
    return gzip.compress(gzip.decompress(content).replace(b'"format": 1', b'"format": 2'))


@pytest.mark.parametrize(
    "damage",
    [lambda content: content[:-9], lambda _: b"", lambda _: gzip.compress(b"[]"), another_format],
)
def test_a_damaged_batch_is_done_again_and_other_files_are_left(damage):
    file, _ = stopped(da.audit)
    file.write_bytes(damage(file.read_bytes()))
    (KEPT / "mine.txt").touch()
    resumed = da.audit(NOTES, troubled.SPEC, "sex", resume=KEPT)
    assert len(troubled.diary("tagged")) == 200 - 64
    assert [path.name for path in KEPT.iterdir()] == ["mine.txt"]
    pd.testing.assert_frame_equal(resumed.groups, da.audit(NOTES, troubled.SPEC, "sex").groups)
