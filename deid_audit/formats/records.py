"""A note as a file states it, before its offsets are checked, and which records can be used."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from deid_audit.core import AttributeValue, InputError, Notice, shortlist
from deid_audit.io import NoNotesError, check_note_length

# The label of the span that a brat document holds until a person has gone through it.
NOT_REVIEWED = "NOT_REVIEWED"


# Not frozen, which would make each of a large corpus's millions four times slower to build.
@dataclass(slots=True)
class Annotation:
    """One or more fragments under a label, and the text that the file says they cover."""

    fragments: tuple[tuple[int, int], ...]
    label: str
    quote: str | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    # The file, and the line where it holds several notes.
    origin: str
    annotations: tuple[Annotation, ...] = field(repr=False)
    text: str | None = field(default=None, repr=False)
    text_sha256: str | None = field(default=None, repr=False)
    patient_id: str | None = field(default=None, repr=False)
    attributes: Mapping[str, AttributeValue] = field(default_factory=dict, repr=False)
    # Why its spans cannot be used, if they cannot.
    unannotated: Notice | None = field(default=None, repr=False)
    # What the user should know about how it was read.
    notices: tuple[Notice, ...] = field(default=(), repr=False)
    # The text was rebuilt from tokens, so its spacing is not the original's.
    tokenized: bool = field(default=False, repr=False)
    # If its spans mark only some identifiers, the kinds that were looked for.
    looked_for: tuple[str, ...] | None = field(default=None, repr=False)


def with_notice(record: Record, notice: Notice) -> Record:
    return replace(record, notices=(*record.notices, notice))


class Repairs:
    """Which notes needed which repair, to be told once for a whole corpus."""

    def __init__(self) -> None:
        self._notes: defaultdict[Notice, list[str]] = defaultdict(list)

    def add(self, note_id: str, repair: Notice) -> None:
        self._notes[repair].append(note_id)

    def warnings(self, source: str) -> list[Notice]:
        return [
            Notice(
                "in_listed_notes",
                source=source,
                notes=len(ids),
                what=repair,
                ids=shortlist(ids, most=5),
            )
            for repair, ids in self._notes.items()
        ]


def annotated_records(records: Iterable[Record], repairs: Repairs) -> Iterator[Record]:
    """Leave out the records that nobody annotated: that is not the same as having no spans."""
    first_left_out, any_kept = None, False
    for record in records:
        check_note_length(record.text or "", f"{record.origin}: note {record.id}")
        if any(annotation.label == NOT_REVIEWED for annotation in record.annotations):
            record = replace(record, unannotated=Notice("not_reviewed"))
        if record.unannotated:
            repairs.add(record.id, Notice("left_out", reason=record.unannotated))
            first_left_out = first_left_out or record
            continue
        for notice in record.notices:
            repairs.add(record.id, notice)
        # macOS stores an accent apart from its letter, which would make two labels of one.
        for annotation in record.annotations:
            if not annotation.label.isascii():
                annotation.label = unicodedata.normalize("NFC", annotation.label)
        any_kept = True
        yield record
    if first_left_out and not any_kept:
        is_plain = first_left_out.unannotated == Notice("no_span_list")
        raise (NoNotesError if is_plain else InputError)(
            f"{first_left_out.origin}: no note is annotated; in note {first_left_out.id}, "
            f"{first_left_out.unannotated}"
        )


def merge_versions(versions: Sequence[Record]) -> Record:
    """Unite the annotators' spans of one note: one's oversight must not excuse a leak."""
    usable = [version for version in versions if not version.unannotated]
    if len(usable) < 2:
        return (usable or versions)[0]
    marked = [{(a.fragments, a.label): a for a in version.annotations} for version in usable]
    union = {key: annotation for marks in marked for key, annotation in marks.items()}
    stated = [pair for each in usable for pair in each.attributes.items()]
    attributes = dict(stated)
    disputed = sorted({name for name, value in stated if value != attributes[name]})
    record = replace(
        usable[0],
        annotations=tuple(union.values()),
        attributes=attributes | dict.fromkeys(disputed),
        notices=tuple(dict.fromkeys(notice for each in usable for notice in each.notices)),
    )
    if disputed:
        record = with_notice(record, Notice("annotators_differ_on", attributes=shortlist(disputed)))
    agree = all(len(marks) == len(union) for marks in marked)
    return record if agree else with_notice(record, Notice("annotators_disagree"))


def merge_by_note(keyed: Iterable[tuple[Hashable, Record]]) -> Iterator[Record]:
    """Merge the records that have the same key, patient and text."""
    notes: defaultdict[Hashable, list[Record]] = defaultdict(list)
    for key, record in keyed:
        notes[key, record.patient_id, record.text].append(record)
    return map(merge_versions, notes.values())


def flag_if_empty(record: Record, predicted: bool) -> Record:
    """Warn of a gold note without spans, as some tools export one that nobody opened."""
    if record.annotations or record.unannotated or predicted:
        return record
    return with_notice(record, Notice("may_be_unread"))
