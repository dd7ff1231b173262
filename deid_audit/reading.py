"""`read_corpus`: notes in any format, joined to what is known of their patients."""

from os import PathLike
from pathlib import Path

from deid_audit.core import Corpus, warn
from deid_audit.formats import corpus_from_records, object_name, read_notes, read_object
from deid_audit.groups import with_ages, with_groups
from deid_audit.io import use_encoding


def read_corpus(
    path: object,
    groups: object = None,
    *,
    birth_date: str | None = None,
    note_date: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Read annotated notes in any known format, which is told by itself.

    Args:
        path: A file or a folder, or a pandas `DataFrame`, a Hugging Face `Dataset` or a list of
            dicts.
        groups: A CSV, TSV or xlsx file or a `DataFrame` of attributes, joined on its `id` or
            `patient_id` column. A table with both also tells which notes belong to one patient.
        birth_date, note_date: Two columns of the table or attributes of the notes, which give
            each note its `age`. `note_date` may also be one day for all notes, as `"2024-06-30"`.
        date_order: `"day-first"` or `"month-first"`, for dates whose values do not show which.
        encoding: That of the files which are not UTF-8 or UTF-16, by default Windows-1252.

    Returns:
        The notes. Its `warnings` tell what was repaired or left out.

    Raises:
        InputError: The notes or the table cannot be read, or a span does not fit its text.
    """
    with use_encoding(encoding):
        if isinstance(path, str | PathLike):
            corpus = read_notes(
                Path(path), Path(groups) if isinstance(groups, str | PathLike) else None
            )
        else:
            corpus = corpus_from_records(read_object(path), object_name(path))
        if groups is not None:
            corpus = with_groups(corpus, groups)
    corpus = with_ages(corpus, birth_date, note_date, date_order)
    warn(corpus.notices)
    return corpus
