import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import pytest

import deid_audit as da
from tests.support.markup import note, record

NOTES = [note("Vino [NAME Ana]", "n1", sex="F"), note("Vino [NAME José]", "n2", sex="H")]


def retries(text):
    while True:
        with suppress(Exception):
            time.sleep(60)


def gives_up_quietly(text):
    with suppress(BaseException):
        time.sleep(60)
    return []


@pytest.mark.parametrize(
    "hang", [retries, gives_up_quietly, lambda text: re.match("(a+)+b", "a" * 60)]
)
def test_a_note_that_hangs_is_named(hang):
    batched = SimpleNamespace(predict=lambda texts: [hang(t) if "José" in t else [] for t in texts])
    handler = signal.getsignal(signal.SIGALRM)
    with pytest.raises(da.AnonymizerError, match=r"note n2: it took over 0\.3 s"):
        da.audit(NOTES, batched, "sex", timeout=0.3)
    assert signal.getsignal(signal.SIGALRM) == handler
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_the_limit_also_holds_outside_the_main_thread():
    released = threading.Event()
    system = da.load_anonymizer(lambda text: [(0, 1)] if text else released.wait(), timeout=0.3)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(system.predict, ["a"]).result() == [[da.Span(0, 1)]]
        with pytest.raises(da.AnonymizerError, match="note #1: it took over"):
            pool.submit(system.predict, ["a", ""]).result()
    released.set()


def test_a_hang_exits_with_3_and_writes_no_result(cli, write_jsonl, tmp_path):
    (module := tmp_path / "slow.py").write_text("import time\ndef find(text): time.sleep(60)\n")
    corpus, out = write_jsonl("notes.jsonl", map(record, NOTES)), tmp_path / "out"
    run = cli("benchmark", corpus, "-a", f"python:{module}:find", "--timeout", 0.1, "--out", out)
    assert (run.status, "note n1" in run.err, list(out.glob("*.csv"))) == (3, True, [])


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "5"])
def test_a_limit_must_be_a_positive_number(timeout):
    with pytest.raises(da.InputError, match="expected a number of seconds"):
        da.load_anonymizer("rules", timeout=timeout)
