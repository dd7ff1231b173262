"""Turn the marked-up notes into the native JSON Lines format."""

import json
import re
from dataclasses import asdict
from pathlib import Path

from deid_audit.surrogates import Text, scan, text_and_spans

FOLDER = Path(__file__).parent
HALVES = ("tuning", "heldout")

_NOTE_START = re.compile(r"^# ", re.MULTILINE)
_HEADER = re.compile(r"(\S+) ([FM]) (\d+) (usual|lower|upper|no-accents)")


def build(source: Path) -> str:
    """The JSON Lines for one marked-up file."""
    preamble, *blocks = _NOTE_START.split(source.read_text(encoding="utf-8"))
    if preamble.strip():
        raise ValueError(f"{source}: text before the first '# ID SEX AGE WRITING' line")
    return "".join(
        json.dumps(_record(block, f"{source}, note {number}"), ensure_ascii=False) + "\n"
        for number, block in enumerate(blocks, start=1)
    )


def _record(block: str, origin: str) -> dict[str, object]:
    first_line, _, body = block.partition("\n")
    if (header := _HEADER.fullmatch(first_line)) is None:
        raise ValueError(f"{origin}: expected '# ID F|M AGE usual|lower|upper|no-accents'")
    note_id, sex, age, writing = header.groups()
    nodes = [node for _, node in scan(body.strip())]
    parts = [node for node in nodes if isinstance(node, Text)]
    text, spans = text_and_spans(parts)
    if parts != nodes or "[" in text or "]" in text:
        raise ValueError(f"{origin}: a bracket or brace is not part of a '[LABEL words]' mark")
    attributes = {"sex": sex, "age": int(age), "writing": writing}
    return {"id": note_id, "text": text, "spans": [*map(asdict, spans)], "attributes": attributes}
