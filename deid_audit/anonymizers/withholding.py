"""Keeping what an anonymizer warns of, prints or logs out of a run's output: it may quote a note.

Warning hooks, streams and logging serve a whole process. So calls that overlap share one set of
patches, the last of them undoes those, and each patch asks whose thread it is running in.
"""

import ctypes
import io
import logging
import os
import sys
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import Context, ContextVar
from functools import cache, partial
from typing import Any, BinaryIO, TypeVar
from warnings import WarningMessage

from deid_audit.core import AuditWarning

_OUTPUT_MARK = "output"
_C_STDOUT = {"linux": "stdout", "darwin": "__stdoutp"}

# Where each standard descriptor led, while it leads nowhere.
_diverted: dict[int | None, BinaryIO] = {}

_WARNINGS_MARK = "warnings"

# What each call in progress has caught, the latest call last.
_open: dict[object, list[WarningMessage]] = {}

Value = TypeVar("Value")

# Reentrant, since a signal's handler may print while its thread holds this.
_lock = threading.RLock()

_users: Counter[Hashable] = Counter()
_undo: dict[Hashable, ExitStack] = {}

_marks: ContextVar[dict[str, Any]] = ContextVar("marks")


@contextmanager
def output_withheld() -> Iterator[None]:
    """Discard this call's log records and what it writes to standard output and error.

    Native code and child processes write to the descriptors, so those lead nowhere meanwhile.
    Other threads reach the true ones through Python's streams.
    """
    with ExitStack() as stack:
        stack.enter_context(_patched(logging.Logger, "callHandlers", _unless_withheld))
        for stream in _streams():
            stack.enter_context(_shared(id(stream), _filtered(stream)))
        stack.enter_context(_shared("descriptors", _descriptors_diverted()))
        stack.enter_context(_marked(_OUTPUT_MARK, True))
        # A stream that the call itself has put in place may still hold its text.
        known = _streams()
        stack.callback(lambda: _flush([each for each in _streams() if each not in known]))
        yield


def _streams() -> list[Any]:
    streams = []
    for stream in (sys.__stdout__, sys.__stderr__, sys.stdout, sys.stderr):
        # One that was detached from its buffer raises.
        with suppress(ValueError):
            if hasattr(stream, "__dict__") and not getattr(stream, "closed", False):
                streams.append(stream)
    return streams


def _unless_withheld(handle: Callable[..., None]) -> Callable[..., None]:
    return lambda *arguments: None if _mark(_OUTPUT_MARK) else handle(*arguments)


@contextmanager
def _filtered(stream: Any) -> Iterator[None]:
    """Patch the stream itself, since handlers and progress bars already hold it."""
    with ExitStack() as stack:
        descriptor = None
        if isinstance(stream, io.TextIOWrapper):
            # Text that waited in the wrapper could no longer be told by its thread.
            stack.callback(_write_through, stream, stream.write_through)
            _write_through(stream, True)
            stream = stream.buffer
            with suppress(OSError):
                descriptor = stream.fileno()
            is_terminal = stream.isatty()
            stack.enter_context(_patched(stream, "isatty", lambda _: lambda: is_terminal))
        stack.enter_context(_patched(stream, "write", lambda own: partial(_write, own, descriptor)))
        yield


def _write_through(stream: Any, wanted: bool) -> None:
    with suppress(OSError, ValueError):
        stream.reconfigure(write_through=wanted)


def _write(own: Callable[[Any], int], descriptor: int | None, data: Any) -> int:
    if _mark(_OUTPUT_MARK):
        return len(data)
    if descriptor not in (1, 2):
        return own(data)
    with _lock:
        if (true := _diverted.get(descriptor)) is None:
            return own(data)
        written = true.write(data)
        true.flush()
        return written


@contextmanager
def _descriptors_diverted() -> Iterator[None]:
    _flush_buffers()
    with ExitStack() as stack:
        nowhere = stack.enter_context(open(os.devnull, "wb"))  # noqa: PTH123
        for descriptor in (1, 2):
            # It may be closed, as in a service.
            with suppress(OSError):
                true = os.fdopen(os.dup(descriptor), "wb")
                stack.callback(_restore, descriptor, true)
                _diverted[descriptor] = true
                os.dup2(nowhere.fileno(), descriptor)
        stack.callback(_flush_buffers)
        yield


def _restore(descriptor: int, true: BinaryIO) -> None:
    os.dup2(true.fileno(), descriptor)
    del _diverted[descriptor]
    # Whoever wrote to a closed pipe has had the error.
    with suppress(OSError):
        true.close()


def _flush_buffers() -> None:
    """Empty Python's and C's buffers into the descriptors that their text was meant for."""
    _flush([stream for stream in _streams() if isinstance(stream, io.TextIOWrapper)])
    if name := _C_STDOUT.get(sys.platform):
        _libc().fflush(ctypes.c_void_p.in_dll(_libc(), name))


