"""Writing a corpus in one of the formats that other tools read."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path

from deid_audit.core import Corpus, InputError, Note, as_corpus, folded, listing, warn
from deid_audit.formats.brat import write_brat
from deid_audit.formats.conll import write_conll
from deid_audit.formats.docbin import write_docbin
from deid_audit.formats.i2b2 import write_i2b2
from deid_audit.formats.offsets import Repairs
from deid_audit.formats.rows.values import json_like
from deid_audit.io import check_destination, check_new_folder, private_file, private_folder

Writer = Callable[[Iterable[Note], Path, Repairs], None]


def _write_jsonl(notes: Iterable[Note], path: Path, losses: Repairs) -> None:
    # Half of a UTF-16 character becomes the escape that JSON has for it.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for note in notes:
            spans = [asdict(s) | {"text": note.text[s.start : s.end]} for s in note.spans]
            fields = {"id": note.id, "text": note.text, "spans": spans}
            stated = {"patient_id": note.patient_id, "attributes": note.attributes}
            fields |= json_like({key: value for key, value in stated.items() if value}, note.id)
            file.write(json.dumps(fields, ensure_ascii=False) + "\n")


_OF_FILES: dict[str, Writer] = {"jsonl": _write_jsonl, "conll": write_conll, "docbin": write_docbin}
_OF_FOLDERS: dict[str, Writer] = {"brat": write_brat, "xml": write_i2b2}
FORMATS = (*_OF_FILES, *_OF_FOLDERS)
_BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".conll": "conll",
    ".iob": "conll",
    ".spacy": "docbin",
}


def write_corpus(
    notes: Iterable[Note],
    path: str | PathLike[str],
    format: str | None = None,
    *,
    inputs: Iterable[Path] = (),
) -> None:
    """Write notes as a `jsonl`, `conll` or `docbin` file, or as a `brat` or `xml` folder.

    Without `format`, the suffix tells: `.jsonl`, `.conll` or `.spacy`. What the format cannot keep
    is told in an `AuditWarning`. The result is written whole or not at all, for its owner alone,
    and never over one of the `inputs`. A corpus's group table becomes the notes' attributes.
    """
    target = Path(path)
    name = check_corpus_destination(target, format, inputs)
    corpus, losses = as_corpus(notes), Repairs()
    with (private_file if name in _OF_FILES else private_folder)(target) as draft:
        (_OF_FILES | _OF_FOLDERS)[name](_with_table_attributes(corpus), draft, losses)
    warn(losses.warnings(str(target)))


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
    if name in _OF_FOLDERS:
        check_new_folder(path)
    else:
        check_destination(path.parent, [path.name], inputs)
    return name


def _with_table_attributes(corpus: Corpus) -> Iterator[Note]:
    """As in an audit, a cell of the table beats what the note itself states."""
    rows = corpus.table.by_note if corpus.table else {}
    for note in corpus:
        cells = {name: cell for name, cell in rows.get(note.id, {}).items() if cell}
        beaten = set(map(folded, cells))
        own = {name: v for name, v in note.attributes.items() if folded(name) not in beaten}
        yield replace(note, attributes=own | cells) if cells else note
