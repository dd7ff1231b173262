"""Mapping work over batches of notes, with the same results wherever it runs."""

import gc
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing, contextmanager
from importlib.metadata import version
from itertools import chain, tee
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from deid_audit.anonymizers import Adapter, CommandAnonymizer, LiveAdapter
from deid_audit.core import (
    DeidAuditError,
    InputError,
    Note,
    Notice,
    batches,
    require_extra,
    warn,
    warn_once,
)
from deid_audit.running.batch import Finished, Work, run_batch
from deid_audit.running.checkpoints import Batch, Checkpoints
from deid_audit.running.local import LocalWorkers
from deid_audit.running.recipes import identity
from deid_audit.running.worker import Job, Task

if TYPE_CHECKING:
    from distributed import Client

Scheduler: TypeAlias = "str | Client | None"
Resume = str | PathLike[str] | Checkpoints | None
Progress = Callable[[int], None] | None

BATCH_SIZE = 64
MOST_JOBS = 1024
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

# For each worker: batches handed out, and batches held while an earlier one is still running.
_HANDED_OUT, _HELD = 2, 8
_SECONDS_BETWEEN_CHECKS = 2


class Execution:
    """Where work runs, and whether it can be resumed. The arguments are those of `audit`."""

    def __init__(
        self,
        *,
        jobs: int = 1,
        scheduler: Scheduler = None,
        resume: Resume = None,
        seed: int = 0,
        progress: Progress = None,
    ) -> None:
        if not isinstance(jobs, Integral) or not 1 <= jobs <= MOST_JOBS:
            raise InputError(f"--jobs {jobs}: expected a whole number from 1 to {MOST_JOBS:,}")
        if scheduler is not None:
            _check_scheduler(scheduler, jobs)
        if not isinstance(resume, str | PathLike | Checkpoints | None):
            raise InputError("resume: give the folder in which to keep finished batches")
        self._jobs: int = int(jobs)
        self._scheduler: Scheduler = scheduler
        self._seed: int = seed
        self._progress: Callable[[int], None] = progress or (lambda _: None)
        # What the anonymizers' work warned of, each once, for the result to keep.
        self.warnings: list[Notice] = []
        # A caller that brings its own checkpoints removes them once its results are written.
        self._removes: bool = not isinstance(resume, Checkpoints)
        self._checkpoints: Checkpoints | None = (
            Checkpoints(Path(resume)) if isinstance(resume, str | PathLike) else resume
        )

    def map(
        self, work: Work, notes: Iterable[Note], systems: Sequence[Adapter], *, settings: object
    ) -> Iterator[tuple[list[Note], Any]]:
        """Each batch of `notes` with `work(batch, systems)`, in order. Only a few are held.

        `settings` names the work and all else that decides its result, in JSON's types.
        """
        is_tagging = any(isinstance(system, LiveAdapter) for system in systems)
        checkpoints = self._checkpoints if is_tagging else None
        models = [identity(system) for system in systems] if checkpoints else []
        run = [version("deid-audit"), settings, self._seed, models]
        planned = (
            Batch(number, part, checkpoints, run)
            for number, part in enumerate(batches(notes, BATCH_SIZE))
        )
        with _fewer_collections(), closing(self._finished(work, planned, systems)) as done:
            for batch, finished in done:
                warn_once(finished.warnings, self.warnings)
                self._progress(len(batch.notes))
                yield batch.notes, finished.result
        if checkpoints:
            warn(checkpoints.unused_warnings())
            if self._removes:
                checkpoints.remove()

    def _finished(
        self, work: Work, planned: Iterator[Batch], systems: Sequence[Adapter]
    ) -> Generator[tuple[Batch, Finished]]:
        if self._jobs == 1 and self._scheduler is None:
            yield from self._here(work, planned, systems)
            return
        job = Job(work, systems, self._seed)
        with closing(_start_workers(job, self._jobs, self._scheduler)) as workers:
            yield from _results_in_order(planned, systems, workers)

    def _here(
        self, work: Work, planned: Iterator[Batch], systems: Sequence[Adapter]
    ) -> Iterator[tuple[Batch, Finished]]:
        # What a stopped run finished passes first, or a program's look ahead would hold it all.
        for first in planned:
            if first.finished is None:
                planned = chain([first], planned)
                break
            yield first, first.finished
        with ExitStack() as programs:
            for system in systems:
                if isinstance(system, CommandAnonymizer):
                    planned, ahead = tee(planned)
                    notes = (note for each in ahead if not each.finished for note in each.notes)
                    programs.enter_context(system.reading_ahead((n.id, n.text) for n in notes))
            for batch in planned:
                if (finished := batch.finished) is None:
                    finished = run_batch(work, batch.notes, systems, self._seed, batch.number)
                    batch.keep(finished)
                yield batch, finished


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """Collect garbage less often: a batch's spans would set off full collections too often."""
    youngest, *older = gc.get_threshold()
    gc.set_threshold(youngest and max(youngest, _OBJECTS_BETWEEN_COLLECTIONS), *older)
    try:
        yield
    finally:
        gc.set_threshold(youngest, *older)


def _check_scheduler(scheduler: object, jobs: int) -> None:
    require_extra("dask", "--scheduler")
    if jobs > 1:
        raise InputError("give --jobs or --scheduler, not both")
    if not (scheduler.strip() if isinstance(scheduler, str) else hasattr(scheduler, "submit")):
        raise InputError("--scheduler: expected an address such as tls://HOST:8786")


class _Workers(Protocol):
    def count(self) -> int: ...

    def submit(self, task: Task) -> Future[Any]: ...

    def outcome(self, task: Task, future: Future[Any]) -> Finished | DeidAuditError: ...

    def close(self) -> None: ...


def _start_workers(job: Job, jobs: int, scheduler: object) -> _Workers:
    if scheduler is None:
        return LocalWorkers(job, jobs)
    from deid_audit.running.cluster import ClusterWorkers

    return ClusterWorkers(job, scheduler)


def _results_in_order(
    planned: Iterator[Batch], systems: Sequence[Adapter], workers: _Workers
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
