"""`deid-audit probe`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from deid_audit.auditing import MARGIN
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
from deid_audit.cli.flags import Anonymizers, Encoding, Threshold
from deid_audit.cli.probe_summary import print_summary
from deid_audit.cli.report_flags import Charts, Lang
from deid_audit.cli.terminal import print_line, progress_bar
from deid_audit.core import InputError, counted
from deid_audit.probing import (
    FACTORS,
    LABEL_KINDS,
    MAX_TEMPLATES,
    REPEATS,
    ProbeSettings,
    export_probes,
    measure,
    prepare,
)
from deid_audit.reading import read_corpus
from deid_audit.report import REPORT_NAME, check_results_folder, write_results
from deid_audit.results import PROBE
from deid_audit.running import Execution


def command(
    anonymizer: Anonymizers = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Folder for the tables and the report.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="FACTOR[=LEVEL,...]",
            help=f"{', '.join(FACTORS)}; all by default. Repeat for several.",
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
        Option(metavar="LABEL=SLOT", help=f"What a corpus label holds: {', '.join(LABEL_KINDS)}."),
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
    threshold: Threshold = None,
    margin: Annotated[
        float, Option(metavar="DIFFERENCE", help="Differences up to this do not matter.")
    ] = MARGIN,
    fail_on_gap: Annotated[bool, Option(help="Exit with 1 if any comparison is a gap.")] = False,
    require_margin: Annotated[
        bool, Option(help="Exit with 1 unless every comparison is within the margin.")
    ] = False,
    timeout: Timeout = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    resume: Resume = False,
    lang: Lang = "en",
    charts: Charts = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    config: Config = None,
) -> None:
    """Would the same note leak if the patient had another name? Needs no annotated data."""
    if out is not None:
        inputs = (corpus, groups, templates, names, probes, config)
        check_results_folder(out, PROBE, filter(None, inputs))
    elif export is None or anonymizer or fail_on_gap or require_margin or threshold is not None:
        raise InputError("give --out DIR for the results; --export alone only writes the notes")
    if groups and not corpus:
        raise InputError("--groups describes the notes of --corpus, and there is no --corpus")
    settings = ProbeSettings.checked(
        vary=vary,
        reference=_pairs("--reference", "FACTOR=LEVEL", reference or []),
        slots=_pairs("--slot", "LABEL=SLOT", slot or []),
        repeats=repeats,
        max_templates=max_templates,
        margin=margin,
        threshold=threshold,
        seed=seed,
    )
    notes = read_corpus(corpus, groups) if corpus else None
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
        write_results(result, out, lang=lang, charts=charts)
    print_summary(result)
    print_line(f"Report: {out / REPORT_NAME}")
    gate = result.gate(fail_on_gap=fail_on_gap, require_margin=require_margin)
    for message in gate.messages:
        print_line(message)
    if not gate.passed:
        raise typer.Exit(GATE_FAILED)


def _pairs(flag: str, shape: str, texts: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        key, _, value = map(str.strip, text.partition("="))
        if not key or not value or pairs.setdefault(key, value) != value:
            raise InputError(f"{flag} {text}: give {shape}, with the flag once for each")
    return pairs
