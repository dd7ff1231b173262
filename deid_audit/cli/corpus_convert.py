"""`deid-audit corpus convert`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from deid_audit.cli.config import Config, Seed
from deid_audit.cli.flags import BirthDate, DateOrder, Encoding, Groups, NoteDate, Notes
from deid_audit.cli.terminal import print_line
from deid_audit.core import counted
from deid_audit.formats import FORMATS, check_corpus_destination, write_corpus
from deid_audit.reading import read_corpus


def command(
    corpus: Notes,
    out: Annotated[
        Path, Option(metavar="PATH", help="A file, or for brat and xml a new or empty folder.")
    ],
    to: Annotated[
        str | None,
        Option(
            metavar="|".join(FORMATS),
            help="The format. Not needed if --out ends in .jsonl, .conll or .spacy.",
        ),
    ] = None,
    groups: Groups = None,
    birth_date: BirthDate = None,
    note_date: NoteDate = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    config: Config = None,
) -> None:
    """Write a corpus in another format, and say what that format cannot keep."""
    name = check_corpus_destination(out, to, filter(None, (corpus, groups)))
    notes = read_corpus(
        corpus, groups, birth_date=birth_date, note_date=note_date, date_order=date_order
    )
    write_corpus(notes, out, name)
    print_line(f"Wrote {counted(len(notes), 'note')} as {name}: {out}")
    print_line("The copy holds the notes' text, and only you can read it.")
