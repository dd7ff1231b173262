"""`--jobs N`: worker processes on this machine."""

import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, Future
from typing import Any

import loky

from deid_audit.core import DeidAuditError
from deid_audit.running.batch import Finished
from deid_audit.running.worker import Job, Task, killed_by, run_task

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_TRIES_ALONE = 2

_job: Job


class LocalWorkers:
    """A pool of loky's workers, which unlike the standard library's do not rerun the script."""

    def __init__(self, job: Job, count: int) -> None:
        self._job, self._count = job, count
        self._executor = self._started()

    def count(self) -> int:
        return self._count

    def submit(self, task: Task) -> Future[Any]:
        try:
            future: Future[Any] = self._executor.submit(_run, task)
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        return future

    def outcome(self, task: Task, future: Future[Any]) -> Finished | DeidAuditError:
        """A task's result. One death fails every running batch, so each is tried again alone."""
        for _ in range(_TRIES_ALONE):
            if not isinstance(future.exception(), BrokenExecutor):
                break
            future = self.submit(task)
            if isinstance(future.exception(), BrokenExecutor):
                self.close()
                self._executor = self._started()
                future = self.submit(task)
        if isinstance(future.exception(), BrokenExecutor):
            return killed_by(task)
        outcome: Finished | DeidAuditError = future.result()
        return outcome

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def _started(self) -> Any:
        return process_pool(self._count, self._job)


def process_pool(count: int, job: Job | None = None) -> Any:
    """Start workers that share the cores between them, and end when this process does."""
    threads = str(max(loky.cpu_count() // count, 1))
    limits = {name: os.environ.get(name, threads) for name in _THREAD_LIMITS}
    return loky.ProcessPoolExecutor(
        count, initializer=_begin, initargs=(job, os.getpid()), env=limits
    )


def _begin(job: Job | None, parent: int) -> None:
    global _job
    if job:
        _job = job
    # Ctrl-C reaches the whole process group, and the parent stops its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _run(task: Task) -> Finished | DeidAuditError:
    return run_task(_job, task)
