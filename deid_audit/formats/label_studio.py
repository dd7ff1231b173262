"""Label Studio: tasks and their config to import, and its JSON, JSON-MIN and CSV exports."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import Any

from deid_audit.core import InputError, Note, Notice
from deid_audit.formats.records import Record, merge_by_note, merge_versions, with_notice
from deid_audit.formats.rows import columns
from deid_audit.formats.rows.row import Fields, Row, bare_record, with_spans
from deid_audit.formats.rows.values import is_blank, parse_cell

_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_STORED_ELSEWHERE = ("/data/", "http://", "https://", "s3://", "gs://", "azure-blob://")
_NOT_OF_TEXT = ("hypertextlabels", "paragraphlabels")
# How the ids of the regions that `sample` suggests begin.
_PREMARK = "premark-"
_CONFIG = """\
<View>
  <Collapse>
    <Panel value="{title}">
{paragraphs}
    </Panel>
  </Collapse>
  <View style="position: sticky; top: 0; z-index: 10; background: Canvas">
    <Labels name="label" toName="text">
{labels}
    </Labels>
  </View>
  <Text name="text" value="$text"/>
</View>"""


def label_studio_task(note: Note) -> Fields:
    """Make a task whose prediction is the note's spans. Only a person makes it an annotation."""
    regions = [
        {
            "id": f"{_PREMARK}{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": span.start,
                "end": span.end,
                "text": note.text[span.start : span.end],
                "labels": [span.label],
            },
        }
        for number, span in enumerate(note.spans, start=1)
    ]
    task: Fields = {"data": {"text": note.text, "note_id": note.id, "patient_id": note.patient_id}}
    if regions:
        task["predictions"] = [{"model_version": "pre-marks", "result": regions}]
    return task


def label_studio_config(
    labels: Iterable[tuple[str, str, str, str]], title: str, paragraphs: Iterable[str]
) -> str:
    """Write the labelling config. A label is what is stored, its name, a hint and a colour."""
    shown = '      <Label value="{}" html="{}" hint="{}" background="{}"/>'
    return _CONFIG.format(
        title=escape(title),
        paragraphs="\n".join(f'      <Header size="5" value="{escape(p)}"/>' for p in paragraphs),
        labels="\n".join(shown.format(*map(escape, label)) for label in labels),
    )


def is_task(fields: Fields) -> bool:
    return isinstance(fields.get("data"), dict)


def is_flat_export(fields: Fields) -> bool:
    return len(columns.find_all(fields, ("annotation_id", "annotator"))) == 2


def read_tasks(rows: Iterable[Row], predicted: bool) -> Iterator[Record]:
    tasks = list(rows)
    # Never task by task: people's spans would stand in where the model gave none.
    of_model = predicted and any(task.fields.get("predictions") for task in tasks)
    text_keys = _text_keys([(_data(task), _quotes(task.fields)) for task in tasks])
    for task in tasks:
        record = _note(task, text_keys)
        chosen = _predictions(task) if of_model else _annotations(task)
        if not predicted and (copies := list(filter(_is_bulk_copy, chosen))):
            # Other projects import finished annotations in this way, so theirs are only told.
            chosen = [each for each in chosen if each not in copies or not _has_premarks(each)]
            copied = Notice("predictions_copied")
            record = replace(record, unannotated=copied)
            record = with_notice(record, copied) if any(map(_is_bulk_copy, chosen)) else record
        if of_model and not chosen:
            record = replace(record, unannotated=Notice("task_without_prediction"))
        elif predicted and not of_model:
            record = with_notice(record, Notice("annotations_as_predictions"))
        yield merge_versions(
            [_with_result(record, each.get("result")) for each in chosen] or [record]
        )


def read_flat_export(rows: Iterable[Row], predicted: bool) -> Iterator[Record]:
    """Read JSON-MIN or CSV: a row an annotation, with columns named as the project's controls."""
    listed = [(row, _regions_by_key(row)) for row in rows]
    text_keys = _text_keys([(_flat_data(row, found), _quotes(found)) for row, found in listed])
    records = (_flat_record(row, regions, text_keys) for row, regions in listed)
    return merge_by_note((record.id, record) for record in records)


def _data(task: Row) -> Fields:
    if not isinstance(data := task.fields.get("data"), dict):
        raise InputError(f"{task.origin}: not a Label Studio task, since it has no 'data' object")
    return data


def _note(task: Row, text_keys: Sequence[str]) -> Record:
    fields = {"meta": task.fields.get("meta"), **_with_text(_data(task), text_keys, task.origin)}
    if "id" in task.fields:
        task = replace(task, default_id=task.fields["id"], is_numbered=False)
    return bare_record(replace(task, fields=fields))


def _quotes(value: object) -> Iterator[tuple[int, str]]:
    """The start and the first word of each region anywhere in a task."""
    match value:
        case {"start": int(start), "text": str(quote)}:
            yield from ((start, word) for word in quote.replace("\\n", " ").split()[:1])
        case dict() | list():
            for inner in value.values() if isinstance(value, dict) else value:
                yield from _quotes(inner)


def _text_keys(tasks: Sequence[tuple[Fields, Iterable[tuple[int, str]]]]) -> list[str]:
    """The fields that may hold the note, the likeliest first, judged over the whole export.

    A project names the note's field as it likes, and may call an annotator's comment `nota`. So
    the quotes decide; then a usual name that every task has; then the length.
    """
    quoted, in_place, present, length = (Counter[str]() for _ in range(4))
    for data, regions in tasks:
        quotes = list(regions)
        present.update(data.keys())
        for key, text in data.items():
            if isinstance(text, str):
                quoted[key] += sum(word in text for _, word in quotes)
                in_place[key] += sum(text.startswith(word, start) for start, word in quotes)
                length[key] += len(text)
    usual = columns.find((key for key in present if present[key] == len(tasks)), columns.TEXT)
    return sorted(
        present, key=lambda k: (quoted[k], in_place[k], k == usual, length[k]), reverse=True
    )


