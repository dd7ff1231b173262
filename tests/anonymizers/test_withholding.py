"""What an anonymizer prints, logs or warns of stays out of the output, and nothing else does."""

import logging
import os
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import deid_audit as da
from tests.support.markup import note, record

SECRET = "Zuriñe"
NOTES = [note(f"Vino [NAME {SECRET}] hoy.", f"n{n}", sex="FH"[n]) for n in range(2)]
# Only so that a failing test ends.
PATIENCE = 60

CHATTY = """
import ctypes, logging, os, subprocess, sys, threading, warnings
from concurrent.futures import ThreadPoolExecutor

early, pool = logging.getLogger("early"), ThreadPoolExecutor(1)
early.addHandler(logging.StreamHandler(sys.stdout))
early.addHandler(logging.FileHandler("run.log"))
pool.submit(int).result()
write = sys.stdout.write

def find(text):
    print(text)
    print(text, end="", file=sys.stderr)
    write(text)
    sys.__stdout__.buffer.write(text.encode())
    os.write(1, text.encode())
    os.write(2, text.encode())
    ctypes.CDLL(None).printf(b"%s", text.encode())
    subprocess.run(["echo", text])
    early.error(text)
    logging.warning("seen %s", text)
    pool.submit(print, text).result()
    pool.submit(warnings.warn, text).result()
    # The second raises, and quotes the text.
    for work in (print, int):
        thread = threading.Thread(target=work, args=[text])
        thread.start()
        thread.join()
    return [(0, 4)]
"""


def python(folder, *arguments):
    """In a process of its own, whose streams are buffered pipes and not pytest's."""
    run = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONUNBUFFERED": "", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stderr
    return run


def test_no_way_of_printing_reaches_the_commands_output(tmp_path, write_jsonl):
    write_jsonl("notes.jsonl", map(record, NOTES))
    (tmp_path / "chatty.py").write_text(f"{CHATTY}\nfind({SECRET!r})", encoding="utf-8")
    command = "audit notes.jsonl -a python:chatty.py:find --by sex --out out"
    main = "from deid_audit.cli.app import main; raise SystemExit(main())"
    run = python(tmp_path, "-c", main, *command.split())
    assert SECRET not in run.stdout + run.stderr + (tmp_path / "run.log").read_text("utf-8")
    assert "female" in run.stdout
    assert "warning: anonymizer 'find' gave a UserWarning" in run.stderr


HOST = """
import deid_audit as da

inside, printed = threading.Event(), threading.Event()
held = sys.stderr

def host():
    inside.wait()
    print("progress")
    print("bar", file=held)
    early.error("logged")
    printed.set()

def waits(text):
    find(text)
    inside.set()
    printed.wait()
    return find(text)

threading.Thread(target=host).start()
warnings.simplefilter("ignore")
print("before", end=" ")
with warnings.catch_warnings(action="ignore"):
    da.load_anonymizer(waits).predict(["Vino Zuriñe"])
print("after", flush=True)
os.write(1, b"descriptor")
"""


def test_other_threads_go_on_printing_in_order(tmp_path):
    run = python(tmp_path, "-c", CHATTY + HOST)
    assert run.stdout == "before progress\nlogged\nafter\ndescriptor"
    assert run.stderr == "bar\nERROR:early:logged\n"


def test_streams_that_are_no_files_are_covered_too(capsys, caplog):
    def chatty(text):
        print(text)
        sys.stderr.buffer.write(text.encode())
        logging.error(text)
        return []

    da.audit(NOTES, chatty, "sex")
    print("ours")
    assert (*capsys.readouterr(), caplog.text) == ("ours\n", "", "")


def process_state():
    streams = (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)
    return (
        list(warnings.filters),
        [warnings.showwarning, warnings._showwarnmsg, warnings._showwarnmsg_impl],
        [threading.Thread.start, ThreadPoolExecutor.submit, logging.Logger.callHandlers],
        [(each, each.write_through, dict(vars(each.buffer))) for each in streams],
        [os.fstat(descriptor).st_ino for descriptor in (1, 2)],
    )


class Paused:
    """An anonymizer that waits to be let go, and then gives the note away."""

    def __init__(self, name):
        self.name, self.inside, self.let_go = name, threading.Event(), threading.Event()

    def __call__(self, text):
        self.inside.set()
        self.let_go.wait(PATIENCE)
        warnings.warn(text, stacklevel=1)
        print(text)
        os.write(2, text.encode())
        warnings.simplefilter("ignore")
        return []


RUNS = {
    "predict": lambda system: da.load_anonymizer(system).predict([NOTES[0].text]),
    "audit": lambda system: da.audit(NOTES[:1], system, "sex"),
}


@pytest.mark.parametrize("later", RUNS)
@pytest.mark.parametrize("earlier", RUNS)
def test_a_call_stays_guarded_when_an_earlier_one_ends(earlier, later, capfd):
    first, second = Paused("first"), Paused("second")
    # Importing a library may add filters.
    RUNS["audit"](lambda text: [])
    with warnings.catch_warnings(record=True) as shown, ThreadPoolExecutor(2) as pool:
        warnings.simplefilter("always")
        before = process_state()
        calls = []
        for run, system in ((earlier, first), (later, second)):
            calls.append(pool.submit(RUNS[run], system))
            assert system.inside.wait(PATIENCE)
        warnings.warn("the host's own", stacklevel=1)
        for call, system in zip(calls, (first, second), strict=True):
            system.let_go.set()
            call.result()
        assert process_state() == before
    messages = [str(each.message) for each in shown]
    assert SECRET not in "".join([*messages, *capfd.readouterr()])
    assert messages[0] == "the host's own"
    assert [each.split("'")[1] for each in messages if "gave a" in each] == ["first", "second"]


def test_a_call_that_was_abandoned_stays_guarded(capfd):
    late = Paused("late")
    with warnings.catch_warnings(record=True) as shown, ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        earlier = set(threading.enumerate())
        with pytest.raises(da.AnonymizerError, match="took over"):
            pool.submit(da.load_anonymizer(late, timeout=0.01).predict, [SECRET]).result()
        (abandoned,) = set(threading.enumerate()) - earlier
        late.let_go.set()
        abandoned.join()
    assert SECRET not in "".join([*(str(each.message) for each in shown), *capfd.readouterr()])


def test_a_failure_leaves_the_process_as_it_was():
    before = process_state()
    with pytest.raises(da.AnonymizerError):
        da.load_anonymizer(lambda text: warnings.simplefilter("error") or 1 / 0).predict(["a"])
    assert process_state() == before
