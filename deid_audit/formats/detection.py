"""Choosing a reader: by the names of files, by their content, and by the keys of their rows."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path

from deid_audit.core import InputError
from deid_audit.formats import datasets, doccano, inception, label_studio, prodigy, uima
from deid_audit.formats.brat import read_brat
from deid_audit.formats.conll import looks_like_conll, read_conll
from deid_audit.formats.docbin import read_docbin
from deid_audit.formats.export_rows import Part, table_fields, text_fields
from deid_audit.formats.i2b2 import read_i2b2
from deid_audit.formats.records import Record
from deid_audit.formats.rows import columns, layouts
from deid_audit.formats.rows.files import (
    Located,
    are_bare_spans,
    is_notes_header,
    json_rows,
    read_bare_spans,
    table_rows,
)
from deid_audit.formats.rows.row import ROWS_TO_TELL, Fields, Row, as_rows
from deid_audit.formats.rows.values import is_blank, is_container
from deid_audit.io import NoNotesError, read_opening, read_start, visible_files

# Each file with the stem that names its notes if they have no id; None for a file on its own.
Files = Sequence[tuple[Path, str | None]]
Reader = Callable[[Files, bool], Iterator[Record]]
RowReader = Callable[[Iterable[Row], bool], Iterator[Record]]


def _each_file(
    read: Callable[[Path, str | None, bool], Iterator[Record]], files: Files, predicted: bool
) -> Iterator[Record]:
    return (record for path, stem in files for record in read(path, stem, predicted))


def _as_rows(rows_of: Callable[[Path], Located], files: Files, predicted: bool) -> Iterator[Record]:
    sources = (as_rows(rows_of(path), str(path), stem) for path, stem in files)
    return read_rows(
        map(doccano.without_imported_spans, sources), predicted, are_json=rows_of is json_rows
    )


def _json(files: Files, predicted: bool) -> Iterator[Record]:
    paths = [path for path, _ in files]
    if predicted and are_bare_spans(paths):
        return read_bare_spans(paths)
    return _as_rows(json_rows, files, predicted)


def _brat(files: Files, predicted: bool) -> Iterator[Record]:
    return read_brat([path for path, _ in files])


def _i2b2(files: Files, predicted: bool) -> Iterator[Record]:
    return read_i2b2([path for path, _ in files])


_TABLE: Reader = partial(_as_rows, table_rows)
_ARROW: Reader = partial(_as_rows, datasets.arrow_rows)
_CONLL: Reader = partial(_each_file, read_conll)
_DOCBIN: Reader = partial(_each_file, read_docbin)
_XMI: Reader = partial(_each_file, inception.read_xmi)
_EXPORT: Reader = partial(_each_file, inception.read_export)

_READERS: dict[str, Reader] = {
    ".ann": _brat,
    ".xml": _i2b2,
    ".xmi": _XMI,
    ".spacy": _DOCBIN,
    **dict.fromkeys((".jsonl", ".ndjson"), _json),
    **dict.fromkeys((".conll", ".conllu", ".iob", ".iob2", ".bio"), _CONLL),
    **dict.fromkeys((".parquet", ".arrow"), _ARROW),
}
# For JSON, tables and datasets: a test of one row's fields, and the reader. The first to fit wins.
_ROW_READERS: Sequence[tuple[Callable[[Fields], bool], RowReader]] = (
    (uima.is_cas, uima.read_cas_objects),
    (label_studio.is_task, label_studio.read_tasks),
    (label_studio.is_flat_export, label_studio.read_flat_export),
    (prodigy.is_prodigy, prodigy.read_prodigy),
    (doccano.is_doccano, doccano.read_doccano),
    (layouts.has_tags, layouts.read_tagged_tokens),
    (layouts.has_offsets, layouts.read_span_rows),
)
_JSON_START = re.compile(r'\{\s*["}]|\[\s*[\[{\]]')
_NUMBER = re.compile(r"\s*-?\d+(?:[.,]\d+)?(?:[Ee][-+]?\d+)?\s*")
_SPAN_LIST = re.compile(r"\s*(?:\[\s*[\[\]({]|\{\s*['\"])")
_FORMATS = (
    "JSON Lines, brat (.txt with .ann), i2b2 XML, CoNLL, DocBin, Parquet, a saved dataset, a "
    "CSV or xlsx table, or an export of doccano, Prodigy, Label Studio or INCEpTION"
)


def read_records(
    path: Path, *, predicted: bool = False, apart: Path | None = None
) -> Iterator[Record]:
    """Read a file or a folder in any known format.

    Where it holds both gold and predicted spans, `predicted` chooses between them. `apart` is a
    file that may lie in the folder, and has another use.
    """
    if os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        return _read_folder(path, predicted, apart)
    if not os.path.lexists(path):
        raise InputError(f"{path}: no such file or folder")
    if path.suffix.lower() in (".ann", ".txt") and path.with_suffix(".ann").is_file():
        pair = (path.with_suffix(".ann"), path.with_suffix(".txt"))
        return read_brat([file for file in pair if file.is_file()])
    if (reader := _READERS.get(path.suffix.lower()) or _by_content(path)) is None:
        raise NoNotesError(f"{path}: not a known format; expected {_FORMATS}")
    return reader([(path, None)], predicted)


def read_object(table: object, *, predicted: bool = False) -> Iterator[Record]:
    source = datasets.object_name(table)
    rows = as_rows(datasets.object_rows(table, source), source, None)
    return read_rows([doccano.without_imported_spans(rows)], predicted)


def plain_parts(
    source: object,
    wanted: Sequence[str],
    apart: Path | None,
    table: Callable[[Path], Located] | None = None,
) -> list[Part] | None:
    """The rows of each file, if `source` is of a kind that may be a bare export.

    `table` reads a table, if not by its `wanted` columns.
    """
    if not isinstance(source, Path):
        frame = datasets.with_index_as_columns(source)
        return [(datasets.object_rows(frame, datasets.object_name(source)), None)]
    if not os.path.lexists(source):
        raise InputError(f"{source}: no such file or folder")
    is_folder = os.path.isdir(source)  # noqa: PTH112
    if is_folder and datasets.is_saved_dataset(source):
        return [(datasets.saved_dataset_rows(source), None)]
    reader, files = (
        _plain_files(source, wanted, apart) if is_folder else _plain_file(source, wanted)
    )
    rows_of: dict[Reader | None, Callable[[Path], Located]] = {
        _json: json_rows,
        _ARROW: datasets.arrow_rows,
        _TABLE: table or partial(table_fields, wanted=wanted),
    }
    if reader is _ARROW:
        datasets.refuse_mixed_splits(files, source)
    if files and (read := rows_of.get(reader) if reader or wanted else text_fields):
        return [(read(file), file.stem if is_folder else None) for file in files]
    if wanted and not table:
        raise NoNotesError(f"{source}: is not a table, so it has no --column '{wanted[0]}'")
    return None


def _plain_file(path: Path, wanted: Sequence[str]) -> tuple[Reader | None, list[Path]]:
    """The file's reader, which is None for plain text. No file stands for an unknown kind."""
    suffix = path.suffix.lower()
    if suffix == ".txt" and path.with_suffix(".ann").is_file():
        return _brat, []
    reader = _READERS.get(suffix) or _by_content(path)
    if wanted and reader in (None, _CONLL) and suffix not in _READERS:
        return _TABLE, [path]
    return reader, [path] if reader or suffix in (".txt", ".text", ".md") else []


