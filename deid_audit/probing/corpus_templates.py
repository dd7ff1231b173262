"""A user's annotated notes as templates: gold spans become slots, and the rest stays."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import groupby

from deid_audit.core import Corpus, InputError, Note, Notice, Span, folded, listing
from deid_audit.groups import GroupSettings, readable_groups
from deid_audit.identifiers import FEMALE, MALE, gender, name_mentions, overlaps, subkinds_of
from deid_audit.probing.templates import Segment, Slot, Template
from deid_audit.surrogates import Text

_SLOTS = {
    "identity number": "id",
    "phone": "phone",
    "street": "address",
    "age": "age",
    "sex": "sex",
}
# Under these labels, corpora also mark values that a made-up one could not stand for.
_SHAPES = {
    "id": re.compile(r"(?:\d\D*){5}"),
    "phone": re.compile(r"\d"),
    "address": re.compile(r"\w"),
    "age": re.compile(r"\w (?:anos?|mes(?:es)?|dias?)$"),
}
_ID_KIND = re.compile(r"\b(?:DNI|NIE|NIF|RUT|CURP|CC)(?=\W{0,3}$)")

Placed = tuple[int, int, Segment]


def corpus_templates(
    corpus: Corpus, slots: Mapping[str, str]
) -> tuple[list[Template], list[Notice]]:
    """Make one template for each patient, since the statistics take them to be independent."""
    labels = sorted({span.label for note in corpus for span in note.spans})
    if absent := [label for label in slots if label not in labels]:
        raise InputError(
            f"{corpus.source}: no gold span has the label {listing(absent)}; "
            f"its labels are: {listing(labels, most=40) or 'none'}"
        )
    kinds = _slots_by_label(labels, slots)
    # Where the corpus states no sex, each note's wording decides.
    stated = readable_groups(corpus, "sex", GroupSettings().bands)
    sexes = [sex if sex in (FEMALE, MALE) else None for sex in stated]
    by_patient: dict[tuple[str, str], Template] = {}
    for number, (note, sex) in enumerate(zip(corpus, sexes, strict=True), start=1):
        template = _template(f"t{number}", note, sex, kinds)
        patient = ("patient", note.patient_id) if note.patient_id else ("note", note.id)
        if len(template.slots) > (len(by_patient[patient].slots) if patient in by_patient else 0):
            by_patient[patient] = template
    if not by_patient:
        raise InputError(
            f"{corpus.source}: no gold span holds a patient's name, number, address or age; say "
            f"which do with --slot LABEL=name. Its labels are: {listing(labels, most=40) or 'none'}"
        )
    templates = list({each.segments: each for each in by_patient.values()}.values())
    if not (unused := len(corpus) - len(templates)):
        return templates, []
    return templates, [Notice("notes_without_template", source=corpus.source, notes=unused)]


def _slots_by_label(labels: Sequence[str], given: Mapping[str, str]) -> dict[str, str]:
    """The slot of each label, if any. A `person` may be anyone; a `name` is the patient's."""
    slots = {label: _slot(subkinds_of(label)) for label in labels} | dict(given)
    # A note has one `id`, and an identity number is the better one to vary by country.
    if "id" not in slots.values():
        records = (label for label in labels if "record number" in subkinds_of(label))
        slots |= {label: "id" for label in records if label not in given}
    return slots


def _slot(subkinds: Set[str]) -> str:
    if "patient" in subkinds:
        return "person" if "staff" in subkinds else "name"
    # A phone or a street cannot stand for all that `CONTACT` or `LOC` marks.
    if subkinds & {"email", "town"}:
        return ""
    return next((slot for subkind, slot in _SLOTS.items() if subkind in subkinds), "")


def _template(template_id: str, note: Note, sex: str | None, kinds: Mapping[str, str]) -> Template:
    text, spans = note.text, sorted(set(note.spans))
    named = [span for span in spans if kinds[span.label] == "name"]
    anyone = [span for span in spans if kinds[span.label] == "person"]
    slots = {
        span: Slot(form, text[span.start : span.end].isupper(), span.label)
        for span, form in name_mentions(text, named or anyone, all_one_person=bool(named)).items()
    }
    # Mentions take the place of the gold spans that they came from.
    spans = [s for s in spans if not (s in (named or anyone) and overlaps(s, slots))]
    names = [span for span in slots if overlaps(span, named or anyone) or not overlaps(span, spans)]
    worded = gender.sex_by_wording(text, names)
    sex = sex or worded

    # Where two overlap, the earlier in this list wins.
    placed: list[Placed] = [(span.start, span.end, slots[span]) for span in names]
    placed += _value_slots(text, spans, kinds, names)
    sex_spans = [span for span in spans if kinds[span.label] == "sex"]
    both_forms = {s: sex and gender.stated_sex(text[s.start : s.end], sex) for s in sex_spans}
    for span, forms in both_forms.items():
        if sex and forms:
            placed.append((span.start, span.end, replace(forms, label=span.label)))
            placed += gender.articles(text, sex, span.start)
    if sex:
        placed += [
            (start, end, forms)
            for start, end, forms in gender.marked_words(text, sex, names)
            if not overlaps(Span(start, end, ""), spans)
        ]
    changed = [Span(start, end, "") for start, end, _ in placed]
    fits_either = (
        gender.fits_either_sex(text, changed, names, spans)
        and all(both_forms.values())
        and worded in (sex, None)
    )
    return Template(template_id, _segments(text, placed, spans), sex, fits_either)


def _longest_first(span: Span) -> tuple[int, Span]:
    return span.start - span.end, span


def _value_slots(
    text: str, spans: Sequence[Span], kinds: Mapping[str, str], names: Sequence[Span]
) -> Iterator[Placed]:
    """The first value of each kind, wherever it stands. Later ones may be someone else's."""
    first: dict[str, str] = {}
    for span in spans:
        kind, own = kinds[span.label], text[span.start : span.end]
        if kind not in _SHAPES or not _SHAPES[kind].search(value := folded(own)):
            continue
        if kind == "age" and gender.is_of_a_relative(text, span.start, names):
            continue
        if first.setdefault(kind, value) == value:
            yield span.start, span.end, Slot(kind, label=span.label, own=own)
            if kind == "id" and (cue := _ID_KIND.search(text, max(span.start - 8, 0), span.start)):
                yield *cue.span(), Slot("id_kind", own=cue[0])


def _segments(text: str, placed: Sequence[Placed], spans: Sequence[Span]) -> tuple[Segment, ...]:
    """Cut a text into segments. Other gold spans keep the characters that no slot takes."""
    owner: list[Placed | Span | None] = [None] * len(text)
    for each in placed:
        if not any(owner[each[0] : each[1]]):
            owner[each[0] : each[1]] = [each] * (each[1] - each[0])
    for span in sorted(spans, key=_longest_first):
        owner[span.start : span.end] = [taken or span for taken in owner[span.start : span.end]]
    segments: list[Segment] = []
    start = 0
    for holder, run in groupby(owner):
        end = start + len(list(run))
        if isinstance(holder, tuple):
            segments.append(holder[2])
        else:
            segments.append(Text(text[start:end], holder.label if holder else None))
        start = end
    return tuple(segments)
