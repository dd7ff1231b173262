"""The layouts of a table of notes: a list of spans, tokens with tags, a row a span, and our own."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import Any

from deid_audit.core import InputError, Notice, shortlist
from deid_audit.formats.jsonl import PARTIAL_GOLD, as_record
from deid_audit.formats.offsets import OffsetError, place_by_characters
from deid_audit.formats.records import Annotation, Record, with_notice
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.row import (
    Fields,
    Row,
    bare_record,
    flag_outside_label,
    with_spans,
    without_pipeline_word,
)
from deid_audit.formats.rows.values import is_blank, is_container, parse_cell, whole_number
from deid_audit.formats.tags import SPACING_REBUILT, hyphenated, is_tag, text_from_tokens

_TOKENS_OF_A_SENTENCE = 50

_NATIVE_KEYS = {"id", "text", "spans", "text_sha256", "patient_id", "attributes", PARTIAL_GOLD}


def read_span_lists(rows: Iterable[Row], predicted: bool) -> Iterator[Record]:
    return (span_list_record(row, predicted) for row in rows)


def span_list_record(row: Row, predicted: bool) -> Record:
    every = marking_keys(row.fields, (*columns.PREDICTED, *columns.SPANS))
    return with_listed_spans(bare_record(row, every), row, predicted)


def with_listed_spans(record: Record, row: Row, predicted: bool) -> Record:
    if not (lists := _lists(row, marking_keys(row.fields, columns.SPANS, predicted))):
        return replace(record, unannotated=Notice("no_span_list"))
    key = next(filter(lists.get, lists), next(iter(lists)))
    record = with_spans(record, lists[key])
    return record if len(lists) == 1 else flag_unread_spans(record, row, key, predicted)


def flag_unread_spans(record: Record, row: Row, read: str, predicted: bool = False) -> Record:
    others = (key for key in marking_keys(row.fields, columns.SPANS, predicted) if key != read)
    # A list of words is the note's classes.
    unread = [
        key
        for key, cell in _lists(row, others).items()
        if isinstance(cell, list | dict) and cell and not _is_words(cell)
    ]
    if not unread:
        return record
    return with_notice(record, unread_spans_notice(read, unread))


def unread_spans_notice(read: str, unread: Iterable[str]) -> Notice:
    return Notice("spans_unread", field=read, others=shortlist(unread))


def _lists(row: Row, keys: Iterable[str]) -> dict[str, Any]:
    filled = (key for key in keys if not is_blank(row.fields[key]))
    return {key: parse_cell(row.fields[key], f"{row.origin}, '{key}'") for key in filled}


def has_tags(fields: Fields) -> bool:
    if columns.find(fields, columns.TEXT) and columns.find(fields, columns.SPANS):
        return False
    key = columns.find(fields, columns.TOKENS)
    return key is not None and is_container(fields[key])


def read_tagged_tokens(rows: Iterable[Row], predicted: bool) -> Iterator[Record]:
    """Read tokens with tags. Neighbouring rows with one document id are one note's sentences."""

    def document(row: Row) -> object:
        key = columns.find(row.fields, columns.DOCUMENT_ID)
        return (row.source, row.fields[key]) if key else object()

    for _, sentences in groupby(rows, document):
        yield _tagged_record(list(sentences), predicted)


def has_offsets(fields: Fields) -> bool:
    if marking_keys(fields, columns.SPANS):
        return False
    keys = [columns.find(fields, names) for names in (columns.START, columns.END)]
    return all(key and isinstance(whole_number(fields[key]), int | float) for key in keys)


def read_span_rows(rows: Iterable[Row], predicted: bool) -> Iterator[Record]:
    """Read a row a span. A row without offsets is a note without spans."""
    by_note: defaultdict[object, list[Row]] = defaultdict(list)
    for row in rows:
        if (key := columns.find(row.fields, columns.ID)) is None:
            raise InputError(f"{row.origin}: a table with a row a span needs an 'id' column")
        by_note[row.source, str(row.fields[key]).strip()].append(row)
    marking = [row for alike in by_note.values() for row in alike if _offsets(row) != [None, None]]
    are_quotes = 2 * sum(map(_text_is_its_quote, marking)) > len(marking)
    records = [_span_rows_record(alike, are_quotes) for alike in by_note.values()]
    versions = {(each.text, *(a.fragments for a in each.annotations)) for each in records}
    times = Counter(text for text, *_ in versions)
    for record in records:
        is_split = record.text and times[record.text] > 1
        yield with_notice(record, Notice("same_text_other_spans")) if is_split else record


def marking_keys(fields: Fields, names: columns.Names, predicted: bool = False) -> list[str]:
    """The keys that hold spans or tags. Gold beside predictions must not score as predicted."""
    if predicted and (keys := columns.find_all(fields, columns.PREDICTED)):
        return list(keys)
    labels = (key for key in columns.find_all(fields, columns.LABELS) if is_container(fields[key]))
    return [*columns.find_all(fields, names), *labels]


def _tagged_record(rows: Sequence[Row], predicted: bool) -> Record:
    first = rows[0]
    lists = [key for key, value in first.fields.items() if is_container(value)]
    record = bare_record(first, lists)
    sentences = [_tokens_and_tags(row, predicted) for row in rows]
    said = [tag for _, tags in sentences for tag in tags or ()]
    usual = hyphenated(said)
    text, annotations = text_from_tokens(
        [
            (token, usual.get(tag, tag))
            for token, tag in zip_longest(tokens, tags or (), fillvalue="O")
        ]
        for tokens, tags in sentences
    )
    stated = record.text if len(rows) == 1 else None
    if any(tags is None for _, tags in sentences):
        return replace(record, text=stated or text, unannotated=Notice("no_tags"))
    record = replace(record, text=text, annotations=annotations, unannotated=None, tokenized=True)
    if len(said) > 1 and not _has_tag(said):
        record = with_notice(record, Notice("no_outside_tag"))
    has_owner = record.patient_id or columns.find(first.fields, columns.DOCUMENT_ID)
    if not (has_owner or predicted) and len(sentences[0][0]) < _TOKENS_OF_A_SENTENCE:
        record = with_notice(record, Notice("may_be_a_sentence"))
    if stated:
        return _carried_to(stated, record)
    return record if predicted else with_notice(record, SPACING_REBUILT)


