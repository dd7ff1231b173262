"""`deid-audit redact`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deid_audit.cli import flags, hiding
from deid_audit.cli.terminal import print_line
from deid_audit.core import counted
from deid_audit.io import numbering_files, working_folder


def command(
    input: Annotated[
        Path,
        Argument(metavar="INPUT", help="A text file, JSON Lines, a table, or a folder of them."),
    ],
    out: Annotated[Path, Option(metavar="PATH", help="The copy: a file, or a new folder.")],
    anonymizer: flags.United = None,
    style: flags.Style = "mask",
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
    """Write a copy of the notes, in the same form, with what the anonymizer finds hidden."""
    from deid_audit.anonymizers import as_adapters
    from deid_audit.cli.progress import progress_bar
    from deid_audit.cli.runs import resumable
    from deid_audit.redaction import (
        KnownColumns,
        Overrides,
        Patients,
        Source,
        as_style,
        checked_notes,
        saved_outputs,
        write_redacted,
    )
    from deid_audit.running import Execution

    overrides = Overrides(always_hide, never_hide, keep, flags.stated_kinds(kind))
    patients = Patients(
        groups, patient, flags.known_kinds(known), birth_date, note_date, date_order
    ).to_hide()
    columns = KnownColumns(patients.known, patient, as_style(style))
    with numbering_files(input if known or patient else None):
        source = Source(input, column or (), columns)
    systems = as_adapters(anonymizer or "builtin", threshold, timeout)
    source.check_out(
        out, [*filter(None, [groups, config]), *overrides.files, *saved_outputs(systems)]
    )
    with progress_bar("Reading notes"):
        notes = checked_notes(source, systems, patients)
    with (
        resumable(working_folder(out), resume) as checkpoints,
        progress_bar("Redacting notes", len(notes)) as advance,
    ):
        execution = Execution(
            jobs=jobs, scheduler=scheduler, resume=checkpoints, seed=seed, progress=advance
        )
        changed = write_redacted(source, notes, systems, execution, out, style, overrides)
    print_line(f"Hid text in {changed:,} of {counted(len(notes), 'note')}.")
    print_line(f"Redacted: {out}")
