"""`rebalance`: the real notes or rows, then new ones, written for any model to train on."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from deid_audit.core import InputError, Note, Notice, as_corpus, warn
from deid_audit.defaults import AGE_BANDS
from deid_audit.formats import check_corpus_destination, write_corpus
from deid_audit.mitigation.arms import ARMS, note_rebalancer, table_rebalancer
from deid_audit.mitigation.notes.embedding import TFIDF, check_embedding
from deid_audit.mitigation.notes.unannotated import marked_notes
from deid_audit.mitigation.settings import (
    Data,
    RebalanceSettings,
    as_notes,
    as_table_path,
    refuse_misplaced,
)
from deid_audit.mitigation.tabular.reading import read_labelled_table
from deid_audit.mitigation.tabular.rebalancing import cell_counts
from deid_audit.mitigation.tabular.writing import check_table_destination, write_table
from deid_audit.training import Progress, no_progress

_FORMATS_WITH_ATTRIBUTES = ("jsonl", "docbin")


def rebalance(
    data: Data,
    by: str | Sequence[str | Sequence[str]],
    out: str | PathLike[str],
    *,
    method: str = "mcrage",
    format: str | None = None,
    age_bands: str | Sequence[int | str] = AGE_BANDS,
    sex_m: str | None = None,
    embedding: str | None = None,
    unannotated: Iterable[Note] | None = None,
    target: str | None = None,
    ignore: str | Sequence[str] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Make every cell of the attributes as large as the largest, and write the result.

    Args:
        data: Annotated notes or, with `target`, the path of a table.
        by: The attributes, whose groups are crossed into cells. A table needs none.
        out: The file or folder for the real notes or rows, and then the new ones. It is as
            confidential as they are.
        method: How the new ones are made: one of the methods of `deid-audit rebalance`.
        format: For notes, as in `write_corpus`.
        embedding: How a method that draws vectors reads a note: `"tfidf"` (the default) or
            `"hf:NAME"`.
        unannotated: More notes of the groups, without gold spans, for such a method to draw on.
            `builtin` marks them.
        target: The column of a table's classes, which are crossed with the groups.
        ignore: A table's columns that are no features.
        age_bands, sex_m: As in `audit`.
        seed, progress: As in `train`.

    Returns:
        A row for each cell: `attribute`, `group`, and its `real` and `synthetic` notes or rows.

    Raises:
        InputError: If the data, a setting or `out` cannot be used, or the method's extra is
            missing.
    """
    refuse_misplaced(
        target,
        for_notes={"embedding": embedding, "to": format, "unannotated": unannotated},
        for_tables={"ignore": ignore},
    )
    settings = RebalanceSettings.for_data(target, by, age_bands=age_bands, sex_m=sex_m, seed=seed)
    if target is not None:
        table = read_labelled_table(
            as_table_path(data),
            target,
            settings.by,
            bands=settings.bands,
            sex_m=sex_m,
            ignore=[ignore] if isinstance(ignore, str) else ignore,
        )
        check_table_destination(table, out)
        table = table_rebalancer(method).rebalance(table, seed=seed)
        warn(table.warnings)
        write_table(table, out)
        return cell_counts(table)

    corpus, path = as_notes(data), Path(out)
    unmarked = None if unannotated is None else as_corpus(unannotated)
    inputs = [Path(each.source) for each in (corpus, corpus.table, unmarked) if each]
    format = check_corpus_destination(path, format, inputs)
    rebalancer, embedding = note_rebalancer(method), embedding or TFIDF
    check_embedding(embedding)
    if unmarked and not ARMS[method].decodes:
        raise InputError("--unannotated is for the methods mcrage, smote and random")
    balanced = rebalancer.rebalance(
        corpus,
        settings,
        seed=settings.seed,
        embedding=embedding,
        unannotated=marked_notes(unmarked, corpus, settings, seed=settings.seed)
        if unmarked
        else None,
        progress=progress or no_progress,
    )
    warn(balanced.warnings)
    write_corpus(balanced.corpus, path, format, inputs=inputs)
    if format not in _FORMATS_WITH_ATTRIBUTES and balanced.cells["synthetic"].any():
        warn([Notice("sources_lost", path=path, format=format)])
    return balanced.cells
