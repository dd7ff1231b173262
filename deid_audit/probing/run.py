"""The probe, from templates and anonymizers to a result."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any

from deid_audit.anonymizers import Anonymizers, as_adapters, path_digest
from deid_audit.auditing import describe_inputs, describe_system
from deid_audit.core import Corpus, InputError, Note, Notice, as_corpus, notice_from_text, warn
from deid_audit.defaults import MARGIN, MAX_TEMPLATES, REPEATS
from deid_audit.identifiers import read_name_lists
from deid_audit.probing.corpus_templates import corpus_templates
from deid_audit.probing.design import make_probes
from deid_audit.probing.notes import Caveats, ProbeNote, export_probes, read_probes
from deid_audit.probing.scoring import checked_coverage, score
from deid_audit.probing.settings import MOST_ROUNDS, ProbeSettings
from deid_audit.probing.tables import probe_tables
from deid_audit.probing.templates import read_templates, shipped_templates
from deid_audit.results import PROBE, ProbeResult
from deid_audit.running import Execution, Progress, Resume, Scheduler

File = str | PathLike[str]


@dataclass(frozen=True)
class Prepared:
    """Probe notes, ready to be exported or given to anonymizers."""

    probes: list[ProbeNote] = field(repr=False)
    # Those that the settings ask for: fewer than all, where only some of a file's are wanted.
    chosen: list[ProbeNote] = field(repr=False)
    settings: ProbeSettings
    inputs: dict[str, Any]
    caveats: Caveats
    # Those behind the caveats' warnings.
    notices: list[Notice]


def probe(
    anonymizers: Anonymizers = "builtin",
    vary: str | Sequence[str] = (),
    *,
    corpus: Corpus | Iterable[Note] | None = None,
    templates: File | None = None,
    names: File | None = None,
    probes: File | None = None,
    export: File | None = None,
    reference: Mapping[str, str] | None = None,
    slots: Mapping[str, str] | None = None,
    repeats: int = REPEATS,
    max_templates: int = MAX_TEMPLATES,
    margin: float = MARGIN,
    threshold: float | None = None,
    seed: int = 0,
    timeout: float | None = None,
    jobs: int = 1,
    scheduler: Scheduler = None,
    resume: Resume = None,
    progress: Progress = None,
) -> ProbeResult:
    """Change one thing at a time in otherwise identical notes, and test what that does to recall.

    Args:
        anonymizers: As in `audit`.
        vary: The factors, each as `FACTOR` or `FACTOR=LEVEL,LEVEL`. By default, all.
        corpus: Annotated notes to use as the templates, in place of the shipped ones.
        templates: A text file of templates, in place of the shipped ones.
        names: A TOML file of name lists, which become levels of `name-origin`.
        probes: A file that `export` wrote, whose notes are used in place of new ones.
        export: A .jsonl file to write the probe notes to, readable by its owner alone.
        reference: For a factor, the level that its other levels are compared with.
        slots: For a label of `corpus`, what it holds: `name`, `id`, `phone`, `address` or `age`.
        repeats: Make this many times as many notes from each template.
        max_templates: Where there are more templates, draw this many.
        margin: Differences up to this do not matter.
        threshold, seed, timeout, jobs, scheduler, resume, progress: As in `audit`.

    Returns:
        Each level's recall, and its comparison with the reference.

    Raises:
        InputError, AnonymizerError: As in `audit`.
    """
    settings = ProbeSettings.checked(
        vary=vary,
        reference=reference or {},
        slots=slots or {},
        repeats=repeats,
        max_templates=max_templates,
        margin=margin,
        threshold=threshold,
        seed=seed,
    )
    execution = Execution(
        jobs=jobs, scheduler=scheduler, resume=resume, seed=settings.seed, progress=progress
    )
    prepared = prepare(settings, corpus=corpus, templates=templates, names=names, probes=probes)
    if export is not None:
        export_probes(prepared.chosen, prepared.caveats, Path(export))
    return measure(prepared, anonymizers, execution, timeout)


def prepare(
    settings: ProbeSettings,
    *,
    corpus: Corpus | Iterable[Note] | None = None,
    templates: File | None = None,
    names: File | None = None,
    probes: File | None = None,
) -> Prepared:
    """Make the probe notes, or read those that were exported."""
    if corpus is not None and templates is not None:
        raise InputError("give --corpus or --templates, not both")
    if settings.slots and corpus is None:
        raise InputError("--slot says what a label of --corpus holds, and there is no --corpus")
    if probes is not None:
        sizes = (settings.repeats, settings.max_templates)
        if corpus is not None or templates or names or sizes != (REPEATS, MAX_TEMPLATES):
            raise InputError(
                "--probes reads finished notes; give --corpus, --templates, --names, --repeats "
                "and --max-templates to the run that exports them"
            )
        saved, caveats = read_probes(Path(probes))
        # An export starts each factor with its reference.
        exported = {each.factor: each.level for each in reversed(saved)}
        settings = settings.model_copy(update={"reference": exported | settings.reference})
        warn(notices := list(map(notice_from_text, caveats.warnings)))
        files = _files(probes=probes)
        return Prepared(saved, _chosen(saved, settings), settings, files, caveats, notices)

    if names and "name-origin" not in (settings.vary or ["name-origin"]):
        raise InputError("--names adds levels to name-origin, which is not in --vary")
    own_lists = read_name_lists(Path(names)) if names else {}
    inputs: dict[str, Any] = {}
    earlier: Sequence[Notice] = ()
    warnings: list[Notice] = []
    if corpus is None:
        found = read_templates(Path(templates)) if templates else shipped_templates()
    else:
        corpus = as_corpus(corpus)
        found, warnings = corpus_templates(corpus, settings.slots)
        inputs, earlier = describe_inputs(corpus), corpus.notices
    if len(found) > settings.max_templates:
        if corpus is not None or templates:
            warnings.append(
                Notice("templates_drawn", drawn=settings.max_templates, templates=len(found))
            )
        found = Random(settings.seed).sample(found, settings.max_templates)
    if len(found) * settings.repeats > MOST_ROUNDS:
        raise InputError(
            f"--repeats {settings.repeats} of {len(found):,} templates is over the limit of "
            f"{MOST_ROUNDS:,} for their product"
        )
    made, left_out = make_probes(found, own_lists, settings)
    warn(warnings := warnings + left_out)
    inputs |= _files(templates=templates, names=names)
    notices = [*earlier, *warnings]
    caveats = Caveats(
        from_corpus=corpus is not None,
        left_out={} if corpus is None else _left_out(made, len(found)),
        warnings=list(map(str, notices)),
    )
    return Prepared(made, made, settings, inputs, caveats, notices)


def measure(
    prepared: Prepared, anonymizers: Anonymizers, execution: Execution, timeout: float | None = None
) -> ProbeResult:
    settings = prepared.settings
    systems = as_adapters(anonymizers, settings.threshold, timeout)
    coverages = [checked_coverage(system, prepared.probes) for system in systems]
    outcomes = score(prepared.chosen, systems, execution)
    warn(warnings := [warning for coverage in coverages for warning in coverage.warnings])
    return PROBE.result(
        probe_tables(outcomes, settings),
        settings=_recorded(prepared),
        seed=settings.seed,
        inputs=prepared.inputs,
        systems=list(map(describe_system, systems, coverages)),
        notices=[*prepared.notices, *warnings, *execution.warnings],
    )


def _left_out(made: Sequence[ProbeNote], templates: int) -> dict[str, int]:
    used = Counter(factor for factor, _ in dict.fromkeys((p.factor, p.template) for p in made))
    return {factor: templates - count for factor, count in used.items() if count < templates}


def _chosen(saved: list[ProbeNote], settings: ProbeSettings) -> list[ProbeNote]:
    held: dict[str, dict[str, None]] = {}
    for each in saved:
        held.setdefault(each.factor, {})[each.level] = None
    for factor in (*settings.vary, *settings.reference):
        if factor not in held:
            raise InputError(f"--probes holds no notes for {factor}, only for {', '.join(held)}")
    wanted = {f: settings.levels_of(f, list(held[f])) for f in settings.vary or held}
    return [each for each in saved if each.level in wanted.get(each.factor, ())]


def _files(**paths: File | None) -> dict[str, Any]:
    return {
        name: {"path": str(path), "sha256": path_digest(Path(path)).removeprefix("sha256:")}
        for name, path in paths.items()
        if path
    }


def _recorded(prepared: Prepared) -> dict[str, Any]:
    """The settings to store, with a digest that tells whether two results share their notes."""
    factors = list(dict.fromkeys(each.factor for each in prepared.chosen))
    unused = {"repeats", "max_templates"} if "probes" in prepared.inputs else set()
    return prepared.settings.model_dump(mode="json", exclude={"seed", *unused}) | {
        "vary": factors,
        "reference": {factor: prepared.settings.reference_of(factor) for factor in factors},
        "templates": len({each.template for each in prepared.chosen}),
        "from_corpus": prepared.caveats.from_corpus,
        "templates_left_out": {f: n for f, n in prepared.caveats.left_out.items() if f in factors},
        "notes": len(prepared.chosen),
        "notes_sha256": Corpus([each.note for each in prepared.chosen]).sha256(),
    }
