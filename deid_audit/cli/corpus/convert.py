"""`deid-audit corpus convert`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import deid_audit as da
from deid_audit.cli import flags
from deid_audit.cli.terminal import print_line
from deid_audit.core import counted


def command(
    corpus: flags.Notes,
    out: Annotated[
        Path, Option(metavar="PATH", help="A file, or for brat and xml a new or empty folder.")
    ],
    to: Annotated[
        str | None,
        Option(
            metavar=flags.FORMATS,
            help="The format. Not needed if --out ends in .jsonl, .conll or .spacy.",
        ),
    ] = None,
    groups: flags.Groups = None,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Write a corpus in another format, and say what that format cannot keep."""
    from deid_audit.formats import check_corpus_destination

    name = check_corpus_destination(out, to, filter(None, (corpus, groups)))
    notes = da.read_corpus(
        corpus, groups, birth_date=birth_date, note_date=note_date, date_order=date_order
    )
    da.write_corpus(notes, out, name)
    print_line(f"Wrote {counted(len(notes), 'note')} as {name}: {out}")
    print_line("The copy holds the notes' text, and only you can read it.")
