"""`rebalance`: the real notes or rows, then new ones, written for any model to train on."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from deid_audit.core import Notice, warn
from deid_audit.defaults import AGE_BANDS
from deid_audit.formats import check_corpus_destination, write_corpus
from deid_audit.groups import AgeBands
from deid_audit.mitigation import tabular
from deid_audit.mitigation.data import Data, as_notes, as_table_path, refuse_misplaced
from deid_audit.mitigation.notes import rebalance_notes
from deid_audit.mitigation.notes.embedding import TFIDF
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.mitigation.tabular.task import cell_table
from deid_audit.training import Progress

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
    target: str | None = None,
    ignore: str | Sequence[str] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Make every cell of the attributes in `by` as large as the largest, and write `out`.

    `data` is notes or, with `target`, the path of a table, whose classes also count as cells.
    `out` is as confidential as they are. Returns each cell's numbers of `real` and `synthetic`
    notes or rows. `format` is as in `write_corpus`, and the other settings are those of
    `deid-audit rebalance`.
    """
    refuse_misplaced(
        target, for_notes={"embedding": embedding, "to": format}, for_tables={"ignore": ignore}
    )
    settings = MitigationSettings.for_data(
        target, by=by, method=(), seeds=1, age_bands=age_bands, sex_m=sex_m, seed=seed
    )
    if target is not None:
        table = tabular.read_labelled_table(
            as_table_path(data),
            target,
            settings.by,
            bands=AgeBands(settings.age_bands),
            sex_m=sex_m,
            ignore=[ignore] if isinstance(ignore, str) else ignore,
        )
        tabular.check_table_destination(table, out)
        table = tabular.rebalance_table(table, method, seed=seed)
        warn(table.warnings)
        tabular.write_table(table, out)
        return cell_table(table)

    corpus, path = as_notes(data), Path(out)
    inputs = [Path(each.source) for each in (corpus, corpus.table) if each]
    format = check_corpus_destination(path, format, inputs)
    balanced = rebalance_notes(
        corpus,
        settings.by,
        method,
        seed=seed,
        age_bands=settings.age_bands,
        sex_m=sex_m,
        embedding=embedding or TFIDF,
        progress=progress,
    )
    warn(balanced.warnings)
    write_corpus(balanced.corpus, path, format, inputs=inputs)
    if format not in _FORMATS_WITH_ATTRIBUTES and balanced.cells["synthetic"].any():
        warn([Notice("sources_lost", path=path, format=format)])
    return balanced.cells
