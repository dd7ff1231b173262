"""What a preview reads: a file, standard input, or notes and texts in memory."""

from collections.abc import Iterable, Sequence
from io import IOBase
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, cast

from deid_audit.core import Corpus, InputError, Note, is_missing, is_table
from deid_audit.formats import plain_text
from deid_audit.io import decode_text, limits
from deid_audit.redaction.notes import Patients, of_patients, read_input

_STREAM = "standard input"


def read_previewed(
    source: str | PathLike[str] | BinaryIO | Iterable[Note] | Iterable[str],
    wanted: Sequence[str] = (),
    patients: Patients | None = None,
    *,
    partial_gold: bool = False,
) -> Corpus:
    """Read what is to be previewed. `wanted` names the keys or columns of a file's notes."""
    patients = patients or Patients()
    if isinstance(source, IOBase):
        return of_patients(_read(cast(BinaryIO, source)), patients)
    if isinstance(source, str | PathLike):
        return read_input(
            Path(source), wanted, patients, partial_gold=partial_gold, needs_gold=True
        )
    if is_table(source):
        return read_input(source, wanted, patients)
    if any(wanted) or patients != Patients():
        raise InputError("column is for a file or a table, and so are known and patient")
    return _in_memory(source)


def _in_memory(notes: Iterable[Any]) -> Corpus:
    if isinstance(notes, Corpus):
        return notes
    corpus = Corpus(
        Note(f"#{number}", each) if isinstance(each, str) else each
        for number, each in enumerate(notes)
        if not is_missing(each)
    )
    if not corpus.facts.labels and corpus.gold == "whole":
        corpus.gold = "none"
    return corpus


def _read(stream: BinaryIO) -> Corpus:
    data = bytearray()
    while chunk := stream.read(limits.MEGABYTE):
        data += chunk
        limits.check_size(len(data), _STREAM)
    text = decode_text(bytes(data), _STREAM)
    limits.check_note_length(text, _STREAM)
    if not text.strip():
        raise InputError(f"{_STREAM}: holds no text")
    return Corpus([Note("-", plain_text(text, _STREAM))], source=_STREAM, gold="none")
