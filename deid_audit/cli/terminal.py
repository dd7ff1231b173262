"""Printing. Users' text stays text: it is never read as Rich markup or as escape codes."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from rich.text import Text

from deid_audit.cli.time_left import SECONDS_BETWEEN_LINES, TimeLeft, duration

SECONDS_BEFORE_FIRST_LINE = 10.0

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters are shown, not obeyed, and so is what the terminal cannot encode."""
    shown = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    encoding = sys.stdout.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        shown = shown.replace("−", "-").replace("–", "-").replace("∞", "inf")
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def print_line(text: str) -> None:
    """Unwrapped, so that a path can be copied."""
    print(printable(text))


def print_problem(kind: str, message: str) -> None:
    print(f"{kind}: {printable(message)}", file=sys.stderr)


@contextmanager
def progress_bar(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal. In a log, a line now and then once the work proves long."""
    console = Console(stderr=True)
    if not console.is_terminal:
        with _progress_lines(description, total) as advance:
            yield advance
        return
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True) as progress:
        task = progress.add_task(description, total=total)
        done = 0

        def update(more: int) -> None:
            nonlocal done
            done += more
            progress.update(
                task, completed=done, description=f"{description}: {_share(done, total)}"
            )

        yield update


@contextmanager
def _progress_lines(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """By the clock, so that a log also shows life while a model loads or a batch is slow."""
    started, done, stopped = time.monotonic(), 0, threading.Event()
    time_left = TimeLeft(job=description)

    def advance(more: int) -> None:
        nonlocal done
        done += more

    def tick() -> None:
        pause = SECONDS_BEFORE_FIRST_LINE
        while not stopped.wait(pause):
            status = f"{duration(time.monotonic() - started)} so far"
            if done:
                status = f"{_share(done, total)}, {status}"
            line = (
                time_left.line(done, total, status)
                if done and total
                else f"{description}: {status}"
            )
            print(printable(line), file=sys.stderr, flush=True)
            pause = min(pause * 2, SECONDS_BETWEEN_LINES)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield advance
    finally:
        stopped.set()
        ticker.join()


def _share(done: int, total: int | None) -> str:
    return f"{done:,} done" if total is None else f"{done:,} of {total:,}"
