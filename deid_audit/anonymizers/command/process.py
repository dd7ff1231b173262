"""A running program, whose input and output are served together so that neither blocks."""

import os
import selectors
import subprocess
import weakref
from collections.abc import Sequence
from contextlib import suppress

from deid_audit.anonymizers.base import BadOutputError
from deid_audit.anonymizers.command import reaper
from deid_audit.io import MOST_LINE_CHARACTERS

CHUNK = 2**16


class Process:
    """A child that ends, with all that it started, on `kill`, when dropped, or when Python ends."""

    def __init__(self, arguments: Sequence[str]) -> None:
        try:
            reaper.watcher()
            self._child = subprocess.Popen(
                arguments,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # It may quote a note.
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONUNBUFFERED": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise BadOutputError(f"it could not be started ({error.strerror})") from None
        reaper.watch(self._child.pid)
        self.kill = weakref.finalize(self, _kill, self._child)
        assert self._child.stdin
        assert self._child.stdout
        self._input, self._output = self._child.stdin, self._child.stdout
        os.set_blocking(self._input.fileno(), False)
        self.unsent = bytearray()
        self._unfinished_line = bytearray()

    @property
    def takes_input(self) -> bool:
        return not self._input.closed

    @property
    def gives_output(self) -> bool:
        return not self._output.closed

    def end_input(self) -> None:
        self.unsent.clear()
        self._input.close()

    def status(self, wait: float = 0) -> int | None:
        """The exit status, or None while it runs."""
        with suppress(subprocess.TimeoutExpired):
            return self._child.wait(wait)
        return None

    def exchange(self, wait: float) -> list[bytes]:
        """Write what it will take of `unsent`, and return the lines that it has finished."""
        has_exited = self.status() is not None
        with selectors.DefaultSelector() as selector:
            selector.register(self._output, selectors.EVENT_READ)
            if self.unsent:
                selector.register(self._input, selectors.EVENT_WRITE)
            ready = [key.fileobj for key, _ in selector.select(0 if has_exited else wait)]
        if self._input in ready:
            try:
                del self.unsent[: self._input.write(self.unsent[:CHUNK]) or 0]
            except BrokenPipeError:
                self.end_input()
        if self._output in ready:
            return self._lines(self._output.read(CHUNK))
        # A child of the program may keep the pipe open after it.
        return self._lines(b"") if has_exited else []

    def _lines(self, received: bytes) -> list[bytes]:
        if not received:
            self._output.close()
        finished, newline, rest = (received or b"\n").rpartition(b"\n")
        lines = (bytes(self._unfinished_line) + finished).split(b"\n") if newline else []
        if newline:
            self._unfinished_line.clear()
        self._unfinished_line += rest
        if len(self._unfinished_line) > MOST_LINE_CHARACTERS:
            raise BadOutputError(
                f"it wrote a line over the limit of {MOST_LINE_CHARACTERS:,} bytes"
            )
        return [line for line in lines if line.strip()]


def _kill(child: subprocess.Popen[bytes]) -> None:
    reaper.reap(child.pid)
    # Leaving closes the pipes and collects the exit status.
    with child:
        child.kill()
