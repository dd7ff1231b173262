"""A time limit on code that runs in this process."""

import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager
from contextvars import copy_context
from typing import TypeVar

Output = TypeVar("Output")

# Timers overflow somewhere past this, which is over a year.
_LONGEST = 40_000_000.0
_SECONDS_BETWEEN_ALARMS = 0.1


class OutOfTime(BaseException):
    """The limit has passed. No `Exception`, so that an anonymizer's retry loop lets it through."""


def call_with_timeout(
    seconds: float | None, work: Callable[[], Output], guard: AbstractContextManager[None]
) -> Output:
    """The result of `work`, or `OutOfTime`. `guard` also covers work that was abandoned."""
    if seconds is None or seconds > _LONGEST:
        with guard:
            return work()
    if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
        with guard:
            return _interrupted_after(seconds, work)
    return _abandoned_after(seconds, work, guard)


def _interrupted_after(seconds: float, work: Callable[[], Output]) -> Output:
    """Stop `work` by a signal, which also reaches a regular expression that holds every thread."""
    is_running, is_late = True, False

    def interrupt(*_: object) -> None:
        nonlocal is_late
        if is_running:
            is_late = True
            raise OutOfTime

    started = time.monotonic()
    handler = signal.signal(signal.SIGALRM, interrupt)
    delay, interval = signal.setitimer(signal.ITIMER_REAL, seconds, _SECONDS_BETWEEN_ALARMS)
    try:
        output = work()
    finally:
        is_running = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
        if delay:
            left = max(delay - (time.monotonic() - started), 1e-6)
            signal.setitimer(signal.ITIMER_REAL, left, interval)
    # It caught the interruption, and what it returned then would pass for "nothing found".
    if is_late:
        raise OutOfTime
    return output


def _abandoned_after(
    seconds: float, work: Callable[[], Output], guard: AbstractContextManager[None]
) -> Output:
    """Run `work` in a thread, and leave it if it is late: only the main thread gets signals."""
    future: Future[Output] = Future()

    def run() -> None:
        try:
            with guard:
                output = work()
            future.set_result(output)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    if not wait([future], min(seconds, threading.TIMEOUT_MAX)).done:
        raise OutOfTime
    return future.result()
