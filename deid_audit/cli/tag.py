"""`deid-audit tag`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deid_audit.cli import flags, hiding
from deid_audit.cli.terminal import print_line
from deid_audit.core import counted
from deid_audit.io import working_folder


def command(
    input: Annotated[
        Path, Argument(metavar="INPUT", help="A corpus, or anything that `redact` takes.")
    ],
    out: Annotated[Path, Option(metavar="SPANS.jsonl", help="The file of spans.")],
    anonymizer: flags.United = None,
    column: flags.Column = None,
    known: hiding.Known = None,
    patient: flags.Patient = None,
    groups: hiding.Register = None,
    birth_date: hiding.BirthDate = None,
    note_date: hiding.NoteDate = None,
    date_order: flags.DateOrder = None,
    always_hide: hiding.AlwaysHide = None,
    never_hide: hiding.NeverHide = None,
    keep: hiding.Keep = None,
    kind: flags.Kind = None,
    threshold: flags.Threshold = None,
    timeout: flags.Timeout = None,
    jobs: flags.Jobs = 1,
    scheduler: flags.Scheduler = None,
    resume: flags.Resume = False,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Save the spans that the anonymizer finds, with no note text, for -a predictions:."""
    from deid_audit.anonymizers import as_adapters
    from deid_audit.cli.progress import progress_bar
    from deid_audit.cli.runs import resumable
    from deid_audit.redaction import (
        Overrides,
        Patients,
        check_saved,
        check_spans_file,
        read_input,
        saved_outputs,
        write_spans,
    )
    from deid_audit.running import Execution

    overrides = Overrides(always_hide, never_hide, keep, flags.stated_kinds(kind))
    systems = as_adapters(anonymizer or "builtin", threshold, timeout)
    inputs = [*filter(None, [groups, config]), *overrides.files, *saved_outputs(systems)]
    check_spans_file(out, input, inputs)
    patients = Patients(
        groups, patient, flags.known_kinds(known), birth_date, note_date, date_order
    ).to_hide()
    with progress_bar("Reading notes"):
        notes = read_input(input, column or (), patients)
        check_saved(notes, systems, skip=False, remedy="Such a note cannot be tagged")
    with (
        resumable(working_folder(out), resume) as checkpoints,
        progress_bar("Tagging notes", len(notes)) as advance,
    ):
        execution = Execution(
            jobs=jobs, scheduler=scheduler, resume=checkpoints, seed=seed, progress=advance
        )
        spans = write_spans(notes, systems, execution, overrides, out)
    print_line(f"Saved {counted(spans, 'span')} of {counted(len(notes), 'note')}.")
    print_line(f"Spans: {out}")
