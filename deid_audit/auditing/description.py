"""What a corpus holds for each group, before any anonymizer is run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deid_audit.auditing.cohorts import Cohort, make_cohorts, patient_numbers
from deid_audit.auditing.counting import audited_labels
from deid_audit.core import Corpus, InputError, Note, batches, warn
from deid_audit.groups import AGE, SEX, GroupSettings, Provenance, assign_groups, gather
from deid_audit.metrics import FN, TN, Counts, Estimate, GoldTokens, Rate
from deid_audit.running import BATCH_SIZE

# With nothing hidden, the sensitive tokens are the FN and all others the TN.
_DENSITY = Rate("density", (FN,), (TN,))


@dataclass(frozen=True)
class GroupContent:
    attribute: str
    group: str
    notes: int
    patients: int
    tokens: int
    sensitive_tokens: int
    # The share of the tokens that are sensitive.
    density: Estimate
    spans_by_label: dict[str, int]


@dataclass(frozen=True)
class Description:
    # The whole corpus comes first.
    groups: list[GroupContent]
    provenance: list[Provenance]


def describe(corpus: Corpus, by: Sequence[str], age_bands: str, sex_m: str | None) -> Description:
    """Count what each group holds: without `by`, those of sex and age, where they are known."""
    by = by or [name for name in (SEX, AGE) if _has_attribute(corpus, name)]
    settings = GroupSettings.checked(by=by, age_bands=age_bands, sex_m=sex_m)
    labels = audited_labels(corpus)
    assignment = assign_groups(corpus, settings.by, settings.bands, settings.sex_m)
    warn(assignment.warnings)
    parts = batches(corpus, BATCH_SIZE)
    counts = Counts.joined([GoldTokens(part, labels).count([()] * len(part)) for part in parts])
    spans = np.array([_spans_by_label(note, labels) for note in corpus], dtype=np.int32)
    cohorts = make_cohorts(assignment.groupings, patient_numbers(corpus.facts.patient_ids))
    return Description(
        [_content(cohort, counts, spans, labels) for cohort in cohorts], assignment.provenance
    )


def _has_attribute(corpus: Corpus, name: str) -> bool:
    try:
        gather(corpus, name)
    except InputError:
        return False
    return True


def _spans_by_label(note: Note, labels: Sequence[str]) -> list[int]:
    distinct = [span.label for span in set(note.spans)]
    return [distinct.count(label) for label in labels]


def _content(
    cohort: Cohort, counts: Counts, spans: NDArray[np.int32], labels: Sequence[str]
) -> GroupContent:
    notes = cohort.notes
    totals = counts.tokens[notes.chosen].sum(axis=0)
    return GroupContent(
        cohort.attribute,
        cohort.group,
        notes.count,
        notes.patients,
        tokens=int(totals.sum()),
        sensitive_tokens=int(totals[FN]),
        density=Estimate(_DENSITY, notes.matrix(counts.tokens)),
        spans_by_label=dict(zip(labels, spans[notes.chosen].sum(axis=0).tolist(), strict=True)),
    )
