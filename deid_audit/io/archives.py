"""Reading chosen files from a folder, a zip or a tar archive, within limits.

Nothing is unpacked to disk, so the paths and links in an archive can lead nowhere.
"""

import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from deid_audit.core import InputError
from deid_audit.io.limits import MEGABYTE, too_large

MOST_ENTRIES = 200_000
MOST_CHOSEN_BYTES = 64 * MEGABYTE
MOST_UNPACKED_BYTES = 2048 * MEGABYTE

# A path with forward slashes, and how to open it if it is a plain file.
Entry = tuple[str, Callable[[], IO[bytes] | None] | None]

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)


def read_chosen(
    path: Path, is_chosen: Callable[[str], object], shown: str, most_bytes: int | None = None
) -> dict[str, bytes]:
    """The contents of the chosen files, by their paths inside `path`. Errors call it `shown`."""
    return _contents(_entries(path, shown), is_chosen, shown, most_bytes or MOST_CHOSEN_BYTES)


def unzipped(packed: bytes, shown: str) -> dict[str, bytes]:
    """The files of a small zip that lay inside another."""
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
        if reason := getattr(error, "strerror", None):
            raise InputError(f"{shown}: cannot be read ({reason})") from None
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
