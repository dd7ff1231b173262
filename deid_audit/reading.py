"""`read_corpus`: notes in any format, joined to what is known of their patients."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from deid_audit.core import Corpus, InputError, warn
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
    warn(corpus.notices)
    return corpus


def _as_path(source: object) -> Path | None:
    return Path(source) if isinstance(source, str | PathLike) else None
