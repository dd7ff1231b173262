"""Notes written as `Vino [NAME Ana Ruiz].`, so that nobody types offsets."""

import re
from dataclasses import asdict

from deid_audit import Note, Span

_MARK = re.compile(r"\[([A-Z_]+) ([^\]]*)\]")


def note(marked, id="n1", patient_id=None, **attributes):
    text, spans, position = "", [], 0
    for match in _MARK.finditer(marked):
        text += marked[position : match.start()]
        spans.append(Span(len(text), len(text) + len(match[2]), match[1]))
        text += match[2]
        position = match.end()
    return Note(id, text + marked[position:], tuple(spans), patient_id, attributes)


def record(note):
    """As a line of the native format."""
    return asdict(note)


def covered(text, spans):
    return [text[span.start : span.end] for span in spans]
