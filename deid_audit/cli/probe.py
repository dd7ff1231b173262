"""`deid-audit probe`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import deid_audit as da
from deid_audit.cli import flags
from deid_audit.cli.terminal import print_line
from deid_audit.core import InputError, counted
from deid_audit.defaults import MARGIN, MAX_TEMPLATES, REPEATS


def command(
    anonymizer: flags.Anonymizers = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Folder for the tables and the report.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="FACTOR[=LEVEL,...]",
            help="name-origin, name-sex, name-frequency, id-country, age-form, writing, position, "
            "damage; all by default. Repeat for several.",
        ),
    ] = None,
    reference: Annotated[
        list[str] | None,
        Option(metavar="FACTOR=LEVEL", help="Compare the factor's other levels with this one."),
    ] = None,
    corpus: Annotated[
        Path | None, Option(metavar="PATH", help="Use your annotated notes as the templates.")
    ] = None,
    groups: Annotated[
        Path | None,
        Option(metavar="TABLE", help="With --corpus: each note's patient_id and sex."),
    ] = None,
    slot: Annotated[
        list[str] | None,
        Option(
            metavar="LABEL=SLOT", help="What a corpus label holds: name, id, phone, address, age."
        ),
    ] = None,
    templates: Annotated[
        Path | None, Option(metavar="FILE.txt", help="Use your templates, not the shipped ones.")
    ] = None,
    names: Annotated[
        Path | None, Option(metavar="FILE.toml", help="Add your name lists to name-origin.")
    ] = None,
    export: Annotated[
        Path | None,
        Option(metavar="FILE.jsonl", help="Write the probe notes. Without --out, do no more."),
    ] = None,
    probes: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Use the notes that --export wrote.")
    ] = None,
    repeats: Annotated[
        int, Option(metavar="N", help="Make this many times as many notes from each template.")
    ] = REPEATS,
    max_templates: Annotated[
        int, Option(metavar="N", help="Where there are more templates, draw this many.")
    ] = MAX_TEMPLATES,
    threshold: flags.Threshold = None,
    margin: Annotated[
        float, Option(metavar="DIFFERENCE", help="Differences up to this do not matter.")
    ] = MARGIN,
    fail_on_gap: Annotated[bool, Option(help="Exit with 1 if any comparison is a gap.")] = False,
    require_margin: Annotated[
        bool, Option(help="Exit with 1 unless every comparison is within the margin.")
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
    """Would the same note leak if the patient had another name? Needs no annotated data."""
    from deid_audit.cli.progress import progress_bar
    from deid_audit.cli.runs import CHECKPOINTS_NAME, end_with, resumable
    from deid_audit.cli.summaries.probe import print_summary
    from deid_audit.probing import ProbeSettings, export_probes, measure, prepare
    from deid_audit.report import REPORT_NAME, check_results_folder
    from deid_audit.results import PROBE
    from deid_audit.running import Execution

    if out is not None:
        inputs = (corpus, groups, templates, names, probes, config)
        check_results_folder(out, PROBE, filter(None, inputs))
    elif export is None or anonymizer or fail_on_gap or require_margin or threshold is not None:
        raise InputError("give --out DIR for the results; --export alone only writes the notes")
    if groups and not corpus:
        raise InputError("--groups describes the notes of --corpus, and there is no --corpus")
    settings = ProbeSettings.checked(
        vary=vary,
        reference=flags.pairs("--reference", "FACTOR=LEVEL", reference),
        slots=flags.pairs("--slot", "LABEL=SLOT", slot),
        repeats=repeats,
        max_templates=max_templates,
        margin=margin,
        threshold=threshold,
        seed=seed,
    )
    notes = da.read_corpus(corpus, groups) if corpus else None
    prepared = prepare(settings, corpus=notes, templates=templates, names=names, probes=probes)
    if export is not None:
        export_probes(prepared.chosen, prepared.caveats, export)
        print_line(f"Wrote {counted(len(prepared.chosen), 'probe note')} to {export}")
    if out is None:
        return
    with resumable(out / CHECKPOINTS_NAME, resume) as checkpoints:
        with progress_bar("Probing", len(prepared.chosen)) as advance:
            execution = Execution(
                jobs=jobs, scheduler=scheduler, resume=checkpoints, seed=seed, progress=advance
            )
            result = measure(prepared, anonymizer or "builtin", execution, timeout)
        da.write_results(result, out, lang=lang, charts=charts)
    print_summary(result)
    print_line(f"Report: {out / REPORT_NAME}")
    end_with(result.gate(fail_on_gap=fail_on_gap, require_margin=require_margin))
