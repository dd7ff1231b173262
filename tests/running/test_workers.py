"""One process, `--jobs` and a Dask cluster give the same results and the same errors."""

import importlib
import os
import random
import shutil
import socket
import subprocess
import threading
from collections import Counter
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.cli.app import main
from deid_audit.running import worker
from tests.support import troubled
from tests.support.markup import record

AUDIT = ("audit", "notes.jsonl", "-a", troubled.SPEC, "--by", "sex", "--seed", 5)
SAVED = ("-a", "predictions:saved.jsonl")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch, write_jsonl):
    monkeypatch.chdir(tmp_path)
    notes = [record(note) for note in troubled.notes()]
    write_jsonl("notes.jsonl", notes)
    write_jsonl("saved.jsonl", [each | {"spans": each["spans"][:1]} for each in reversed(notes)])


def local_cluster(**options):
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=None,
        # Even without a dashboard it serves HTTP, by default on a fixed port.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        threads_per_worker=1,
        **options,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(n_workers=2) as started:
        yield started


@pytest.fixture(params=["jobs", "dask"])
def spread(request):
    if request.param == "jobs":
        return "--jobs", 2
    return "--scheduler", request.getfixturevalue("cluster").scheduler_address


def assert_same_tables(ours, theirs):
    for name, table in vars(ours).items():
        if isinstance(table, pd.DataFrame):
            timeless = (
                t.drop(columns="notes_per_second", errors="ignore")
                for t in (table, getattr(theirs, name))
            )
            pd.testing.assert_frame_equal(*timeless, check_exact=True)


def test_tables_and_warnings_are_the_same_though_a_worker_is_killed_midway(cli, spread):
    Path("warn").write_text("70")
    alone = cli(*AUDIT, *SAVED, "--out", "alone")
    assert troubled.diary("loads") == [os.getpid()]

    Path("die-once").write_text("150")
    together = cli(*AUDIT, *SAVED, *spread, "--out", "together")
    assert (alone.status, together.status) == (0, 0)
    assert not Path("die-once").exists()
    assert troubled.tables("together") == troubled.tables("alone") != {}
    assert together.err.count("gave a UserWarning") == alone.err.count("gave a UserWarning") == 1
    loads = Counter(troubled.diary("loads"))
    assert len(loads) >= 3
    assert set(loads.values()) == {1}


def test_an_error_on_a_worker_keeps_its_status_and_quotes_no_note(cluster, capfd, caplog):
    Path("raise").write_text("150")
    assert main([*map(str, AUDIT), "--scheduler", cluster.scheduler_address, "--out", "out"]) == 3
    printed = "".join(capfd.readouterr()) + caplog.text
    assert "failed on note n150: it raised ValueError" in printed
    assert troubled.SECRET not in printed
    assert not troubled.tables("out")

    Path("raise").unlink()
    troubled.diary("tagged")
    assert main([*map(str, AUDIT), "--out", "out", "--resume"]) == 0
    assert min(troubled.diary("tagged")) == 128


@pytest.mark.parametrize("way", ["jobs", "dask"])
def test_what_an_anonymizer_prints_on_a_worker_is_withheld(way, capfd):
    Path("print").write_text("3")
    if way == "jobs":
        da.audit(troubled.notes(9), troubled.SPEC, "sex", jobs=2)
    else:
        # Its own cluster, whose worker writes to the descriptors that this test captures.
        with local_cluster(n_workers=1) as cluster:
            da.audit(troubled.notes(9), troubled.SPEC, "sex", scheduler=cluster.scheduler_address)
    assert 3 in troubled.diary("tagged")
    assert troubled.SECRET not in "".join(capfd.readouterr())


def test_a_note_that_kills_every_process_is_an_error(monkeypatch):
    monkeypatch.setattr("deid_audit.running.local._TRIES_ALONE", 1)
    Path("die").write_text("3")
    with pytest.raises(da.AnonymizerError, match=r"workers died .* notes n0, n1"):
        da.audit(troubled.notes(10), troubled.SPEC, "sex", jobs=2)


def test_workers_need_no_file_of_notes_or_predictions(cluster):
    corpus, saved = da.read_corpus("notes.jsonl"), da.load_anonymizer(SAVED[1])
    Path("notes.jsonl").unlink()
    Path("saved.jsonl").unlink()
    last = 9
    systems = {"saved": saved, "own": lambda text: [(0, last)], "builtin": "builtin"}
    options = {"by": "sex", "threshold": 0.3, "label_map": {"DATE": "FECHAS"}}
    done = []
    with cluster.get_client() as client:
        ours = da.benchmark(corpus, systems, **options, scheduler=client, progress=done.append)
        assert not any(client.run(lambda: len(worker._loaded)).values()), "models were not let go"
    assert_same_tables(ours, da.benchmark(corpus, systems, **options))
    assert sum(done) == len(corpus)


