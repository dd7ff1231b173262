"""Telling annotations of a note from other fields, which may be clinical text.

Annotations are removed, so a likeness to the note is never enough, and neither is a name
such as `anotaciones`, nor a shape such as `{"inicio": 2019, "fin": 2021}`.
"""

import json
import re
from collections.abc import Iterator

from deid_audit.formats import columns, whole_number
from deid_audit.redaction.hidden import Hidden, parsed_or_same, words

# A digest lets a guess at the hidden words be confirmed, and tokens spell out the whole note.
_ALWAYS = ("spans", *columns.DIGEST, "input_hash", "task_hash")
_OF_TOKENS = (*columns.TOKENS, "input_ids", "ner_tags")
_OF_SPANS = (*columns.SPANS, *columns.PREDICTED, "relations", "phi", "pii")
# Under these, a plain text may be a quote. Under `anotaciones`, it is a remark.
_OF_A_QUOTE = ("entities", "ents", "entidades", "entity", "phi", "pii", "quote", "span", "mention")
_QUOTE_KEYS = ("text", "texto", "valor", *columns.QUOTE)
_FEWEST_WORDS_OF_A_SENTENCE = 3

# It also fits a list that was cut short, and so cannot be parsed.
_RECORDS = re.compile(r"""\s*[\[{]\s*[\[{("']""")
_OFFSETS = re.compile(
    r"""
    ["'](?:start|begin|inicio|off0|offsets)\w*\\?["']\s*:[\s\["']*\d{1,7}(?:\.0)?["']?\s*[,}\]]
    | [\[(]\s*\d{1,7}\s*,\s*\d{1,7}\s*,\s*\\?["']  # [0, 3, "NAME"]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BRAT = re.compile(r"\s*(?:T\d+\t\S+ \d+ \d+.*+\s*)(?:[TAREMN#*]\d*\t.*+\s*)*+")
_ONLY_TAGS = re.compile(r"\s*(?:<[^<>]*+>\s*)++")
_TAG_OFFSETS = re.compile(r"""\b(?:start|begin)=["']\d{1,7}["']\s+end=""")


def is_annotation(name: str, value: object, hidden: Hidden) -> bool:
    """Whether a field is nothing but annotations of the row's notes."""
    content = parsed_or_same(value)
    if _has_name_and_shape(name, value, content):
        return True
    if isinstance(content, str):
        is_markup = _ONLY_TAGS.fullmatch(content) and _TAG_OFFSETS.search(content)
        if is_markup or _BRAT.fullmatch(content):
            return True
        return _is_named(name, _OF_A_QUOTE) and hidden.is_all_of(content)
    if isinstance(content, list):
        return _lists_spans(content, hidden) or _lists_quotes(name, content, hidden)
    if isinstance(content, dict):
        # Spans by label or by annotator.
        filled = [(key, each) for key, each in content.items() if each != []]
        return bool(filled) and all(
            isinstance(each, list | dict) and is_annotation(key, each, hidden)
            for key, each in filled
        )
    return False


def _is_named(name: str, names: columns.Names) -> bool:
    return columns.find([name], names) is not None


def _has_name_and_shape(name: str, value: object, content: object) -> bool:
    if _is_named(name, _ALWAYS) or (_is_named(name, _OF_TOKENS) and isinstance(content, list)):
        return True
    if _is_named(name, _OF_SPANS) and content in ([], {}):
        return True
    # A ward's `anotaciones` may have an `inicio` and a `fin` too: those of a shift.
    if not _is_named(name, (*_OF_SPANS, *columns.LABELS)) or _is_named(name, ("anotaciones",)):
        return False
    stored = value if isinstance(value, str) else json.dumps(value)
    return bool(_RECORDS.match(stored) and _OFFSETS.search(stored))


def _lists_spans(items: list[object], hidden: Hidden) -> bool:
    """Every item has offsets and no prose of its own, and one quotes a note at its offsets."""
    is_proved = False
    for item in items:
        leaves = list(_leaves(item))
        offsets = {n for n in map(whole_number, leaves) if isinstance(n, int) and n >= 0}
        texts = [leaf for leaf in leaves if isinstance(leaf, str)]
        prose = (text for text in texts if len(text.split()) >= _FEWEST_WORDS_OF_A_SENTENCE)
        if len(offsets) < 2 or not all(map(hidden.has_passage, prose)):
            return False
        is_proved = is_proved or any(
            start + len(quote) in offsets and note.startswith(quote, start)
            for quote in filter(words, texts)
            for start in offsets
            for note in hidden.originals
        )
    return is_proved


def _lists_quotes(name: str, items: list[object], hidden: Hidden) -> bool:
    """Every item quotes a note. Unless a name or labels say why, all they quote was hidden."""
    quotes = [quote for quote in map(_quote, items) if quote is not None]
    if not quotes or len(quotes) < len(items):
        return False
    if _is_named(name, _OF_SPANS) or not any(isinstance(item, str) for item in items):
        return all(map(hidden.has_passage, quotes)) and any(map(hidden.is_all_of, quotes))
    return all(map(hidden.is_all_of, quotes))


def _quote(item: object) -> str | None:
    """A bare text, or that of a record with a one-word label and no other text."""
    if isinstance(item, str):
        return item
    if isinstance(item, list) and len(item) == 2:
        item = dict(zip(("text", "label"), item, strict=True))
    if not isinstance(item, dict):
        return None
    texts = {key: each for key, each in item.items() if isinstance(each, str | list | dict)}
    label, quote = (texts.get(columns.find(texts, keys)) for keys in (columns.LABEL, _QUOTE_KEYS))
    is_labelled = len(texts) == 2 and isinstance(label, str) and len(label.split()) == 1
    return quote if is_labelled and isinstance(quote, str) else None


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield value
