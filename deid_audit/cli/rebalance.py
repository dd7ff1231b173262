"""`deid-audit rebalance`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import deid_audit as da
from deid_audit.cli import flags
from deid_audit.cli.terminal import print_line
from deid_audit.core import counted
from deid_audit.defaults import AGE_BANDS


def command(
    data: Annotated[
        Path,
        Argument(metavar="CORPUS_OR_TABLE", help="Annotated notes, or a table with --target."),
    ],
    out: Annotated[
        Path,
        Option(
            metavar="PATH",
            help="A .jsonl, .conll or .spacy file, or a folder with --to. For a table: .csv, .tsv "
            "or .xlsx.",
        ),
    ],
    by: flags.By = None,
    method: Annotated[
        str,
        Option(
            metavar="NAME",
            help="mcrage, smote, surrogates, duplicate, none, or random for a control.",
        ),
    ] = "mcrage",
    to: Annotated[
        str | None,
        Option(metavar=flags.FORMATS, help="The notes' format, if --out does not tell it."),
    ] = None,
    groups: flags.Groups = None,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    age_bands: flags.AgeBands = AGE_BANDS,
    sex_m: flags.SexM = None,
    embedding: flags.Embedding = None,
    unannotated: flags.Unannotated = None,
    target: flags.Target = None,
    ignore: flags.Ignore = None,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Add synthetic notes or rows until every group is as large as the largest."""
    from deid_audit.cli.progress import training_progress
    from deid_audit.cli.summaries.layout import print_table
    from deid_audit.mitigation import read_data, read_unannotated

    dates = {"birth_date": birth_date, "note_date": note_date, "date_order": date_order}
    source = read_data(data, groups, target, **dates)
    with training_progress("Rebalancing") as progress:
        cells = da.rebalance(
            source,
            by or (),
            out,
            method=method,
            format=to,
            age_bands=age_bands,
            sex_m=sex_m,
            embedding=embedding,
            unannotated=read_unannotated(unannotated, groups, target, **dates),
            target=target,
            ignore=ignore or (),
            seed=seed,
            progress=progress,
        )
    sizes = zip(cells["group"], cells["real"], cells["synthetic"], strict=True)
    print_table(
        f"By {cells['attribute'].iloc[0]}",
        ["Group", "Real", "Synthetic"],
        ([group, f"{real:,}", f"{new:,}"] for group, real, new in sizes),
    )
    unit = "note" if target is None else "row"
    real, new = (
        counted(int(cells[kind].sum()), f"{kind} {unit}") for kind in ("real", "synthetic")
    )
    print_line(f"Wrote {real} and {new}, which are as confidential: {out}")
