"""What one cell of a table or an export may hold, and the many ways to write a list of spans."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from deid_audit.core import InputError, Span, is_missing
from deid_audit.formats.rows import columns
from deid_audit.io import check_nesting, parse_json

_WHOLE_NUMBER = re.compile(r"\s*(-?\d{1,12})(?:[.,]0+)?\s*")
_EXPONENT = re.compile(r"\s*(\d)(?:[.,](\d{1,20}))?[Ee]\+?(\d{1,2})\s*")
# Python's own parser is slow and needs much memory on a long list.
_MOST_LITERAL_CHARACTERS = 1_000_000
# NumPy prints no commas, and Python would read ['a' 'b'] as ['ab'].
_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[\]}])(\s++(?=['"\[{]))?""")


def is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else is_missing(value)


def is_container(value: object) -> bool:
    """Whether it is a list or a mapping, or one written into a cell."""
    if isinstance(value, str):
        return value.lstrip().startswith(("[", "{"))
    return isinstance(value, list | dict)


def parse_cell(value: object, origin: str) -> Any:
    """A list or a mapping from a cell that holds JSON, or Python as `DataFrame.to_csv` writes."""
    if not isinstance(value, str) or not is_container(value):
        return value
    try:
        return parse_json(value, origin)
    except InputError as error:
        if "not valid JSON" not in str(error) or len(value) > _MOST_LITERAL_CHARACTERS:
            raise
        refusal = error
    try:
        with warnings.catch_warnings(action="ignore"):
            literal = ast.literal_eval(_ITEM.sub(_with_comma, value.strip()))
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        raise refusal from None
    return json_like(literal, origin)


def _with_comma(item: re.Match[str]) -> str:
    return f"{item[1]}," if item[2] else item[1]


def json_like(value: object, origin: str) -> Any:
    """Arrays, tuples, dates and the like as what JSON would give."""
    try:
        converted = _json_like(value)
    except RecursionError:
        converted = value
    check_nesting(converted, origin)
    return converted


def _json_like(value: Any) -> object:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Span):
        value = asdict(value)
    if isinstance(value, list | tuple):
        return [_json_like(each) for each in value]
    if isinstance(value, Mapping):
        return {str(name): _json_like(each) for name, each in value.items()}
    if is_missing(value):
        return None
    return value if isinstance(value, str | int | float | bytes) else str(value)


def whole_number(value: object) -> object:
    """The whole number that a cell spells, as `5`, `5.0` or `5.0E+00`, or else the cell."""
    if not isinstance(value, str):
        return value
    if match := _WHOLE_NUMBER.fullmatch(value):
        return int(match[1])
    if match := _EXPONENT.fullmatch(value):
        decimals, exponent = match[2] or "", int(match[3])
        # Every digit must be written out: a spreadsheet saves 1234 as 1.23E+03 too.
        if len(decimals) >= exponent and not decimals[exponent:].strip("0"):
            return int(match[1] + decimals[:exponent])
    return value


def native_spans(value: object, origin: str) -> list[object]:
    """Spans under the keys of the native format. What is no span is left for its checks."""
    spans = parse_cell(value, origin)
    if isinstance(spans, dict) and all(isinstance(each, list) for each in spans.values()):
        spans = _from_lists(spans, origin)
    if not isinstance(spans, list):
        raise InputError(f"{origin}: expected a list of spans; write [] for none")
    return [native for span in spans for native in _native(span)]


def _from_lists(lists: dict[str, list[object]], origin: str) -> list[object]:
    """Make one list of Hugging Face's list for each key, or spaCy's for each group of spans."""
    if not columns.find(lists, (*columns.START, "offsets")):
        return [
            [*span, name] if isinstance(span, list) and _is_pair(span) else span
            for name, group in lists.items()
            for span in group
        ]
    if len(set(map(len, lists.values()))) > 1:
        raise InputError(f"{origin}: the lists of starts, ends and labels differ in length")
    return [dict(zip(lists, each, strict=True)) for each in zip(*lists.values(), strict=True)]


def _native(span: object) -> Iterator[object]:
    if isinstance(span, list) and 2 <= len(span) <= 4:
        span = dict(zip(("start", "end", "label", "text"), span, strict=False))
    if not isinstance(span, dict):
        yield span
        return

    def under(names: columns.Names) -> Any:
        return span[key] if (key := columns.find(span, names)) else None

    label, quote = under(columns.LABEL), under(("text", "texto", *columns.QUOTE))
    if isinstance(label, list):
        label = next(iter(label), None)
    fragments = [[under(columns.START), under(columns.END)]]
    # BigBio's layout, which has one quote a fragment.
    if isinstance(offsets := span.get("offsets"), list) and offsets and all(map(_is_pair, offsets)):
        fragments = offsets
    quotes = quote if isinstance(quote, list) else [quote]
    if len(quotes) != len(fragments):
        quotes = [None] * len(fragments)
    for (start, end), text in zip(fragments, quotes, strict=True):
        yield {"start": whole_number(start), "end": whole_number(end), "label": label, "text": text}


def _is_pair(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2
