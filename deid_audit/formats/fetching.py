"""Putting a published corpus in the cache: whole and verified, or not at all."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from deid_audit.core import InputError
from deid_audit.formats.published import SPLITS, PublishedCorpus, verified_notes
from deid_audit.io import check_destination, download, unwritable


def fetch(
    corpus: PublishedCorpus,
    cache: Path | None,
    source: Path | None,
    before_download: Callable[[str], None],
) -> Path:
    """The folder that holds the splits. The network is used only without a copy or a `source`."""
    import pooch

    cache = cache or Path(pooch.os_cache("deid-audit"))
    folder = cache / corpus.name
    files = verified_notes(corpus, source, str(source)) if source else None
    if _is_cached(corpus, folder):
        return folder
    check_destination(folder, ())
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache, prefix=".fetching-") as staging:
            if files is None:
                before_download(corpus.url)
                archive = download(corpus.url, Path(staging, "archive"))
                files = verified_notes(corpus, archive, corpus.url)
            _write(corpus, files, Path(staging, corpus.name)).replace(folder)
    except OSError as error:
        # Another run may have been quicker.
        if not _is_cached(corpus, folder):
            raise unwritable(folder, error) from None
    return folder


def _is_cached(corpus: PublishedCorpus, folder: Path) -> bool:
    """A changed copy may be someone's work, so it is never replaced."""
    try:
        if not any(folder.iterdir()):
            return False
    except OSError:
        return False
    try:
        files = verified_notes(corpus, folder, str(folder))
    except InputError as error:
        raise InputError(f"{error}. Move the folder away, and fetch again") from None
    if not all((folder / name).is_file() for name in files):
        raise InputError(f"{folder}: holds the notes in another layout; give it as --from instead")
    return True


def _write(corpus: PublishedCorpus, files: Mapping[str, bytes], folder: Path) -> Path:
    for each in (folder, *(folder / split for split in SPLITS)):
        each.mkdir(mode=0o700)
    # No .txt ending, which a reader would take for a note.
    terms = f"{corpus.credit}\nLicence: {corpus.licence}\nSource: {corpus.url}\n"
    for name, content in {**files, "LICENSE": terms.encode()}.items():
        (folder / name).touch(mode=0o600)
        (folder / name).write_bytes(content)
    return folder
