"""Killing a program with all that it started, also when this process dies first.

As a script, it is the watcher that outlives this process. So it imports only the standard library.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path


def watch(leader: int) -> None:
    """Have the session of `leader` killed if this process ends before it calls `reap`."""
    _tell(leader)


def reap(leader: int) -> None:
    """Kill the session of `leader` and its descendants."""
    _kill_session(leader)
    _tell(-leader)


def _tell(number: int) -> None:
    with suppress(BrokenPipeError):
        os.write(watcher(), b"%d\n" % number)


@cache
def watcher() -> int:
    """Start the watcher, once. Its input ends when this process does, even by SIGKILL."""
    theirs, ours = os.pipe()
    with os.fdopen(theirs, "rb") as orders:
        subprocess.run(
            [sys.executable, "-I", "-S", __file__],
            stdin=orders,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    return ours


def _kill_session(leader: int) -> None:
    """Kill a session and its descendants: `timeout` or `setsid` takes a child out of the group."""
    processes = list(_processes())
    doomed: set[int] = set()
    while more := {
        pid
        for pid, parent, session in processes
        if pid not in doomed and (session == leader or parent in doomed)
    }:
        doomed |= more
    for target in (-leader, *doomed):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)


def _processes() -> Iterator[tuple[int, int, int]]:
    """Each process's id, parent and session. None on macOS, where the group must do."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            _, parent, _, session, *_ = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            yield int(folder.name), int(parent), int(session)


def _watch_until_input_ends() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # As nobody's child, it is spared when a worker is killed with its descendants.
    if os.fork():
        os._exit(0)
    leaders: set[int] = set()
    for number in map(int, sys.stdin):
        if number > 0:
            leaders.add(number)
        else:
            leaders.discard(-number)
    for leader in leaders:
        _kill_session(leader)


if __name__ == "__main__":
    _watch_until_input_ends()
