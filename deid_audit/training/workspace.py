"""What a run writes: its checkpoints, and a folder in which only a complete model appears."""

import json
import os
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers import MANIFEST_NAME, UNFINISHED_NAME, read_manifest, write_manifest
from deid_audit.core import InputError, listing
from deid_audit.io import WORKING_PREFIX, check_destination, explain_write_errors, lock_output

Arrays = dict[str, NDArray[Any]]


class Workspace:
    """A run's folder. An earlier model stays until its successor is ready; other files stay."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._folder = out / UNFINISHED_NAME
        self._plan = self._folder / "deid-audit-run.json"
        self.checkpoint = self._folder / "checkpoint.npz"
        self.staging = self._folder / "model"

    def check(self, resume: bool) -> None:
        """Refuse a folder that is not ours, or in which work would be lost. Creates nothing."""
        check_destination(self._out, ())
        with explain_write_errors(self._out):
            names = {path.name for path in self._out.iterdir()} if self._out.is_dir() else set()
        names = {name for name in names if not name.startswith(WORKING_PREFIX)}
        is_ours = self._plan.is_file() or (UNFINISHED_NAME not in names and self.finished())
        if names and not is_ours:
            raise InputError(
                f"{self._out}: holds files that `train` did not write; "
                "choose a new or empty folder for --out"
            )
        if self.checkpoint.exists() and not resume:
            raise InputError(
                f"{self._out}: holds an unfinished run; add --resume to go on with it, "
                f"or delete {self._folder} to start again"
            )

    def finished(self) -> dict[str, Any] | None:
        return read_manifest(self._out) if (self._out / MANIFEST_NAME).exists() else None

    @contextmanager
    def running(self, plan: Mapping[str, Any]) -> Iterator[None]:
        """Claim the folder for a run. A failure leaves its checkpoint, if any, and nothing else."""
        is_new = not self._out.exists()
        with explain_write_errors(self._out):
            self._out.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._plan.touch(mode=0o600)
            with (
                lock_output(self._plan, self._out),
                self._plan.open("r+", encoding="utf-8") as file,
            ):
                try:
                    self._agree_on(plan, file)
                    shutil.rmtree(self.staging, ignore_errors=True)
                    self.staging.mkdir()
                    yield
                except BaseException:
                    shutil.rmtree(self.staging, ignore_errors=True)
                    if not self.checkpoint.exists():
                        shutil.rmtree(self._folder, ignore_errors=True)
                        if is_new:
                            with suppress(OSError):
                                self._out.rmdir()
                    raise
            shutil.rmtree(self._folder)

    def publish(self, manifest: Mapping[str, Any]) -> dict[str, Any]:
        """Move the staged files into place. The old manifest goes first, the new comes last."""
        names = sorted(path.name for path in self.staging.iterdir())
        earlier = self.finished()
        if earlier:
            listed = earlier.get("files")
            present = {path.name for path in self._out.iterdir()}
            ours = {name for name in present if isinstance(listed, list) and name in listed}
            if taken := sorted(present.intersection(names) - ours):
                raise InputError(f"{self._out}: the model would overwrite {listing(taken)}")
        complete = {**manifest, "files": names}
        write_manifest(self.staging, complete)
        for path in (self._out, *self.staging.rglob("*")):
            path.chmod(0o700 if path.is_dir() else 0o600)
        aside = self._folder / "earlier"
        remove(aside)
        aside.mkdir()
        old = [MANIFEST_NAME, *sorted(ours)] if earlier else names
        moves = [(self._out / name, aside / name) for name in old if (self._out / name).exists()]
        moves += [(self.staging / name, self._out / name) for name in (*names, MANIFEST_NAME)]
        # A failure undoes the moves: with `--from`, the earlier model cannot be trained again.
        with ExitStack() as undo:
            for source, target in moves:
                source.replace(target)
                undo.callback(target.replace, source)
            undo.pop_all()
        return complete

    def _agree_on(self, plan: Mapping[str, Any], file: IO[str]) -> None:
        if not self.checkpoint.exists():
            file.truncate()
            json.dump(plan, file, indent=2)
            file.flush()
            return
        try:
            changed = differences(json.load(file), plan)
        except (ValueError, AttributeError):
            raise InputError(f"{self._plan}: is damaged; delete {self._folder}") from None
        if changed:
            raise InputError(
                f"{self._out}: cannot resume, since the run began with other {listing(changed)}; "
                f"they are in {self._plan}"
            )


def differences(earlier: Mapping[str, Any], plan: Mapping[str, Any]) -> list[str]:
    """Name what keeps a run from continuing another. Paths and devices may change."""

    def essence(run: Mapping[str, Any]) -> dict[str, Any]:
        inputs = run.get("inputs", {})
        notes = {role: [each["sha256"] for each in inputs[role]] for role in inputs}
        rest = {"notes": notes, "seed": run.get("seed"), "format": run.get("format")}
        return {**run.get("settings", {}), **rest, "device": None}

    before, now = essence(earlier), essence(plan)
    return [name.replace("_", "-") for name in now | before if before.get(name) != now.get(name)]


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_checkpoint(path: Path, facts: Mapping[str, Any], parts: Mapping[str, Arrays]) -> None:
    """Write facts and arrays as one NumPy archive, which replaces `path` in one step."""
    arrays = {f"{part}/{name}": parts[part][name] for part in parts for name in parts[part]}
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        partial.chmod(0o600)
        np.savez(file, allow_pickle=False, standing=json.dumps(facts), **arrays)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def read_checkpoint(path: Path) -> tuple[dict[str, Any], dict[str, Arrays]]:
    """Read the facts and arrays of a checkpoint. This runs no code from the file."""
    parts: dict[str, Arrays] = defaultdict(dict)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            for key in archive.files:
                part, _, name = key.partition("/")
                parts[part][name] = archive[key]
        return json.loads(str(parts.pop("standing")[""])), parts
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
        raise InputError(f"{path}: the checkpoint is damaged; delete it to start again") from None
