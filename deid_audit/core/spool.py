"""A list that moves to disk as it grows, so that a large corpus is parsed once and never held."""

import os
import pickle
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator
from typing import IO, Any, Generic, TypeVar

from deid_audit.core.errors import InputError

Item = TypeVar("Item")

MOST_BYTES_IN_MEMORY = 16 * 2**20
_BYTES_A_WRITE = 2**16


class Spool(Generic[Item]):
    """An append-only list of pickled items, which spills to a temporary file.

    The file has no name, is its owner's alone and ends with the process, even a killed one. So
    nothing is ever unpickled but what this very object wrote.
    """

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._bounds = array("q", [0])
        self._newest = bytearray()
        self._file: IO[bytes] | None = None
        self._on_disk = 0
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        self._newest += pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        self._bounds.append(self._on_disk + len(self._newest))
        if len(self._newest) > (_BYTES_A_WRITE if self._file else MOST_BYTES_IN_MEMORY):
            self._spill()

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, index: int) -> Item:
        start, end = self._bounds[index], self._bounds[index + 1]
        if self._file and start < self._on_disk:
            content: bytes | bytearray = _read(self._file, start, end - start)
        else:
            content = self._newest[start - self._on_disk : end - self._on_disk]
        item: Item = pickle.loads(content)
        return item

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (), None, iter(self)

    def _spill(self) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the spool
                weakref.finalize(self, self._file.close)
            self._file.seek(self._on_disk)
            self._file.write(self._newest)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"cannot keep a working copy of the notes in the temporary folder "
                f"({error.strerror}); set TMPDIR to a folder with room for them"
            ) from None
        self._on_disk += len(self._newest)
        self._newest = bytearray()


def _read(file: IO[bytes], start: int, size: int) -> bytes:
    # Threads and forked processes share a file's position. Windows has no way around it.
    if hasattr(os, "pread"):
        return os.pread(file.fileno(), size, start)
    file.seek(start)
    return file.read(size)
