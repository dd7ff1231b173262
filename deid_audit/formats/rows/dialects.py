"""Which tool's rows these are, told from the first of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice

from deid_audit.formats import doccano, label_studio, prodigy, uima
from deid_audit.formats.jsonl import as_record
from deid_audit.formats.records import Record
from deid_audit.formats.rows import columns, layouts
from deid_audit.formats.rows.row import Fields, Row, bare_record

Dialect = Callable[[Iterable[Row], bool], Iterator[Record]]

_ROWS_TO_TELL = 100
_NATIVE_KEYS = {"id", "text", "spans", "text_sha256", "patient_id", "attributes"}
_OF_ANY_ROWS: Sequence[tuple[Callable[[Fields], bool], Dialect]] = (
    (uima.is_cas, uima.read_cas_objects),
    (label_studio.is_task, label_studio.read_tasks),
    (label_studio.is_flat_export, label_studio.read_flat_export),
    (prodigy.is_prodigy, prodigy.read_prodigy),
)
_LAYOUTS: Sequence[tuple[Callable[[Fields], bool], Dialect]] = (
    (layouts.has_tags, layouts.read_tagged_tokens),
    (layouts.has_offsets, layouts.read_span_rows),
)


def read_rows(
    sources: Iterable[Iterator[Row]], predicted: bool, *, are_json: bool = False
) -> Iterator[Record]:
    """Files of one dialect are read together, since each may be one annotator's."""

    def told(rows: Iterator[Row]) -> tuple[Dialect, Iterator[Row]]:
        head = list(islice(rows, _ROWS_TO_TELL))
        every: Iterator[Row] = chain(head, rows)
        named = (key for row in head for key in columns.find_all(row.fields, columns.PREDICTED))
        # Gold must not stand in where a line lacks the key that the others have.
        if gaps := dict.fromkeys(named if predicted else ()):
            every = (replace(row, fields=gaps | row.fields) for row in every)
        return _dialect([row.fields for row in head], are_json), every

    for dialect, alike in groupby(map(told, sources), lambda pair: pair[0]):
        yield from dialect((row for _, rows in alike for row in rows), predicted)


def _dialect(head: Sequence[Fields], are_json: bool) -> Dialect:
    is_native = are_json and any(map(_has_native_keys, head)) and all(map(_has_native_spans, head))
    # A native line may carry any other key, but an answer of Prodigy's changes its meaning.
    if is_native and not any(map(prodigy.is_prodigy, head)):
        return _read_native
    of_json = [(doccano.is_doccano, doccano.read_doccano)] if are_json else []
    choices = (*_OF_ANY_ROWS, *of_json, *_LAYOUTS)
    return next((read for fits, read in choices if any(map(fits, head))), layouts.read_span_lists)


def _has_native_keys(fields: Fields) -> bool:
    return "id" in fields and "spans" in fields


def _has_native_spans(fields: Fields) -> bool:
    spans = fields.get("spans") or []
    return isinstance(spans, list) and all(
        isinstance(span, dict)
        and "start" in span
        and columns.find(span, columns.LABEL) in ("label", None)
        for span in spans
    )


def _read_native(rows: Iterable[Row], predicted: bool) -> Iterator[Record]:
    for row in rows:
        record = as_record(row.fields, row.origin)
        is_plain = row.fields.keys() <= _NATIVE_KEYS
        yield record if is_plain else _with_other_keys(record, row, predicted)


def _with_other_keys(record: Record, row: Row, predicted: bool) -> Record:
    """They mean what a table's columns do, but the native keys win."""
    others = {key: value for key, value in row.fields.items() if key not in _NATIVE_KEYS}
    stated = bare_record(replace(row, fields=others | {"note_id": record.id}))
    record = replace(
        record,
        patient_id=record.patient_id or stated.patient_id,
        attributes={**stated.attributes, **record.attributes},
    )
    if predicted and columns.find(others, columns.PREDICTED):
        return layouts.with_listed_spans(record, row, predicted)
    return layouts.telling_unread_spans(record, row, "spans")