def _tokens_and_tags(row: Row, predicted: bool) -> tuple[list[str], list[str] | None]:
    def listed(key: str | None) -> Any:
        return parse_cell(row.fields[key], f"{row.origin}, '{key}'") if key else None

    tokens = listed(columns.find(row.fields, columns.TOKENS))
    # A column of `tags` may be the parts of speech, beside the entities.
    lists = [listed(key) for key in marking_keys(row.fields, columns.TAGS, predicted)]
    tags: Any = next(filter(_has_tag, lists), lists[0] if lists else None)
    if not _is_words(tokens):
        raise InputError(f"{row.origin}: the tokens must be a list of texts")
    # Published test sets hide their tags as -1, which has no name.
    if is_blank(tags) or (tokens and tags == [None] * len(tokens)):
        return tokens, None
    if not _is_words(tags):
        raise InputError(
            f"{row.origin}: the tags must be a list such as O, B-NAME, I-NAME; numbers can be "
            "read only from a dataset whose ClassLabel names them"
        )
    if len(tags) != len(tokens):
        raise InputError(f"{row.origin}: has {len(tokens)} tokens but {len(tags)} tags")
    if any(not tag.strip() or tag.isdigit() for tag in tags):
        raise InputError(f"{row.origin}: a tag is empty or a number; expected O, B-NAME, I-NAME")
    return tokens, [tag.strip() for tag in tags]


def _has_tag(tags: Any) -> bool:
    return _is_words(tags) and any(map(is_tag, tags))


def _is_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _carried_to(text: str, record: Record) -> Record:
    try:
        spans = place_by_characters(record, text)
    except OffsetError as error:
        raise InputError(f"{record.origin}: note {record.id}: {error}") from None
    marked = (Annotation(((s.start, s.end),), s.label, text[s.start : s.end]) for s in spans)
    return replace(record, text=text, annotations=tuple(marked), tokenized=False)


def _cell(row: Row, names: columns.Names) -> Any:
    key = columns.find(row.fields, names)
    return None if key is None or is_blank(row.fields[key]) else row.fields[key]


def _offsets(row: Row) -> list[Any]:
    return [whole_number(_cell(row, names)) for names in (columns.START, columns.END)]


def _text_is_its_quote(row: Row) -> bool:
    (start, end), text = _offsets(row), _cell(row, columns.TEXT)
    are_numbers = isinstance(start, int | float) and isinstance(end, int | float)
    return are_numbers and isinstance(text, str) and len(text) <= end - start + 1


def _span_rows_record(rows: Sequence[Row], are_quotes: bool) -> Record:
    span_names = (*columns.START, *columns.END, *columns.LABEL, *columns.QUOTE)
    # What concerns the whole note may stand on any one of its rows.
    filled = {k: v for row in reversed(rows) for k, v in row.fields.items() if not is_blank(v)}
    first = replace(rows[0], fields=rows[0].fields | filled)
    record = bare_record(first, columns.find_all(first.fields, span_names))
    texts = set() if are_quotes else {_cell(row, columns.TEXT) for row in rows} - {None}
    if len(texts) > 1:
        raise InputError(f"{record.origin}: the rows of note {record.id} differ in their text")
    annotations: list[Annotation] = []
    for row in rows:
        label = _cell(row, columns.LABEL)
        if label is not None or _offsets(row) != [None, None]:
            quoting = replace(row, fields=without_pipeline_word(row.fields))
            quote = _cell(quoting, columns.TEXT if are_quotes else columns.QUOTE)
            span = [*_offsets(row), label, None if quote is None else str(quote)]
            annotations += with_spans(replace(record, origin=row.origin), [span]).annotations
    text = next(iter(texts), None) if record.text is not None else None
    record = replace(record, text=text, annotations=tuple(annotations), unannotated=None)
    return flag_outside_label(record)


def are_native(head: Sequence[Fields]) -> bool:
    """Whether JSON rows are in our own format."""
    has_keys = any("id" in fields and "spans" in fields for fields in head)
    return has_keys and all(map(_has_native_spans, head))


def _has_native_spans(fields: Fields) -> bool:
    spans = fields.get("spans") or []
    return isinstance(spans, list) and all(
        isinstance(span, dict)
        and "start" in span
        and columns.find(span, columns.LABEL) in ("label", None)
        for span in spans
    )


def read_native(rows: Iterable[Row], predicted: bool) -> Iterator[Record]:
    for row in rows:
        record = as_record(row.fields, row.origin)
        is_plain = row.fields.keys() <= _NATIVE_KEYS
        yield record if is_plain else _with_other_keys(record, row, predicted)


def _with_other_keys(record: Record, row: Row, predicted: bool) -> Record:
    """Add a native line's other keys, as a table's columns would be. The native keys win."""
    others = {key: value for key, value in row.fields.items() if key not in _NATIVE_KEYS}
    stated = bare_record(replace(row, fields=others | {"note_id": record.id}))
    record = replace(
        record,
        patient_id=record.patient_id or stated.patient_id,
        attributes={**stated.attributes, **record.attributes},
    )
    if predicted and columns.find(others, columns.PREDICTED):
        return with_listed_spans(record, row, predicted)
    return flag_unread_spans(record, row, "spans")
