"""A row of any table or export as a note: its id, text, patient, attributes and spans."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, TypeVar

from deid_audit.core import Notice
from deid_audit.formats.jsonl import as_record
from deid_audit.formats.records import Record, with_notice
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.values import is_blank, native_spans, parse_cell
from deid_audit.formats.tags import OUTSIDE
from deid_audit.io import NoNotesError

Fields = dict[str, Any]
Item = TypeVar("Item")

# How many of its first rows tell a file's layout.
ROWS_TO_TELL = 100
NOBODY_ANNOTATED = Notice("nobody_annotated")
NUMBERED = Notice("numbered_by_position")


@dataclass(frozen=True, slots=True)
class Row:
    source: str
    # The source, and the line or the row in it.
    origin: str
    fields: Fields = field(repr=False)
    default_id: str
    # The default id is only the row's position.
    is_numbered: bool = False
    notices: tuple[Notice, ...] = ()


def with_default_ids(items: Iterable[Item], stem: str | None) -> Iterator[tuple[str, Item]]:
    """Ids for notes that have none: 1, 2..., or in a folder the file's name, numbered if needed."""
    remaining = iter(items)
    head = list(islice(remaining, 2))
    for number, item in enumerate(chain(head, remaining), start=1):
        if stem is None:
            yield str(number), item
        else:
            yield (stem if len(head) == 1 else f"{stem}-{number}"), item


def as_rows(located: Iterable[tuple[str, Fields]], source: str, stem: str | None) -> Iterator[Row]:
    for default_id, (origin, fields) in with_default_ids(located, stem):
        yield Row(source, origin, fields, default_id, is_numbered=stem is None)


def from_pair(item: object) -> Fields | None:
    """The fields of one of spaCy's training pairs: `[text, {"entities": [...]}]`."""
    match item:
        case [str(text), dict(marks)]:
            return {**marks, "text": text}
        case [str(text), list(spans)]:
            return {"text": text, "entities": spans}
    return None


def bare_record(row: Row, left_out: Iterable[str | None] = ()) -> Record:
    """The note without spans. Each plain value that has no other use is an attribute."""
    fields = with_metadata(row.fields, row.origin)
    id_key = columns.find(fields, columns.ID)
    text_key = columns.find(row.fields, columns.TEXT)
    digest_key = columns.find(row.fields, columns.DIGEST)
    patient_key = columns.find(fields, columns.PATIENT_ID)
    if id_key is None and text_key is None and not columns.find(fields, columns.TOKENS):
        raise NoNotesError(f"{row.origin}: has neither an 'id' nor a 'text'")
    used = {id_key, "id", text_key, digest_key, patient_key, *left_out}
    used.update(columns.find_all(fields, columns.METADATA))
    native: Fields = {
        "id": fields[id_key] if id_key else row.default_id,
        "spans": [],
        "text": fields[text_key] if text_key else None,
        "text_sha256": (fields[digest_key] or None) if digest_key else None,
        "patient_id": fields[patient_key] if patient_key else None,
        "attributes": {
            name: value.strip() if isinstance(value, str) else value
            for name, value in fields.items()
            if name not in used and not name.startswith("_") and _is_plain(value)
        },
    }
    notices = (*row.notices, NUMBERED) if id_key is None and row.is_numbered else row.notices
    return replace(as_record(native, row.origin), unannotated=NOBODY_ANNOTATED, notices=notices)


def with_spans(record: Record, spans: object) -> Record:
    spans = parse_cell(spans, record.origin)
    if isinstance(spans, list):
        spans = [without_pipeline_word(s) if isinstance(s, dict) else s for s in spans]
    elif isinstance(spans, dict):
        spans = without_pipeline_word(spans)
    native: Fields = {"id": record.id, "spans": native_spans(spans, record.origin)}
    annotations = as_record(native, record.origin).annotations
    record = replace(record, annotations=annotations, unannotated=None)
    return flag_outside_label(record)


def without_pipeline_word(span: Fields) -> Fields:
    """Drops the `word` of a transformers pipeline: decoded tokens such as `##la` are no quote."""
    if "word" in span and ("entity_group" in span or {"entity", "score"} <= span.keys()):
        return {key: value for key, value in span.items() if key != "word"}
    return span


def flag_outside_label(record: Record) -> Record:
    """Warn of the label O: a tagger may list every token, but O may also stand for `Otros`."""
    is_doubtful = any(each.label == OUTSIDE for each in record.annotations)
    return with_notice(record, Notice("outside_label")) if is_doubtful else record


def with_metadata(fields: Fields, origin: str) -> Fields:
    """The fields, and those that an object such as `meta` holds among them."""
    keys = columns.find_all(fields, columns.METADATA)
    found: dict[str, Any] = {}
    for key in keys:
        if isinstance(value := fields[key], str) and value.lstrip().startswith("{"):
            value = parse_cell(value, f"{origin}, '{key}'")
        found |= value if isinstance(value, dict) else {}
    return found | fields if found else fields


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float) and not is_blank(value)
