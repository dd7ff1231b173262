"""One batch's work, done the same way in whichever process."""

import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from deid_audit.anonymizers import Adapter, recorded_warnings
from deid_audit.core import AuditWarning, Note, Notice, Span, as_notice

# It must be picklable, and return only what `checkpoints` can store.
Work = Callable[[Sequence[Note], Sequence[Adapter]], Any]


@dataclass(frozen=True)
class Finished:
    result: Any = field(repr=False)
    warnings: Sequence[Notice] = ()


def find_spans(notes: Sequence[Note], systems: Sequence[Adapter]) -> list[list[list[Span]]]:
    """For each system, its spans in each note."""
    ids, texts = [note.id for note in notes], [note.text for note in notes]
    return [system.tag(ids, texts) for system in systems]


def run_batch(
    work: Work, notes: Sequence[Note], systems: Sequence[Adapter], seed: int, number: int
) -> Finished:
    with recorded_warnings() as caught, _seeded(seed, number):
        result = work(notes, systems)
    ours = (as_notice(each.message) for each in caught if each.category is AuditWarning)
    return Finished(result, list(dict.fromkeys(ours)))


@contextmanager
def _seeded(seed: int, batch: int) -> Iterator[None]:
    """Make anonymizers that draw from the global generators repeatable, then restore those.

    Each batch has draws of its own, so that it does not matter which process takes it.
    """
    with ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        random.seed(batch << 32 | seed)
        np.random.seed([seed, batch])
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(hash((seed, batch)) % 2**63)
        yield
