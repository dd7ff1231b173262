"""Count each note's tokens, for the labels that an audit covers. No later step needs the text."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from numpy.typing import NDArray

from deid_audit.anonymizers import Adapter
from deid_audit.core import Corpus, InputError, Note, listing
from deid_audit.metrics import Counts, GoldTokens
from deid_audit.running import Execution, find_spans

MOST_LABELS = 500


def audited_labels(
    corpus: Corpus, only: Sequence[str] = (), ignored: Sequence[str] = ()
) -> list[str]:
    """List the corpus's gold labels, as `--only-labels` or `--ignore-labels` narrows them."""
    labels = sorted(corpus.facts.labels)
    if len(labels) > MOST_LABELS:
        raise InputError(
            f"{corpus.source}: has {len(labels):,} labels, over the limit of {MOST_LABELS}"
        )
    named = (*only, *ignored)
    if absent := [label for label in named if label not in labels]:
        raise InputError(
            f"{corpus.source}: no gold span has the label {listing(absent)}; "
            f"its labels are: {listing(labels, most=40) or 'none'}"
        )
    if only:
        return [label for label in labels if label in only]
    if ignored and len(named) == len(labels):
        raise InputError(f"{corpus.source}: --ignore-labels leaves no label to audit")
    return [label for label in labels if label not in ignored]


def count_notes(
    notes: Iterable[Note], systems: Sequence[Adapter], labels: Sequence[str], execution: Execution
) -> dict[str, Counts]:
    """Run the systems over the notes, and give each one's counts by its name."""
    work = partial(count_arrays, labels=labels)
    parts = [part for _, part in execution.map(work, notes, systems, settings=["counts", labels])]
    return {
        system.name: Counts.joined([Counts(**part[index]) for part in parts])
        for index, system in enumerate(systems)
    }


def count_arrays(
    batch: Sequence[Note], systems: Sequence[Adapter], labels: Sequence[str]
) -> list[dict[str, NDArray[Any]]]:
    """Count one batch, and give each system's `Counts` as a checkpoint can hold them."""
    return [vars(counts) for counts in count_batch(batch, systems, labels)]


def count_batch(
    batch: Sequence[Note], systems: Sequence[Adapter], labels: Sequence[str]
) -> list[Counts]:
    gold = GoldTokens(batch, labels)
    return [gold.count(found) for found in find_spans(batch, systems)]
