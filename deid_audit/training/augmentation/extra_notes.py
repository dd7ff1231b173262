"""The notes that augmentation adds: the corpus's own with new names, and made-up ones."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

from deid_audit.core import InputError, Note, Notice, Span, fresh_ids, listing, warn
from deid_audit.identifiers import MEDDOCAN_LABELS, closest_label, is_catch_all
from deid_audit.surrogates import Text, text_and_spans
from deid_audit.training.augmentation.composing import Composer
from deid_audit.training.augmentation.slots import SUBKINDS, SlotFiller
from deid_audit.training.augmentation.styles import restyled

_SENTENCE_END = re.compile(r"(?<=[^\W\d]{3}\.) +(?=[A-ZÁÉÍÓÚ])|[\r\n]+")
# Kinds whose slot has their name.
_SWAPPED_KINDS = ("staff", "street", "hospital", "town", "job")
_SWAPPED_SHARE = 0.6
_GLUED_SHARE = 0.06
# Where a reader still sees two words with no space between them.
_SEAM = re.compile(r"[^\W\d]\d|\d[^\W\d]|[a-záéíóú][A-ZÁÉÍÓÚ]|[.,:;)]\w")
# Corpora differ on these, and a single label does not tell whether they are marked.
_DEBATABLE = ("kin", "age", "sex", "job", "country", "institution", "trait")
_MEDDOCAN_NAME = "NOMBRE_SUJETO_ASISTENCIA"

_COMPOSED_PER_NOTE, _MOST_COMPOSED = 12, 6_000
_COPIED_SHARE, _MOST_COPIED = 1.0, 1_000


def augment(
    notes: Sequence[Note], *, seed: int, scheme: Collection[str] = (), count: int | None = None
) -> list[Note]:
    """Make extra notes: restyled copies with new names, then short made-up notes.

    They carry the corpus's own labels, and sentences of its notes: they are as confidential.
    `scheme` has labels to use even though a few notes may lack them, and `count` says how many
    notes to make up.
    """
    labels = label_map({*scheme, *(span.label for note in notes for span in note.spans)})
    rng, ids = Random(seed), fresh_ids("augmented", notes)
    extra = []
    for note in rng.sample(list(notes), min(int(_COPIED_SHARE * len(notes)), _MOST_COPIED)):
        text, spans = _joined(restyled(with_new_names(note, rng, labels), rng, one_case=0.4))
        extra.append(replace(note, id=next(ids), text=text, spans=spans))
    sentences = plain_sentences(notes)
    for _ in range(count or min(_COMPOSED_PER_NOTE * len(notes), _MOST_COMPOSED)):
        parts = restyled(Composer(rng, sentences, labels).write(), rng, one_case=0.35)
        parts = _glued(parts, rng) if rng.random() < _GLUED_SHARE else parts
        text, spans = _joined(Text(part.text, part.label and labels[part.label]) for part in parts)
        if text:
            extra.append(Note(next(ids), text, spans))
    return extra


def label_map(labels: Collection[str]) -> dict[str, str]:
    """Choose the corpus's label for each subkind.

    One that is missing from the result must not be written: unmarked, it teaches a leak.
    """
    if len(labels) == 1 and is_catch_all(only := min(labels)):
        return {subkind: only for subkind in SUBKINDS if subkind not in _DEBATABLE}
    # A few notes of MEDDOCAN's scheme may lack its rarer labels.
    known = MEDDOCAN_LABELS if _MEDDOCAN_NAME in labels else labels
    found = {subkind: label for subkind in SUBKINDS if (label := closest_label(subkind, known))}
    if _MEDDOCAN_NAME in labels:
        # That corpus gives most nationalities and races this label, and few the closest one.
        found["trait"] = "ID_SUJETO_ASISTENCIA"
        if "NOMBRE_FAMILIAR" in labels:
            found["relative"] = "NOMBRE_FAMILIAR"
    if "patient" not in found:
        raise InputError(
            "augmentation cannot tell which label marks a patient's name (the corpus has "
            f"{listing(sorted(labels)) or 'no spans'}); call it NAME, PATIENT or "
            f"{_MEDDOCAN_NAME}, or train without augmentation"
        )
    if missing := [subkind for subkind in SUBKINDS if subkind not in found]:
        warn([Notice("kinds_without_label", kinds=missing)])
    return found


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
    slots = SlotFiller(rng)

    def swapped(part: Text) -> Text:
        possible = kinds.get(part.label or "", set())
        if not possible or part.text[0].isdigit() or rng.random() > _SWAPPED_SHARE:
            return part
        if "patient" in possible and possible <= {"patient", "staff", "relative"}:
            slot = "patient" if " " in part.text else "given"
        elif len(possible) > 1 or (slot := min(possible)) not in _SWAPPED_KINDS:
            return part
        return Text(slots.fill(slot).text, part.label)

    return [swapped(part) for part in parts_of(note)]


def _glued(parts: list[Text], rng: Random) -> list[Text]:
    """Drop some of the spaces beside identifiers, as an export that loses line ends does."""
    glued = list(parts)
    for place in range(1, len(parts)):
        before, after = glued[place - 1 : place + 1]
        if bool(before.label) == bool(after.label) or rng.random() < 0.5:
            continue
        left, right = before.text.rstrip(), after.text.lstrip()
        if _SEAM.fullmatch(left[-1:] + right[:1]):
            glued[place - 1 : place + 1] = Text(left, before.label), Text(right, after.label)
    return glued


def _joined(parts: Iterable[Text]) -> tuple[str, tuple[Span, ...]]:
    text, spans = text_and_spans(parts)
    # As in MEDDOCAN, a phone's plus sign stays outside.
    return text, tuple(
        replace(span, start=span.start + 1) if text[span.start] == "+" else span for span in spans
    )
