"""`deid-audit preview`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deid_audit.cli import flags, hiding
from deid_audit.cli.terminal import print_line
from deid_audit.defaults import AGE_BANDS, PAGE_LIMIT, TERMINAL_LIMIT


def command(
    input: Annotated[
        Path,
        Argument(
            metavar="INPUT",
            allow_dash=True,
            help="A corpus, anything that `redact` takes, or - for a text on standard input.",
        ),
    ],
    anonymizer: flags.United = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page instead of printing.")
    ] = None,
    style: flags.Style = "mask",
    limit: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help=f"Notes to show: {PAGE_LIMIT:,} on a page, {TERMINAL_LIMIT} in the terminal.",
        ),
    ] = None,
    by: flags.By = None,
    groups: flags.Groups = None,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    age_bands: flags.AgeBands = AGE_BANDS,
    sex_m: flags.SexM = None,
    column: flags.Column = None,
    patient: flags.Patient = None,
    known: flags.Known = None,
    hide_known: Annotated[
        bool | None,
        Option(
            help="Hide the --known identifiers too, as `redact` does; or else mark those that the "
            "anonymizer leaks, which is the default for predictions: and redacted:.",
            show_default=False,
        ),
    ] = None,
    partial_gold: flags.PartialGold = False,
    always_hide: hiding.AlwaysHide = None,
    never_hide: hiding.NeverHide = None,
    keep: hiding.Keep = None,
    kind: flags.Kind = None,
    tier: Annotated[
        str | None,
        Option(metavar="direct|quasi|staff", help="Mark and rank by this tier alone."),
    ] = None,
    threshold: flags.Threshold = None,
    skip_invalid: flags.SkipInvalid = False,
    timeout: flags.Timeout = None,
    jobs: flags.Jobs = 1,
    lang: flags.Lang = "en",
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Show each note beside its redacted text, the worst first. It holds patient text."""
    from deid_audit.anonymizers import as_adapters
    from deid_audit.cli.progress import progress_bar
    from deid_audit.cli.summaries.preview import print_preview
    from deid_audit.groups import GroupSettings
    from deid_audit.redaction import Overrides, Patients, read_previewed
    from deid_audit.report import run_preview, use_language
    from deid_audit.running import Execution

    source = sys.stdin.buffer if str(input) == "-" else input
    patients = Patients(
        groups, patient, flags.known_kinds(known), birth_date, note_date, date_order
    )
    with progress_bar("Reading notes"):
        notes = read_previewed(source, column or (), patients, partial_gold=partial_gold)
    limit = limit or (PAGE_LIMIT if out else TERMINAL_LIMIT)
    to_tag = min(len(notes), limit) if notes.gold == "none" else len(notes)
    with progress_bar("Tagging notes", to_tag) as advance:
        preview, _ = run_preview(
            notes,
            as_adapters(anonymizer or "builtin", threshold, timeout),
            Overrides(always_hide, never_hide, keep, flags.stated_kinds(kind)),
            GroupSettings.checked(by=by, age_bands=age_bands, sex_m=sex_m),
            Execution(jobs=jobs, seed=seed, progress=advance),
            out=out,
            lang=lang,
            inputs=filter(None, (input, groups, config)),
            limit=limit,
            style=style,
            tier=tier,
            hide_known=hide_known,
            skip_invalid=skip_invalid,
        )
    if out:
        print_line(f"Preview: {out}")
    else:
        with use_language(lang):
            print_preview(preview, by_group=bool(by))
