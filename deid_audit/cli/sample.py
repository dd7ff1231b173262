"""`deid-audit sample`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import deid_audit as da
from deid_audit import defaults
from deid_audit.cli import flags
from deid_audit.core import InputError


def command(
    input: Annotated[
        Path, Argument(metavar="INPUT", help="The notes of the whole warehouse, in any format.")
    ],
    by: flags.By,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder for the tasks and design.json.")
    ] = None,
    patients: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Patients to draw in all, not in each group. Default: about 72 a group, which "
            f"can show that under 5% are exposed; at most {defaults.MOST_DRAWN}.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say what the sample could settle, and write nothing.")
    ] = False,
    expected: Annotated[
        float, Option(metavar="SHARE", help="The share of patients exposed to plan for.")
    ] = defaults.EXPECTED_EXPOSED,
    anonymizer: Annotated[
        list[str] | None,
        Option(
            "--anonymizer",
            "-a",
            metavar="SPEC",
            help="Pre-mark what it finds: builtin, or any SPEC of `audit`. Repeat for several.",
        ),
    ] = None,
    unmarked: Annotated[
        float, Option(metavar="SHARE", help="Of each stratum's patients, those not pre-marked.")
    ] = defaults.UNMARKED,
    to: Annotated[
        Literal["label-studio", "brat", "jsonl"], Option(help="The annotators' tool.")
    ] = "label-studio",
    lang: Annotated[
        Literal["en", "es"], Option(help="The language of their labels and instructions.")
    ] = "en",
    groups: flags.Groups = None,
    column: flags.Column = None,
    patient: flags.Patient = None,
    known: flags.Known = None,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    age_bands: flags.AgeBands = defaults.AGE_BANDS,
    sex_m: flags.SexM = None,
    threshold: flags.Threshold = None,
    timeout: flags.Timeout = None,
    jobs: flags.Jobs = 1,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Draw patients to annotate, so that an audit of them speaks of the whole warehouse."""
    from deid_audit import sampling
    from deid_audit.anonymizers import as_adapters
    from deid_audit.cli.progress import progress_bar
    from deid_audit.cli.summaries.sample import print_forecast, print_next_steps
    from deid_audit.running import Execution

    if out is None and not dry_run:
        raise InputError("give --out DIR, or --dry-run to see what a sample could settle")
    settings = sampling.SampleSettings.checked(
        by=by,
        patients=patients,
        to=to,
        unmarked=unmarked,
        expected=expected,
        age_bands=age_bands,
        sex_m=sex_m,
        lang=lang,
        seed=seed,
    )
    if out and not dry_run:
        sampling.check_sample_folder(out)
    systems = as_adapters(anonymizer, threshold, timeout) if anonymizer else []
    with progress_bar("Reading notes"):
        corpus = da.read_corpus(
            input,
            groups,
            column=column,
            patient=patient,
            known=flags.known_kinds(known),
            birth_date=birth_date,
            note_date=note_date,
            date_order=date_order,
        )
    corpus = sampling.warehouse_notes(corpus)
    drawn = sampling.draw(corpus, settings, sampling.premarkers(corpus, systems))
    print_forecast(drawn, settings)
    if out and not dry_run:
        with progress_bar("Pre-marking notes", len(drawn.premarked_notes)) as advance:
            execution = Execution(jobs=jobs, seed=seed, progress=advance)
            sampling.write_sample(drawn, corpus, systems, execution, settings, out)
    print_next_steps(drawn.design, settings.to, None if dry_run else out)
