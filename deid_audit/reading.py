"""`read_corpus`: notes in any format, joined to what is known of their patients."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from deid_audit.anonymizers.repair import known_mentions, may_be_damaged, repair
from deid_audit.core import Corpus, InputError, Note, Notice, Span, revised, warn
from deid_audit.formats import read_any
from deid_audit.groups import checked_kinds, with_patients
from deid_audit.io import numbering_files, use_encoding


def read_corpus(
    path: object,
    groups: object = None,
    *,
    column: str | Sequence[str] | None = None,
    patient: str | None = None,
    known: Mapping[str, str] | None = None,
    partial_gold: bool = False,
    birth_date: str | None = None,
    note_date: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Read notes in any known format, which is told by itself. They need not be annotated.

    Args:
        path: A file or a folder, or a pandas `DataFrame`, a Hugging Face `Dataset` or a list of
            dicts.
        groups: A CSV, TSV or xlsx file or a `DataFrame` of attributes, joined on its `id` or
            `patient_id` column. A table with both also tells which notes belong to one patient.
        column: The column or columns of the notes, if not `text`. Each filled cell is a note.
        patient: The column that a patient's notes share, beside the notes or in `groups`.
        known: The kind of identifier in each of some columns, beside the notes or in `groups`, as
            `{"nombre": "patient_name", "NHC": "id_number"}`. Each patient's values, and their
            `birth_date`, become gold spans wherever their notes mention them.
        partial_gold: The gold spans mark only some of the identifiers. With `known`, that goes
            without saying for unannotated notes.
        birth_date, note_date: Two columns of the table or attributes of the notes, which give
            each note its `age`. `note_date` may also be one day for all notes, as `"2024-06-30"`.
        date_order: `"day-first"` or `"month-first"`, for dates whose values do not show which.
        encoding: That of the files which are not UTF-8 or UTF-16, by default Windows-1252.

    Returns:
        The notes. Its `gold` tells how fully they are annotated, and its `warnings` what was
        repaired or left out.

    Raises:
        InputError: The notes or the table cannot be read, a column or a kind is unknown, or a
            span does not fit its text.
    """
    if not isinstance(known or {}, Mapping):
        raise InputError('known: give each column with its kind, as {"nombre": "patient_name"}')
    kinds = checked_kinds(known or {})
    named = [column] if isinstance(column, str) else column or ()
    wanted = list(dict.fromkeys(filter(None, map(str, named))))
    kept = [*filter(None, [patient]), *kinds]
    with use_encoding(encoding), numbering_files(_as_path(path) if kept else None):
        notes = read_any(_as_path(path) or path, wanted, kept, _as_path(groups))
        if partial_gold and notes.gold == "whole":
            notes.gold = "partial"
        corpus = with_patients(
            notes,
            groups,
            patient=patient,
            known=kinds,
            birth_date=birth_date,
            note_date=note_date,
            date_order=date_order,
        )
    if kinds:
        corpus = _with_damaged_mentions(corpus, notes)
    warn(corpus.notices)
    return corpus


def _with_damaged_mentions(marked: Corpus, unmarked: Corpus) -> Corpus:
    """Mark known identifiers through damage too. It falls on accents, so it would fake a gap."""
    damaged = [
        bool(known) and may_be_damaged(text, known)
        for (_, text), known in zip(marked.texts(), marked.known(), strict=True)
    ]
    if not any(damaged):
        return marked
    added = 0

    def notes() -> Iterator[Note]:
        nonlocal added
        rows = zip(marked, unmarked, marked.known(), damaged, strict=True)
        for note, plain, known, is_damaged in rows:
            spans = note.spans
            if is_damaged:
                found = known_mentions(repair(note.text), known)
                spans = (*plain.spans, *(each for each in found if _is_unmarked(each, plain)))
            added += len(spans) - len(plain.spans)
            yield replace(note, spans=spans)

    kept = {name: getattr(marked, name) for name in ("source", "table", "gold", "looked_for")}
    corpus = Corpus(notes(), **kept)
    notices = [each for each in marked.notices if each.code != "known_spans_added"]
    if marked.gold == "whole" and added:
        notices.append(Notice("known_spans_added", source=marked.source, spans=added))
    corpus.warnings = notices
    return revised(corpus, origins=marked.facts.origins, known=marked.facts.known)


def _is_unmarked(span: Span, note: Note) -> bool:
    places = (at for at in range(span.start, span.end) if note.text[at].isalnum())
    return any(not any(each.start <= at < each.end for each in note.spans) for at in places)


def _as_path(source: object) -> Path | None:
    return Path(source) if isinstance(source, str | PathLike) else None
