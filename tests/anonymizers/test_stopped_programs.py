"""However a run is stopped, no `command:` program, child of it or worker is left."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.markup import note, record

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# It logs its parent, itself, a child, one in another group, one in another session and an orphan.
PROGRAM = """
sleep 300 & child=$!
timeout 300 sleep 300 & grouped=$!
setsid sleep 300 & detached=$!
orphan=$(sleep 300 > /dev/null & echo $!)
echo $PPID $$ $child $grouped $detached $orphan >> started
wait
"""
MAIN = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
from deid_audit.cli.app import main
raise SystemExit(main())
"""


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def living(pids):
    states = subprocess.run(["ps", "-o", "pid=,stat=", "-p", ",".join(pids)], capture_output=True)
    return [int(line.split()[0]) for line in states.stdout.splitlines() if b"Z" not in line]


@pytest.mark.parametrize(
    ("jobs", "send", "number"),
    [
        (1, os.kill, signal.SIGTERM),
        (1, os.kill, signal.SIGKILL),
        (2, os.kill, signal.SIGTERM),
        (2, os.killpg, signal.SIGTERM),
        (2, os.killpg, signal.SIGINT),
    ],
)
def test_nothing_is_left_running(tmp_path, write_jsonl, jobs, send, number):
    notes = (note("Vino [NAME Ana].", f"n{n}", sex="FH"[n % 2]) for n in range(200))
    write_jsonl("notes.jsonl", map(record, notes))
    (tmp_path / "hide.sh").write_text(PROGRAM)
    (started := tmp_path / "started").touch()
    options = f"audit notes.jsonl --by sex --out out --jobs {jobs} -a".split()
    with (tmp_path / "errors").open("w") as errors:
        run = subprocess.Popen(
            [sys.executable, "-c", MAIN, *options, "command:sh hide.sh"],
            cwd=tmp_path,
            stderr=errors,
            start_new_session=True,
        )
    try:
        assert eventually(lambda: len(started.read_text().splitlines()) == jobs)
        send(run.pid, number)
        assert run.wait(60) == (-number if number == signal.SIGKILL else 128 + number)
        assert eventually(lambda: not living(started.read_text().split()))
        assert "Traceback" not in (tmp_path / "errors").read_text()
    finally:
        run.kill()
        for pid in living(started.read_text().split()):
            os.kill(pid, signal.SIGKILL)
