"""`deid-audit audit`."""

from typing import Annotated

import typer
from typer import Option

from deid_audit.auditing import audit
from deid_audit.auditing import settings as defaults
from deid_audit.cli import flags
from deid_audit.cli.audit_summary import print_summary
from deid_audit.cli.config import Config, Seed
from deid_audit.cli.execution_flags import (
    CHECKPOINTS_NAME,
    Jobs,
    Resume,
    Scheduler,
    Timeout,
    resumable,
)
from deid_audit.cli.exit_status import GATE_FAILED
from deid_audit.cli.report_flags import Charts, Lang
from deid_audit.cli.terminal import print_line, progress_bar
from deid_audit.core import InputError
from deid_audit.reading import read_corpus
from deid_audit.report import REPORT_NAME, check_results_folder, write_results
from deid_audit.results import AUDIT


def command(
    corpus: flags.Notes,
    by: flags.By,
    out: flags.Out,
    anonymizer: flags.Anonymizers = None,
    groups: flags.Groups = None,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    reference: Annotated[
        list[str] | None,
        Option(metavar="ATTRIBUTE=GROUP", help="Compare with this group, not with all the others."),
    ] = None,
    age_bands: flags.AgeBands = defaults.AGE_BANDS,
    sex_m: flags.SexM = None,
    threshold: flags.Threshold = None,
    only_labels: Annotated[
        list[str] | None, Option(metavar="LABEL,...", help="Audit these gold labels alone.")
    ] = None,
    ignore_labels: Annotated[
        list[str] | None, Option(metavar="LABEL,...", help="Audit all gold labels but these.")
    ] = None,
    min_patients: Annotated[
        int, Option(metavar="N", help="Smaller groups are not tested.")
    ] = defaults.MIN_PATIENTS,
    margin: Annotated[
        float, Option(metavar="DIFFERENCE", help="Differences up to this do not matter.")
    ] = defaults.MARGIN,
    ratio_margin: Annotated[
        str, Option(metavar="LOW,HIGH", help="Ratios between these do not matter.")
    ] = ",".join(map(str, defaults.RATIO_MARGIN)),
    skip_invalid: flags.SkipInvalid = False,
    fail_on_gap: Annotated[bool, Option(help="Exit with 1 if any comparison is a gap.")] = False,
    require_margin: Annotated[
        bool, Option(help="Exit with 1 unless every recall comparison is within the margin.")
    ] = False,
    timeout: Timeout = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    resume: Resume = False,
    lang: Lang = "en",
    charts: Charts = None,
    encoding: flags.Encoding = None,
    seed: Seed = 0,
    config: Config = None,
) -> None:
    """Count an anonymizer's errors per patient group, and test the gaps."""
    check_results_folder(out, AUDIT, filter(None, (corpus, groups, config)))
    references = _pairs(reference or [])
    with progress_bar("Reading notes"):
        notes = read_corpus(
            corpus, groups, birth_date=birth_date, note_date=note_date, date_order=date_order
        )
    with resumable(out / CHECKPOINTS_NAME, resume) as checkpoints:
        with progress_bar("Auditing notes", len(notes)) as advance:
            result = audit(
                notes,
                anonymizer or "builtin",
                by or (),
                threshold=threshold,
                reference=references,
                age_bands=age_bands,
                min_patients=min_patients,
                margin=margin,
                ratio_margin=ratio_margin,
                only_labels=only_labels or (),
                ignore_labels=ignore_labels or (),
                skip_invalid=skip_invalid,
                sex_m=sex_m,
                seed=seed,
                timeout=timeout,
                jobs=jobs,
                scheduler=scheduler,
                resume=checkpoints,
                progress=advance,
            )
        write_results(result, out, lang=lang, charts=charts)
    print_summary(result)
    print_line(f"Report: {out / REPORT_NAME}")
    gate = result.gate(fail_on_gap=fail_on_gap, require_margin=require_margin)
    for message in gate.messages:
        print_line(message)
    if not gate.passed:
        raise typer.Exit(GATE_FAILED)


def _pairs(references: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in references:
        attribute, _, group = text.partition("=")
        if not attribute or not group or attribute in pairs:
            raise InputError(f"--reference {text}: give ATTRIBUTE=GROUP, once for each attribute")
        pairs[attribute] = group
    return pairs
