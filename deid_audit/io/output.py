"""Writing files so that a failure leaves no partial result and harms no input."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from deid_audit.core import InputError

WORKING_PREFIX = ".writing-"


def check_destination(folder: Path, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Fail now, not after an hour of tagging. Creates nothing."""
    with writing(folder):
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
    """Notes go into a new or empty folder, so that none from another run is taken for ours."""
    check_destination(folder, ())
    with writing(folder):
        real = Path(os.path.realpath(folder))
        if real.is_dir() and any(not f.name.startswith(WORKING_PREFIX) for f in real.iterdir()):
            raise InputError(f"{folder}: is not empty; choose a new or empty folder for --out")


def working_folder(out: Path) -> Path:
    """A hidden place for a run's working files, in the way of neither `out` nor a later run."""
    return (out if out.is_dir() else out.parent) / f"{WORKING_PREFIX}{out.name}.unfinished"


def write_files(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    """Every file is written in full before any takes its place, the last one last."""
    check_destination(folder, contents)
    with writing(folder), _staging(folder) as staging:
        for name, content in contents.items():
            data = content.encode("utf-8", "replace") if isinstance(content, str) else content
            (staging / name).write_bytes(data)
        for name in contents:
            (staging / name).replace(folder / name)


@contextmanager
def private_file(path: Path) -> Iterator[Path]:
    """A draft to write to. If all goes well it becomes `path`, readable by its owner alone."""
    check_destination(path.parent, [path.name])
    with writing(path), _staging(path.parent) as staging:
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
    with writing(folder), _staging(folder if exists else folder.parent) as staging:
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
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written to ({error.strerror})") from None