def _plain_files(
    folder: Path, wanted: Sequence[str], apart: Path | None
) -> tuple[Reader | None, list[Path]]:
    """The one reader of a folder's notes and their files, as `_plain_file` gives them."""
    by_suffix = _by_suffix(_folder_files(folder, apart))
    texts = by_suffix.pop(".txt", []) if wanted else by_suffix.get(".txt", [])
    readers = _folder_readers(by_suffix)
    if inception.is_project(folder) or len(set(readers.values())) > 1:
        return None, []
    files = sorted(file for suffix in readers for file in by_suffix[suffix])
    return next(iter(readers.values()), None), files or texts


def holds_marks(fields: Fields, *, surely: bool) -> bool:
    """Whether a row is annotated. `surely` takes a list of spans, and no column's mere name."""
    lists = [fields[key] for key in layouts.marking_keys(fields, columns.SPANS)]
    if surely:
        return any(is_container(each) and _SPAN_LIST.match(str(each)) for each in lists)
    ends = [columns.find(fields, names) for names in (columns.START, columns.END)]
    # Spoilt spans and offsets too, which their reader will name.
    if fields.get("spans", "") is None or all(
        key and _NUMBER.fullmatch(str(fields[key])) for key in ends
    ):
        return True
    if not is_blank(fields.get("spans")) or any(map(is_container, lists)):
        return True
    return any(fits(fields) for fits, _ in _ROW_READERS)


def is_of_a_tool(fields: Fields) -> bool:
    """Whether only a tool's own reader finds the note in a row."""
    has_text = columns.find(fields, columns.TEXT)
    return layouts.has_offsets(fields) or (not has_text and any(f(fields) for f, _ in _ROW_READERS))


def _folder_files(folder: Path, apart: Path | None) -> list[Path]:
    files = sorted(file for file in visible_files(folder) if file.name != uima.TYPE_SYSTEM)
    # A table of notes may be its own table of groups.
    return [file for file in files if not _is_same(file, apart)] or files


def _by_suffix(files: Iterable[Path]) -> dict[str, list[Path]]:
    by_suffix: defaultdict[str, list[Path]] = defaultdict(list)
    for file in files:
        by_suffix[file.suffix.lower()].append(file)
    return dict(by_suffix)


