"""`--timeout`, `--jobs`, `--scheduler` and `--resume`, for the commands that tag many notes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from deid_audit.cli.terminal import print_problem
from deid_audit.core import DeidAuditError
from deid_audit.running import Checkpoints

# In the folder of results.
CHECKPOINTS_NAME = ".unfinished"
_HINT = "add --resume to go on from the notes that are finished"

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


@contextmanager
def resumable(folder: Path, resume: bool) -> Iterator[Checkpoints]:
    """Finished batches are kept in `folder` until the block ends well."""
    checkpoints = Checkpoints(folder, reuse=resume)
    try:
        yield checkpoints
    except KeyboardInterrupt:
        if checkpoints.holds_batches:
            print_problem("stopped", _HINT)
        raise
    except DeidAuditError as error:
        if checkpoints.holds_batches:
            error.args = (f"{error}; {_HINT}",)
        raise
    checkpoints.remove()