@pytest.mark.parametrize("ends", ["before the batch starts", "while the model loads"])
def test_a_batch_that_outlives_its_run_leaves_no_model_loaded(ends, monkeypatch):
    systems = [da.load_anonymizer("rules")]
    job = worker.Job(lambda notes, systems: None, systems, seed=0)
    load = worker.Recipe.loaded

    def interrupted(recipe):
        worker.forget(job.token)
        return load(recipe)

    if ends == "before the batch starts":
        worker.forget(job.token)
    else:
        monkeypatch.setattr(worker.Recipe, "loaded", interrupted)
    worker.run_task(job, worker.Task(0, troubled.notes(3), systems))
    assert job.token not in worker._loaded


def test_probes_are_the_same_on_a_cluster(cluster):
    options = {"vary": "name-origin", "max_templates": 6, "repeats": 1}
    ours = da.probe(troubled.SPEC, **options, scheduler=cluster.scheduler_address)
    assert set(troubled.diary("loads")) > {os.getpid()}
    assert_same_tables(ours, da.probe(troubled.SPEC, **options))


def test_dasks_own_draws_do_not_shift_an_anonymizers(cluster):
    def draws(text, as_dask=False):
        if as_dask:
            from dask.sizeof import sizeof
            from distributed.comm import core
            from distributed.protocol import compression

            sizeof(list(text)), core.random.uniform(0, 1), compression.randint(0, 9)
        return [(0, random.randint(1, len(text)))]

    notes, address = troubled.notes(30), cluster.scheduler_address
    ours = da.audit(notes, {"s": partial(draws, as_dask=True)}, "sex", scheduler=address)
    assert_same_tables(ours, da.audit(notes, {"s": draws}, "sex"))


def test_a_worker_with_another_model_is_refused(cluster):
    source = "def find(text):\n    return []\n"
    Path("mine.py").write_text(source)
    system = da.load_anonymizer("python:mine.py:find")
    Path("mine.py").write_text(f"{source}# edited\n")
    with pytest.raises(da.InputError, match="give every machine the same model"):
        da.audit(troubled.notes(3), system, "sex", scheduler=cluster.scheduler_address)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_is_set_up_through_dasks_configuration(cli):
    dask = pytest.importorskip("dask")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    subprocess.run(make.split(), check=True, capture_output=True)
    pair = {"cert": "cert.pem", "key": "key.pem"}
    tls = {"ca-file": "cert.pem", "scheduler": pair, "worker": pair, "client": pair}
    with (
        dask.config.set({f"distributed.comm.tls.{key}": value for key, value in tls.items()}),
        local_cluster(n_workers=1, processes=False, protocol="tls://") as cluster,
    ):
        assert cluster.scheduler_address.startswith("tls://127.0.0.1")
        assert cli(*AUDIT, "--scheduler", cluster.scheduler_address, "--out", "out").status == 0


def test_a_scheduler_that_is_not_there_is_bad_input(cli):
    dask = pytest.importorskip("dask")
    with socket.socket() as reserved, dask.config.set({"distributed.comm.timeouts.connect": 0.2}):
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        run = cli(*AUDIT, "--scheduler", address, "--out", "out")
    assert run.status == 2
    assert run.err.startswith(f"error: --scheduler {address}: cannot connect")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("address", "is_exposed"),
    [
        ("tcp://127.0.0.1:1", False),
        ("tcp://[::1]:1", False),
        ("tls://node.invalid:1", False),
        ("tcp://node.invalid:1", True),
    ],
)
def test_an_unencrypted_way_to_another_machine_gets_a_warning(address, is_exposed):
    pytest.importorskip("distributed")
    from deid_audit.running.cluster import exposure_warnings

    assert bool(exposure_warnings(address)) == is_exposed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 0}, "--jobs 0: expected a whole number"),
        ({"jobs": 1.5}, "--jobs 1.5: expected a whole number"),
        ({"jobs": 2, "scheduler": "tcp://127.0.0.1:1"}, "not both"),
        ({"scheduler": " "}, "expected an address"),
        ({"resume": True}, "give the folder"),
        ({"resume": "notes.jsonl"}, "is a file"),
    ],
)
def test_bad_settings_are_refused_before_any_work(options, message):
    with pytest.raises(da.InputError, match=message):
        da.audit(troubled.notes(3), troubled.SPEC, "sex", **options)
    assert not troubled.diary("loads")


def test_workers_see_what_was_set_in_the_users_module_after_its_import(tmp_path, monkeypatch):
    Path("settable.py").write_text("END = 0\ndef hide(text):\n    return [(0, END)]\n")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("settable")
    module.END = 20
    alone, spread = (da.audit(troubled.notes(9), module.hide, "sex", jobs=n) for n in (1, 2))
    assert alone.groups.tp[0] > 0
    assert_same_tables(alone, spread)


def test_an_object_that_cannot_travel_says_what_to_do():
    lock = threading.Lock()
    with pytest.raises(da.InputError, match="name it as python:MODULE:NAME"):
        da.audit(troubled.notes(3), lambda text: [] if lock else None, "sex", jobs=2)
