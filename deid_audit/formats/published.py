"""The published corpora that can be fetched, and how their notes are recognised."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from deid_audit.core import InputError, counted
from deid_audit.io import read_archive

SPLITS = ("train", "dev", "test")

# The publishers keep SPLIT/brat/NOTE.txt, and our cache SPLIT/NOTE.txt.
_NOTE_FILE = re.compile(
    rf"(?P<root>(?:.*/)?)(?P<split>{'|'.join(SPLITS)})/(?P<brat>(?:brat/)?)"
    r"(?P<file>[A-Za-z0-9_-]+\.(?:txt|ann))"
)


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
    """Of bytes and names alone: `sha256sum dev/* test/* train/* | sha256sum` in the C locale."""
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
