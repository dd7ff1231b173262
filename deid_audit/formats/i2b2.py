"""i2b2 and MEDDOCAN XML: one file a note, with TEXT and TAGS elements."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from deid_audit.core import InputError, Note
from deid_audit.formats.escaping import (
    file_stem,
    id_of_stem,
    storable,
    tell_lost_patient,
    write_new,
)
from deid_audit.formats.offsets import as_tuples, count_cut_words, fit_exactly
from deid_audit.formats.records import Annotation, Record, Repairs
from deid_audit.io import parse_xml, read_text

_UNFIT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPED_CDATA = re.compile(r"\s*<!\[CDATA\[(.*)\]\]>\s*", re.DOTALL)


def read_i2b2(files: Sequence[Path]) -> Iterator[Record]:
    for path in files:
        root = parse_xml(read_text(path), str(path))
        text, tags = root.find("TEXT"), root.find("TAGS")
        if tags is None:
            raise InputError(f"{path}: no TAGS element, so not i2b2 or MEDDOCAN XML")
        if text is not None and len(text):
            raise InputError(f"{path}: TEXT holds elements; only standoff tags can be read")
        annotations = tuple(_annotation(tag, number, path) for number, tag in enumerate(tags, 1))
        content = None if text is None else _unwrapped(text.text or "", annotations)
        yield Record(id_of_stem(path.stem), str(path), annotations, content)


def _unwrapped(text: str, annotations: Sequence[Annotation]) -> str:
    """The text without CDATA marks that a writer escaped, unless the offsets count them."""
    if not (match := _ESCAPED_CDATA.fullmatch(text)):
        return text
    if any(annotation.quote for annotation in annotations):
        are_counted = fit_exactly(as_tuples(annotations), text)
    else:
        are_counted = count_cut_words(text, annotations) < count_cut_words(match[1], annotations)
    return text if are_counted else match[1]


def _annotation(tag: Element, number: int, path: Path) -> Annotation:
    try:
        fragment = (int(tag.attrib["start"]), int(tag.attrib["end"]))
    except (KeyError, ValueError):
        raise InputError(f"{path}: tag {number} needs whole numbers as start and end") from None
    return Annotation((fragment,), tag.get("TYPE") or tag.tag, tag.get("text"))


def write_i2b2(notes: Iterable[Note], folder: Path, losses: Repairs) -> None:
    for note in notes:
        tell_lost_patient(note, losses)
        root = Element("deIdi2b2")
        SubElement(root, "TEXT").text = text = storable(note.text, _UNFIT_IN_XML, note, losses)
        tags = SubElement(root, "TAGS")
        for number, span in enumerate(note.spans):
            offsets = {"id": f"P{number}", "start": str(span.start), "end": str(span.end)}
            label = storable(span.label, _UNFIT_IN_XML, note, losses)
            SubElement(
                tags, "PHI", offsets, text=text[span.start : span.end], TYPE=label, comment=""
            )
        indent(root)
        # A parser would turn a plain carriage return into a line feed, and shift the offsets.
        xml = tostring(root, encoding="unicode").replace("\r", "&#13;")
        content = f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}\n'
        write_new(folder / f"{file_stem(note, losses)}.xml", content, note)
