"""`--scheduler ADDRESS`: the workers of a Dask cluster."""

import logging
import random
import sys
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from importlib.util import module_from_spec
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from distributed import Client, KilledWorker

from deid_audit.core import DeidAuditError, InputError, Notice, warn
from deid_audit.running.batch import Finished
from deid_audit.running.worker import Job, Task, forget, killed_by, run_task

_SECONDS_BEFORE_WARNING = 20


class ClusterWorkers:
    """A Dask cluster's workers. Dask gives the batches of one that dies to the others."""

    def __init__(self, job: Job, scheduler: Any) -> None:
        self._is_ours = isinstance(scheduler, str)
        self._client: Any = _connected(scheduler) if self._is_ours else scheduler
        self._address = self._client.scheduler.address
        warn(exposure_warnings(self._address))
        self._token = job.token
        # One copy a worker. Unlike scattered data, it can be made again if its holders die.
        self._job = self._client.submit(_unchanged, job, pure=False)
        self._executor = self._client.get_executor(pure=False)
        self._empty_since: float | None = time.monotonic()

    def count(self) -> int:
        try:
            workers = len(self._client.nthreads())
        except Exception:
            raise self._lost() from None
        if workers:
            self._empty_since = time.monotonic()
        elif self._empty_since and time.monotonic() - self._empty_since > _SECONDS_BEFORE_WARNING:
            warn([Notice("no_workers", address=self._address)])
            self._empty_since = None
        return max(workers, 1)

    def submit(self, task: Task) -> Future[Any]:
        try:
            future: Future[Any] = self._executor.submit(_run, self._job, task)
        except Exception:
            raise self._lost() from None
        return future

    def outcome(self, task: Task, future: Future[Any]) -> Finished | DeidAuditError:
        if future.cancelled():
            return self._lost()
        if isinstance(error := future.exception(), KilledWorker):
            return killed_by(task)
        if error:
            return InputError(
                f"--scheduler {self._address}: could not run a batch ({type(error).__name__}); "
                "the scheduler and every worker need this machine's Python and deid-audit"
            )
        outcome: Finished | DeidAuditError = future.result()
        return outcome

    def close(self) -> None:
        # The scheduler may be gone, and that must not hide the error or lose the result.
        with suppress(Exception):
            if self._client.status == "running":
                self._executor.shutdown(wait=False)
                self._job.release()
                self._client.run(forget, self._token, on_error="ignore", callback_timeout=5)
        if self._is_ours:
            # Closing a client that is trying to reconnect logs a page of tracebacks.
            log = logging.getLogger("distributed.client")
            was_disabled, log.disabled = log.disabled, True
            try:
                self._client.close()
            finally:
                log.disabled = was_disabled

    def _lost(self) -> InputError:
        return InputError(f"--scheduler {self._address}: the connection was lost")


def exposure_warnings(address: str) -> list[Notice]:
    parts = urlsplit(address)
    if parts.scheme in ("tls", "wss", "inproc") or parts.hostname == "localhost":
        return []
    with suppress(ValueError):
        if ip_address(parts.hostname or "").is_loopback:
            return []
    return [Notice("unencrypted_cluster", address=address)]


def _connected(address: str) -> Any:
    try:
        return Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except Exception as error:
        reason = next(iter(str(error).splitlines()), type(error).__name__)
        raise InputError(f"--scheduler {address}: cannot connect ({reason})") from None


def _unchanged(job: Job) -> Job:
    return job


def _run(job: Job, task: Task) -> Finished | DeidAuditError:
    _give_dask_its_own_generator()
    return run_task(job, task)


@cache
def _give_dask_its_own_generator() -> None:
    """Keep a worker's network thread from drawing on `random`, which it does to retry or compress.

    In the middle of a batch, that would shift an anonymizer's seeded draws.
    """
    spec: Any = random.__spec__
    own = module_from_spec(spec)
    spec.loader.exec_module(own)
    swaps = {id(random): own} | {id(vars(random)[name]): vars(own)[name] for name in random.__all__}
    for name, module in list(sys.modules.items()):
        if name.startswith(("dask.", "distributed.", "tornado.")):
            for key, value in list(vars(module).items()):
                if id(value) in swaps:
                    setattr(module, key, swaps[id(value)])
