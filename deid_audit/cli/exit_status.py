"""How a command ends: errors, signals and failed writes become exit statuses."""

import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from deid_audit.cli.streams import guarded_streams
from deid_audit.cli.terminal import print_problem
from deid_audit.core import AnonymizerError, AuditWarning, InputError

GATE_FAILED, BAD_INPUT, ANONYMIZER_FAILED, CRASHED = 1, 2, 3, 4
# Shells report a stop as this plus the signal's number.
_STOPPED = 128
# Windows has no SIGHUP.
_STOPS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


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
