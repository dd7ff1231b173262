"""One run at a time for each place that is written to."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from deid_audit.core import InputError
from deid_audit.io.output import WORKING_PREFIX


@contextmanager
def claimed(out: Path, shown: Path | None = None) -> Iterator[None]:
    """Refuse a file or folder that another run is writing. The locks end with the process.

    One lock lies beside `out`, which may not exist yet. A folder gets one inside too, since it may
    be a mount point whose parent other runs do not see.
    """
    real = Path(os.path.realpath(out))
    with ExitStack() as held:
        # Where no lock can be had, as on some network file systems, the run goes on without.
        with suppress(OSError):
            if real.is_dir():
                held.enter_context(_locked(real / f"{WORKING_PREFIX}unfinished.lock", shown or out))
        with suppress(OSError):
            if real.is_dir() or real.is_file() or not real.exists():
                beside = real.parent / f"{WORKING_PREFIX}{real.name}.unfinished.lock"
                held.enter_context(_locked(beside, shown or out))
        yield


@contextmanager
def _locked(path: Path, shown: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    new_folders = [folder for folder in path.parents if not folder.exists()]
    lock = FileLock(path, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{shown}: another run is writing to it; wait for that run, or change --out"
        ) from None
    try:
        yield
    finally:
        # Before the release, so that it is never another run's lock that goes.
        with suppress(OSError):
            path.unlink()
        lock.release()
        with suppress(OSError):
            for folder in new_folders:
                folder.rmdir()
