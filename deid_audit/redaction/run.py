"""Redacting texts in memory, or a file or folder on disk."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from deid_audit.anonymizers import Adapter, Anonymizers, LiveAdapter, as_adapters
from deid_audit.core import Corpus, InputError, Note, Notice, is_missing, warn
from deid_audit.formats import object_name, text_keys
from deid_audit.reading import read_corpus
from deid_audit.redaction.files.source import Source
from deid_audit.redaction.masking import as_style, redact_text
from deid_audit.redaction.notes import (
    Patients,
    read_input,
    source_notes,
    with_register,
)
from deid_audit.redaction.overrides import Overrides
from deid_audit.redaction.tagging import Known, check_saved, known_by_note, spans_to_hide
from deid_audit.redaction.word_lists import Entries
from deid_audit.running import Execution, Progress, Scheduler

# A text, or what stands in an empty cell.
_Cell = TypeVar("_Cell")


def redact(
    texts: Iterable[_Cell],
    anonymizer: Anonymizers = "builtin",
    *,
    style: str = "mask",
    column: str | None = None,
    known: Mapping[str, str] | None = None,
    patient: str | None = None,
    always_hide: Entries | None = None,
    never_hide: Entries | None = None,
    keep: str | Iterable[str] = (),
    kinds: Mapping[str, str] | None = None,
    threshold: float | None = None,
    jobs: int = 1,
    scheduler: Scheduler = None,
    seed: int = 0,
    progress: Progress = None,
) -> list[_Cell | str]:
    """Hide in each text all that the anonymizer, or any of several, finds in it.

    Args:
        texts: The texts, such as a list or a table's column; or a `DataFrame`, with `column`.
        anonymizer: As in `audit`, but not saved output, which serves only notes with ids.
        style: `"mask"` writes one `X` for each run of hidden characters between spaces, and
            `"label"` writes `[LABEL]` for each span.
        column: The column of a `DataFrame` that holds the texts.
        known, patient: Other columns of it, as in `read_corpus`. Each patient's known identifiers
            are hidden too. The columns themselves are yours to drop.
        always_hide, never_hide: Words and phrases to hide, and to leave visible: a list of them,
            or the path of a file with one a line.
        keep: Kinds of identifier to leave visible, such as `["age", "sex"]`. Neither this nor
            `never_hide` uncovers what `known` or `always_hide` hides.
        kinds: By the anonymizer's label, its kind, where its name does not tell.
        threshold, jobs, scheduler, seed, progress: As in `audit`.

    Returns:
        The redacted texts, in order. An empty cell (None, NaN, `pd.NA` or "") is as it came.

    Raises:
        InputError: `texts` is one text, or a table without `column`, or an argument cannot be used.
        AnonymizerError: An anonymizer failed on a text.
    """
    is_frame = hasattr(texts, "columns")
    # Going through these would give letters, keys or column names.
    if isinstance(texts, str | Mapping) or (is_frame and not column):
        raise InputError(
            "redact takes a list of texts, such as [text] or table['text'], or a table with column="
        )
    if not is_frame and (column or known or patient):
        raise InputError("column, known and patient name the columns of a DataFrame; pass one")
    style, overrides = as_style(style), Overrides(always_hide, never_hide, keep, kinds)
    execution = Execution(jobs=jobs, scheduler=scheduler, seed=seed, progress=progress)
    systems = as_adapters(anonymizer, threshold)
    for system in systems:
        if not isinstance(system, LiveAdapter):
            raise InputError(f"{system.spec}: serves only notes with ids; use `deid-audit redact`")
    cells: list[_Cell | str] = list(_column(texts, column) if column else texts)
    notes = {
        number: _numbered(number, cell) for number, cell in enumerate(cells) if not _is_empty(cell)
    }
    own: Known = {}
    if known and any(note.text.strip() for note in notes.values()):
        read = read_corpus(texts, column=column, known=known, patient=patient)
        paired = with_register(Corpus(list(notes.values())), read).known()
        own = dict(zip((note.id for note in notes.values()), paired, strict=True))
    found = spans_to_hide(notes.values(), systems, execution, overrides, own)
    for number, (note, spans) in zip(notes, found, strict=True):
        cells[number] = redact_text(note.text, spans, style)
    return cells


def _column(table: Any, name: str) -> Any:
    by_name = {str(each): each for each in table.columns}
    (key,) = text_keys(list(by_name), [name], object_name(table))
    return table[by_name[key]]


def _is_empty(cell: object) -> bool:
    return not cell if isinstance(cell, str) else is_missing(cell)


def _numbered(number: int, text: object) -> Note:
    if not isinstance(text, str):
        raise InputError(f"text #{number} is a {type(text).__name__}, not a str")
    return Note(f"#{number}", text)


def checked_notes(
    source: Source, systems: Sequence[Adapter], patients: Patients | None = None
) -> Corpus:
    """Read it all once, so that a bad last line fails before the first note is tagged."""
    if patients and patients != Patients():
        if not patients.known:
            warn([Notice("register_unused")])
        # First, since its errors name no note by an id that may be a record number.
        read = read_input(source.path, source.wanted, patients)
        corpus = with_register(source_notes(source), read)
    else:
        corpus = source_notes(source)
    check_saved(corpus, systems, skip=False, remedy="Such a note cannot be redacted")
    return corpus


def write_redacted(
    source: Source,
    corpus: Corpus,
    systems: Sequence[Adapter],
    execution: Execution,
    out: Path,
    style: str,
    overrides: Overrides | None = None,
) -> int:
    """Write the copy, tagging each note as it comes to it. Returns how many notes changed."""
    style = as_style(style)
    filled = (note for note in corpus if note.text.strip())
    found = spans_to_hide(
        filled, systems, execution, overrides or Overrides(), known_by_note(corpus)
    )
    edited = InputError(f"{source.path}: changed while it was being redacted")
    changed = 0

    def next_text(text: str) -> str:
        nonlocal changed
        if not text.strip():
            return text
        note, spans = next(found, (None, []))
        if note is None or note.text != text:
            raise edited
        result = redact_text(text, spans, style)
        changed += result != text
        return result

    with closing(found), source.draft(out) as draft:
        source.write(draft, next_text)
        if next(found, None):
            raise edited
    warn(source.leftovers.warnings(corpus.source))
    return changed
