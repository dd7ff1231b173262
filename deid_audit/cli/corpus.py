"""`deid-audit corpus`: describe, convert and fetch."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import deid_audit as da
from deid_audit import defaults
from deid_audit.cli import flags
from deid_audit.cli.terminal import print_line
from deid_audit.core import InputError, counted, listing


def describe(
    corpus: flags.Notes,
    by: flags.By = None,
    groups: flags.Groups = None,
    column: flags.Column = None,
    patient: flags.Patient = None,
    known: flags.Known = None,
    partial_gold: flags.PartialGold = False,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    age_bands: flags.AgeBands = defaults.AGE_BANDS,
    sex_m: flags.SexM = None,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Show notes, labels and sensitive tokens per group.

    Without --by, the groups are those of sex and age, where the corpus tells them.
    """
    from deid_audit.auditing import describe as describe_corpus
    from deid_audit.cli.summaries.corpus import print_summary

    notes = da.read_corpus(
        corpus,
        groups,
        column=column,
        patient=patient,
        known=flags.known_kinds(known),
        partial_gold=partial_gold,
        birth_date=birth_date,
        note_date=note_date,
        date_order=date_order,
    )
    print_summary(describe_corpus(notes, by or (), age_bands, sex_m), notes)


def convert(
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
    column: flags.Column = None,
    patient: flags.Patient = None,
    known: flags.Known = None,
    partial_gold: flags.PartialGold = False,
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
        corpus,
        groups,
        column=column,
        patient=patient,
        known=flags.known_kinds(known),
        partial_gold=partial_gold,
        birth_date=birth_date,
        note_date=note_date,
        date_order=date_order,
    )
    da.write_corpus(notes, out, name)
    print_line(f"Wrote {counted(len(notes), 'note')} as {name}: {out}")
    print_line("The copy holds the notes' text, and only you can read it.")


def fetch(
    name: Annotated[str, Argument(metavar="NAME", help="One of: meddocan.")],
    source: Annotated[
        Path | None,
        Option(
            "--from", metavar="PATH", help="The publishers' archive or folder, for offline use."
        ),
    ] = None,
    cache: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            envvar="DEID_AUDIT_CACHE",
            help="Keep it in DIR/NAME, not in your cache folder.",
        ),
    ] = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Download a published corpus once, check it, and print where it is."""
    from deid_audit.formats import PUBLISHED, SPLITS, fetch_corpus

    if (corpus := PUBLISHED.get(name.lower())) is None:
        raise InputError(f"unknown corpus '{name}'; expected {listing(PUBLISHED)}")
    folder = fetch_corpus(
        corpus,
        cache and cache.expanduser(),
        source and source.expanduser(),
        lambda url: print(f"Downloading {url}", file=sys.stderr),
    )
    print_line(corpus.credit)
    print_line(f"Licence: {corpus.licence}")
    print_line(f"The notes match their digest, sha256:{corpus.sha256}")
    for split in SPLITS:
        print_line(f"{split}: {folder.absolute() / split}")
