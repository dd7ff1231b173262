"""`deid-audit preview`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deid_audit.anonymizers import as_adapters
from deid_audit.auditing import AGE_BANDS, AuditSettings
from deid_audit.cli import flags
from deid_audit.cli.config import Config, Seed
from deid_audit.cli.execution_flags import Jobs, Timeout
from deid_audit.cli.preview_view import print_preview
from deid_audit.cli.redaction_flags import Column, Style, United, saved_outputs
from deid_audit.cli.report_flags import Lang
from deid_audit.cli.terminal import print_line, progress_bar
from deid_audit.groups import AgeBands
from deid_audit.redaction import groupings, make_preview, masking, read_input
from deid_audit.report import check_page, use_language, write_preview
from deid_audit.running import Execution

PAGE_LIMIT, TERMINAL_LIMIT = 1000, 5


def command(
    input: Annotated[
        Path,
        Argument(
            metavar="INPUT",
            allow_dash=True,
            help="A corpus, anything that `redact` takes, or - for a text on standard input.",
        ),
    ],
    anonymizer: United = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page instead of printing.")
    ] = None,
    style: Style = masking.Style.MASK,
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
    column: Column = None,
    threshold: flags.Threshold = None,
    skip_invalid: flags.SkipInvalid = False,
    timeout: Timeout = None,
    jobs: Jobs = 1,
    lang: Lang = "en",
    encoding: flags.Encoding = None,
    seed: Seed = 0,
    config: Config = None,
) -> None:
    """Show each note beside its redacted text, the worst first. It holds patient text."""
    settings = AuditSettings.checked(by=by or "sex", age_bands=age_bands, sex_m=sex_m)
    systems = as_adapters(anonymizer or "builtin", threshold, timeout)
    if out:
        inputs = [*filter(None, (input, groups, config)), *saved_outputs(systems)]
        check_page(out, inputs)
    source = sys.stdin.buffer if str(input) == "-" else input
    read = read_input(
        source,
        column or (),
        groups,
        birth_date=birth_date,
        note_date=note_date,
        date_order=date_order,
    )
    corpus, has_gold = read.corpus, read.has_gold
    filters = groupings(
        read.rows, settings.by if by else (), AgeBands(settings.age_bands), settings.sex_m
    )
    limit = limit or (PAGE_LIMIT if out else TERMINAL_LIMIT)
    to_tag = len(corpus) if has_gold else min(len(corpus), limit)
    with progress_bar("Tagging notes", to_tag) as advance:
        preview = make_preview(
            corpus,
            systems,
            Execution(jobs=jobs, seed=seed, progress=advance),
            has_gold=has_gold,
            limit=limit,
            groupings=[read.by_note(each) for each in filters],
            style=style,
            skip_invalid=skip_invalid,
        )
    if out:
        write_preview(preview, out, lang)
        print_line(f"Preview: {out}")
    else:
        with use_language(lang):
            print_preview(preview)
