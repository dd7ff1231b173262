"""`deid-audit benchmark`."""

from typing import Annotated

from typer import Option

import deid_audit as da
from deid_audit import defaults
from deid_audit.cli import flags
from deid_audit.cli.terminal import print_line
from deid_audit.core import InputError


def command(
    corpus: flags.Notes,
    out: flags.Out,
    anonymizer: flags.Anonymizers = None,
    by: flags.By = None,
    groups: flags.Groups = None,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    label_map: Annotated[
        list[str] | None,
        Option(metavar="FROM=TO", help="Rename a label, gold or found. Repeat for several."),
    ] = None,
    threshold: flags.Threshold = None,
    age_bands: flags.AgeBands = defaults.AGE_BANDS,
    sex_m: flags.SexM = None,
    min_patients: Annotated[
        int, Option(metavar="N", help="Smaller groups are never named as the worst-served.")
    ] = defaults.MIN_PATIENTS,
    skip_invalid: flags.SkipInvalid = False,
    timeout: flags.Timeout = None,
    jobs: flags.Jobs = 1,
    scheduler: flags.Scheduler = None,
    resume: flags.Resume = False,
    lang: flags.Lang = "en",
    charts: flags.Charts = None,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Score anonymizers as published work does, overall and per label."""
    from deid_audit.cli.progress import progress_bar
    from deid_audit.cli.runs import CHECKPOINTS_NAME, resumable
    from deid_audit.cli.summaries.benchmark import print_summary
    from deid_audit.report import REPORT_NAME, check_results_folder
    from deid_audit.results import BENCHMARK

    check_results_folder(out, BENCHMARK, filter(None, (corpus, groups, config)))
    renamed = _label_map(label_map or [])
    with progress_bar("Reading notes"):
        notes = da.read_corpus(
            corpus, groups, birth_date=birth_date, note_date=note_date, date_order=date_order
        )
    with resumable(out / CHECKPOINTS_NAME, resume) as checkpoints:
        with progress_bar("Scoring notes", len(notes)) as advance:
            result = da.benchmark(
                notes,
                anonymizer or "builtin",
                by or (),
                label_map=renamed,
                threshold=threshold,
                age_bands=age_bands,
                min_patients=min_patients,
                skip_invalid=skip_invalid,
                sex_m=sex_m,
                seed=seed,
                timeout=timeout,
                jobs=jobs,
                scheduler=scheduler,
                resume=checkpoints,
                progress=advance,
            )
        da.write_results(result, out, lang=lang, charts=charts)
    print_summary(result)
    print_line(f"Report: {out / REPORT_NAME}")


def _label_map(pairs: list[str]) -> dict[str, str]:
    renamed: dict[str, str] = {}
    for pair in pairs:
        old, _, new = map(str.strip, pair.partition("="))
        if not old or not new or "=" in new or renamed.setdefault(old, new) != new:
            raise InputError(f"--label-map {pair}: give FROM=TO, with the flag once for each label")
    return renamed
