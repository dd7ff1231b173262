"""The rows of a JSON, CSV, TSV or xlsx file with their places, and JSON that is only spans."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from deid_audit.core import InputError, folded, listing
from deid_audit.formats.escaping import id_of_stem
from deid_audit.formats.jsonl import read_objects
from deid_audit.formats.records import Record
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.layouts import has_offsets
from deid_audit.formats.rows.row import Fields, from_pair, with_spans
from deid_audit.io import (
    MOST_CELL_CHARACTERS,
    is_workbook,
    parse_json_values,
    read_opening,
    read_start,
    read_text,
    stream_table,
)

Located = Iterator[tuple[str, Fields]]


def json_rows(path: Path) -> Located:
    """The objects of a JSON file. One a line streams; any other layout is read whole."""
    first_line, *more = read_start(path).lstrip().replace("\r", "\n").split("\n", maxsplit=1)
    if not first_line.startswith("[") and (not more or first_line.rstrip().endswith("}")):
        return _unpaired(read_objects(path))
    return _unpaired(_whole_json_items(path))


def _whole_json_items(path: Path) -> Iterator[tuple[str, object]]:
    values = parse_json_values(read_text(path), str(path))
    listed = chain.from_iterable(
        each if isinstance(each, list) and not from_pair(each) else [each] for each in values
    )
    return ((f"{path}, item {number}", item) for number, item in enumerate(listed, start=1))


def _unpaired(items: Iterable[tuple[str, object]]) -> Located:
    """Objects as they are, and spaCy's training pairs as objects."""
    for origin, item in items:
        match item:
            # NER Annotator saves the pairs under this key, with a null for a skipped text.
            case {"classes": list(), "annotations": list(pairs)} if any(map(from_pair, pairs)):
                numbered = enumerate(pairs, start=1)
                yield from _unpaired((f"{origin}, pair {n}", each) for n, each in numbered if each)
            case {"paragraphs": [{"sentences": list()}, *_]}:
                raise InputError(
                    f"{origin}: spaCy 2's JSON training format is not read; make it a .spacy "
                    "file with `spacy convert`"
                )
            case dict():
                yield origin, item
            case _ if fields := from_pair(item):
                yield origin, fields
            case _:
                raise InputError(
                    f"{origin}: expected a JSON object for each note, or one of spaCy's pairs: "
                    '[text, {"entities": [...]}]'
                )


def is_notes_header(cells: Sequence[str]) -> int:
    """How many of an id, a text and spans it names. A title such as `Informe` names fewer."""
    marks = (*columns.SPANS, *columns.PREDICTED, *columns.LABELS, *columns.START, "annotation_id")
    has_id, has_text, has_marks = (
        columns.find(cells, names) is not None
        for names in (columns.ID, (*columns.TEXT, *columns.TOKENS), (*marks, *columns.TAGS))
    )
    return has_id + has_text + has_marks if has_text or (has_id and has_marks) else 0


def table_rows(path: Path) -> Located:
    header, rows, _ = stream_table(path, is_notes_header, "a 'text' column, or 'id' and 'spans'")
    refuse_repeated_columns(header, str(path))
    may_be_cut = is_workbook(read_opening(path, 4))
    for line, cells in rows:
        if may_be_cut:
            refuse_cut_cells(cells, path, line)
        yield f"{path}, line {line}", dict(zip(header, cells, strict=True))


def refuse_cut_cells(cells: Sequence[str], path: Path, line: int) -> None:
    if MOST_CELL_CHARACTERS in map(len, cells):
        raise InputError(
            f"{path}, line {line}: a cell was cut at Excel's limit of "
            f"{MOST_CELL_CHARACTERS:,} characters; export the notes as CSV"
        )


def refuse_repeated_columns(header: Sequence[str], source: str) -> None:
    spelled = [folded(name) for name in header]
    if repeated := sorted({name for name in spelled if spelled.count(name) > 1}):
        raise InputError(f"{source}: repeated columns: {listing(repeated)}")


def are_bare_spans(files: Sequence[Path]) -> bool:
    """Whether each file is a list of spans, as Presidio or a pipeline returns them for a note.

    The first list that is not empty tells: it holds offsets, and names no note.
    """
    for path in files:
        if not read_start(path).lstrip().startswith("["):
            return False
        for _, fields in json_rows(path):
            return has_offsets(fields) and not columns.find(fields, columns.ID)
    return True


def read_bare_spans(files: Sequence[Path]) -> Iterator[Record]:
    for path in files:
        values = list(parse_json_values(read_text(path), str(path)))
        if len(values) != 1:
            raise InputError(
                f"{path}: expected one list of spans, for the note that the file is named after; "
                "for several notes, write an object with 'id' and 'spans' on each line"
            )
        yield with_spans(Record(id_of_stem(path.stem), str(path), ()), values[0])