def _with_text(data: Fields, text_keys: Sequence[str], origin: str) -> Fields:
    key = next((key for key in text_keys if key in data), None)
    if key is None or not isinstance(text := data[key], str):
        raise InputError(f"{origin}: the task's data holds no text")
    if text.startswith(_STORED_ELSEWHERE) and len(text.split()) == 1:
        raise InputError(
            f"{origin}: the task holds the address of its text, not the text; import the notes "
            'as tasks, without valueType="url"'
        )
    return {"text": text} | {name: v for name, v in data.items() if name not in (key, "text")}


def _annotations(task: Row) -> list[dict[str, Any]]:
    listed = task.fields.get("annotations", task.fields.get("completions"))
    done = [
        each
        for each in _objects(listed, "annotations", task.origin)
        if not (each.get("was_cancelled") or each.get("skipped"))
        and each.get("last_action") != "rejected"
    ]
    return [each for each in done if each.get("ground_truth")] or done


def _is_bulk_copy(annotation: Fields) -> bool:
    """Whether "Create Annotations From Predictions" made it, and nobody has saved it since."""
    is_untouched = all(annotation.get(key, True) is None for key in ("lead_time", "updated_by"))
    return is_untouched and bool(annotation.get("parent_prediction"))


def _has_premarks(annotation: Fields) -> bool:
    match annotation.get("result"):
        case [{"id": str(id)}, *_]:
            return id.startswith(_PREMARK)
    return False


def _predictions(task: Row) -> list[dict[str, Any]]:
    listed = task.fields.get("predictions")
    if isinstance(listed, list) and any(isinstance(each, int | str) for each in listed):
        raise InputError(
            f"{task.origin}: lists its predictions only by id, as Label Studio's Export button "
            "does. Export them in full as a snapshot: POST /api/projects/ID/exports with "
            '{"serialization_options": {"predictions": {"only_id": false}}}, then download it '
            "as JSON"
        )
    predictions = _objects(listed, "predictions", task.origin)
    if len(predictions) > 1:
        raise InputError(
            f"{task.origin}: has {len(predictions)} predictions; keep those of one model version"
        )
    return predictions


def _objects(value: object, name: str, origin: str) -> list[dict[str, Any]]:
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise InputError(f"{origin}: '{name}' must be a list of objects, not of their ids")
    return value


def _with_result(record: Record, result: object) -> Record:
    if result is None:
        raise InputError(f"{record.origin}: an annotation or a prediction has no 'result'")
    spans, described, choices = [], [], {}
    for region in _objects(result, "result", record.origin):
        kind, value = region.get("type"), region.get("value")
        _refuse_other_offsets([kind], record.origin)
        if not isinstance(value, dict):
            continue
        if kind == "labels" or ("start" in value and kind in (None, "taxonomy")):
            spans.append(_span(value, record))
        elif "start" in value:
            described.append(_span(value | {"labels": value.get("choices")}, record))
        elif kind == "choices":
            match value.get("choices"):
                case [str(choice)]:
                    choices[str(region.get("from_name"))] = choice
    # A choice or a comment about a region usually repeats the offsets of its label.
    for span in described:
        if all((each["start"], each["end"]) != (span["start"], span["end"]) for each in spans):
            spans.append(span)
    return with_spans(replace(record, attributes={**choices, **record.attributes}), spans)


def _refuse_other_offsets(kinds: Iterable[object], origin: str) -> None:
    for kind in kinds:
        if kind in _NOT_OF_TEXT:
            raise InputError(
                f"{origin}: spans of type {kind} do not count characters of the note; "
                "annotate it as <Text>"
            )


def _span(value: dict[str, Any], record: Record) -> dict[str, object]:
    label, quote = value.get("labels"), value.get("text")
    match value.get("taxonomy"):
        case [[*_, leaf], *_]:
            label = leaf
    # The editor writes a line end in a quote as a backslash and an n.
    if isinstance(quote, str) and quote not in (record.text or ""):
        quote = quote.replace("\\n", "\n")
    return {"start": value.get("start"), "end": value.get("end"), "label": label, "text": quote}


def _regions_by_key(row: Row) -> Fields:
    return {key: each for key, cell in row.fields.items() if (each := _regions(cell, row))}


def _flat_data(row: Row, regions: Fields) -> Fields:
    left_out = {*regions, *columns.find_all(row.fields, _BOOKKEEPING)}
    return {key: value for key, value in row.fields.items() if key not in left_out}


def _flat_record(row: Row, regions: Fields, text_keys: Sequence[str]) -> Record:
    fields = _with_text(_flat_data(row, regions), text_keys, row.origin)
    record = bare_record(replace(row, fields=fields))
    ids = columns.find_all(row.fields, ("annotation_id",))
    if not regions and all(is_blank(row.fields[key]) for key in ids):
        return record
    return with_spans(record, [_span(value, record) for each in regions.values() for value in each])


def _regions(cell: object, row: Row) -> list[dict[str, Any]]:
    if isinstance(cell, str) and cell.lstrip().startswith(('[{"', "[{'")):
        cell = parse_cell(cell, row.origin)
    values = [each for each in cell if isinstance(each, dict)] if isinstance(cell, list) else []
    _refuse_other_offsets((key for value in values for key in value), row.origin)
    # A taxonomy without offsets is about the whole note.
    return [v for v in values if "labels" in v or {"taxonomy", "start"} <= v.keys()]