def _flush(streams: Sequence[Any]) -> None:
    for stream in streams:
        with suppress(OSError, ValueError):
            stream.flush()


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)


@contextmanager
def recorded_warnings() -> Iterator[list[WarningMessage]]:
    """Collect the warnings of this call in place of showing them, and then restore the filters.

    `warnings.catch_warnings` is not safe across threads.
    """
    call, filters = object(), warnings.filters
    caught: list[WarningMessage] = []
    with (
        # Unlike `showwarning`, this hook is not reset by another thread's `catch_warnings`.
        _patched(warnings, "_showwarnmsg", _recording),
        # The first call to begin saw the process's own filters, and need not be the last to end.
        _shared(id(filters), _restored(filters)),
        _marked(_WARNINGS_MARK, call),
    ):
        warnings.simplefilter("always", AuditWarning)
        _open[call] = caught
        try:
            with _restored(filters):
                yield caught
        finally:
            del _open[call]


@contextmanager
def _restored(filters: Any) -> Iterator[None]:
    """Restore the filters in place, as another thread may swap the list and swap it back."""
    before = list(filters)
    try:
        yield
    finally:
        filters[:] = before


def _recording(show: Callable[[WarningMessage], None]) -> Callable[[WarningMessage], None]:
    def record(warning: WarningMessage) -> None:
        calls = _open.copy()
        is_main = threading.current_thread() is threading.main_thread()
        if (caught := calls.get(_mark(_WARNINGS_MARK))) is not None:
            caught.append(warning)
        elif calls and not is_main and warning.category is not AuditWarning:
            # The thread may be one that an anonymizer started before this call.
            calls.popitem()[1].append(warning)
        else:
            show(warning)

    return record


@contextmanager
def _shared(key: Hashable, change: AbstractContextManager[object]) -> Iterator[None]:
    """Enter `change` unless another user of `key` has. The last user to leave exits it."""
    with _lock:
        if key not in _undo:
            undo = ExitStack()
            undo.enter_context(change)
            _undo[key] = undo
        _users[key] += 1
    try:
        yield
    finally:
        with _lock:
            _users[key] -= 1
            if not _users[key]:
                del _users[key]
                _undo.pop(key).close()


def _patched(owner: object, name: str, wrap: Callable[[Any], Any]) -> AbstractContextManager[None]:
    """Replace an attribute with `wrap(attribute)` for as long as any call needs that."""
    return _shared((id(owner), name), _replaced(owner, name, wrap))


@contextmanager
def _replaced(owner: object, name: str, wrap: Callable[[Any], Any]) -> Iterator[None]:
    original, is_own = getattr(owner, name), name in vars(owner)
    setattr(owner, name, wrap(original))
    try:
        yield
    finally:
        if is_own:
            setattr(owner, name, original)
        else:
            delattr(owner, name)


def _mark(name: str) -> Any:
    """The value that `_marked` gave this thread, or None."""
    return _marks.get({}).get(name)


@contextmanager
def _marked(name: str, value: object) -> Iterator[None]:
    """Mark this thread, the threads that it starts and the work that it hands to a pool."""
    with (
        _patched(threading.Thread, "start", _marking_start),
        _patched(ThreadPoolExecutor, "submit", _marking_submit),
    ):
        token = _marks.set(_marks.get({}) | {name: value})
        try:
            yield
        finally:
            _marks.reset(token)


def _with_marks(work: Callable[..., Value]) -> Callable[..., Value]:
    marks = _marks.get()

    def run(*arguments: Any, **options: Any) -> Value:
        token = _marks.set(marks)
        try:
            return work(*arguments, **options)
        finally:
            _marks.reset(token)

    return run


def _marking_start(start: Callable[[Any], None]) -> Callable[[Any], None]:
    def marking(thread: Any) -> None:
        if _marks.get({}):
            thread.run = _with_marks(partial(_run_and_report, thread, thread.run))
        start(thread)

    return marking


def _run_and_report(thread: threading.Thread, run: Callable[[], None]) -> None:
    """Report a thread's exception while it is still marked. Python would do so afterwards."""
    try:
        run()
    except Exception:
        threading.excepthook(threading.ExceptHookArgs((*sys.exc_info(), thread)))


def _marking_submit(submit: Callable[..., Value]) -> Callable[..., Value]:
    def marking(pool: object, work: Any, /, *arguments: Any, **options: Any) -> Value:
        # The pool's threads may serve others too, so they start unmarked.
        return Context().run(
            submit, pool, _with_marks(work) if _marks.get({}) else work, *arguments, **options
        )

    return marking