def _folder_readers(by_suffix: Mapping[str, Sequence[Path]]) -> dict[str, Reader]:
    readers = {suffix: _READERS[suffix] for suffix in by_suffix if suffix in _READERS}
    return readers or _last_resorts(by_suffix)


def _read_folder(folder: Path, predicted: bool, apart: Path | None) -> Iterator[Record]:
    files = _folder_files(folder, apart)
    if datasets.is_saved_dataset(folder):
        return _as_rows(datasets.saved_dataset_rows, [(folder, None)], predicted)
    if inception.is_project(folder):
        return inception.read_export(folder, None, predicted)
    readers = _folder_readers(_by_suffix(files))
    found = {reader: suffix for suffix, reader in readers.items()}
    if not found:
        raise NoNotesError(f"{folder}: holds no annotated notes; expected {_FORMATS}")
    if len(found) > 1:
        raise InputError(
            f"{folder}: holds both {' and '.join(sorted(found.values()))} files; "
            "name a folder of one format, or a single file"
        )
    (reader,) = found
    chosen = files if reader is _brat else [f for f in files if f.suffix.lower() in readers]
    if reader is _ARROW:
        datasets.refuse_mixed_splits(chosen, folder)
    return reader([(file, file.stem) for file in chosen], predicted)


def _is_same(file: Path, other: Path | None) -> bool:
    return other is not None and file.name == other.name and file.resolve() == other.resolve()


def _last_resorts(by_suffix: Mapping[str, Sequence[Path]]) -> dict[str, Reader]:
    """Readers for the suffixes that settings and group tables have too, if no other counts."""
    texts = by_suffix.get(".txt", ())
    if texts and looks_like_conll(read_start(texts[0])):
        return {".txt": _CONLL}
    # Notes that lack their .ann files, perhaps beside a group table.
    if len(texts) > 1:
        return {}
    suffixes = (each for each in (".json", ".csv", ".tsv", ".xlsx", ".zip") if each in by_suffix)
    return {suffix: reader for suffix in suffixes if (reader := _by_content(by_suffix[suffix][0]))}


def _by_content(path: Path) -> Reader | None:
    opening, start, suffix = read_opening(path, 6), read_start(path).lstrip(), path.suffix.lower()
    if opening.startswith((b"PAR1", b"ARROW1")):
        return _ARROW
    if opening.startswith(b"PK\x03\x04"):
        return _TABLE if suffix in (".xlsx", ".xlsm") else _EXPORT
    if opening.startswith(b"\x1f\x8b"):
        raise InputError(f"{path}: is compressed; unpack it first")
    if opening.startswith(b"x\x9c"):
        return _DOCBIN
    if start.startswith("#FORMAT=WebAnno"):
        raise InputError(f"{path}: WebAnno TSV is not read; export as UIMA CAS JSON or XMI")
    if suffix in (".csv", ".xlsx", ".xls"):
        return _TABLE
    if suffix == ".json" or _JSON_START.match(start):
        return _json
    if re.match(r"<[?!\w]", start):
        return _XMI if "http://www.omg.org/XMI" in start else _i2b2
    if looks_like_conll(start):
        return _CONLL
    if suffix in (".tsv", ".tab"):
        return _TABLE
    cells = re.split("[,;\t|]", start.partition("\n")[0])
    return _TABLE if columns.find(cells, columns.ID) and is_notes_header(cells) else None


def read_rows(
    sources: Iterable[Iterator[Row]], predicted: bool, *, are_json: bool = False
) -> Iterator[Record]:
    """Read each source as its first rows tell. Those alike are read together.

    Each may be one annotator's version of the same notes.
    """

    def with_reader(rows: Iterator[Row]) -> tuple[RowReader, Iterator[Row]]:
        head = list(islice(rows, ROWS_TO_TELL))
        every: Iterator[Row] = chain(head, rows)
        named = (key for row in head for key in columns.find_all(row.fields, columns.PREDICTED))
        # Gold must not stand in where a line lacks the key that the others have.
        if gaps := dict.fromkeys(named if predicted else ()):
            every = (replace(row, fields=gaps | row.fields) for row in every)
        return _row_reader([row.fields for row in head], are_json), every

    for read, alike in groupby(map(with_reader, sources), lambda pair: pair[0]):
        yield from read((row for _, rows in alike for row in rows), predicted)


def _row_reader(head: Sequence[Fields], are_json: bool) -> RowReader:
    # A native line may carry any other key, but an answer of Prodigy's changes its meaning.
    if are_json and layouts.are_native(head) and not any(map(prodigy.is_prodigy, head)):
        return layouts.read_native
    # doccano exports only JSON, and a table with its keys is a plain one.
    choices = (pair for pair in _ROW_READERS if are_json or pair[0] is not doccano.is_doccano)
    return next((read for fits, read in choices if any(map(fits, head))), layouts.read_span_lists)
