"""The corpora that deid-audit offers: its sample, and published ones, fetched and verified."""

import hashlib
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from deid_audit.core import InputError, counted
from deid_audit.io import check_destination, download, read_archive, unwritable

SPLITS = ("train", "dev", "test")

# The publishers keep SPLIT/brat/NOTE.txt, and our cache SPLIT/NOTE.txt.
_NOTE_FILE = re.compile(
    rf"(?P<root>(?:.*/)?)(?P<split>{'|'.join(SPLITS)})/(?P<brat>(?:brat/)?)"
    r"(?P<file>[A-Za-z0-9_-]+\.(?:txt|ann))"
)

_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class PublishedCorpus:
    name: str
    url: str
    # Of the notes, since a host may compress the same commit differently from one day to the next.
    sha256: str
    licence: str
    credit: str


MEDDOCAN = PublishedCorpus(
    name="meddocan",
    url="https://github.com/PlanTL-GOB-ES/SPACCC_MEDDOCAN/archive/"
    "783a6df385c975b328c99bcffb54196a9ba4078a.tar.gz",
    sha256="36f86292bf890f988e02133bb27ecf33ed51e91b83bfbf12c799615152fe526c",
    licence="CC BY 4.0, https://creativecommons.org/licenses/by/4.0/",
    credit="MEDDOCAN corpus, Marimon et al., IberLEF 2019. "
    "Copyright (c) 2019 Secretaría de Estado para el Avance Digital.",
)
PUBLISHED = {MEDDOCAN.name: MEDDOCAN}


def notes_digest(files: Mapping[str, bytes]) -> str:
    """Digest names and bytes, as `sha256sum dev/* test/* train/* | sha256sum` in the C locale."""
    lines = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def verified_notes(corpus: PublishedCorpus, path: Path, shown: str) -> dict[str, bytes]:
    """The corpus's files as SPLIT/NAME, from wherever they lie in a folder or an archive."""
    candidates: defaultdict[tuple[str, str], dict[str, bytes]] = defaultdict(dict)
    for name, content in read_archive(path, _NOTE_FILE.fullmatch, shown).items():
        if part := _NOTE_FILE.fullmatch(name):
            candidates[part["root"], part["brat"]][f"{part['split']}/{part['file']}"] = content
    if not candidates:
        raise InputError(f"{shown}: holds no brat notes in folders named {', '.join(SPLITS)}")
    for files in candidates.values():
        if notes_digest(files) == corpus.sha256:
            return files
    largest = max(candidates.values(), key=len)
    raise InputError(
        f"{shown}: not the published {corpus.name} notes: the digest of its "
        f"{counted(len(largest), 'file')} is {notes_digest(largest)[:12]}, not "
        f"{corpus.sha256[:12]}. Notes are missing, added or changed, if only in their line ends"
    )


def sample_path() -> Path:
    """The sample corpus's file: inside the package in a wheel, and beside it in a checkout."""
    packaged = _PACKAGE / "sample" / "notes.jsonl"
    return packaged if packaged.is_file() else _PACKAGE.parent / "corpora/sample/notes.jsonl"


def fetch_corpus(
    corpus: PublishedCorpus,
    cache: Path | None,
    source: Path | None,
    before_download: Callable[[str], None],
) -> Path:
    """Put a corpus in the cache, whole or not at all, and return the folder of its splits.

    The network is used only without a cached copy or a `source`.
    """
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
    """Whether the corpus is there. A changed copy is refused: it may be someone's work."""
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
