"""The benchmark, from notes and anonymizers to a result."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pydantic import Field, field_validator

from deid_audit import defaults
from deid_audit.anonymizers import Anonymizers, SavedPredictions, as_adapters
from deid_audit.auditing import CorpusSettings, Plan, audited_labels
from deid_audit.benchmarking.labels import Labels
from deid_audit.benchmarking.scoring import score_notes
from deid_audit.benchmarking.tables import (
    group_rows,
    label_rows,
    sentence_counts,
    summary_row,
    threshold_rows,
    worst_rows,
)
from deid_audit.core import Corpus, Note, as_corpus, require_whole_gold, warn
from deid_audit.results import BENCHMARK, BenchmarkResult, TableRow
from deid_audit.running import Execution, Progress, Resume, Scheduler

THRESHOLDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, *(n / 10 for n in range(1, 10)), 0.95, 0.99)


class BenchmarkSettings(CorpusSettings):
    label_map: dict[str, str] = Field(default_factory=dict)

    @property
    def thresholds(self) -> list[float]:
        return sorted({*THRESHOLDS, *(() if self.threshold is None else (self.threshold,))})

    @field_validator("label_map")
    @classmethod
    def _one_step(cls, value: dict[str, str]) -> dict[str, str]:
        for old, new in value.items():
            if not old or not new:
                raise ValueError("a label is empty; write FROM=TO")
            if value.get(new, new) != new:
                raise ValueError(
                    f"{old} becomes {new}, which becomes {value[new]}; map each label to its "
                    "final name"
                )
        return value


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

    Args:
        by: As in `audit`, but optional: without it, only the total is scored.
        label_map: New names for labels, in the gold spans and in every system's.
        threshold: As in `audit`. It also joins those of the `thresholds` table.
        min_patients: A smaller group is never named in `worst_groups`.
        corpus, anonymizers, age_bands, skip_invalid, sex_m, seed: As in `audit`.
        timeout, jobs, scheduler, resume, progress: As in `audit`.

    Returns:
        The tables, the record of how they were made, and the warnings. It holds no note text.

    Raises:
        InputError, AnonymizerError: As in `audit`.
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
    corpus = require_whole_gold(as_corpus(corpus), "benchmark")
    labels = Labels(audited_labels(corpus), settings.label_map, corpus.source)
    systems = [
        system.keeping_empty_spans() if isinstance(system, SavedPredictions) else system
        for system in as_adapters(anonymizers, settings.threshold, timeout)
    ]
    plan = Plan(corpus, systems, settings)
    sentences, sentence_warnings = sentence_counts(corpus, plan.kept)

    tallies = score_notes(plan.notes(), systems, labels, settings.thresholds, execution)

    tables: dict[str, list[TableRow]] = defaultdict(list)
    cohorts = plan.cohorts
    everyone = cohorts[0].notes
    for tally in tallies:
        scores = label_rows(tally, labels.names, everyone)
        sweep = list(threshold_rows(tally, settings.thresholds, cohorts))
        tables["benchmark"] += scores
        tables["summary"].append(summary_row(tally, scores, everyone, sentences))
        tables["groups"] += group_rows(tally, cohorts)
        tables["thresholds"] += sweep
        tables["worst_groups"] += worst_rows(sweep, settings.min_patients)
    warnings = [
        *sentence_warnings,
        *labels.warnings({tally.system.name: tally.labels_seen for tally in tallies}),
    ]
    warn(warnings)
    return plan.result(BENCHMARK, tables, [*execution.warnings, *warnings])
