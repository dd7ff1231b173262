"""`deid-audit corpus fetch`, against archives built here and served on the loopback address."""

import io
import stat
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import deid_audit as da
from deid_audit.formats import PUBLISHED, SPLITS
from deid_audit.formats.published import MEDDOCAN, notes_digest
from deid_audit.io import downloads, folders

NOTES = {
    f"{split}/{split}-1.{suffix}": content
    for split in SPLITS
    for suffix, content in (("txt", b"Ana vino."), ("ann", b"T1\tNAME 0 3\tAna\n"))
}
REPOSITORY = {
    **{f"repo-1/corpus/{name.replace('/', '/brat/')}": data for name, data in NOTES.items()},
    "repo-1/README.md": b"About",
    "repo-1/corpus/test/xml/test-1.xml": b"<x/>",
    "repo-1/script/test/example.txt": b"Not a note of the corpus",
}


def tar_of(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, target in dict(links).items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, str(target)
            archive.addfile(link)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body) + self.server.withheld))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stands in for the publishers in every test, so that none can reach the real address."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.withheld = 0, 200, 0
        server.body = tar_of(REPOSITORY)
        url = f"http://127.0.0.1:{server.server_port}/archive.tar.gz"
        stand_in = replace(MEDDOCAN, url=url, sha256=notes_digest(NOTES))
        monkeypatch.setitem(PUBLISHED, "meddocan", stand_in)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DEID_AUDIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def fetch(cli, cache):
    return lambda *flags: cli("corpus", "fetch", "meddocan", *flags)


def files_in(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {file.relative_to(folder).as_posix() for file in files}


def assert_refused(run, cache, message):
    assert (run.status, run.out, list(cache.glob("*"))) == (2, "", [])
    assert message in run.err.splitlines()[-1]


def test_downloads_once_and_shows_the_terms_and_paths(fetch, cache, server):
    first, second = fetch(), fetch()
    assert (first.status, second.status, server.requests) == (0, 0, 1)
    assert first.out == second.out
    assert "CC BY 4.0" in first.out
    assert "Marimon" in first.out
    assert f"dev: {cache / 'meddocan/dev'}\n" in first.out
    assert files_in(cache) == {f"meddocan/{name}" for name in (*NOTES, "LICENSE")}
    assert len(da.read_corpus(cache / "meddocan")) == 3
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in cache.rglob("*"))


@pytest.mark.parametrize("pack", [tar_of, zip_of])
def test_an_archive_serves_offline(fetch, cache, server, tmp_path, pack):
    (tmp_path / "download").write_bytes(pack(REPOSITORY))
    assert (fetch("--from", tmp_path / "download").status, server.requests) == (0, 0)
    assert (cache / "meddocan/test/test-1.txt").read_bytes() == b"Ana vino."


@pytest.mark.parametrize("inside", ["", "repo-1", "repo-1/corpus"])
def test_a_folder_serves_offline(fetch, server, tmp_path, inside):
    for name, content in REPOSITORY.items():
        (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "clone" / name).write_bytes(content)
    assert (fetch("--from", tmp_path / "clone" / inside).status, server.requests) == (0, 0)


def test_the_real_notes_have_the_recorded_digest(fetch, cache, shared_data, monkeypatch):
    monkeypatch.setitem(
        PUBLISHED, "meddocan", replace(PUBLISHED["meddocan"], sha256=MEDDOCAN.sha256)
    )
    assert fetch("--from", shared_data / "meddocan").status == 0
    assert [len(files_in(cache / "meddocan" / split)) for split in SPLITS] == [1000, 500, 500]


@pytest.mark.parametrize(
    "change",
    [
        {"repo-1/corpus/dev/brat/dev-1.txt": b"Eva vino."},
        {"repo-1/corpus/dev/brat/dev-1.ann": b"T1\tNAME 0 3\tAna\r\n"},
        {"repo-1/corpus/dev/brat/extra.txt": b""},
    ],
)
def test_other_notes_are_refused(fetch, cache, server, change):
    server.body = tar_of(REPOSITORY | change)
    assert_refused(fetch(), cache, "not the published meddocan notes")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"status": 404}, "cannot be downloaded (HTTP 404); download it elsewhere"),
        ({"withheld": 100}, "cannot be downloaded"),
        ({"body": b"<html>Sign in to the proxy</html>"}, "not a whole zip or tar archive"),
        ({"body": tar_of(REPOSITORY)[:200]}, "not a whole zip or tar archive"),
        ({"body": zip_of(REPOSITORY)[:400]}, "not a whole zip or tar archive"),
        ({"body": zip_of({"README.md": b""})}, "holds no brat notes"),
    ],
)
def test_a_failed_download_leaves_nothing(fetch, cache, server, setting, message):
    vars(server).update(setting)
    assert_refused(fetch(), cache, message)


def test_no_path_or_link_in_an_archive_leads_out_of_the_cache(fetch, server, tmp_path):
    strays = [
        "../../stray.txt",
        "../../dev/stray.txt",
        f"{tmp_path}/dev/stray.txt",
        "out/stray.txt",
    ]
    links = {"out": tmp_path, "repo-1/corpus/dev/brat/link.txt": tmp_path / "elsewhere"}
    server.body = tar_of(REPOSITORY | dict.fromkeys(strays, b"x"), links)
    assert fetch().status == 0
    assert files_in(tmp_path) == {f"cache/meddocan/{name}" for name in (*NOTES, "LICENSE")}


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (downloads, "MOST_DOWNLOADED_BYTES"),
        (folders, "MOST_UNPACKED_BYTES"),
        (folders, "MOST_CHOSEN_BYTES"),
        (folders, "MOST_ENTRIES"),
    ],
)
def test_each_size_limit_stops_the_fetch(fetch, cache, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 5)
    assert_refused(fetch(), cache, "the limit of")


def test_a_changed_copy_is_reported_and_kept(fetch, cache, server):
    fetch()
    (cache / "meddocan/dev/dev-1.ann").write_text("my own work")
    run = fetch()
    assert (run.status, server.requests) == (2, 1)
    assert "Move the folder away" in run.err
    assert (cache / "meddocan/dev/dev-1.ann").read_text() == "my own work"


def test_bad_arguments_are_refused_before_any_download(cli, fetch, cache, server, tmp_path):
    (tmp_path / "file").touch()
    assert_refused(cli("corpus", "fetch", "i2b2"), cache, "expected meddocan")
    assert_refused(fetch("--from", tmp_path / "absent"), cache, "absent: cannot be read")
    assert_refused(fetch("--cache", tmp_path / "file"), cache, "is a file")
    assert server.requests == 0
