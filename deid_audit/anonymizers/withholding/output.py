"""Discarding what a call prints or logs, while other threads go on printing."""

import ctypes
import io
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import Any, BinaryIO

from deid_audit.anonymizers.withholding.patches import lock, mark, marked, patched, shared

_MARK = "output"
_C_STDOUT = {"linux": "stdout", "darwin": "__stdoutp"}

# Where each standard descriptor led, while it leads nowhere.
_diverted: dict[int | None, BinaryIO] = {}


@contextmanager
def output_withheld() -> Iterator[None]:
    """Discard this call's log records and what it writes to standard output and error.

    Native code and child processes write to the descriptors, so those lead nowhere meanwhile.
    Other threads reach the true ones through Python's streams.
    """
    with ExitStack() as stack:
        stack.enter_context(patched(logging.Logger, "callHandlers", _unless_withheld))
        for stream in _streams():
            stack.enter_context(shared(id(stream), _filtered(stream)))
        stack.enter_context(shared("descriptors", _descriptors_diverted()))
        stack.enter_context(marked(_MARK, True))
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
    return lambda *arguments: None if mark(_MARK) else handle(*arguments)


@contextmanager
def _filtered(stream: Any) -> Iterator[None]:
    """The stream itself is patched, since handlers and progress bars already hold it."""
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
            stack.enter_context(patched(stream, "isatty", lambda _: lambda: is_terminal))
        stack.enter_context(patched(stream, "write", lambda own: partial(_write, own, descriptor)))
        yield


def _write_through(stream: Any, wanted: bool) -> None:
    with suppress(OSError, ValueError):
        stream.reconfigure(write_through=wanted)


def _write(own: Callable[[Any], int], descriptor: int | None, data: Any) -> int:
    if mark(_MARK):
        return len(data)
    if descriptor not in (1, 2):
        return own(data)
    with lock:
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
