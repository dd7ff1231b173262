"""Progress of a long job on standard error: a bar on a terminal, and lines in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from deid_audit.cli.terminal import printable

SECONDS_BEFORE_FIRST_LINE, SECONDS_BETWEEN_LINES = 10.0, 30.0


class TimeLeft:
    """Goes by the pace since the first report, so steps from before a resume do not count."""

    def __init__(self, clock: Callable[[], float] = time.monotonic, job: str = "Training") -> None:
        self._clock, self._job = clock, job
        self._first: tuple[int, float] | None = None

    def line(self, done: int, total: int, status: str) -> str:
        self._first = first_done, started = self._first or (done, self._clock())
        parts = [f"{self._job}: {done * 100 // max(total, 1)}%", status]
        if first_done < done < total:
            pace = (self._clock() - started) / (done - first_done)
            parts.append(f"about {duration(pace * (total - done))} left")
        return ", ".join(filter(None, parts))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


class _Display:
    """The state of a job. A log gets it by the clock, to show life while a model loads."""

    def __init__(self, job: str) -> None:
        self._job, self._time_left, self._started = job, TimeLeft(job=job), time.monotonic()
        self.done, self.total, self.status = 0, 0, ""
        self.bar: Progress | None = None
        self._logged: list[str] = []

    def line(self) -> str:
        so_far = f"{duration(time.monotonic() - self._started)} so far"
        status = f"{self.status}, {so_far}" if self.status else so_far
        if not self.total:
            return f"{self._job}: {status}"
        return self._time_left.line(self.done, self.total, status)

    def update(self, done: int, total: int, status: str) -> None:
        self.done, self.total, self.status = done, total, status
        if self.bar:
            task = self.bar.task_ids[0]
            self.bar.update(task, completed=done, total=total or None, description=self.line())

    def report(self, done: int, total: int, status: str) -> None:
        """Update, and log each new stage. The second line is the first with an estimate."""
        self.update(done, total, status)
        if not self.bar and (len(self._logged) < 2 or status != self._logged[-1]):
            self._logged.append(status)
            self.log()

    def log(self) -> None:
        print(printable(self.line()), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(job: str, total: int = 0) -> Iterator[Callable[[int], None]]:
    """Show progress over notes. Gives a function that takes the number just finished."""
    with _display(job) as display:

        def advance(more: int) -> None:
            done = display.done + more
            display.update(done, total, f"{done:,} of {total:,}" if total else f"{done:,} done")

        yield advance


@contextmanager
def training_progress(job: str = "Training") -> Iterator[Callable[[int, int, str], None]]:
    """Show progress over steps. Gives a function that takes those done, all, and the stage."""
    with _display(job) as display:
        yield display.report


@contextmanager
def _display(job: str) -> Iterator[_Display]:
    display, stopped, console = _Display(job), threading.Event(), Console(stderr=True)
    if console.is_terminal:
        columns = (BarColumn(20), TextColumn("{task.description}", markup=False))
        with Progress(*columns, console=console, transient=True) as display.bar:
            display.bar.add_task(job, total=None)
            yield display
        return

    def tick() -> None:
        pause = SECONDS_BEFORE_FIRST_LINE
        while not stopped.wait(pause):
            display.log()
            pause = min(pause * 2, SECONDS_BETWEEN_LINES)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield display
    finally:
        stopped.set()
        ticker.join()
