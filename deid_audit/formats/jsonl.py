"""JSON Lines, the native format: one note a line."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

from deid_audit.core import NO_LABEL, AttributeValue, InputError, Note
from deid_audit.formats.records import Annotation, Record, Repairs
from deid_audit.formats.rows.values import json_like
from deid_audit.io import BOM, LONE_SURROGATE, parse_json, read_lines

# The key of a note whose spans mark only some identifiers. It lists the kinds looked for.
PARTIAL_GOLD = "partial_gold"


def read_objects(path: Path) -> Iterator[tuple[str, dict[str, object]]]:
    """Each line's origin and object."""
    for number, line in enumerate(read_lines(path), start=1):
        # Joined files keep a BOM at the start of each part.
        if content := line.removeprefix(BOM).strip():
            origin = f"{path}, line {number}"
            try:
                fields = parse_json(content, origin)
            except InputError as error:
                hint = "; JSON Lines has one whole object on each line"
                raise InputError(
                    f"{error}{hint if 'not valid JSON' in str(error) else ''}"
                ) from None
            if not isinstance(fields, dict):
                raise InputError(
                    f"{origin}: expected one JSON object a line, not a list or a value"
                )
            yield origin, fields


def as_record(fields: dict[str, object], origin: str) -> Record:
    note_id = _name(fields, "id", origin)
    if note_id is None:
        raise InputError(f"{origin}: 'id' is missing")
    spans = fields.get("spans")
    if not isinstance(spans, list):
        raise InputError(f"{origin}: note {note_id} needs a 'spans' list; write [] for none")
    return Record(
        note_id,
        origin,
        tuple(_annotations(spans, origin)),
        text=_string(fields, "text", origin),
        text_sha256=_string(fields, "text_sha256", origin),
        patient_id=_name(fields, "patient_id", origin),
        attributes=_attributes(fields.get("attributes"), origin),
        looked_for=_looked_for(fields.get(PARTIAL_GOLD), origin),
    )


def _looked_for(kinds: object, origin: str) -> tuple[str, ...] | None:
    if isinstance(kinds, list) and all(isinstance(kind, str) for kind in kinds):
        return tuple(kinds)
    if kinds is not None and not isinstance(kinds, bool):
        raise InputError(f"{origin}: '{PARTIAL_GOLD}' must be true, or a list of kinds")
    return () if kinds else None


def _annotations(spans: list[object], origin: str) -> Iterator[Annotation]:
    for number, span in enumerate(spans, start=1):
        # Nearly every span is of this shape, and a large corpus has millions.
        if (
            type(span) is dict
            and type(start := span.get("start")) is int
            and type(end := span.get("end")) is int
            and type(label := span.get("label")) is str
            and (name := _plain_label(label))
            and ((quote := span.get("text")) is None or type(quote) is str)
        ):
            yield Annotation(((start, end),), name, quote)
        else:
            yield _annotation(span, f"{origin}, span {number}")


@lru_cache(maxsize=1024)
def _plain_label(label: str) -> str | None:
    return None if LONE_SURROGATE.search(label) else label.strip()


def _annotation(span: object, origin: str) -> Annotation:
    if not isinstance(span, dict):
        raise InputError(f"{origin}: expected an object with 'start', 'end' and 'label'")
    start, end = _whole(span.get("start")), _whole(span.get("end"))
    if start is None or end is None:
        raise InputError(f"{origin}: 'start' and 'end' must be whole numbers")
    label = _name(span, "label", origin) or NO_LABEL
    return Annotation(((start, end),), label, _string(span, "text", origin))


def _attributes(attributes: object, origin: str) -> dict[str, AttributeValue]:
    if attributes is None:
        return {}
    if not isinstance(attributes, dict):
        raise InputError(f"{origin}: 'attributes' must be an object")
    for name, value in attributes.items():
        if LONE_SURROGATE.search(f"{name}{value}"):
            raise InputError(f"{origin}: an attribute holds half of a UTF-16 character")
        if isinstance(value, list | dict):
            raise InputError(f"{origin}: attribute '{name}' must be one text or number")
    return {
        name: None if isinstance(value, float) and math.isnan(value) else value
        for name, value in attributes.items()
    }


def _whole(value: object) -> int | None:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def _name(fields: dict[str, object], key: str, origin: str) -> str | None:
    """An id or a label: text, or a whole number as pandas and databases write them."""
    value = fields.get(key)
    if isinstance(value, float) and math.isnan(value):
        return None
    if (number := _whole(value)) is not None:
        return str(number)
    name = (_string(fields, key, origin) or "").strip()
    if LONE_SURROGATE.search(name):
        raise InputError(f"{origin}: '{key}' holds half of a UTF-16 character")
    return name or None


def _string(fields: dict[str, object], key: str, origin: str) -> str | None:
    value = fields.get(key)
    if value is None or isinstance(value, str):
        return value
    raise InputError(f"{origin}: '{key}' must be text")


def write_jsonl(notes: Iterable[Note], path: Path, losses: Repairs, *, spans: bool = True) -> None:
    """Write notes. Without `spans`, they read back as unannotated, not as free of identifiers."""
    # Half of a UTF-16 character becomes the escape that JSON has for it.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for note in notes:
            fields: dict[str, object] = {"id": note.id, "text": note.text}
            if spans:
                quoted = [asdict(s) | {"text": note.text[s.start : s.end]} for s in note.spans]
                fields["spans"] = quoted
            if note.gold == "partial":
                fields[PARTIAL_GOLD] = note.looked_for
            stated = {"patient_id": note.patient_id, "attributes": note.attributes}
            fields |= json_like({key: value for key, value in stated.items() if value}, note.id)
            file.write(json.dumps(fields, ensure_ascii=False) + "\n")
