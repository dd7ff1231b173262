"""The fold over batches of notes. After it, nothing needs the text."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from numpy.typing import NDArray

from deid_audit.anonymizers import Adapter
from deid_audit.core import Note
from deid_audit.metrics import Counts, GoldTokens
from deid_audit.running import Execution, find_spans


def tally(
    notes: Iterable[Note], systems: Sequence[Adapter], labels: Sequence[str], execution: Execution
) -> dict[str, Counts]:
    work = partial(count_arrays, labels=labels)
    parts = [part for _, part in execution.map(work, notes, systems, settings=["counts", labels])]
    return {
        system.name: Counts.joined([Counts(**part[index]) for part in parts])
        for index, system in enumerate(systems)
    }


def count_arrays(
    batch: Sequence[Note], systems: Sequence[Adapter], labels: Sequence[str]
) -> list[dict[str, NDArray[Any]]]:
    """The fields of each system's `Counts`, as a checkpoint can hold them."""
    return [vars(counts) for counts in count_batch(batch, systems, labels)]


def count_batch(
    batch: Sequence[Note], systems: Sequence[Adapter], labels: Sequence[str]
) -> list[Counts]:
    gold = GoldTokens(batch, labels)
    return [gold.count(found) for found in find_spans(batch, systems)]
