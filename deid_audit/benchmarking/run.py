"""The benchmark, from notes and anonymizers to a result."""

from collections.abc import Iterable, Mapping, Sequence

from deid_audit import defaults
from deid_audit.anonymizers import Anonymizers, SavedPredictions, as_adapters
from deid_audit.auditing import Plan, audited_labels
from deid_audit.benchmarking.fold import fold
from deid_audit.benchmarking.labels import Labels
from deid_audit.benchmarking.score_tables import group_rows, label_rows, summary_row
from deid_audit.benchmarking.sentences import sentence_counts
from deid_audit.benchmarking.settings import BenchmarkSettings
from deid_audit.benchmarking.threshold_tables import threshold_rows, worst_rows
from deid_audit.core import Corpus, Note, as_corpus, warn
from deid_audit.results import BENCHMARK, BenchmarkResult, Row
from deid_audit.running import Execution, Progress, Resume, Scheduler


def benchmark(
    corpus: Corpus | Iterable[Note],
    anonymizers: Anonymizers = "builtin",
    by: str | Sequence[str | Sequence[str]] = (),
    *,
    label_map: Mapping[str, str] | None = None,
    threshold: float | None = None,
    age_bands: str | Sequence[int | str] = defaults.AGE_BANDS,
    min_patients: int = defaults.MIN_PATIENTS,
    skip_invalid: bool = False,
    sex_m: str | None = None,
    seed: int = 0,
    timeout: float | None = None,
    jobs: int = 1,
    scheduler: Scheduler = None,
    resume: Resume = None,
    progress: Progress = None,
) -> BenchmarkResult:
    """Score each anonymizer's spans and tokens against the gold spans, with intervals by patient.

    `label_map` renames labels, in the gold spans and in every system's. The other arguments are as
    in `audit`.
    """
    settings = BenchmarkSettings.checked(
        by=by,
        label_map=label_map or {},
        threshold=threshold,
        age_bands=age_bands,
        min_patients=min_patients,
        skip_invalid=skip_invalid,
        sex_m=sex_m,
        seed=seed,
    )
    execution = Execution(
        jobs=jobs, scheduler=scheduler, resume=resume, seed=settings.seed, progress=progress
    )
    corpus = as_corpus(corpus)
    labels = Labels(audited_labels(corpus, settings), settings.label_map, corpus.source)
    systems = [
        system.keeping_empty_spans() if isinstance(system, SavedPredictions) else system
        for system in as_adapters(anonymizers, settings.threshold, timeout)
    ]
    plan = Plan(corpus, systems, settings)
    sentences, sentence_warnings = sentence_counts(corpus, plan.kept)

    tallies = fold(plan.notes(), systems, labels, settings, execution)

    rows: dict[str, list[Row]] = {name: [] for name in BENCHMARK.tables}
    cohorts = plan.cohorts
    everyone = cohorts[0].notes
    for tally in tallies:
        scores = label_rows(tally, labels.names, everyone)
        sweep = threshold_rows(tally, settings.thresholds, cohorts)
        rows["benchmark"] += scores
        rows["summary"].append(summary_row(tally, scores, everyone, sentences))
        rows["groups"] += group_rows(tally, cohorts)
        rows["thresholds"] += sweep
        rows["worst_groups"] += worst_rows(sweep, settings.min_patients)
    warnings = [
        *sentence_warnings,
        *labels.warnings({tally.system.name: tally.labels_seen for tally in tallies}),
    ]
    warn(warnings)
    description = plan.description([*execution.warnings, *warnings])
    return BenchmarkResult(**(description | BENCHMARK.frames(rows | plan.rows())))
