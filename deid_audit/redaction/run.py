"""Redacting texts in memory, or a file or folder on disk."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from deid_audit.anonymizers import Adapter, Anonymizers, LiveAdapter, as_adapters
from deid_audit.core import Corpus, InputError, Note, is_missing, warn
from deid_audit.redaction.files.source import Source
from deid_audit.redaction.masking import as_style, redact_text
from deid_audit.redaction.tagging import check_saved, spans_to_hide
from deid_audit.running import Execution, Progress, Scheduler

# A text, or what stands in an empty cell.
_Cell = TypeVar("_Cell")


def redact(
    texts: Iterable[_Cell],
    anonymizer: Anonymizers = "builtin",
    *,
    style: str = "mask",
    threshold: float | None = None,
    jobs: int = 1,
    scheduler: Scheduler = None,
    seed: int = 0,
    progress: Progress = None,
) -> list[_Cell | str]:
    """Hide in each text all that the anonymizer, or any of several, finds in it.

    Args:
        texts: The texts, such as a list or a table's column.
        anonymizer: As in `audit`, but not saved output, which serves only notes with ids.
        style: `"mask"` writes one `X` for each run of hidden characters between spaces, and
            `"label"` writes `[LABEL]` for each span.
        threshold, jobs, scheduler, seed, progress: As in `audit`.

    Returns:
        The redacted texts, in order. An empty cell (None, NaN, `pd.NA` or "") is as it came.

    Raises:
        InputError: `texts` is one text or a whole table, or an argument cannot be used.
        AnonymizerError: An anonymizer failed on a text.
    """
    # Going through these would give letters, keys or column names.
    if isinstance(texts, str | Mapping) or hasattr(texts, "columns"):
        raise InputError("redact takes a list of texts, such as [text] or table['text']")
    style = as_style(style)
    execution = Execution(jobs=jobs, scheduler=scheduler, seed=seed, progress=progress)
    systems = as_adapters(anonymizer, threshold)
    for system in systems:
        if not isinstance(system, LiveAdapter):
            raise InputError(f"{system.spec}: serves only notes with ids; use `deid-audit redact`")
    cells: list[_Cell | str] = list(texts)
    notes = {
        number: _numbered(number, cell) for number, cell in enumerate(cells) if not _is_empty(cell)
    }
    found = spans_to_hide(notes.values(), systems, execution)
    for number, (note, spans) in zip(notes, found, strict=True):
        cells[number] = redact_text(note.text, spans, style)
    return cells


def _is_empty(cell: object) -> bool:
    return not cell if isinstance(cell, str) else is_missing(cell)


def _numbered(number: int, text: object) -> Note:
    if not isinstance(text, str):
        raise InputError(f"text #{number} is a {type(text).__name__}, not a str")
    return Note(f"#{number}", text)


def checked_notes(source: Source, systems: Sequence[Adapter]) -> Corpus:
    """Read it all once, so that a bad last line fails before the first note is tagged."""
    corpus = Corpus((Note(note.id, note.text) for note in source.notes()), source=str(source.path))
    check_saved(corpus, systems, skip=False, remedy="Such a note cannot be redacted")
    return corpus


def write_redacted(
    source: Source,
    corpus: Corpus,
    systems: Sequence[Adapter],
    execution: Execution,
    out: Path,
    style: str,
) -> int:
    """Write the copy, tagging each note as it comes to it. Returns how many notes changed."""
    style = as_style(style)
    found = spans_to_hide(corpus, systems, execution)
    edited = InputError(f"{source.path}: changed while it was being redacted")
    changed = 0

    def next_text(text: str) -> str:
        nonlocal changed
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
