"""From a template and a patient to a text, its gold spans and the place of each value."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from deid_audit.core import Span
from deid_audit.identifiers import FEMALE, Agreement
from deid_audit.probing.patients import Patient
from deid_audit.probing.templates import Segment, Slot

FIRST_NAME, SURNAME = "first-name", "surname"
NAME_PARTS = (FIRST_NAME, SURNAME)
PARTS = (*NAME_PARTS, "id", "phone", "address", "town", "age")

_NAME_LABEL = "NOMBRE_SUJETO_ASISTENCIA"
_LABELS = {
    "id": "ID_SUJETO_ASISTENCIA",
    "phone": "NUMERO_TELEFONO",
    "address": "CALLE",
    "town": "TERRITORIO",
    "age": "EDAD_SUJETO_ASISTENCIA",
    "id_kind": None,
}


def _without_accents(text: str) -> str:
    """Drop accents, but keep ñ: it is a letter of its own."""
    apart = unicodedata.normalize("NFD", text).replace("n\u0303", "ñ").replace("N\u0303", "Ñ")
    return "".join(character for character in apart if not unicodedata.combining(character))


WRITINGS: dict[str, Callable[[str], str]] = {
    "usual": str,
    "lower-case": str.lower,
    "upper-case": str.upper,
    "no-accents": _without_accents,
}


@dataclass(frozen=True)
class Rendered:
    text: str = field(repr=False)
    gold: tuple[Span, ...]
    # Labelled with one of `PARTS`.
    parts: tuple[Span, ...]
    # The list entries that the text uses.
    names: tuple[str, ...] = field(repr=False)


class _Run(NamedTuple):
    text: str
    part: str | None = None
    entry: str | None = None


def render(segments: Iterable[Segment], patient: Patient, writing: str = "usual") -> Rendered:
    """Write a note for a patient, in one of `WRITINGS`."""
    texts: list[str] = []
    gold, parts, names, end = [], [], [], 0
    for segment in segments:
        start, label = end, segment.label
        if isinstance(segment, Slot):
            runs = _filled(segment.kind, patient)
            if segment.in_capitals:
                runs = [run._replace(text=run.text.upper()) for run in runs]
            label = label or _LABELS.get(segment.kind, _NAME_LABEL)
        elif isinstance(segment, Agreement):
            runs = [_Run(segment.female if patient.person.sex == FEMALE else segment.male)]
        else:
            runs = [_Run(segment.text)]
        for run in runs:
            # Rewritten before it is measured, since a change of case can change a length.
            texts.append(WRITINGS[writing](run.text))
            end += len(texts[-1])
            if run.part:
                parts.append(Span(end - len(texts[-1]), end, run.part))
            if run.entry:
                names.append(run.entry)
        if label and end > start:
            gold.append(Span(start, end, label))
    return Rendered("".join(texts), tuple(gold), tuple(parts), tuple(dict.fromkeys(names)))


def _filled(kind: str, patient: Patient) -> list[_Run]:
    person, space = patient.person, _Run(" ")
    first = _Run(person.first, FIRST_NAME, person.first)
    surnames = [
        run
        for entry in person.surnames
        for run in (space, _Run(person.written(entry), SURNAME, entry))
    ][1:]
    whole = [*surnames, space, first] if person.source.surname_first else [first, space, *surnames]
    match kind:
        case "name":
            return whole
        case "listed":
            return [*surnames, _Run(", "), first]
        case "first":
            return [first]
        case "surnames":
            return surnames
        case "surname":
            return surnames[:1]
        case "second_surname":
            return surnames[2:]
        case "initials":
            return [_Run("".join(f"{run.text[0].upper()}." for run in whole if run.part))]
        case "age":
            # The unit identifies nobody, so hiding the number is enough.
            return [_Run(patient.age.number, "age"), _Run(f" {patient.age.unit}")]
    return [_Run(getattr(patient.papers, kind), kind if kind in PARTS else None)]
