"""A probe's templates: their slots, and the file that holds them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from deid_audit.core import InputError
from deid_audit.identifiers import MEDDOCAN_LABELS, Agreement
from deid_audit.io import read_lines
from deid_audit.surrogates import Placeholder, Text, scan

DATA = Path(__file__).with_name("data")

FIRST_NAME_SLOTS = frozenset({"name", "listed", "first"})
NAME_SLOTS = FIRST_NAME_SLOTS | {"surnames", "surname"}
COUNTRY_SLOTS = frozenset({"id", "phone", "address", "town"})
SLOTS = NAME_SLOTS | COUNTRY_SLOTS | {"initials", "id_kind", "age"}

# By the character that opens the markup.
_EXPECTED = {
    "[": "[LABEL text] takes a MEDDOCAN label, such as FECHAS, and no slot; write [[ for a plain "
    "bracket",
    **dict.fromkeys(
        "{}",
        "expected {masculine|feminine}, a doubled brace, or one of the slots "
        + ", ".join(sorted(SLOTS)),
    ),
}
_SEPARATOR = re.compile(r"-{3,}\s*")
# A full stop after a short word may be that of an abbreviation, such as Sra.
_SENTENCE_END = re.compile(r"(?<=\n)|(?<=\w{5}\. )|(?<=\d\. )|(?<=^\. )")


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
    """Read templates between lines of `---`. Lines that start with `#` are comments."""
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
    # Only a form's field in a user's note has a second surname alone.
    naming = NAME_SLOTS | {"second_surname"}
    return tuple(
        segment
        for sentence in sentences
        if not any(isinstance(each, Slot) and each.kind in naming for each in sentence)
        for segment in sentence
    )


def _segments(line: str, where: str) -> Iterator[Segment]:
    """Parse a line. Choices and ranges are refused: a probe's notes differ in one thing only."""
    for offset, node in scan(line):
        match node:
            case Text(_, label) if label is None or label in MEDDOCAN_LABELS:
                yield node
            case Agreement(label=None):
                yield node
            case Placeholder(name) if name.lower() in SLOTS:
                yield Slot(name.lower(), in_capitals=name.isupper())
            case _:
                raise InputError(f"{where}, column {offset + 1}: {_EXPECTED[line[offset]]}")
