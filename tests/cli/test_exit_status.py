import errno
import io
import os
import signal
import subprocess
import sys

import pytest

from deid_audit.cli.app import main
from tests.conftest import ROOT
from tests.support.markup import record
from tests.support.planted import ward

USUAL = [(45, 3, 5, 200), (46, 4, 4, 200)] * 10
WORSE = [(20, 3, 30, 200), (21, 4, 29, 200)] * 10
MARKED = "python:tests.support.planted:hide_marked"
# It tells that it has begun through a pipe, and then waits.
WAITING = """
import sys, time
open(sys.argv[1], "w").close()
time.sleep(120)
"""


@pytest.fixture
def audit(write_jsonl, tmp_path):
    def arguments(notes=None, *flags, spec=MARKED):
        notes = notes or ward("a", USUAL) + ward("b", USUAL)
        corpus = write_jsonl("notes.jsonl", map(record, notes))
        words = ["audit", corpus, "-a", spec, "--by", "ward", "--out", tmp_path / "new/out", *flags]
        return list(map(str, words))

    return arguments


@pytest.fixture
def waiting_run(audit, tmp_path):
    """An audit in another process, at the moment that its anonymizer has started."""
    os.mkfifo(begun := tmp_path / "begun")
    (script := tmp_path / "wait.py").write_text(WAITING)
    arguments = audit(spec=f"command:{sys.executable} {script} {begun}")
    with subprocess.Popen([sys.executable, "-m", "deid_audit", *arguments], cwd=ROOT) as run:
        begun.read_text()
        yield run
        run.terminate()


class Failing(io.StringIO):
    def __init__(self, number):
        super().__init__()
        self.number = number

    def write(self, text):
        raise OSError(self.number, os.strerror(self.number))


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize(
    ("number", "second_ward", "status"),
    [
        (errno.EINVAL, USUAL, 0),
        (errno.EINVAL, WORSE, 1),
        (errno.ENOSPC, USUAL, 2),
        (errno.ENOSPC, WORSE, 1),
    ],
)
def test_a_failed_write_is_never_a_failed_gate(
    audit, monkeypatch, tmp_path, stream, number, second_ward, status
):
    monkeypatch.setattr(sys, stream, Failing(number))
    notes = ward("a", USUAL) + ward("b", second_ward)
    assert main(audit(notes, "--fail-on-gap", "--seed", 1, "--seed", 2)) == status
    assert (tmp_path / "new/out/audit.json").exists()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux")  # noqa: PTH110
@pytest.mark.parametrize(
    ("redirection", "status", "said"),
    [(">/dev/full", 2, "error: standard output: cannot be written to (No space"), (">&-", 0, "")],
)
def test_a_full_or_closed_output_gives_no_traceback(redirection, status, said):
    line = f'"$0" -m deid_audit --version {redirection}'
    done = subprocess.run(["sh", "-c", line, sys.executable], capture_output=True, text=True)
    assert (done.returncode, done.stderr[: len(said) or None]) == (status, said)
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("error", [KeyError("Zuriñe"), SystemExit(1), EOFError("Zuriñe")])
def test_a_crash_has_its_own_status_and_quotes_no_note(cli, audit, monkeypatch, error):
    def crash(*_, **__):
        raise error

    monkeypatch.setattr("pandas.DataFrame.to_csv", crash)
    done = cli(*audit())
    assert (done.status, "Zuriñe" in done.err) == (4, False)
    assert "please report" in done.err


def test_sigterm_cleans_up(waiting_run, tmp_path):
    waiting_run.send_signal(signal.SIGTERM)
    assert waiting_run.wait() == 143
    assert not (tmp_path / "new").exists()


def test_a_busy_out_is_refused_until_its_run_is_gone(waiting_run, cli, audit, tmp_path):
    done = cli(*audit())
    assert (done.status, "another run is writing to it" in done.err) == (2, True)
    waiting_run.terminate()
    waiting_run.wait()
    assert cli(*audit()).status == 0
    assert not list(tmp_path.rglob(".*"))


def test_the_lock_of_a_killed_run_holds_nobody_up(cli, audit, tmp_path):
    code = (
        "import os, pathlib, sys; from deid_audit.io import lock_output\n"
        "with lock_output(pathlib.Path(sys.argv[1])): os._exit(9)"
    )
    assert subprocess.call([sys.executable, "-c", code, tmp_path / "new/out"]) == 9
    assert list(tmp_path.rglob(".*"))
    assert cli(*audit()).status == 0


def test_no_repeated_value_is_dropped_in_silence(cli, audit, tmp_path):
    (config := tmp_path / "c.toml").write_text("min-patients = 3\nmin_patients = 4")
    done = cli(*audit(None, "--margin", 0.1, "--margin=0.2", "--by", "ward", "--config", config))
    assert done.status == 0
    assert done.err.splitlines() == [
        "warning: --margin takes one value and was given 2 times; only the last is used",
        f"warning: {config}: 'min_patients' sets --min-patients again; only the last is used",
    ]


@pytest.mark.parametrize(("gate", "status"), [("--fail-on-gap", 0), ("--require-margin", 1)])
@pytest.mark.parametrize(
    ("notes", "cause"),
    [
        (ward("a", USUAL), "there are not two groups"),
        (ward("a", USUAL[:3]) + ward("b", WORSE[:3]), "no two groups are large enough"),
    ],
)
def test_a_gate_with_nothing_to_compare_says_so(cli, audit, notes, cause, gate, status):
    done = cli(*audit(notes, gate))
    assert done.status == status
    assert f"warning: the gate had nothing to compare by ward, since {cause}" in done.err
    assert "nothing to compare" not in cli(*audit(None, gate)).err
    assert "the gate" not in cli(*audit(notes)).err
