"""doccano's JSON Lines: `label` triples or `entities`, in one file or in one an annotator."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from deid_audit.core import Notice
from deid_audit.formats.label_studio import is_flat_export
from deid_audit.formats.prodigy import is_prodigy
from deid_audit.formats.records import Record, flag_if_empty, merge_by_note
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.layouts import (
    has_tags,
    marking_keys,
    span_list_record,
    unread_spans_notice,
)
from deid_audit.formats.rows.row import ROWS_TO_TELL, Fields, Row

_EMPTY = Notice("no_span")
_MARKS_OF_OTHER_TOOLS = ("answer", "_input_hash", "_task_hash", "annotation_id")


def is_doccano(fields: Fields) -> bool:
    has_list = any(isinstance(fields.get(key), list) for key in ("label", "labels", "entities"))
    has_text = isinstance(fields.get("text", fields.get("data")), str)
    return has_list and has_text and "spans" not in fields and not has_tags(fields)


def without_imported_spans(rows: Iterator[Row]) -> Iterator[Row]:
    """Leaves an export only its annotators' spans. Rows of any other kind pass unchanged.

    doccano gives back every key that a note was imported with, such as a model's `entities`.
    """
    head = list(islice(rows, ROWS_TO_TELL))
    own = _annotators_key([row.fields for row in head])
    for row in chain(head, rows):
        yield _with_only(own, row) if own and own in row.fields else row


def _annotators_key(head: list[Fields]) -> str | None:
    if not head:
        return None
    first = head[0]
    # An export's line ends in the annotations and then `Comments`. A tool that imports it in
    # turn puts its own keys after them.
    ending = list(first)[-2:]
    if "Comments" not in ending[-1:] and (is_prodigy(first) or is_flat_export(first)):
        return None
    has_comments = isinstance(first.get("Comments"), list)
    # Projects with relations or with intents keep their spans under another key.
    uses_entities = "entities" in first and ("relations" in first or "cats" in first)
    if uses_entities and ending != ["label", "Comments"]:
        return "entities" if has_comments else None
    lists = [fields.get("label") for fields in head]
    if not all(isinstance(each, list) and all(map(_is_triple, each)) for each in lists):
        return None
    is_numbered = not isinstance(first.get("id"), str)
    return "label" if has_comments or (is_numbered and any(lists)) else None


def _is_triple(span: object) -> bool:
    return isinstance(span, list) and len(span) == 3


def _with_only(own: str, row: Row) -> Row:
    fields = row.fields
    imported = [key for key in marking_keys(fields, columns.SPANS) if key != own]
    # These would make the export pass for a table of tokens, or for another tool's.
    dropped = {*imported, *columns.find_all(fields, columns.TOKENS)}
    if is_prodigy(fields) or is_flat_export(fields):
        dropped.update(_MARKS_OF_OTHER_TOOLS)
    unread = [key for key in imported if fields[key] and fields[key] != fields[own]]
    return replace(
        row,
        fields={key: value for key, value in fields.items() if key not in dropped},
        notices=(unread_spans_notice(own, unread),) if unread else (),
    )


def read_doccano(rows: Iterable[Row], predicted: bool) -> Iterator[Record]:
    for record in merge_by_note(_versions(rows, predicted)):
        kept = replace(record, unannotated=None) if record.unannotated == _EMPTY else record
        yield flag_if_empty(kept, predicted)


def _versions(rows: Iterable[Row], predicted: bool) -> Iterator[tuple[Hashable, Record]]:
    seen: Counter[tuple[str, str]] = Counter()
    for row in rows:
        # Releases before 1.6 call the text `data`.
        fields = {("text" if key == "data" else key): value for key, value in row.fields.items()}
        record = span_list_record(
            row if "text" in row.fields else replace(row, fields=fields), predicted
        )
        if not record.annotations and not record.unannotated:
            # Each annotator's file also lists the notes that only others worked on.
            record = replace(record, unannotated=_EMPTY)
        # An id that is repeated within a file stays repeated, and is refused.
        seen[row.source, record.id] += 1
        yield (record.id, seen[row.source, record.id]), record
