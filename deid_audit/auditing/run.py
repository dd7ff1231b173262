"""The audit, from notes and anonymizers to a result."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from os import PathLike

from deid_audit import defaults
from deid_audit.anonymizers import Anonymizers, as_adapters
from deid_audit.auditing.cause_tables import cause_rows, label_rows
from deid_audit.auditing.chance import chance_rows, chance_warnings, with_decoys
from deid_audit.auditing.counting import NoteCounts, audited_labels, count_notes
from deid_audit.auditing.decision_tables import (
    decision_rows,
    head_to_head_rows,
    protection_questions,
)
from deid_audit.auditing.exposure_tables import exposure_rows
from deid_audit.auditing.plan import Plan
from deid_audit.auditing.rate_tables import blind_spot_rows, difference_rows, gap_rows, group_rows
from deid_audit.auditing.settings import AuditSettings
from deid_audit.core import Corpus, InputError, Note, Notice, as_corpus, listing, require_gold, warn
from deid_audit.groups import read_design, with_design
from deid_audit.identifiers import Kinds
from deid_audit.metrics import FEW_ERRORS_BELOW, TWO_OR_MORE, WORSE_OFF, kinds_in
from deid_audit.results import AUDIT, AuditResult, GapRow, TableRow, check_limits, tier_and_kind
from deid_audit.running import Execution, Progress, Resume, Scheduler


def audit(
    corpus: Corpus | Iterable[Note],
    anonymizers: Anonymizers = "builtin",
    by: str | Sequence[str | Sequence[str]] = (),
    *,
    primary: str = defaults.PRIMARY,
    kinds: Mapping[str, str] | None = None,
    weight: str | None = None,
    design: str | PathLike[str] | None = None,
    max_exposed: float | None = None,
    min_recall: float | None = None,
    no_worse_than: str | None = None,
    fail_on_gap: bool = False,
    require_margin: bool = False,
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
    """Count each anonymizer's errors and exposed patients per group, and say who is worse off.

    Args:
        corpus: Notes with gold spans or known identifiers: what `read_corpus` returns, or any
            iterable of `Note`.
        anonymizers: One, a list, or a mapping from names to them. Each is a SPEC such as
            `"builtin"` or `"predictions:PATH"`, an `Anonymizer`, or a function from a text to
            its spans. docs/anonymizers.md lists the SPECs.
        by: The attributes that put patients in groups, with a tuple or `"sex,age"` for an
            intersection. An audit needs at least one.
        primary: What "worse off" means in `decision`: `"miss_rate"`, or the share of patients
            exposed in a tier or a kind, such as `"direct"` or `"patient_name"`. Fix it before
            you look at a result.
        kinds: By gold label, its kind of identifier, where its name does not tell.
        weight: The attribute that says how many of the warehouse's patients each one stands for.
        design: The `design.json` of `sample`, for its annotated notes. It gives their patients,
            groups and weights. With either, every rate and test speaks of the whole warehouse.
        max_exposed, min_recall, no_worse_than, fail_on_gap, require_margin: The gates that the
            report states and `AuditResult.gate` applies. That method describes them.
        reference: By attribute, the group to compare the others with. By default, each group is
            compared with all other patients whose group is known.
        age_bands: Bands of completed years, as in `"0-17,18-64,65+"`, or the ages at which they
            start, as in `[18, 65]`. With `design`, the default is its bands.
        threshold: Anonymizers that give probabilities hide the tokens that reach this one. By
            default, each model has its own.
        min_patients: A smaller group or reference is not tested.
        margin: Differences between rates up to this do not matter.
        ratio_margin: Ratios between these two do not matter.
        only_labels: The gold labels to audit, if not all. Rates that count false positives are
            then undefined.
        ignore_labels: The gold labels to leave out, with the same effect. Not with `only_labels`.
        skip_invalid: Leave out, for every anonymizer, the notes whose saved predictions or
            redacted texts do not fit them. By default, those are an error.
        sex_m: What a sex of `M` means, `"female"` or `"male"`. By default, the data tells.
        seed: Seeds the global generators of Python, NumPy and torch for the anonymizers, and
            the choice of patients for `chance_matches`. The statistics draw no random numbers.
        timeout: The seconds that an anonymizer may take on one note. By default there is no
            limit, but for 600 with `command:`.
        jobs: The number of processes that run the anonymizers.
        scheduler: The address of a Dask scheduler, or a Dask `Client`, to run them on a cluster.
        resume: A folder that keeps finished batches until the run ends, so that the same call
            goes on where it stopped.
        progress: Called with the number of notes in each finished batch.

    Returns:
        The tables, the record of how they were made, and the warnings, which are also given as
        `AuditWarning`s. It holds no note text.

    Raises:
        InputError: A setting, the notes, their groups or saved predictions cannot be used.
        AnonymizerError: An anonymizer failed, ran out of time or returned something unusable.
    """
    corpus, label_kinds = require_gold(as_corpus(corpus)), Kinds(kinds)
    drawn = None if design is None else read_design(design)
    age_bands = drawn.bands_for(age_bands) if drawn else age_bands
    gates = {
        "max_exposed": max_exposed,
        "min_recall": min_recall,
        "no_worse_than": no_worse_than,
        "fail_on_gap": fail_on_gap or None,
        "require_margin": require_margin or None,
    }
    settings = AuditSettings.checked(
        by=by,
        primary=primary,
        kinds=label_kinds.stated,
        partial_gold=corpus.gold == "partial",
        weight=weight,
        design=None if design is None else str(design),
        gates={name: limit for name, limit in gates.items() if limit is not None},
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
    corpus = with_design(corpus, drawn) if drawn else corpus
    labels = audited_labels(corpus, settings.only_labels, settings.ignore_labels)
    label_kinds.check(corpus.facts.labels, corpus.source)
    _check_primary(corpus, labels, label_kinds, settings.primary)
    systems = as_adapters(anonymizers, settings.threshold, timeout)
    check_limits([system.name for system in systems], max_exposed, min_recall, no_worse_than)
    plan = Plan(corpus, systems, settings, settings.reference, drawn or settings.weight)
    notes, known = plan.notes(), list(compress(corpus.known(), plan.kept))
    if has_decoys := any(known):
        notes = with_decoys(notes, known, plan.cohorts, set(labels), settings.seed)
    counts = count_notes(notes, systems, labels, label_kinds, execution)

    tables, findings = _tables(counts, labels, plan, settings, has_decoys=has_decoys)
    warnings = [*_partial_gold_warnings(corpus), *label_kinds.warnings(labels), *findings]
    warn(warnings)
    return plan.result(AUDIT, tables, [*execution.warnings, *warnings])


def _tables(
    counts: Mapping[str, NoteCounts],
    labels: Sequence[str],
    plan: Plan,
    settings: AuditSettings,
    *,
    has_decoys: bool,
) -> tuple[dict[str, list[TableRow]], list[Notice]]:
    """Turn the counts into the rows of every table, with the warnings that these call for."""
    cohorts = plan.cohorts
    arms = plan.weighting.premarking_cohorts(cohorts[0])
    tables: dict[str, list[TableRow]] = {name: [] for name in AUDIT.tables}
    warnings: list[Notice] = []
    for name, counted in counts.items():
        tokens = counted.words.tokens
        gaps = gap_rows(name, tokens, cohorts, settings)
        tables["exposure"] += exposure_rows(name, counted, cohorts, settings)
        tables["decision"] += decision_rows(name, counted, cohorts, settings)
        tables["groups"] += group_rows(name, tokens, cohorts, settings.measured)
        tables["gaps"] += gaps
        tables["blind_spots"] += blind_spot_rows(gaps, settings)
        tables["labels"] += label_rows(name, counted.words, labels, cohorts, settings)
        tables["causes"] += cause_rows(name, counted.words, cohorts, settings.min_patients)
        warnings += _few_error_warnings(name, gaps)
        if has_decoys:
            chance = chance_rows(name, counted, cohorts)
            tables["chance_matches"] += chance
            warnings += chance_warnings(chance, settings.margin)
        if arms:
            questions = protection_questions(counted, settings)
            premarking = decision_rows(name, counted, arms, settings, questions)
            tables["premarking"] += premarking
            if any(row.answer == WORSE_OFF for row in premarking):
                warnings.append(Notice("premarking_flattered", system=name))
    words = {name: counted.words for name, counted in counts.items()}
    tables["differences"] += difference_rows(words, cohorts, settings)
    tables["head_to_head"] += head_to_head_rows(counts, cohorts, settings)
    tables["strata"] += plan.weighting.strata
    return tables, warnings


def _partial_gold_warnings(corpus: Corpus) -> Iterator[Notice]:
    if corpus.gold == "partial":
        yield Notice("partial_gold")
    if corpus.looked_for:
        yield Notice("same_register")


def _check_primary(corpus: Corpus, labels: Sequence[str], kinds: Kinds, primary: str) -> None:
    """Refuse a question that the gold spans cannot answer, since nobody would seem exposed."""
    if primary == defaults.PRIMARY:
        return
    asked, found = kinds_in(*tier_and_kind(primary)), set()
    for note in corpus:
        spans = [span for span in note.spans if span.label in labels]
        found |= {kinds.of(span.label, note.text[span.start : span.end]) for span in spans}
        if len(found.intersection(asked)) >= (2 if primary == TWO_OR_MORE else 1):
            return
    raise InputError(
        f"--primary {primary}: {corpus.source} has no such identifier to audit; "
        f"its kinds are: {listing(sorted(found)) or 'none'}"
    )


def _few_error_warnings(system: str, gaps: Sequence[GapRow]) -> Iterator[Notice]:
    if rates := [row.rate for row in gaps if row.few_errors and not math.isnan(row.p)]:
        distinct = list(dict.fromkeys(rates))
        yield Notice("few_errors", system=system, rates=distinct, n=FEW_ERRORS_BELOW)
