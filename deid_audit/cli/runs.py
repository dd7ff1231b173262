"""What the commands that tag many notes share: resuming, and ending by a gate."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from deid_audit.cli.exit_status import GATE_FAILED
from deid_audit.cli.terminal import print_line, print_problem
from deid_audit.core import DeidAuditError
from deid_audit.results import Gate
from deid_audit.running import Checkpoints

# In the folder of results.
CHECKPOINTS_NAME = ".unfinished"

_HINT = "add --resume to go on from the notes that are finished"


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


def end_with(gate: Gate) -> None:
    for message in gate.messages:
        print_line(message)
    if not gate.passed:
        raise typer.Exit(GATE_FAILED)
