"""Match each note's spans and tokens to the gold ones. No later step needs the text."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from deid_audit.anonymizers import Adapter, Scored, ScoringAdapter
from deid_audit.benchmarking.labels import Labels
from deid_audit.core import NO_LABEL, AnonymizerError, Note, Span
from deid_audit.metrics import BINS, MATCHERS, Floats, ScoredTokens, histogram
from deid_audit.running import Execution

TOKEN = "token"
MEASURES = (*MATCHERS, TOKEN)

# One system's counts on one batch, as a checkpoint can hold them.
_Part = dict[str, Any]


@dataclass
class Tally:
    """One system's counts so far. The lists have one entry a batch, with one row a note."""

    system: Adapter
    # Where the corpus, or the label map, makes a span without a label a right answer.
    is_typed_without_labels: bool
    seconds: float = 0.0
    labels_seen: Counter[str] = field(default_factory=Counter)
    # Four columns a label. Sparse, since a note holds few of the labels.
    by_measure: dict[str, list[csr_array]] = field(
        default_factory=lambda: {measure: [] for measure in MEASURES}
    )
    # These two stay empty for a system without probabilities.
    by_threshold: list[NDArray[np.int32]] = field(default_factory=list)
    histogram: NDArray[np.intp] | None = None

    def add(self, part: _Part) -> None:
        self.seconds += part["seconds"]
        self.labels_seen.update(dict(part["labels_seen"]))
        for measure, cells in part["by_measure"].items():
            self.by_measure[measure].append(csr_array(cells))
        if "by_threshold" in part:
            self.by_threshold.append(part["by_threshold"])
            if self.histogram is None:
                self.histogram = np.zeros((2, BINS), dtype=np.intp)
            filled, tokens = part["filled_bins"]
            self.histogram.flat[filled] += tokens

    @property
    def lacks_labels(self) -> bool:
        return self.labels_seen.keys() == {NO_LABEL} and not self.is_typed_without_labels

    def by_label(self, measure: str) -> Iterable[NDArray[np.int64]]:
        """For each label in turn, notes × (TP, FP, FN, PREDICTED_TP)."""
        counts = vstack(self.by_measure[measure], format="csc")
        if measure == "typed" and self.lacks_labels:
            # With no counts, its scores come out undefined and not as zero.
            counts = counts * 0
        return (counts[:, first : first + 4].toarray() for first in range(0, counts.shape[1], 4))

    def total(self, measure: str) -> NDArray[np.int64]:
        return np.asarray(sum(self.by_label(measure)))


def score_notes(
    notes: Iterable[Note],
    systems: Sequence[Adapter],
    labels: Labels,
    thresholds: Sequence[float],
    execution: Execution,
) -> list[Tally]:
    """Run the systems over the notes, and give each one's counts."""
    tallies = [Tally(system, not labels.is_foreign(NO_LABEL)) for system in systems]
    work = partial(_score_batch, labels=labels, thresholds=thresholds)
    deciding = ["scores", labels.names, labels.label_map, thresholds]
    for _, parts in execution.map(work, notes, systems, settings=deciding):
        for tally, part in zip(tallies, parts, strict=True):
            tally.add(part)
    return tallies


def _score_batch(
    originals: Sequence[Note],
    systems: Sequence[Adapter],
    labels: Labels,
    thresholds: Sequence[float],
) -> list[_Part]:
    batch = [replace(note, spans=labels.mapped(note.spans)) for note in originals]
    tokens = ScoredTokens(batch, labels.names)
    ids, texts = [note.id for note in batch], [note.text for note in batch]
    parts = []
    for system in systems:
        started = time.perf_counter()
        scored = system.score(ids, texts) if isinstance(system, ScoringAdapter) else None
        found = system.tag(ids, texts) if scored is None else [each.spans for each in scored]
        part: _Part = {
            "seconds": time.perf_counter() - started,
            "labels_seen": list(labels.seen(span for spans in found for span in spans).items()),
            "by_measure": _by_measure(batch, tokens, list(map(labels.mapped, found)), labels),
        }
        if scored is not None:
            probabilities = _probabilities(system, batch, tokens, scored)
            part["by_threshold"] = tokens.by_threshold(probabilities, thresholds)
            bins = histogram(probabilities, tokens.sensitive)
            part["filled_bins"] = np.flatnonzero(bins), bins[bins > 0]
        parts.append(part)
    return parts


def _by_measure(
    batch: Sequence[Note], tokens: ScoredTokens, found: Sequence[Sequence[Span]], labels: Labels
) -> dict[str, NDArray[np.int64]]:
    hidden = [labels.pooled(span for span in spans if span.start < span.end) for spans in found]
    counts = {TOKEN: tokens.by_label(hidden)}
    for measure, match in MATCHERS.items():
        counts[measure] = np.zeros_like(counts[TOKEN])
        for row, (note, spans) in enumerate(zip(batch, found, strict=True)):
            outcomes = Counter(match(note.text, set(note.spans), set(spans)))
            for (outcome, label), times in outcomes.items():
                counts[measure][row, labels.code(label), outcome] += times
    return {measure: cells.reshape(len(batch), -1) for measure, cells in counts.items()}


def _probabilities(
    system: Adapter, batch: Sequence[Note], tokens: ScoredTokens, scored: Sequence[Scored]
) -> Floats:
    for note, size, each in zip(batch, tokens.per_note(), scored, strict=True):
        values = each.probabilities
        if values.shape != (size,) or not np.all((values >= 0) & (values <= 1)):
            raise AnonymizerError(
                f"anonymizer '{system.name}' failed on note {note.id}: it did not give each "
                "token a probability from 0 to 1"
            )
    return np.concatenate([each.probabilities for each in scored], dtype=np.float64)
