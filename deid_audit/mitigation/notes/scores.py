"""A tagger's counts note by note, and the rows that follow from several seeds of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import compress

import numpy as np

from deid_audit.anonymizers import Adapter, ScoringAdapter
from deid_audit.auditing import Cohort, Notes, make_cohorts, patient_numbers
from deid_audit.core import UNKNOWN, Note, batches
from deid_audit.groups import Grouping
from deid_audit.metrics import (
    COUNT_NAMES,
    FN,
    RATES,
    Counts,
    Estimate,
    GoldTokens,
    Replicated,
    compare_replicated,
    match_typed,
)
from deid_audit.mitigation.task import Difference, Row
from deid_audit.training import Arrays

_BATCH_SIZE = 64
# Each rate, and the counts that it is taken of: tokens, or spans with their labels.
_MEASURES = {name: (rate, "tokens") for name, rate in RATES.items()} | {
    "typed_f1": (RATES["f1"], "typed")
}
_COMPARED = ("recall", "miss_rate", "precision", "f1", "typed_f1")


class NoteScorer:
    """The `Scorer` of dev or test notes."""

    def __init__(
        self, notes: Sequence[Note], groupings: Sequence[Grouping], folds: Sequence[int]
    ) -> None:
        self.notes, self.folds = notes, np.array(folds)
        self.labels = sorted({span.label for note in notes for span in note.spans})
        self.cohorts = make_cohorts(groupings, patient_numbers(note.patient_id for note in notes))

    def notes_of(self, fold: int) -> list[Note]:
        return list(compress(self.notes, self.folds == fold))

    def count(self, tagger: Adapter, fold: int = 0) -> Arrays:
        """Count a fold's notes, and keep the spans and any probabilities for other thresholds."""
        parts, typed, found, probabilities = [], [], [], []
        for batch in batches(self.notes_of(fold), _BATCH_SIZE):
            given = [note.id for note in batch], [note.text for note in batch]
            if isinstance(tagger, ScoringAdapter):
                scored = tagger.score(*given)
                found += [each.spans for each in scored]
                probabilities += [each.probabilities for each in scored]
            else:
                found += tagger.tag(*given)
            parts.append(GoldTokens(batch, self.labels).count(found[-len(batch) :]))
            for note, spans in zip(batch, found[-len(batch) :], strict=True):
                matches = match_typed(note.text, set(note.spans), set(spans))
                tally = Counter(outcome for outcome, _ in matches)
                typed.append([tally[outcome] for outcome in range(FN + 1)] + [0])
        bounds = [(span.start, span.end) for spans in found for span in spans]
        return asdict(Counts.joined(parts)) | {
            "typed": np.array(typed),
            "spans": np.array(bounds, np.intp).reshape(-1, 2),
            "spans_per_note": np.array([len(spans) for spans in found]),
            **({"probabilities": np.concatenate(probabilities)} if probabilities else {}),
        }

    def scores(self, outcomes: Arrays) -> Iterator[Row]:
        for cohort in self.cohorts:
            notes = outcomes["tokens"][cohort.notes.chosen]
            patients = {key: cohort.notes.matrix(outcomes[key]) for key in ("tokens", "typed")}
            yield {
                "attribute": cohort.attribute,
                "group": cohort.group,
                "notes": cohort.notes.count,
                "patients": cohort.notes.patients,
                **dict(zip(COUNT_NAMES, notes.sum(axis=0), strict=True)),
                "notes_exposed": np.count_nonzero(notes[:, FN]),
                "patients_exposed": np.count_nonzero(patients["tokens"][:, FN]),
                **{
                    name: Estimate(rate, patients[key]).value
                    for name, (rate, key) in _MEASURES.items()
                },
            }

    def means(self, seeds: Sequence[Arrays]) -> Iterator[Row]:
        for cohort in self.cohorts:
            for name in _COMPARED:
                rate = replicated(name, cohort.notes, seeds)
                low, high = rate.interval
                yield {
                    "attribute": cohort.attribute,
                    "group": cohort.group,
                    "rate": name,
                    "value": rate.mean.value,
                    "low": low,
                    "high": high,
                }

    def changes(self, ours: Sequence[Arrays], theirs: Sequence[Arrays]) -> Iterator[Difference]:
        for cohort in self.cohorts:
            for name in _COMPARED if cohort.group != UNKNOWN else ():
                sides = (replicated(name, cohort.notes, seeds) for seeds in (ours, theirs))
                yield difference(cohort, name, *sides)

    def disparities(self, seeds: Sequence[Arrays]) -> Iterator[Difference]:
        for cohort in self.cohorts:
            if cohort.reference is not None:
                sides = (
                    replicated("miss_rate", notes, seeds)
                    for notes in (cohort.notes, cohort.reference)
                )
                yield replace(difference(cohort, "miss_rate", *sides), pair=cohort.pair)

    def misses(self, seeds: Sequence[Arrays]) -> Iterator[Row]:
        tokens = seeds[0]["label_tp"] + seeds[0]["label_fn"]
        missed = np.mean([counts["label_fn"] for counts in seeds], axis=0)
        for cohort in self.cohorts:
            heading = {"attribute": cohort.attribute, "group": cohort.group}
            sums = (each[cohort.notes.chosen].sum(axis=0) for each in (tokens, missed))
            for label, total, lost in zip(self.labels, *sums, strict=True):
                if total:
                    yield heading | {"label": label, "tokens": total, "missed": lost}


def replicated(name: str, notes: Notes, seeds: Sequence[Arrays]) -> Replicated:
    rate, key = _MEASURES[name]
    return Replicated(rate, np.stack([notes.matrix(counts[key]) for counts in seeds]))


def difference(cohort: Cohort, rate: str, ours: Replicated, theirs: Replicated) -> Difference:
    values = ours.mean.value, theirs.mean.value
    # A patient with no sensitive token tells nothing about recall.
    patients = min(ours.mean.size, theirs.mean.size)
    comparison = compare_replicated(ours, theirs)
    return Difference(cohort.attribute, cohort.group, rate, *values, comparison, patients)
