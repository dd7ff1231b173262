import gc
import shlex
import subprocess
import sys
import time

import pytest

import deid_audit as da
from deid_audit.anonymizers.command import dialogue
from tests.support.markup import covered, note, record
from tests.support.planted import row
from tests.support.programs import PROGRAM, command_spec

NOTES = [
    note(f"Vino [NAME {'José' if n == 70 else 'Ana Ruiz'}] hoy.", f"n{n}", sex="FH"[n % 2])
    for n in range(150)
]


def logged(folder, name):
    return (folder / name).read_text().split()


def have_ended(pids):
    for _ in range(100):
        states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(pids)], capture_output=True)
        if all(state.startswith(b"Z") for state in states.stdout.split()):
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("manner", ["by line", "buffered", "all first", "text"])
def test_one_run_of_the_program_serves_a_whole_audit(tmp_path, manner):
    result = da.audit(NOTES, command_spec(tmp_path, manner), "sex")
    total = row(result.groups, attribute="all")
    assert [total.system, total.tp, total.fp, total.fn] == ["black_box", 298, 0, 1]
    assert len(starts := logged(tmp_path, "starts")) == 1
    assert have_ended(starts)


def test_workers_give_the_same_counts(tmp_path):
    spec = command_spec(tmp_path, "by line")
    assert da.audit(NOTES, spec, "sex", jobs=2).groups.equals(da.audit(NOTES, spec, "sex").groups)
    assert have_ended(logged(tmp_path, "starts"))


def test_a_program_that_reads_everything_first_gets_a_bounded_share(tmp_path, monkeypatch):
    monkeypatch.setattr(dialogue, "MOST_UNANSWERED", 60)
    result = da.audit(NOTES, command_spec(tmp_path, "all first"), "sex")
    assert row(result.groups, attribute="all").tp == 298
    assert len(logged(tmp_path, "starts")) == 3


@pytest.mark.parametrize(("manner", "starts"), [("by line", 1), ("buffered", 3), ("all first", 3)])
def test_between_calls_a_program_keeps_running_if_it_answers_as_it_reads(
    tmp_path, monkeypatch, manner, starts
):
    monkeypatch.setattr(dialogue, "_LEAST_PATIENCE", 60 if starts == 1 else 0.05)
    system = da.load_anonymizer(command_spec(tmp_path, manner))
    for text in ("Ana Ruiz", "con Ana Ruiz", "y con Ana Ruiz"):
        assert covered(text, system.predict([text, "nadie"])[0]) == ["Ana Ruiz"]
    del system
    gc.collect()
    assert len(logged(tmp_path, "starts")) == starts
    assert have_ended(logged(tmp_path, "starts"))


def test_large_input_output_and_stderr_do_not_deadlock(tmp_path, capfd):
    texts = ["Ana Ruiz " + "dolor" * 100_000] * 4
    found = da.load_anonymizer(command_spec(tmp_path, "text"), timeout=30).predict(texts)
    assert found == [[da.Span(0, 8)]] * 4
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("manner", "fault", "cause"),
    [
        ("by line", "hang", "silent for 2 s"),
        ("by line", "crash", "exited with status 1 before answering"),
        ("all first", "crash", "exited with status 1 before answering"),
        ("by line", "quit", "exited with status 0 before answering"),
        ("by line", "kill", "signal 9"),
        ("by line", "skip", "exited with status 0 before answering"),
        ("by line", "prose", "line 71 of its output is not a JSON object"),
        ("by line", '{"id": "José"}', "lacks the 'id'"),
        ("by line", "{}", "neither a list of 'spans' nor a 'text'"),
        ("by line", '{"spans": null}', "not a list of spans"),
        ("by line", '{"spans": [], "error": "José"}', "answered with an 'error'"),
        ("by line", '{"spans": [[5, 99]]}', "span 5-99 for a text of 14"),
        ("by line", '{"spans": [{"start": 6, "end": 10, "text": "José"}]}', "code points"),
        ("by line", '{"text": "Vino"}', "cut short"),
    ],
)
def test_a_failure_names_the_note_quotes_nothing_and_leaves_nothing(
    cli, write_jsonl, tmp_path, manner, fault, cause
):
    corpus, out = write_jsonl("notes.jsonl", map(record, NOTES)), tmp_path / "out"
    spec, limit = command_spec(tmp_path, manner, fault), 2 if fault == "hang" else 60
    run = cli("audit", corpus, "-a", spec, "--by", "sex", "--timeout", limit, "--out", out)
    message = " ".join(run.err.split())
    assert run.status == 3
    assert "failed on note n70" in message
    assert cause in message
    assert "José" not in run.out + run.err
    assert not list(out.glob("*.*ml")) + list(out.glob("*.csv"))
    assert have_ended(logged(tmp_path, "starts") + logged(tmp_path, "children"))


@pytest.mark.parametrize(
    ("manner", "fault", "cause"),
    [
        ("fails at the end", "", "status 1 after answering"),
        ("by line", "twice", "note n70, which no longer awaits an answer"),
    ],
)
def test_answers_do_not_excuse_what_follows_them(tmp_path, manner, fault, cause):
    with pytest.raises(da.AnonymizerError, match=cause):
        da.audit(NOTES[:71], command_spec(tmp_path, manner, fault), "sex")


@pytest.mark.parametrize(
    ("manner", "doubt"),
    [("stand-ins", "only if the new ones are made up"), ("bytes", "as if their")],
)
def test_doubtful_answers_leave_one_warning_in_the_result(tmp_path, manner, doubt):
    text = "Sí, vinieron aquí " + "[NAME Ana Ruiz] con " * 4 + "dolor."
    notes = [note(text, f"n{n}", sex="FH"[n % 2]) for n in range(70)]
    result = da.audit(notes, command_spec(tmp_path, manner), "sex")
    (warning,) = [each for each in result.warnings if doubt in each]
    assert result.notices[warning].on_page("es").startswith("black_box: l")


def test_a_program_that_reads_nothing_fails_on_the_first_note():
    with pytest.raises(da.AnonymizerError, match="note #0: it exited with status 1"):
        da.load_anonymizer("command:false").predict(["dolor " * 100_000] * 2)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "write command:PROGRAM ARGS"),
        ("no-such-program", "neither a program on the PATH"),
        (str(PROGRAM), "nor the path of an executable file"),
        ("cat 'open", "cannot be split"),
        ("cat | cat", "no shell runs it"),
    ],
)
def test_bad_commands(command, cause):
    with pytest.raises(da.InputError, match=cause):
        da.load_anonymizer(f"command:{command}")


def test_arguments_reach_the_program_as_text():
    script = "import sys; assert sys.argv[1:] == ['$HOME', '*', '|']; print(sys.stdin.read())"
    spec = f"command:{shlex.join([sys.executable, '-c', script])} $HOME * '|'"
    assert da.load_anonymizer(spec, timeout=float("inf")).predict(["Ana"]) == [[]]


def test_the_version_follows_the_script_and_the_arguments_but_not_a_log(tmp_path):
    script, log = tmp_path / "hide.py", tmp_path / "run.log"

    def version(code, logged, flag):
        script.write_text(code)
        log.write_text(logged)
        return da.load_anonymizer(f"command:{sys.executable} {script} {log} {flag}").version

    assert version("1", "a", "-a") == version("1", "b", "-a")
    assert len({version("1", "a", "-a"), version("2", "a", "-a"), version("1", "a", "-b")}) == 3
