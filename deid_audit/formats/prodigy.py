"""Prodigy's `db-out` and task files. Only an accepted, fully annotated task is gold."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from deid_audit.core import Notice
from deid_audit.formats.records import Record, merge_by_note
from deid_audit.formats.rows.row import Fields, Row, bare_record, with_spans
from deid_audit.formats.rows.values import is_blank, parse_cell

_ANSWERS = {
    "accept": None,
    "reject": Notice("task_rejected"),
    "ignore": Notice("task_skipped"),
}
_SPAN_VIEWS = ("ner_manual", "spans_manual")
# These may ask for spans or for anything else. Older tasks name no view.
_OPEN_VIEWS = (None, "blocks", "relations", "review")


def is_prodigy(fields: Fields) -> bool:
    return "_input_hash" in fields or "_task_hash" in fields or _answer(fields) in _ANSWERS


def read_prodigy(rows: Iterable[Row], predicted: bool) -> Iterator[Record]:
    return merge_by_note(_version(row, predicted) for row in rows)


def _answer(fields: Fields) -> str | None:
    return answer.strip().lower() if isinstance(answer := fields.get("answer"), str) else None


def _version(row: Row, predicted: bool) -> tuple[Hashable, Record]:
    record = bare_record(row, ("answer", "spans", "tokens", "flagged", "view_id"))
    # Tasks need no id, and each annotator's copy of a text is a line of its own.
    key = None if record.id == row.default_id else record.id
    if reason := _why_unusable(row.fields, predicted):
        return key, replace(record, unannotated=reason)
    spans = parse_cell(row.fields.get("spans"), row.origin)
    if isinstance(spans, list):
        spans = [s for s in spans if not isinstance(s, dict) or _answer(s) in (None, "accept")]
    return key, with_spans(record, [] if is_blank(spans) else spans)


def _why_unusable(fields: Fields, predicted: bool) -> Notice | None:
    if not (answer := _answer(fields)):
        return None if predicted and "spans" in fields else Notice("task_unanswered")
    view = fields.get("_view_id")
    if view == "review":
        view = fields.get("view_id")
    if view in ("ner", "spans") or fields.get("_is_binary") is True:
        return Notice("task_binary")
    if view not in _SPAN_VIEWS and not (
        view in _OPEN_VIEWS and fields.keys() & {"spans", "tokens"}
    ):
        return Notice("task_without_spans")
    return _ANSWERS.get(answer, Notice("task_not_accepted"))
