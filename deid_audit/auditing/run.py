"""The audit, from notes and anonymizers to a result."""

from collections.abc import Iterable, Mapping, Sequence

from deid_audit import defaults
from deid_audit.anonymizers import Anonymizers, as_adapters
from deid_audit.auditing.cause_tables import cause_rows, label_rows
from deid_audit.auditing.cohorts import Cohort
from deid_audit.auditing.group_tables import blind_spot_rows, gap_rows, group_rows
from deid_audit.auditing.plan import Plan
from deid_audit.auditing.scope import audited_labels
from deid_audit.auditing.settings import AuditSettings
from deid_audit.auditing.system_tables import difference_rows
from deid_audit.auditing.tally import tally
from deid_audit.core import Corpus, Note, Notice, as_corpus, warn
from deid_audit.metrics import FEW_ERRORS_BELOW, Counts
from deid_audit.results import AUDIT, AuditResult, Row
from deid_audit.running import Execution, Progress, Resume, Scheduler


def audit(
    corpus: Corpus | Iterable[Note],
    anonymizers: Anonymizers = "builtin",
    by: str | Sequence[str | Sequence[str]] = (),
    *,
    reference: Mapping[str, str] | None = None,
    age_bands: str | Sequence[int | str] = defaults.AGE_BANDS,
    threshold: float | None = None,
    min_patients: int = defaults.MIN_PATIENTS,
    margin: float = defaults.MARGIN,
    ratio_margin: tuple[float, float] | str = defaults.RATIO_MARGIN,
    only_labels: str | Sequence[str] = (),
    ignore_labels: str | Sequence[str] = (),
    skip_invalid: bool = False,
    sex_m: str | None = None,
    seed: int = 0,
    timeout: float | None = None,
    jobs: int = 1,
    scheduler: Scheduler = None,
    resume: Resume = None,
    progress: Progress = None,
) -> AuditResult:
    """Count each anonymizer's errors per patient group, and test the gaps between groups.

    `anonymizers` is one, a list, or a mapping from names to them. Each is a SPEC, an `Anonymizer`
    or a function from a text to spans. `by` lists attributes, with a tuple for an intersection.
    The other arguments are the flags of `deid-audit audit`, but for these: `scheduler` may also be
    a Dask `Client`; `resume` is a folder that keeps finished batches until the run ends, so that
    the same call goes on where it stopped; `progress` is called with the number of notes in each
    finished batch.
    """
    settings = AuditSettings.checked(
        by=by,
        reference=reference,
        age_bands=age_bands,
        threshold=threshold,
        min_patients=min_patients,
        margin=margin,
        ratio_margin=ratio_margin,
        only_labels=only_labels,
        ignore_labels=ignore_labels,
        skip_invalid=skip_invalid,
        sex_m=sex_m,
        seed=seed,
    )
    execution = Execution(
        jobs=jobs, scheduler=scheduler, resume=resume, seed=settings.seed, progress=progress
    )
    corpus = as_corpus(corpus)
    labels = audited_labels(corpus, settings)
    systems = as_adapters(anonymizers, settings.threshold, timeout)
    plan = Plan(corpus, systems, settings)
    counts = tally(plan.notes(), systems, labels, execution)

    rows = _statistics(counts, labels, plan.cohorts, settings) | plan.rows()
    warnings = _few_error_warnings(rows["gaps"])
    warn(warnings)
    return AuditResult(**AUDIT.frames(rows), **plan.description([*execution.warnings, *warnings]))


def _statistics(
    counts: Mapping[str, Counts],
    labels: Sequence[str],
    cohorts: Sequence[Cohort],
    settings: AuditSettings,
) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {name: [] for name in AUDIT.tables}
    for system, counted_notes in counts.items():
        gaps = gap_rows(system, counted_notes.tokens, cohorts, settings)
        rows["groups"] += group_rows(system, counted_notes.tokens, cohorts, settings)
        rows["gaps"] += gaps
        rows["blind_spots"] += blind_spot_rows(gaps, settings)
        rows["labels"] += label_rows(system, counted_notes, labels, cohorts, settings)
        rows["causes"] += cause_rows(system, counted_notes, cohorts, settings)
    rows["differences"] = difference_rows(counts, cohorts, settings)
    return rows


def _few_error_warnings(gaps: Sequence[Row]) -> list[Notice]:
    rates: dict[str, dict[str, None]] = {}
    for row in gaps:
        if row["few_errors"] and "p" in row:
            rates.setdefault(row["system"], {})[row["rate"]] = None
    return [
        Notice("few_errors", system=system, rates=list(names), n=FEW_ERRORS_BELOW)
        for system, names in rates.items()
    ]
