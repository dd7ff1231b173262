"""Flags that `redact` and `preview` share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from deid_audit.anonymizers import Adapter, LiveAdapter
from deid_audit.formats import visible_files
from deid_audit.redaction import masking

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
    masking.Style,
    Option(help="mask: an X for each hidden run between spaces. label: [LABEL] for each span."),
]
Column = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="The column or JSON key of the notes, if it is not 'text'. Repeat it for several.",
    ),
]


def saved_outputs(systems: Iterable[Adapter]) -> list[Path]:
    """The files behind `predictions:` and `redacted:`, which --out must not replace either."""
    saved = (each.spec for each in systems if not isinstance(each, LiveAdapter))
    paths = [Path(spec.partition(":")[2]).expanduser() for spec in saved]
    return [file for path in paths for file in (visible_files(path) if path.is_dir() else [path])]
