"""Listing and reading the files of a folder, a zip or a tar archive, within limits.

Nothing is unpacked to disk, so the paths and links in an archive can lead nowhere.
"""

import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from deid_audit.core import InputError
from deid_audit.io.limits import MEGABYTE, too_large
from deid_audit.io.text import unreadable

MOST_ENTRIES = 200_000
MOST_CHOSEN_BYTES = 64 * MEGABYTE
MOST_UNPACKED_BYTES = 2048 * MEGABYTE

# A path with forward slashes, and how to open it if it is a plain file.
Entry = tuple[str, Callable[[], IO[bytes] | None] | None]

_OF_ONE_NOTE = (".txt", ".ann", ".xml")
_SHORTEST_TELLING_NAME = 5
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)


def read_archive(
    path: Path, is_chosen: Callable[[str], object], shown: str, most_bytes: int | None = None
) -> dict[str, bytes]:
    """Read the chosen files of an archive or a folder, by their paths in it.

    Errors call it `shown`.
    """
    return _contents(_entries(path, shown), is_chosen, shown, most_bytes or MOST_CHOSEN_BYTES)


def read_zip_bytes(packed: bytes, shown: str) -> dict[str, bytes]:
    """Read every file of a small zip that lay inside another."""
    return _contents(_zip_entries(io.BytesIO(packed)), bool, shown, MOST_CHOSEN_BYTES)


def _contents(
    entries: Iterator[Entry], is_chosen: Callable[[str], object], shown: str, most_bytes: int
) -> dict[str, bytes]:
    contents, room = {}, most_bytes
    try:
        for number, (name, opener) in enumerate(entries, start=1):
            if number > MOST_ENTRIES:
                raise InputError(f"{shown}: holds over the limit of {MOST_ENTRIES:,} files")
            if opener and is_chosen(name) and (stream := opener()):
                with stream:
                    content = io.BytesIO()
                    # One `read` of all the room left would reserve that much memory.
                    while chunk := stream.read(MEGABYTE):
                        if (room := room - content.write(chunk)) < 0:
                            raise too_large(shown, most_bytes)
                contents[name] = content.getvalue()
    except InputError:
        raise
    # zipfile raises RuntimeError for a password or an unknown compression.
    except (*_DAMAGE, RuntimeError, OSError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise unreadable(shown, error) from None
        raise InputError(f"{shown}: not a whole zip or tar archive without a password") from None
    return contents


def _entries(path: Path, shown: str) -> Iterator[Entry]:
    if path.is_dir():
        yield from _folder_entries(path)
    else:
        yield from _zip_entries(path) if zipfile.is_zipfile(path) else _tar_entries(path, shown)


def _folder_entries(folder: Path) -> Iterator[Entry]:
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names):
            opener = partial(_open_binary, file) if file.is_file() else None
            yield file.relative_to(folder).as_posix(), opener


def _open_binary(file: Path) -> IO[bytes]:
    return file.open("rb")


def _zip_entries(path: Path | IO[bytes]) -> Iterator[Entry]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            yield member.filename.replace("\\", "/"), partial(archive.open, member)


def _tar_entries(path: Path, shown: str) -> Iterator[Entry]:
    with tarfile.open(path) as archive:
        for member in archive:
            # Even skipping a member means decompressing it.
            if member.offset_data + member.size > MOST_UNPACKED_BYTES:
                raise too_large(shown, MOST_UNPACKED_BYTES)
            yield member.name, partial(archive.extractfile, member) if member.isfile() else None


def visible_files(folder: Path) -> Iterator[Path]:
    """The files at any depth of a folder, but for hidden and temporary ones."""

    def refuse(error: OSError) -> None:
        raise unreadable(error.filename, error) from None

    seen = {folder.resolve()}

    def is_new(path: Path) -> bool:
        """A link such as `latest` may lead to a folder that is read already, or in a circle."""
        is_seen = (real := path.resolve()) in seen
        seen.add(real)
        return not is_seen

    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        visible = (Path(parent, name) for name in folders if not name.startswith((".", "__MACOSX")))
        links_last = sorted(visible, key=lambda path: (path.is_symlink(), path))
        folders[:] = [path.name for path in links_last if is_new(path)]
        # Excel keeps a ~$ file beside a workbook that is open.
        yield from (Path(parent, name) for name in names if not name.startswith((".", "~$")))


@contextmanager
def numbering_files(folder: Path | None) -> Iterator[None]:
    """Make errors give a note's file by its number, since its name may be a record number."""
    try:
        yield
    except InputError as error:
        if folder is None or not os.path.isdir(folder):  # noqa: PTH112
            raise
        message, times = str(error), Counter[str]()
        for file in sorted(visible_files(folder)):
            if (suffix := file.suffix.lower()) not in _OF_ONE_NOTE:
                continue
            times[suffix] += 1
            if file.stem in message:
                place = f"{suffix} file {times[suffix]} in order of name"
                message = message.replace(str(file), f"{folder}, {place}")
                if len(file.stem) >= _SHORTEST_TELLING_NAME:
                    name = rf"(?<![\w/]){re.escape(file.stem)}(?:\.[a-z]{{3}})?(?!\w)"
                    message = re.sub(name, f"number {times[suffix]}", message)
        raise type(error)(message) from None
