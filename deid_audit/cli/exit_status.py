"""How a command ends: errors, signals and failed writes become exit statuses."""

import errno
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast

import typer

from deid_audit.cli.terminal import print_problem
from deid_audit.core import AnonymizerError, AuditWarning, InputError
from deid_audit.io import unwritable

# Nobody is left to read, as after `| head`. Windows says EINVAL.
_CLOSED = (errno.EPIPE, errno.EINVAL, errno.EBADF)
GATE_FAILED, BAD_INPUT, ANONYMIZER_FAILED, CRASHED = 1, 2, 3, 4
# Shells report a stop as this plus the signal's number.
_STOPPED = 128
# Windows has no SIGHUP.
_STOPS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


class GuardedStream:
    """Drops what cannot be written. `failure` tells why, unless the reader had left."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self._stream, self._name = stream, name
        self.failure: str | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._guarded():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._guarded():
            self._stream.flush()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not isinstance(error, BrokenPipeError) and error.errno not in _CLOSED:
                self.failure = str(unwritable(self._name, error))
            # Python flushes once more as it exits, and would fail again.
            with suppress(OSError, AttributeError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def guarded_streams() -> Iterator[tuple[GuardedStream, GuardedStream]]:
    """Guard both streams. Left to them, Rich and Typer exit with 1, the status of a failed gate."""
    # A stream is None if the process began with it closed.
    with open(os.devnull, "w", encoding="utf-8") as nowhere:  # noqa: PTH123
        out = GuardedStream(sys.stdout or nowhere, "standard output")
        err = GuardedStream(sys.stderr or nowhere, "standard error")
        with redirect_stdout(cast(TextIO, out)), redirect_stderr(cast(TextIO, err)):
            yield out, err


def exit_status(command: Callable[[], int]) -> int:
    """Run `command`, and print its warnings and its error."""
    with warnings.catch_warnings(), guarded_streams() as streams, _as_ctrl_c() as received:
        warnings.simplefilter("always", AuditWarning)
        warnings.showwarning = lambda message, *_, **__: print_problem("warning", str(message))
        status = _run(command)
        for stream in streams:
            stream.flush()
            if stream.failure:
                print_problem("error", stream.failure)
                status = status or BAD_INPUT
    return _STOPPED + received[0] if received else status


def _run(command: Callable[[], int]) -> int:
    try:
        return command()
    except InputError as error:
        print_problem("error", str(error))
        return BAD_INPUT
    except AnonymizerError as error:
        print_problem("error", str(error))
        return ANONYMIZER_FAILED
    except typer.TyperException as error:
        print_problem("error", f"{error.format_message()} (see --help)")
        return BAD_INPUT
    except KeyboardInterrupt:
        return _STOPPED + signal.SIGINT
    except (Exception, SystemExit) as error:
        _print_crash(error)
        return CRASHED


def _print_crash(error: BaseException) -> None:
    if isinstance(error, MemoryError):
        print_problem("error", "ran out of memory")
    elif isinstance(error, OSError) and error.strerror:
        print_problem("error", f"{error.filename or 'the system'}: {error.strerror}")
    else:
        traceback.print_tb(error.__traceback__, file=sys.stderr)
        print_problem(
            "error",
            f"deid-audit failed with {type(error).__name__}, whose message is withheld since it "
            "may hold note text; please report the lines above",
        )


@contextmanager
def _as_ctrl_c() -> Iterator[list[int]]:
    """Clean up after SIGTERM and a closed terminal as after Ctrl-C. Gives the signals received."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        # A second signal must not cut the cleaning short.
        if len(received) == 1:
            raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, or that the caller handles stays so.
    taken = [each for each in _STOPS if is_main and signal.getsignal(each) is signal.SIG_DFL]
    for each in taken:
        signal.signal(each, interrupt)
    try:
        yield received
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
