"""Flags of the commands that hide text: `redact`, `tag` and `preview`."""

from pathlib import Path
from typing import Annotated

from typer import Option

Known = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN=KIND",
        help="Also hide each patient's own value of this column in their notes. KIND is "
        "patient_name, id_number, contact, address, date or another kind. Repeat it for several.",
    ),
]
Register = Annotated[
    Path | None,
    Option(metavar="TABLE", help="CSV, TSV or xlsx with --known columns, by id or --patient."),
]
BirthDate = Annotated[
    str | None, Option(metavar="COLUMN", help="Also hide each patient's own date of birth.")
]
NoteDate = Annotated[
    str | None, Option(metavar="COLUMN", help="Each note's date, as in `audit`. It is not hidden.")
]
AlwaysHide = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Words or phrases, one a line, to hide wherever they stand."),
]
NeverHide = Annotated[
    list[Path] | None,
    Option(
        metavar="FILE",
        help="Words or phrases, one a line, to leave visible. --known and --always-hide beat it.",
    ),
]
Keep = Annotated[
    list[str] | None,
    Option(
        metavar="KIND",
        help="Leave this kind visible, such as age or sex. Repeat it for several. "
        "--known and --always-hide beat it.",
    ),
]
