"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from deid_audit.io import use_encoding


def _use_encoding(context: Context, name: str | None) -> str | None:
    context.with_resource(use_encoding(name))
    return name


Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME",
        callback=_use_encoding,
        help="Of the text files that are not UTF-8 or UTF-16, such as cp850. Default: cp1252.",
    ),
]

Notes = Annotated[Path, Argument(metavar="CORPUS", help="Annotated notes, in any known format.")]
Out = Annotated[Path, Option(metavar="DIR", help="Folder for the tables and the report.")]
Anonymizers = Annotated[
    list[str] | None,
    Option(
        "--anonymizer",
        "-a",
        metavar="[NAME=]SPEC",
        help="builtin (the default), rules, a trained folder, predictions:PATH, redacted:PATH, "
        "spacy:MODEL, hf:MODEL, hf-first:MODEL, presidio:SPACY_MODEL, python:MODULE:NAME "
        "or 'command:PROGRAM ARGS'. Repeat for several.",
    ),
]
Threshold = Annotated[
    float | None, Option(metavar="P", help="Hide the tokens at least this likely to be sensitive.")
]
SkipInvalid = Annotated[
    bool, Option(help="Leave out notes whose saved predictions or redacted text do not fit them.")
]

By = Annotated[
    list[str] | None,
    Option(metavar="ATTRIBUTE", help="sex, age, sex,age or your own. Repeat for several."),
]
Groups = Annotated[
    Path | None,
    Option(metavar="TABLE", help="CSV, TSV or xlsx of attributes, by id or patient_id."),
]
AgeBands = Annotated[
    str, Option(metavar="BANDS", help="Age groups, or the ages at which they start.")
]
SexM = Annotated[
    str | None, Option(metavar="female|male", help="What a sex of M means in your data.")
]
BirthDate = Annotated[
    str | None, Option(metavar="COLUMN", help="Work out each age from this and --note-date.")
]
NoteDate = Annotated[
    str | None, Option(metavar="COLUMN", help="Each note's date, or one day such as 2024-06-30.")
]
DateOrder = Annotated[
    str | None, Option(metavar="day-first|month-first", help="Where the dates do not show it.")
]
