"""brat standoff: NAME.txt with its annotations in NAME.ann."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from deid_audit.core import InputError, Note, Notice, listing
from deid_audit.formats.escaping import (
    UNFIT_IN_TEXT,
    file_stem,
    id_of_stem,
    one_word,
    storable,
    tell_lost_patient,
    write_new,
)
from deid_audit.formats.records import Annotation, Record, Repairs
from deid_audit.io import read_lines, read_text

_TEXT_BOUND = re.compile(
    r"T\S*\t(?P<label>[^\t]+?) (?P<offsets>\d{1,12} \d{1,12}(?:; ?\d{1,12} \d{1,12})*)"
    r" *(?:\t(?P<quote>.*))?"
)
# Relations, events, attributes, normalisations, notes and equivalences mark no text.
_OTHER_LINE = re.compile(r"(?:[REAMN]\d\S*|\*)\s|#")
_WITHIN_LINE = re.compile(r"[^\r\n]+")


def read_brat(files: Sequence[Path]) -> Iterator[Record]:
    texts = {path.with_suffix(""): path for path in files if path.suffix.lower() == ".txt"}
    annotated = {path.with_suffix(""): path for path in files if path.suffix.lower() == ".ann"}
    if bare := [path for stem, path in texts.items() if stem not in annotated]:
        raise InputError(
            f"{bare[0].parent}: no .ann file for {listing(path.name for path in bare)}; "
            "a note without spans needs an empty one"
        )
    for stem, path in annotated.items():
        text = read_text(texts[stem]) if stem in texts else None
        yield Record(id_of_stem(stem.name), str(path), tuple(_annotations(path)), text)


def _annotations(path: Path) -> Iterator[Annotation]:
    for number, line in enumerate(read_lines(path), start=1):
        if match := _TEXT_BOUND.fullmatch(line):
            pairs = (fragment.split() for fragment in match["offsets"].split(";"))
            fragments = tuple((int(start), int(end)) for start, end in pairs)
            yield Annotation(fragments, match["label"], match["quote"])
        elif line.strip() and not _OTHER_LINE.match(line):
            raise InputError(
                f"{path}, line {number}: not a brat annotation; "
                "expected T1<tab>LABEL START END<tab>TEXT"
            )


def write_brat(notes: Iterable[Note], folder: Path, losses: Repairs) -> None:
    for note in notes:
        tell_lost_patient(note, losses)
        text, lines = storable(note.text, UNFIT_IN_TEXT, note, losses), list[str]()
        for span in note.spans:
            parts = list(_WITHIN_LINE.finditer(text, span.start, span.end))
            if [part.span() for part in parts] != [(span.start, span.end)]:
                losses.add(note.id, Notice("span_split_by_line"))
            if parts:
                label = one_word(span.label, note, losses)
                offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
                quote = " ".join(part[0] for part in parts)
                lines.append(f"T{len(lines) + 1}\t{label} {offsets}\t{quote}\n")
        stem = file_stem(note, losses)
        write_new(folder / f"{stem}.txt", text, note)
        write_new(folder / f"{stem}.ann", "".join(lines), note)
