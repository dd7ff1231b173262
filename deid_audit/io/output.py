"""Writing files so that a failure leaves no partial result, and no input or other run is harmed."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from deid_audit.core import InputError

WORKING_PREFIX = ".writing-"


def check_destination(folder: Path, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before the work starts, names that cannot or must not be written. Creates nothing."""
    with explain_write_errors(folder):
        nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest}: is a file, and results need a folder")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest}: cannot be written to")
        sources = [path for path in inputs if path.exists()]
        for target in (folder / name for name in names):
            # `new/../notes` does not exist yet, but is the input as soon as `new` does.
            real = Path(os.path.realpath(target))
            if real.is_dir():
                raise InputError(f"{target}: is a folder, so a result cannot take its name")
            if real.exists() and any(map(real.samefile, sources)):
                raise InputError(f"{target}: is an input and would be overwritten; change --out")
            if target.exists() and not target.is_file():
                raise InputError(f"{target}: is a device or a pipe; give --out the name of a file")


def check_new_folder(folder: Path) -> None:
    """Refuse a folder that holds anything, so that no note of another run is taken for ours."""
    check_destination(folder, ())
    with explain_write_errors(folder):
        real = Path(os.path.realpath(folder))
        if real.is_dir() and any(not f.name.startswith(WORKING_PREFIX) for f in real.iterdir()):
            raise InputError(f"{folder}: is not empty; choose a new or empty folder for --out")


def working_folder(out: Path) -> Path:
    """A hidden place for a run's working files, in the way of neither `out` nor a later run."""
    return (out if out.is_dir() else out.parent) / f"{WORKING_PREFIX}{out.name}.unfinished"


def write_files(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    """Write every file in full, and only then put them in place, in their order."""
    check_destination(folder, contents)
    with explain_write_errors(folder), _staging(folder) as staging:
        for name, content in contents.items():
            data = content.encode("utf-8", "replace") if isinstance(content, str) else content
            (staging / name).write_bytes(data)
        for name in contents:
            (staging / name).replace(folder / name)


@contextmanager
def private_file(path: Path) -> Iterator[Path]:
    """A draft to write to. If all goes well it becomes `path`, readable by its owner alone."""
    check_destination(path.parent, [path.name])
    with explain_write_errors(path), _staging(path.parent) as staging:
        draft = staging / "unfinished"
        yield draft
        draft.chmod(0o600)
        draft.replace(path)


@contextmanager
def private_folder(folder: Path) -> Iterator[Path]:
    """Like `private_file`, for a new or empty folder and all that is put in it."""
    check_new_folder(folder)
    # One that exists may be a mount point or the working directory, which cannot be replaced.
    exists = folder.is_dir()
    with explain_write_errors(folder), _staging(folder if exists else folder.parent) as staging:
        draft = staging / "unfinished"
        draft.mkdir()
        yield draft
        for path in (draft, *draft.rglob("*")):
            path.chmod(0o700 if path.is_dir() else 0o600)
        if exists:
            for path in list(draft.iterdir()):
                path.replace(folder / path.name)
        else:
            draft.replace(folder)


@contextmanager
def _staging(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent, prefix=WORKING_PREFIX) as staging:
        yield Path(staging)


@contextmanager
def explain_write_errors(path: Path) -> Iterator[None]:
    """Turn an `OSError` into an `InputError` that names `path`."""
    try:
        yield
    except OSError as error:
        raise unwritable(path, error) from None


def unwritable(path: Path | str, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written to ({error.strerror})")


@contextmanager
def lock_output(out: Path, shown: Path | None = None) -> Iterator[None]:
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
