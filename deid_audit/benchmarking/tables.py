"""From a system's counts to its scores: by label, by group, by threshold and in one line."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, groupby
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers import LiveAdapter, ScoringAdapter
from deid_audit.auditing import Cohort, Notes
from deid_audit.benchmarking.scoring import MEASURES, Tally
from deid_audit.core import ALL, UNKNOWN, Corpus, InputError, Notice, shortlist
from deid_audit.groups import gather
from deid_audit.metrics import FN, FP, PREDICTED_TP, RATES, TN, Estimate, Rate, auroc
from deid_audit.results import (
    GroupScoreRow,
    ScoreRow,
    SummaryRow,
    ThresholdRow,
    WorstGroupRow,
    rate_columns,
)

_SCORES = [Rate("precision", (PREDICTED_TP,), (FP,)), RATES["recall"], RATES["f1"]]
_AT_THRESHOLD = [RATES[name] for name in ("recall", "fpr", "precision")]
# Spans have no true negatives, so that column holds the sentences.
_LEAK = Rate("leak", (FN,), (TN,), is_proportion=False)
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(?:[.,]0+)?")

Served = TypeVar("Served", GroupScoreRow, ThresholdRow)


def label_rows(tally: Tally, labels: Sequence[str], notes: Notes) -> list[ScoreRow]:
    """Score each measure on all labels, then on each one that occurs."""
    return [
        ScoreRow(
            system=tally.system.name,
            measure=measure,
            label=label,
            predicted_tp=counts[:, PREDICTED_TP].sum(),
            **_scores(counts, notes),
        )
        for measure in MEASURES
        for label, counts in chain(
            [(ALL, tally.total(measure))], zip(labels, tally.by_label(measure), strict=True)
        )
        if label == ALL or counts.any()
    ]


def group_rows(tally: Tally, cohorts: Sequence[Cohort]) -> list[GroupScoreRow]:
    totals = {measure: tally.total(measure) for measure in MEASURES}
    return [
        GroupScoreRow(
            system=tally.system.name,
            attribute=cohort.attribute,
            group=cohort.group,
            measure=measure,
            notes=cohort.notes.count,
            patients=cohort.notes.patients,
            **_scores(counts, cohort.notes),
        )
        for cohort in cohorts
        for measure, counts in totals.items()
    ]


def summary_row(
    tally: Tally, scores: Sequence[ScoreRow], notes: Notes, sentences: Sequence[int] | None
) -> SummaryRow:
    system = tally.system
    f1 = {row.measure: row.f1 for row in scores if row.label == ALL}
    threshold = system.threshold if isinstance(system, ScoringAdapter) else None
    is_timed = isinstance(system, LiveAdapter) and tally.seconds
    leak = {}
    if sentences is not None and not tally.lacks_labels:
        counts = tally.total("typed")
        counts[:, TN] = sentences
        leak = rate_columns({"leak": Estimate(_LEAK, notes.sums(counts))})
    return SummaryRow(
        system=system.name,
        notes=notes.count,
        patients=notes.patients,
        typed_f1=f1["typed"],
        span_f1=f1["span"],
        merged_f1=f1["merged"],
        token_f1=f1["token"],
        auroc=math.nan if tally.histogram is None else auroc(tally.histogram),
        threshold=math.nan if threshold is None else threshold,
        notes_per_second=notes.count / tally.seconds if is_timed else math.nan,
        **leak,
    )


def threshold_rows(
    tally: Tally, thresholds: Sequence[float], cohorts: Sequence[Cohort]
) -> Iterator[ThresholdRow]:
    if not tally.by_threshold:
        return
    counts = np.concatenate(tally.by_threshold)
    for index, threshold in enumerate(thresholds):
        for cohort in cohorts:
            patients = cohort.notes.sums(counts[:, index])
            tp, fp, fn, tn = patients.sum(axis=0).astype(int)
            yield ThresholdRow(
                system=tally.system.name,
                threshold=threshold,
                attribute=cohort.attribute,
                group=cohort.group,
                patients=cohort.notes.patients,
                tp=tp,
                fp=fp,
                fn=fn,
                tn=tn,
                patients_exposed=int(np.count_nonzero(patients[:, FN])),
                **rate_columns({rate.name: Estimate(rate, patients) for rate in _AT_THRESHOLD}),
            )


def worst_served(rows: Iterable[Served], min_patients: int) -> Served | None:
    """Find the known group of enough patients that has the lowest recall."""
    eligible = (
        row
        for row in rows
        if row.attribute != ALL and row.group != UNKNOWN
        if row.patients >= min_patients and row.tp + row.fn
    )
    return min(eligible, key=lambda row: (row.recall, row.recall_low), default=None)


def worst_rows(rows: Sequence[ThresholdRow], min_patients: int) -> Iterator[WorstGroupRow]:
    for _, (total, *groups) in groupby(rows, lambda row: row.threshold):
        if worst := worst_served(groups, min_patients):
            yield WorstGroupRow.like(worst, overall_recall=total.recall, overall_fpr=total.fpr)


def sentence_counts(corpus: Corpus, kept: Sequence[bool]) -> tuple[list[int] | None, list[Notice]]:
    """Read the kept notes' numbers of sentences, for the leak score: None unless all have one."""
    try:
        evidence = gather(corpus, "sentences")
    except InputError:
        return None, []
    counts, missing = [], []
    for index, note_id in compress(enumerate(evidence.note_ids), kept):
        stated = [(source, text) for source, of in evidence.stated.items() if (text := of[index])]
        if not stated:
            missing.append(note_id)
        elif number := _WHOLE_NUMBER.fullmatch(stated[0][1]):
            counts.append(int(number[1]))
        else:
            raise InputError(
                f"{evidence.files[stated[0][0]]}: 'sentences' of note {note_id} must be a whole "
                "number, 0 or more"
            )
    if missing:
        return None, [Notice("no_leak_score", notes=len(missing), ids=shortlist(missing, most=5))]
    return counts, []


def _scores(counts: NDArray[np.int64], notes: Notes) -> dict[str, Any]:
    """Give the columns of precision, recall and F1, and of the counts behind them."""
    patients = notes.sums(counts)
    tp, fp, fn, predicted_tp = patients.sum(axis=0).astype(int)
    rates = rate_columns({rate.name: Estimate(rate, patients) for rate in _SCORES})
    if tp != predicted_tp:
        # Some hits carry another label on the other side, so precision and recall count different
        # hits. Combining their bounds errs on the wide side.
        for end in ("", "_low", "_high"):
            rates[f"f1{end}"] = _harmonic_mean(rates[f"precision{end}"], rates[f"recall{end}"])
    return rates | {"tp": tp, "fp": fp, "fn": fn}


def _harmonic_mean(first: float, second: float) -> float:
    if math.isnan(first + second):
        return math.nan
    return 2 * first * second / (first + second) if first + second else 0.0
