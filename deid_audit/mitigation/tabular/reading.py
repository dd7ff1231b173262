"""A CSV, TSV or xlsx file as a labelled table."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from deid_audit.core import Corpus, GroupTable, InputError, Note, Notice, folded, listing, shortlist
from deid_audit.defaults import AGE_BANDS
from deid_audit.formats import columns as column_names
from deid_audit.groups import (
    AGES_FROM_DATES,
    AgeBands,
    Assignment,
    as_key,
    assign_groups,
    band_starts,
    matching_names,
    patient_warnings,
    refuse_rounded_patients,
)
from deid_audit.io import read_bytes, read_table
from deid_audit.mitigation.tabular import columns
from deid_audit.mitigation.tabular.columns import is_number
from deid_audit.mitigation.tabular.table import SYNTHETIC, LabelledTable, Layout

_MOST_CLASSES = 50
_YES = {"1", "1.0", "true", "verdadero", "yes", "si", "positive", "positivo"}


def read_labelled_table(
    path: str | PathLike[str],
    target: str,
    by: Sequence[Sequence[str]] = (),
    *,
    bands: AgeBands | None = None,
    sex_m: str | None = None,
    positive: str | None = None,
    ignore: Sequence[str] = (),
    like: LabelledTable | None = None,
) -> LabelledTable:
    """Read a table. `like`, a training table, gives its features and classes to one to score."""
    path = Path(path)
    text, delimiter = _read_text(path)
    target = _column(text, target, path)
    by_columns = {name: _column(text, name, path) for names in by for name in names}
    if target in by_columns.values():
        raise InputError(f"{path}: '{target}' is the target, so it cannot be in --by too")
    columns.refuse_missing(text[target], path)
    classes = like.classes if like else _classes(text[target], path)
    labels = pd.Index(classes).get_indexer(pd.Index(text[target]))
    if (labels < 0).any():
        raise InputError(
            f"{path}, line {text.index[int(labels.argmin())]}: '{target}' is none of the training "
            f"table's classes: {listing(classes)}"
        )

    singles = [[name] for name in by_columns]
    bands = bands or AgeBands(band_starts(AGE_BANDS))
    assignment = _assign(text[list(set(by_columns.values()))], [*by, *singles], bands, sex_m, path)
    of_column = zip(by_columns.values(), assignment.groupings[len(by) :], strict=True)
    groups = pd.DataFrame({name: each.of_note for name, each in of_column}, index=text.index)

    # A test table need not have a column that was ignored in training.
    ignored = {_column(text, n, path) for n in ignore if not like or matching_names(n, [*text])}
    keys = [name for name in text.columns if as_key(name) and name != target]
    telling = [name for name in keys if name not in ignored]
    patient = column_names.find(telling, column_names.PATIENT_ID) or next(iter(telling), None)
    if like:
        numeric = {name: name in like.layout.styles for name in like.features.columns}
        warnings: list[Notice] = []
    else:
        candidates = text.drop(columns=[target, *keys, *ignored])
        numeric, warnings = _choose_features(candidates, list(groups.columns), path)
    features, styles = {}, {}
    for name, is_numeric in numeric.items():
        column = text[_column(text, name, path)]
        if is_numeric:
            features[name], styles[name] = columns.read_numbers(column, path)
        elif column.name in groups:
            features[name] = groups[column.name]
        else:
            columns.refuse_missing(column, path)
            features[name] = column
        if like and not is_numeric and not set(features[name]) <= set(like.features[name]):
            warnings.append(Notice("unseen_categories", source=path, column=name))

    sha256 = hashlib.sha256(read_bytes(path)).hexdigest()
    # A row that names no patient is a patient of its own, whom no other file can hold.
    stated = text[patient] if patient else [""] * len(text)
    refuse_rounded_patients(stated, str(path))
    warnings += patient_warnings(stated)
    patients = [each or f"{sha256[:16]}:{n}" for each, n in zip(stated, text.index, strict=True)]
    return LabelledTable(
        source=str(path),
        sha256=sha256,
        target=target,
        classes=classes,
        positive=like.positive if like else _positive(text[target], classes, positive, path),
        layout=Layout(delimiter, styles, keys, patient),
        text=text.reset_index(drop=True),
        features=pd.DataFrame(features).reset_index(drop=True),
        groups=groups.reset_index(drop=True),
        groupings=assignment.groupings[: len(by)],
        labels=labels,
        patients=np.array(patients, dtype=object),
        synthetic=np.zeros(len(text), dtype=np.bool_),
        warnings=[*assignment.warnings, *warnings],
    )


def _read_text(path: Path) -> tuple[pd.DataFrame, str | None]:
    """The cells, indexed by line, and the delimiter."""
    table = read_table(path)
    if repeated := [name for name, count in Counter(table.header).items() if count > 1]:
        raise InputError(f"{path}: repeated columns: {listing(repeated)}")
    if SYNTHETIC in map(folded, table.header):
        raise InputError(
            f"{path}: has a '{SYNTHETIC}' column, so it was rebalanced already; give the original "
            "table, or rename that column"
        )
    if not table.rows:
        raise InputError(f"{path}: has a header and no rows")
    lines, cells = zip(*table.rows, strict=True)
    return pd.DataFrame(cells, index=lines, columns=table.header, dtype="str"), table.delimiter


def _column(text: pd.DataFrame, name: str, path: Path) -> str:
    if found := matching_names(name, list(text.columns)):
        return found[0]
    raise InputError(f"{path}: no column '{name}'; it has {listing(text.columns)}")


def _classes(target: "pd.Series[str]", path: Path) -> list[str]:
    classes = sorted(target.unique())
    if not 2 <= len(classes) <= _MOST_CLASSES:
        raise InputError(
            f"{path}: --target needs from 2 to {_MOST_CLASSES} classes, and '{target.name}' has "
            f"{len(classes):,}"
        )
    return classes


def _positive(
    target: "pd.Series[str]", classes: list[str], wanted: str | None, path: Path
) -> str | None:
    if wanted is not None and (len(classes) > 2 or wanted not in classes):
        raise InputError(
            f"{path}: --positive must be one of two classes, and '{target.name}' has "
            f"{listing(classes)}"
        )
    if len(classes) > 2:
        return None
    sizes = Counter(target)
    return wanted or min(classes, key=lambda name: (folded(name) not in _YES, sizes[name]))


def _assign(
    text: pd.DataFrame,
    by: Sequence[Sequence[str]],
    bands: AgeBands,
    sex_m: str | None,
    path: Path,
) -> Assignment:
    """Put the rows in groups. Each stands for a note, so sex and age are read as in an audit."""
    ids = [f"line {line}" for line in text.index]
    cells = {
        each: dict(zip(text.columns, row, strict=True))
        for each, row in zip(ids, text.to_numpy(), strict=True)
    }
    table = GroupTable(str(path), "", tuple(text.columns), cells)
    corpus = Corpus([Note(each, "") for each in ids], source=str(path), table=table)
    try:
        return assign_groups(corpus, by, bands, sex_m)
    except InputError as error:
        message = str(error).replace(AGES_FROM_DATES, "give a column of ages")
        raise InputError(message.replace(" for notes: line", " in line")) from None


def _choose_features(
    text: pd.DataFrame, by_columns: list[str], path: Path
) -> tuple[dict[str, bool], list[Notice]]:
    """Whether each feature is numeric, and what the user should know of the choice."""
    numeric, left_out, warnings = {}, [], []
    for name in text.columns:
        column = text[name]
        if name in by_columns:
            numeric[name] = all(map(is_number, column.unique()))
            if not numeric[name] and columns.is_numeric(column):
                warnings.append(Notice("only_group_used", source=path, column=name))
        elif columns.is_no_feature(column):
            left_out.append(name)
        else:
            numeric[name] = columns.is_numeric(column)
    if not numeric:
        raise InputError(f"{path}: no column is left to predict the target from")
    if left_out:
        warnings.append(Notice("columns_not_features", source=path, columns=shortlist(left_out)))
    return numeric, warnings
