"""Handing batches to workers as they come free, and taking the results back in order."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Protocol

from deid_audit.anonymizers import Adapter
from deid_audit.core import DeidAuditError
from deid_audit.running.batch import Finished
from deid_audit.running.checkpoints import Batch
from deid_audit.running.worker import Job, Task

# For each worker: batches handed out, and batches held while an earlier one is still running.
_HANDED_OUT, _HELD = 2, 8
_SECONDS_BETWEEN_CHECKS = 2


class Workers(Protocol):
    def count(self) -> int: ...

    def submit(self, task: Task) -> Future[Any]: ...

    def outcome(self, task: Task, future: Future[Any]) -> Finished | DeidAuditError: ...

    def close(self) -> None: ...


def start_workers(job: Job, jobs: int, scheduler: object) -> Workers:
    if scheduler is None:
        from deid_audit.running.local import LocalWorkers

        return LocalWorkers(job, jobs)
    from deid_audit.running.cluster import ClusterWorkers

    return ClusterWorkers(job, scheduler)


def results_in_order(
    planned: Iterator[Batch], systems: Sequence[Adapter], workers: Workers
) -> Iterator[tuple[Batch, Finished]]:
    """Run the batches on the workers, and yield them in order.

    An error waits for its turn too, so it is the one that a single process would raise.
    """
    held: deque[Batch] = deque()
    running: dict[Future[Any], tuple[Batch, Task]] = {}
    errors: dict[Batch, DeidAuditError] = {}
    while True:
        count = workers.count()
        while not errors and len(running) < _HANDED_OUT * count and len(held) < _HELD * count:
            if (batch := next(planned, None)) is None:
                break
            held.append(batch)
            if batch.finished is None:
                task = Task(batch.number, batch.notes, systems)
                running[workers.submit(task)] = batch, task
        if not held:
            return
        if held[0].finished is None:
            wait(running, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED)
        for future in [each for each in running if each.done()]:
            batch, task = running.pop(future)
            if isinstance(outcome := workers.outcome(task, future), Finished):
                batch.keep(outcome)
            else:
                errors[batch] = outcome
        while held and (finished := held[0].finished):
            yield held.popleft(), finished
        if held and held[0] in errors:
            raise errors[held[0]]
