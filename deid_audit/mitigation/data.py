"""`rebalance` and `mitigate` take notes or, with a target, the path of a table."""

import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, cast

from deid_audit.core import AuditWarning, Corpus, InputError, Note, as_corpus, warn
from deid_audit.reading import read_corpus

Data = Iterable[Note] | str | PathLike[str]


def read_data(
    path: Path, groups: Path | None, target: str | None, **dates: str | None
) -> Corpus | Path:
    """One table of groups serves every set, so its rows for the others are no cause to warn."""
    refuse_misplaced(target, for_notes={"groups": groups, **dates}, for_tables={})
    if target is not None:
        return path
    try:
        with warnings.catch_warnings(action="ignore", category=AuditWarning):
            corpus = read_corpus(path, groups, **dates)
    except InputError as error:
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx") and path.is_file():
            raise InputError(f"{error}; a table of features needs --target COLUMN") from None
        raise
    corpus.notices = tuple(each for each in corpus.notices if each.code != "rows_without_note")
    warn(corpus.notices)
    return corpus


def as_notes(data: Data) -> Corpus:
    """A path is refused, with advice."""
    return as_corpus(cast("Iterable[Note]", data))


def as_table_path(data: Data) -> Path:
    if not isinstance(data, str | PathLike):
        raise InputError(f"with a target, give the path of a table, not a {type(data).__name__}")
    return Path(data)


def refuse_misplaced(
    target: str | None, *, for_notes: Mapping[str, Any], for_tables: Mapping[str, Any]
) -> None:
    """A setting that the data would ignore is an error."""
    for name, value in (for_tables if target is None else for_notes).items():
        if value is not None and value is not False and value not in ((), []):
            use = "a table, which needs --target" if target is None else "notes, not for a table"
            raise InputError(f"--{name.replace('_', '-')} is for {use}")
