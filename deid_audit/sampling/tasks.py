"""The files that annotators work on. No reader takes their pre-marks for gold."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from deid_audit.core import Note, Span
from deid_audit.formats import (
    NOT_REVIEWED,
    Repairs,
    label_studio_config,
    label_studio_task,
    write_brat,
)
from deid_audit.identifiers import COUNTED_TIERS, UNKNOWN_KIND

INSTRUCTIONS_NAME = "instructions.md"

_COLOURS = {"direct": "#f28b82", "quasi": "#fdd663", "staff": "#8ab4f8"}
_UNKNOWN_COLOUR = "#bdc1c6"


class Label(NamedTuple):
    kind: str
    name: str
    covers: str
    colour: str


@dataclass(frozen=True)
class _Guide:
    title: str
    paragraphs: list[str]
    labels: list[Label]


def write_tasks(notes: Sequence[Note], folder: Path, tool: str, lang: str) -> None:
    """Write notes, whose spans are the pre-marks, with the labels and instructions of a tool."""
    guide = _guide(tool, lang, any(s.label == UNKNOWN_KIND for n in notes for s in n.spans))
    listed = "\n".join(f"- `{each.kind}`, {each.name}: {each.covers}." for each in guide.labels)
    _write(
        folder / INSTRUCTIONS_NAME, ["\n\n".join([f"# {guide.title}", *guide.paragraphs, listed])]
    )
    TOOLS[tool].write(notes, folder / TOOLS[tool].tasks, guide)


def _guide(tool: str, lang: str, has_unknown: bool) -> _Guide:
    stored = tomllib.loads(Path(__file__).with_name("guide.toml").read_text(encoding="utf-8"))
    colours = {kind: _COLOURS[tier] for kind, tier in COUNTED_TIERS.items()}
    colours[UNKNOWN_KIND] = _UNKNOWN_COLOUR
    labels = [
        Label(kind, name, covers, colour)
        for kind, colour in colours.items()
        for name, covers in [stored["labels"][kind][lang]]
        if has_unknown or kind != UNKNOWN_KIND
    ]
    title, *paragraphs = (stored["words"][key][lang] for key in ("title", "task", "marks", tool))
    return _Guide(title, paragraphs, labels)


def _for_label_studio(notes: Sequence[Note], path: Path, guide: _Guide) -> None:
    tasks = (json.dumps(label_studio_task(note), ensure_ascii=False) for note in notes)
    _write(path, ["[", ",\n".join(tasks), "]"])
    config = label_studio_config(guide.labels, guide.title, guide.paragraphs)
    _write(path.with_name("config.xml"), [config])


def _for_brat(notes: Sequence[Note], folder: Path, guide: _Guide) -> None:
    """Write documents that each hold a span to delete, since brat has no button for `done`."""

    def pending(note: Note) -> Note:
        first = re.search(r"\w+", note.text) or re.search(r"\S", note.text)
        mark = [Span(*first.span(), NOT_REVIEWED)] if first else []
        return replace(note, spans=(*mark, *note.spans))

    folder.mkdir()
    # What brat cannot keep, such as the patient, the design gives back.
    write_brat(map(pending, notes), folder, Repairs())
    kinds = [each.kind for each in guide.labels]
    overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    _write(
        folder / "annotation.conf",
        ["[entities]", *kinds, NOT_REVIEWED, "[relations]", overlap, "[events]", "[attributes]"],
    )
    names = (f"{each.kind} | {each.name}" for each in guide.labels)
    colours = (f"{each.kind}\tbgColor:{each.colour}" for each in guide.labels)
    mark = f"{NOT_REVIEWED}\tbgColor:black, fgColor:white"
    _write(folder / "visual.conf", ["[labels]", *names, "[drawing]", *colours, mark])


def _as_json_lines(notes: Sequence[Note], path: Path, guide: _Guide) -> None:
    def line(note: Note) -> str:
        marks = [
            {"start": s.start, "end": s.end, "label": s.label, "text": note.text[s.start : s.end]}
            for s in note.spans
        ]
        # Under `id`, a line would be of the native format, where every note must have spans.
        fields = {"note_id": note.id, "patient_id": note.patient_id, "text": note.text}
        return json.dumps(fields | {"spans": None, "premarks": marks}, ensure_ascii=False)

    _write(path, map(line, notes))


def _write(path: Path, lines: Iterable[str]) -> None:
    # Half of a UTF-16 character becomes the escape that JSON has for it.
    path.write_bytes("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))


class Tool(NamedTuple):
    # The name of the file or folder of its tasks.
    tasks: str
    write: Callable[[Sequence[Note], Path, _Guide], None]


TOOLS = {
    "label-studio": Tool("tasks.json", _for_label_studio),
    "brat": Tool("brat", _for_brat),
    "jsonl": Tool("tasks.jsonl", _as_json_lines),
}
