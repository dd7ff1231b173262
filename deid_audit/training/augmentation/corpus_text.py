"""What augmentation takes from the corpus: its plain sentences, and its notes with new names."""

import re
from collections.abc import Iterable, Mapping
from random import Random

from deid_audit.core import Note
from deid_audit.surrogates import Text
from deid_audit.training.augmentation.cast import Cast

_SENTENCE_END = re.compile(r"(?<=[^\W\d]{3}\.) +(?=[A-ZÁÉÍÓÚ])|[\r\n]+")
# Kinds whose slot has their name.
_SWAPPED_KINDS = ("staff", "street", "hospital", "town")
_SWAPPED_SHARE = 0.6


def plain_sentences(notes: Iterable[Note]) -> list[str]:
    """The whole sentences, of a handy length, that touch no span."""
    found = []
    for note in notes:
        masked = "".join("\0" if part.label else part.text for part in parts_of(note))
        sentences = map(str.strip, _SENTENCE_END.split(masked))
        found += [each for each in sentences if 25 <= len(each) <= 200 and "\0" not in each]
    return found


def parts_of(note: Note) -> list[Text]:
    """Cut a note at its spans. Of two that overlap, the later keeps what the earlier leaves."""
    parts, position = [], 0
    for span in sorted(note.spans, key=lambda span: (span.start, -span.end)):
        if span.end > position:
            start = max(span.start, position)
            parts += [
                Text(note.text[position:start]),
                Text(note.text[start : span.end], span.label),
            ]
            position = span.end
    return [*parts, Text(note.text[position:])]


def with_new_names(note: Note, rng: Random, labels: Mapping[str, str]) -> list[Text]:
    """Swap many names and places, where the label says surely what a span is."""
    kinds: dict[str, set[str]] = {}
    for kind, label in labels.items():
        kinds.setdefault(label, set()).add(kind)
    cast = Cast(rng)

    def swapped(part: Text) -> Text:
        possible = kinds.get(part.label or "", set())
        if not possible or part.text[0].isdigit() or rng.random() > _SWAPPED_SHARE:
            return part
        if "patient" in possible and possible <= {"patient", "staff", "relative"}:
            slot = "patient" if " " in part.text else "given"
        elif len(possible) > 1 or (slot := min(possible)) not in _SWAPPED_KINDS:
            return part
        return Text(cast.fill(slot).text, part.label)

    return [swapped(part) for part in parts_of(note)]
