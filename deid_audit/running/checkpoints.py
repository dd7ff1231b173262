"""Finished batches on disk, for `--resume`.

A batch's file is named by a digest of all that decides its result, so one from other notes,
anonymizers or settings is never found.
"""

import gzip
import hashlib
import json
import os
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from deid_audit.core import Note, Notice, Span, notice_from_json, notice_to_json, warn
from deid_audit.io import check_destination, explain_write_errors
from deid_audit.running.batch import Finished

FORMAT = 1
_SUFFIX = ".batch.json.gz"
_UNFINISHED = ".batch.part"
_SET_ASIDE = "earlier"


class Checkpoints:
    """A folder of finished batches. Without `reuse`, they are only stored, for a later run."""

    def __init__(self, folder: Path, *, reuse: bool = True) -> None:
        check_destination(folder, ())
        self.folder = folder
        self._reuse = reuse
        self._earlier = len(self._files(_SUFFIX))
        self._reused = 0
        if self._earlier and not reuse:
            warn([Notice("stopped_run_restarted", folder=folder, aside=_SET_ASIDE)])

    @property
    def holds_batches(self) -> bool:
        return bool(self._files(_SUFFIX))

    def load(self, key: str) -> Finished | None:
        """The stored batch, or None if it is missing or gzip's checksum shows damage."""
        if not self._reuse or not self._earlier:
            return None
        try:
            content = gzip.decompress((self.folder / f"{key}{_SUFFIX}").read_bytes())
            stored = json.loads(content, object_hook=_decoded)
            if (stored["format"], stored["key"]) != (FORMAT, key):
                return None
            finished = Finished(stored["result"], list(map(notice_from_json, stored["warnings"])))
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError):
            return None
        self._reused += 1
        return finished

    def save(self, key: str, finished: Finished) -> None:
        stored = {"format": FORMAT, "key": key, **vars(finished)}
        content = gzip.compress(json.dumps(stored, default=_encoded).encode(), compresslevel=1)
        with explain_write_errors(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self._earlier and not self._reuse:
                self._set_aside()
            descriptor, unfinished = tempfile.mkstemp(_UNFINISHED, dir=self.folder)
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
            Path(unfinished).replace(self.folder / f"{key}{_SUFFIX}")

    def unused_warnings(self) -> list[Notice]:
        if not self._reuse or self._reused >= self._earlier:
            return []
        return [
            Notice(
                "checkpoints_unused",
                folder=self.folder,
                unused=self._earlier - self._reused,
                files=self._earlier,
            )
        ]

    def remove(self) -> None:
        """Delete the batches. Other files stay, and so does a folder that holds any."""
        _remove(self.folder / _SET_ASIDE)
        _remove(self.folder)

    def _set_aside(self) -> None:
        """Keep older batches from a resume of this run: what no version covers may have changed."""
        aside = self.folder / _SET_ASIDE
        _remove(aside)
        aside.mkdir(mode=0o700, exist_ok=True)
        for path in self._files(_SUFFIX):
            path.replace(aside / path.name)
        self._earlier = 0

    def _files(self, suffix: str) -> list[Path]:
        return list(self.folder.glob(f"*{suffix}"))


class Batch:
    """Notes to work on. They start out finished if a stopped run got through them."""

    def __init__(
        self, number: int, notes: list[Note], checkpoints: Checkpoints | None, run: object
    ) -> None:
        self.number, self.notes = number, notes
        self.finished: Finished | None = None
        self._checkpoints = checkpoints
        if checkpoints:
            content = [FORMAT, run, number, [(note.id, note.text, note.spans) for note in notes]]
            self._key = hashlib.sha256(json.dumps(content, default=_encoded).encode()).hexdigest()
            self.finished = checkpoints.load(self._key)

    def keep(self, finished: Finished) -> None:
        self.finished = finished
        if self._checkpoints:
            self._checkpoints.save(self._key, finished)


def _remove(folder: Path) -> None:
    with suppress(OSError):
        for path in (*folder.glob(f"*{_SUFFIX}"), *folder.glob(f"*{_UNFINISHED}")):
            path.unlink()
        folder.rmdir()


def _encoded(value: object) -> object:
    if isinstance(value, Span):
        return {"span": [int(value.start), int(value.end), value.label]}
    if isinstance(value, Notice):
        return notice_to_json(value)
    if isinstance(value, np.ndarray):
        return {"array": [value.ravel().tolist(), value.dtype.name, value.shape]}
    raise TypeError(f"a checkpoint cannot hold {type(value).__name__}")


def _decoded(fields: dict[str, Any]) -> object:
    match fields:
        case {"span": [start, end, label]}:
            return Span(start, end, label)
        case {"array": [values, dtype, shape]}:
            return np.array(values, dtype).reshape(shape)
    return fields
