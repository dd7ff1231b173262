"""`deid-audit preview`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deid_audit.cli import flags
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
    from deid_audit.redaction import make_preview, read_preview_input, saved_outputs
    from deid_audit.report import check_page, preview_page, use_language, write_page
    from deid_audit.running import Execution

    settings = GroupSettings.checked(by=by, age_bands=age_bands, sex_m=sex_m)
    systems = as_adapters(anonymizer or "builtin", threshold, timeout)
    if out:
        inputs = [*filter(None, (input, groups, config)), *saved_outputs(systems)]
        check_page(out, inputs)
    source = sys.stdin.buffer if str(input) == "-" else input
    read = read_preview_input(
        source,
        column or (),
        groups,
        birth_date=birth_date,
        note_date=note_date,
        date_order=date_order,
    )
    limit = limit or (PAGE_LIMIT if out else TERMINAL_LIMIT)
    to_tag = len(read.corpus) if read.has_gold else min(len(read.corpus), limit)
    with progress_bar("Tagging notes", to_tag) as advance:
        execution = Execution(jobs=jobs, seed=seed, progress=advance)
        preview = make_preview(
            read, systems, execution, settings, limit=limit, style=style, skip_invalid=skip_invalid
        )
    if out:
        write_page(preview_page(preview, lang), out)
        print_line(f"Preview: {out}")
    else:
        with use_language(lang):
            print_preview(preview)
