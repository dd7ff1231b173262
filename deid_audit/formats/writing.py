"""Writing a corpus in one of the formats that other tools read."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from deid_audit.core import Corpus, InputError, Note, Notice, as_corpus, folded, listing, warn
from deid_audit.formats.brat import write_brat
from deid_audit.formats.conll import write_conll
from deid_audit.formats.docbin import write_docbin
from deid_audit.formats.i2b2 import write_i2b2
from deid_audit.formats.jsonl import write_jsonl
from deid_audit.formats.records import Repairs
from deid_audit.io import check_destination, check_new_folder, private_file, private_folder


class _Writer(NamedTuple):
    write: Callable[[Iterable[Note], Path, Repairs], None]
    # Of its file. A format without any is written as a folder.
    suffixes: tuple[str, ...] = ()


_WRITERS = {
    "jsonl": _Writer(write_jsonl, (".jsonl", ".ndjson")),
    "conll": _Writer(write_conll, (".conll", ".iob")),
    "docbin": _Writer(write_docbin, (".spacy",)),
    "brat": _Writer(write_brat),
    "xml": _Writer(write_i2b2),
}
FORMATS = tuple(_WRITERS)
_BY_SUFFIX = {suffix: name for name, writer in _WRITERS.items() for suffix in writer.suffixes}


def write_corpus(
    notes: Iterable[Note],
    path: str | PathLike[str],
    format: str | None = None,
    *,
    inputs: Iterable[Path] = (),
) -> None:
    """Write notes to a file or a folder, whole or not at all, and for its owner alone.

    What the format cannot keep is told in an `AuditWarning`.

    Args:
        notes: The notes. A corpus's group table becomes their attributes.
        path: The file, or a new or empty folder.
        format: `jsonl`, `conll` or `docbin` for a file, and `brat` or `xml` for a folder. Without
            it, the suffix tells: `.jsonl`, `.conll` or `.spacy`.
        inputs: Files that must not be overwritten.

    Raises:
        InputError: The format is unknown, or `path` is an input or cannot be written to.
    """
    target = Path(path)
    writer = _WRITERS[check_corpus_destination(target, format, inputs)]
    corpus, losses = as_corpus(notes), Repairs()
    write, lost = writer.write, []
    if write is write_jsonl:
        write = partial(write_jsonl, spans=corpus.gold != "none")
    elif corpus.gold != "whole":
        code = "partial_not_recorded" if corpus.gold == "partial" else "unannotated_not_recorded"
        lost.append(Notice(code, source=target))
    with (private_file if writer.suffixes else private_folder)(target) as draft:
        write(_with_table_attributes(corpus), draft, losses)
    warn([*losses.warnings(str(target)), *lost])


def check_corpus_destination(path: Path, format: str | None, inputs: Iterable[Path] = ()) -> str:
    """The format's name, if a corpus can be written there without harm to the inputs."""
    by_suffix = _BY_SUFFIX.get(path.suffix.lower())
    name = format.lower() if format else by_suffix
    if name is None:
        raise InputError(
            f"{path}: its name tells no format; end it in .jsonl, .conll or .spacy, or name one "
            f"of {listing(FORMATS)}"
        )
    if name not in FORMATS:
        raise InputError(f"unknown format '{format}'; expected {listing(FORMATS)}")
    if by_suffix not in (None, name):
        raise InputError(f"{path}: the name is that of a {by_suffix} file, not of {name}")
    if _WRITERS[name].suffixes:
        check_destination(path.parent, [path.name], inputs)
    else:
        check_new_folder(path)
    return name


def _with_table_attributes(corpus: Corpus) -> Iterator[Note]:
    """The notes with their table's cells, which beat their own attributes as in an audit."""
    rows = corpus.table.by_note if corpus.table else {}
    for note in corpus:
        cells = {name: cell for name, cell in rows.get(note.id, {}).items() if cell}
        beaten = set(map(folded, cells))
        own = {name: v for name, v in note.attributes.items() if folded(name) not in beaten}
        yield replace(note, attributes=own | cells) if cells else note
