"""Notes with slots, and the file format that they are written in."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from deid_audit.core import MEDDOCAN_LABELS, InputError
from deid_audit.io import read_lines

DATA = Path(__file__).with_name("data")

FIRST_NAME_SLOTS = frozenset({"name", "listed", "first"})
NAME_SLOTS = FIRST_NAME_SLOTS | {"surnames", "surname"}
COUNTRY_SLOTS = frozenset({"id", "phone", "address", "town"})
SLOTS = NAME_SLOTS | COUNTRY_SLOTS | {"initials", "id_kind", "age"}
# Only for a form's field in a user's note. It stays empty for a patient with one surname.
SECOND_SURNAME = "second_surname"

_MARK = re.compile(r"\{\{|\}\}|\[\[|\{([^{}\n]*)\}|\[([A-Z_]{3,}) ([^\]\n]+)\]|[{}]")
_SEPARATOR = re.compile(r"-{3,}\s*")
# A full stop after a short word may be that of an abbreviation, such as Sra.
_SENTENCE_END = re.compile(r"(?<=\n)|(?<=\w{5}\. )|(?<=\d\. )|(?<=^\. )")


@dataclass(frozen=True, slots=True)
class Text:
    """Words that stay as they are. With a label they are an identifier, which is not scored."""

    text: str = field(repr=False)
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Agreement:
    """Words that follow the patient's sex."""

    male: str = field(repr=False)
    female: str = field(repr=False)
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Slot:
    kind: str
    in_capitals: bool = False
    # The gold label, where it is not the usual one for this kind.
    label: str | None = None
    # What a user's note has here. It stays, unless the factor varies it.
    own: str | None = field(default=None, repr=False, compare=False)


Segment = Text | Agreement | Slot


@dataclass(frozen=True)
class Template:
    id: str
    segments: tuple[Segment, ...] = field(repr=False)
    # A user's note keeps its patient's sex, unless sex is what varies.
    sex: str | None = None
    fits_either_sex: bool = True

    @property
    def slots(self) -> frozenset[str]:
        return frozenset(each.kind for each in self.segments if isinstance(each, Slot))


@cache
def shipped_templates() -> list[Template]:
    return read_templates(DATA / "templates.txt")


@cache
def position_frames() -> list[tuple[Template, Template]]:
    """Pairs of opening lines that give the name in a form field, and in prose."""
    frames = read_templates(DATA / "positions.txt")
    return list(zip(frames[::2], frames[1::2], strict=True))


def read_templates(path: Path) -> list[Template]:
    """Templates between lines of `---`. Lines that start with `#` are comments."""
    blocks: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(read_lines(path), start=1):
        if _SEPARATOR.fullmatch(line):
            blocks.append([])
        elif not line.startswith("#") and (blocks[-1] or line.strip()):
            blocks[-1].append((number, unicodedata.normalize("NFC", line)))
    first_lines: dict[tuple[Segment, ...], int] = {}
    for block in filter(None, blocks):
        while not block[-1][1].strip():
            block.pop()
        start = block[0][0]
        segments = tuple(
            segment for n, line in block for segment in _segments(line + "\n", f"{path}, line {n}")
        )
        if not any(isinstance(segment, Slot) for segment in segments):
            raise InputError(f"{path}, line {start}: this template has no slot, such as {{name}}")
        # A copy would pass for more evidence than it is.
        if (earlier := first_lines.setdefault(segments, start)) != start:
            raise InputError(f"{path}, line {start}: repeats the template at line {earlier}")
    if not first_lines:
        raise InputError(f"{path}: holds no templates")
    return [Template(f"t{n}", segments) for n, segments in enumerate(first_lines, start=1)]


def without_names(template: Template) -> tuple[Segment, ...]:
    """The lines and sentences that do not name the patient."""
    sentences: list[list[Segment]] = [[]]
    for segment in template.segments:
        if not isinstance(segment, Text) or segment.label:
            sentences[-1].append(segment)
            continue
        first, *others = _SENTENCE_END.split(segment.text)
        sentences[-1].append(Text(first))
        sentences += [[Text(text)] for text in others]
    naming = NAME_SLOTS | {SECOND_SURNAME}
    return tuple(
        segment
        for sentence in sentences
        if not any(isinstance(each, Slot) and each.kind in naming for each in sentence)
        for segment in sentence
    )


def _segments(line: str, where: str) -> Iterator[Segment]:
    position = 0
    for mark in _MARK.finditer(line):
        yield Text(line[position : mark.start()])
        position = mark.end()
        inside = mark[1] or ""
        if mark[0] in ("{{", "}}", "[["):
            yield Text(mark[0][0])
        elif mark[2]:
            if mark[2] not in MEDDOCAN_LABELS or "{" in mark[3]:
                raise InputError(
                    f"{where}, column {mark.start() + 1}: [LABEL text] takes a MEDDOCAN label, "
                    "such as FECHAS, and no slot; write [[ for a plain bracket"
                )
            yield Text(mark[3], mark[2])
        elif inside.count("|") == 1:
            male, female = inside.split("|")
            yield Agreement(male, female)
        elif inside.lower() in SLOTS:
            yield Slot(inside.lower(), in_capitals=inside.isupper())
        else:
            raise InputError(
                f"{where}, column {mark.start() + 1}: expected {{masculine|feminine}}, a doubled "
                f"brace, or one of the slots {', '.join(sorted(SLOTS))}"
            )
    yield Text(line[position:])
