"""One note from the work of several annotators, and notes that perhaps nobody read."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from deid_audit.core import Notice, shortlist
from deid_audit.formats.records import Record
from deid_audit.formats.rows.row import with_notice


def united(versions: Sequence[Record]) -> Record:
    """The union of the spans: one annotator's oversight must not excuse a leak."""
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


def united_by_note(keyed: Iterable[tuple[Hashable, Record]]) -> Iterator[Record]:
    """Records with the same key, patient and text are versions of one note."""
    notes: defaultdict[Hashable, list[Record]] = defaultdict(list)
    for key, record in keyed:
        notes[key, record.patient_id, record.text].append(record)
    return map(united, notes.values())


def doubting_emptiness(record: Record, predicted: bool) -> Record:
    """For tools that export a note that nobody opened just as one without identifiers."""
    if record.annotations or record.unannotated or predicted:
        return record
    return with_notice(record, Notice("may_be_unread"))
