"""Reading annotated notes from any known format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from deid_audit.core import Corpus, InputError, Note, Notice, Span, counted, listing
from deid_audit.formats.detection import read_records
from deid_audit.formats.offsets import (
    OffsetError,
    count_cut_words,
    is_empty_span,
    place_spans,
    suspected_shift,
)
from deid_audit.formats.records import Record, Repairs, annotated_records


def read_notes(path: Path, apart: Path | None = None) -> Corpus:
    return corpus_from_records(read_records(path, apart=apart), str(path))


def corpus_from_records(records: Iterable[Record], source: str) -> Corpus:
    repairs = Repairs()
    corpus = Corpus(_notes(annotated_records(records, repairs), repairs), source=source)
    corpus.notices = tuple(repairs.warnings(source))
    return corpus


def _notes(records: Iterable[Record], repairs: Repairs) -> Iterator[Note]:
    """Make notes of records. It reads on past misfits, so that one error lists them all."""
    first_problem, misfits = "", []
    for record in records:
        where = f"{record.origin}: note {record.id}"
        if record.text is None:
            raise InputError(
                f"{where} has no text; gold notes need a .txt beside the .ann, a TEXT element, "
                "or a 'text' key or column"
            )
        try:
            spans = _spans(record, record.text, repairs)
            note = Note(record.id, record.text, spans, record.patient_id, record.attributes)
            kinds = record.looked_for
            yield note if kinds is None else replace(note, gold="partial", looked_for=kinds)
        except OffsetError as error:
            first_problem = first_problem or f"{where}: {error}"
            misfits.append(record.id)
        except InputError as error:
            raise InputError(f"{record.origin}: {error}") from None
    if len(misfits) > 1:
        notes = counted(len(misfits), "note")
        raise InputError(f"{first_problem}. Spans do not fit in {notes}: {listing(misfits)}")
    if misfits:
        raise InputError(first_problem)


def _spans(record: Record, text: str, repairs: Repairs) -> tuple[Span, ...]:
    # Leaving out a broken gold span would drop an identifier from the audit.
    for annotation in filter(is_empty_span, record.annotations):
        start, end = annotation.fragments[0]
        raise OffsetError(f"span {start}-{end} does not end after its start")
    cutting = count_cut_words(text, record.annotations)
    if cutting and (shift := suspected_shift(text, record.annotations)):
        raise OffsetError(
            f"spans cut through words, as if their offsets {shift}; give each span its 'text', "
            "which settles it"
        )
    if 2 * cutting > len(record.annotations):
        repairs.add(record.id, Notice("spans_cut_words"))
    return place_spans(record.id, text, record.annotations, repairs)
