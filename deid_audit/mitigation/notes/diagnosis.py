"""Where a group's gap comes from: scarce examples, or the mix of identifiers in its notes."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from deid_audit.defaults import RATIO_MARGIN
from deid_audit.metrics import split_recall_gap
from deid_audit.mitigation.notes.scores import NoteScorer
from deid_audit.mitigation.notes.sets import NoteSet
from deid_audit.results import MIX, NO_GAP, SAME_TYPE, SCARCITY, DiagnosisRow
from deid_audit.training import Arrays

# A group is scarce with under this share of the training notes that the largest has.
_SCARCE_BELOW = 0.5


def diagnosis_rows(
    training: NoteSet, dev: NoteScorer, seeds: Sequence[Arrays]
) -> Iterator[DiagnosisRow]:
    """Split each group's gap in miss rate as an audit's `causes` does, and name the larger part."""
    by_label = np.mean([np.stack((each["label_tp"], each["label_fn"]), 1) for each in seeds], 0)
    sizes = {each.attribute: Counter(each.of_note) for each in training.groupings}
    largest = {
        each.attribute: max((sizes[each.attribute][group] for group in each.groups), default=0)
        for each in training.groupings
    }
    for cohort in dev.cohorts:
        if cohort.reference is None:
            continue
        ours, theirs = (
            notes.sums(by_label.reshape(len(by_label), -1)).reshape(-1, *by_label.shape[1:])
            for notes in (cohort.notes, cohort.reference)
        )
        if not (ours.any() and theirs.any()):
            continue
        missed, reference = (float(side[:, 1].sum() / side.sum()) for side in (ours, theirs))
        mix, same_type = (-part.value for part in split_recall_gap(ours, theirs))
        size = sizes[cohort.attribute][cohort.group]
        if missed <= RATIO_MARGIN[1] * reference:
            cause = NO_GAP
        elif mix > same_type:
            cause = MIX
        else:
            cause = SCARCITY if size < _SCARCE_BELOW * largest[cohort.attribute] else SAME_TYPE
        yield DiagnosisRow(
            attribute=cohort.attribute,
            group=cohort.group,
            training_notes=size,
            patients=cohort.notes.patients,
            miss_rate=missed,
            reference_miss_rate=reference,
            mix_part=mix,
            same_type_part=same_type,
            cause=cause,
        )
