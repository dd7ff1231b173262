"""Standard output and error that a closed pipe or a full disk cannot turn into a crash."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast

# Nobody is left to read, as after `| head`. Windows says EINVAL.
_CLOSED = (errno.EPIPE, errno.EINVAL, errno.EBADF)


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
                self.failure = f"{self._name}: cannot be written to ({error.strerror})"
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
