"""Flags that several commands share.

`--help` loads every command's module, so each imports what does the work inside its function.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

from deid_audit.cli.config import load_config
from deid_audit.core import InputError, check_choice
from deid_audit.io import use_encoding


def pairs(flag: str, shape: str, texts: list[str] | None) -> dict[str, str]:
    """The values of a repeated flag of the form KEY=VALUE."""
    found: dict[str, str] = {}
    for text in texts or ():
        key, _, value = map(str.strip, text.partition("="))
        if not key or not value or found.setdefault(key, value) != value:
            raise InputError(f"{flag} {text}: give {shape}, with the flag once for each")
    return found


def known_kinds(known: list[str] | None) -> dict[str, str]:
    """The values of --known, as `read_corpus` takes them."""
    return pairs("--known", "COLUMN=KIND, as in nombre=patient_name", known)


def stated_kinds(kind: list[str] | None) -> dict[str, str]:
    """The values of --kind, by label."""
    return pairs("--kind", "LABEL=KIND, as in ANOS=age", kind)


def _one_of(flag: str, *choices: str) -> Callable[[str | None], str | None]:
    def check(value: str | None) -> str | None:
        check_choice(flag, value, choices)
        return value

    return check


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

# The formats that a corpus is written in.
FORMATS = "jsonl|conll|docbin|brat|xml"

Notes = Annotated[Path, Argument(metavar="CORPUS", help="Notes, in any known format.")]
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


Timeout = Annotated[
    float | None,
    Option(
        metavar="SECONDS",
        help="Fail if an anonymizer takes longer over one note. By default 600 for command:, "
        "and no limit for the others.",
    ),
]
Jobs = Annotated[int, Option(min=1, metavar="N", help="Tag notes in this many processes.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Tag notes on this Dask cluster. Note text travels to it."),
]
Resume = Annotated[
    bool, Option(help="Do not tag again the notes that a stopped run to this --out finished.")
]


Embedding = Annotated[
    str | None,
    Option(
        metavar="tfidf|hf:NAME", help="How smote, mcrage and random read a note. Default: tfidf."
    ),
]
Unannotated = Annotated[
    Path | None,
    Option(
        metavar="NOTES",
        help="The groups' notes without gold spans, for mcrage, smote and random to draw on.",
    ),
]
Target = Annotated[
    str | None, Option(metavar="COLUMN", help="The data are a table, and this is its class.")
]
Ignore = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="With --target: not a feature. Repeat for several."),
]


United = Annotated[
    list[str] | None,
    Option(
        "--anonymizer",
        "-a",
        metavar="SPEC",
        help="builtin (the default), or any SPEC of `audit`. Repeat it to hide all that any of "
        "several finds.",
    ),
]
Style = Annotated[
    Literal["mask", "label"],
    Option(help="mask: an X for each hidden run between spaces. label: [LABEL] for each span."),
]
Column = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="The column or JSON key of the notes, if it is not 'text'. Repeat it for several.",
    ),
]
Patient = Annotated[
    str | None,
    Option(metavar="COLUMN", help="What one patient's notes share, such as a record number."),
]
Known = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN=KIND",
        help="Look for each patient's own value of this column in their notes. KIND is "
        "patient_name, id_number, contact, address, date or another kind. Repeat it for several.",
    ),
]
Kind = Annotated[
    list[str] | None,
    Option(metavar="LABEL=KIND", help="The kind of a label whose name does not tell it."),
]
PartialGold = Annotated[
    bool, Option(help="The gold spans mark only some of the notes' identifiers.")
]


Lang = Annotated[
    str,
    Option(
        metavar="en|es", callback=_one_of("--lang", "en", "es"), help="The language of the page."
    ),
]
Charts = Annotated[
    str | None,
    Option(
        metavar="svg|png",
        callback=_one_of("--charts", "svg", "png"),
        help="Also save the charts as files, in charts/ beside the report.",
    ),
]


Augment = Annotated[
    bool, Option(help="Add made-up notes with identifiers in prose and of many origins.")
]
Epochs = Annotated[
    int | None, Option(metavar="N", help="Most passes over the notes. spacy: 15, hf: 10.")
]
Patience = Annotated[
    int | None, Option(metavar="N", help="Stop after N epochs without gain. spacy: 5, hf: 3.")
]
LearningRate = Annotated[
    float | None, Option(metavar="RATE", help="At its peak. spacy: 0.003, hf: 0.00005.")
]
BatchSize = Annotated[int | None, Option(metavar="N", help="Windows in a step. spacy and hf: 8.")]
KeepPlain = Annotated[
    float | None,
    Option(metavar="SHARE", help="Identifier-free sentences to use an epoch. spacy and hf: 1."),
]
MaxDevNotes = Annotated[
    int | None, Option(metavar="N", help="Judge epochs on N dev notes. spacy and hf: all.")
]
Window = Annotated[int | None, Option(metavar="PIECES", help="Length of a window. hf: 256.")]
FreezeLayers = Annotated[
    int | None, Option(metavar="N", help="hf: fix the embeddings and the lowest N layers.")
]
Device = Annotated[
    str | None, Option(metavar="auto|cpu|cuda|mps", help="hf: auto takes a GPU if there is one.")
]
Updates = Annotated[
    int | None,
    Option(metavar="N", help="Training steps. Default: by the amount of text in the notes given."),
]


Config = Annotated[
    Path | None,
    Option(
        metavar="FILE.toml",
        is_eager=True,
        callback=load_config,
        help="Settings under the flags' names. A flag beats the file.",
    ),
]

Seed = Annotated[
    int, Option(min=0, max=2**32 - 1, metavar="N", help="Seed for all that is random.")
]
