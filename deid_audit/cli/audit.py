"""`deid-audit audit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import deid_audit as da
from deid_audit import defaults
from deid_audit.cli import flags
from deid_audit.cli.terminal import print_line


def command(
    corpus: flags.Notes,
    by: flags.By,
    out: flags.Out,
    anonymizer: flags.Anonymizers = None,
    groups: flags.Groups = None,
    column: flags.Column = None,
    patient: flags.Patient = None,
    known: flags.Known = None,
    partial_gold: flags.PartialGold = False,
    birth_date: flags.BirthDate = None,
    note_date: flags.NoteDate = None,
    date_order: flags.DateOrder = None,
    primary: Annotated[
        str,
        Option(
            metavar="QUESTION",
            help="What 'worse off' means: miss_rate, or exposure in a tier or kind, such as "
            "direct or patient_name. Fix it before you look.",
        ),
    ] = defaults.PRIMARY,
    kind: flags.Kind = None,
    design: Annotated[
        Path | None,
        Option(metavar="FILE", help="The design.json of `sample`: speak of the whole warehouse."),
    ] = None,
    weight: Annotated[
        str | None,
        Option(metavar="COLUMN", help="How many of the warehouse's patients each one stands for."),
    ] = None,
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
    max_exposed: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="Exit with 1 if more patients have a direct identifier visible, in any group.",
        ),
    ] = None,
    min_recall: Annotated[
        float | None, Option(metavar="R", help="Exit with 1 if recall is lower, in any group.")
    ] = None,
    no_worse_than: Annotated[
        str | None,
        Option(metavar="NAME", help="Exit with 1 if another anonymizer protects worse than this."),
    ] = None,
    fail_on_gap: Annotated[bool, Option(help="Exit with 1 if any comparison is a gap.")] = False,
    require_margin: Annotated[
        bool, Option(help="Exit with 1 unless every recall comparison is within the margin.")
    ] = False,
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
    """Count the patients whom an anonymizer exposes, and say whether a group is worse off."""
    from deid_audit.cli.progress import progress_bar
    from deid_audit.cli.runs import CHECKPOINTS_NAME, end_with, resumable
    from deid_audit.cli.summaries.audit import print_summary
    from deid_audit.report import REPORT_NAME, check_results_folder
    from deid_audit.results import AUDIT

    check_results_folder(out, AUDIT, filter(None, (corpus, groups, design, config)))
    references = flags.pairs("--reference", "ATTRIBUTE=GROUP", reference)
    kinds = flags.stated_kinds(kind)
    with progress_bar("Reading notes"):
        notes = da.read_corpus(
            corpus,
            groups,
            column=column,
            patient=patient,
            known=flags.known_kinds(known),
            partial_gold=partial_gold,
            birth_date=birth_date,
            note_date=note_date,
            date_order=date_order,
        )
    with resumable(out / CHECKPOINTS_NAME, resume) as checkpoints:
        with progress_bar("Auditing notes", len(notes)) as advance:
            result = da.audit(
                notes,
                anonymizer or "builtin",
                by or (),
                primary=primary,
                kinds=kinds,
                weight=weight,
                design=design,
                max_exposed=max_exposed,
                min_recall=min_recall,
                no_worse_than=no_worse_than,
                fail_on_gap=fail_on_gap,
                require_margin=require_margin,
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
        da.write_results(result, out, lang=lang, charts=charts)
    print_summary(result)
    print_line(f"Report: {out / REPORT_NAME}")
    end_with(result.gate())
