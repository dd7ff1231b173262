"""The working folder of `mitigate`. Each arm and seed is finished, and kept, by itself."""

import json
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from deid_audit.anonymizers import read_manifest, write_manifest
from deid_audit.core import InputError, listing, notice_from_json, notice_to_json
from deid_audit.io import check_destination, explain_write_errors, private_file
from deid_audit.mitigation.task import Fit
from deid_audit.training import read_checkpoint, remove, write_checkpoint

FORMAT = 2
_PLAN, _FIT = "deid-audit-fit.json", "fit.npz"


class Store:
    """The fits in `out/work`. `plan` is all that one depends on besides its arm and seed."""

    def __init__(self, out: Path, plan: Mapping[str, Any]) -> None:
        self._folder = out / "work"
        self._plan = json.loads(json.dumps({"format": FORMAT, **plan}))
        self.saved = out / "model"

    def open(self, inputs: Iterable[Path], *, resume: bool) -> None:
        """Refuse a folder that is not ours, or whose fits are of another experiment."""
        check_destination(self._folder, ())
        for path in inputs:
            if any(
                path.resolve().is_relative_to(own.resolve()) for own in (self._folder, self.saved)
            ):
                raise InputError(f"{path}: is an input and could be overwritten; change --out")
        plans = sorted(self._folder.glob(f"*/{_PLAN}"))
        if not plans:
            for path in (self.saved, *self._folder.glob("*")):
                if path.is_file() or any(each.is_file() for each in path.rglob("*")):
                    raise InputError(
                        f"{path}: `mitigate` has no record of writing it; change --out"
                    )
        for path in plans:
            if resume and (path.parent / _FIT).exists():
                self._refuse_changes(path)
        for path in plans:
            if not resume or self._changes(path):
                shutil.rmtree(path.parent)

    def begin(self, method: str, seed: int) -> Path:
        """Record the plan of a fit, and return where its product goes."""
        folder = self._of(method, seed)
        with private_file(folder / _PLAN) as draft:
            self._folder.chmod(0o700)
            draft.write_text(json.dumps(self._plan, indent=2), "utf-8")
        return folder / self.saved.name

    def finish(self, method: str, seed: int, fit: Fit, *, keep_product: bool) -> None:
        notices = list(map(notice_to_json, fit.warnings))
        facts = {"cells": fit.cells, "updates": fit.updates, "warnings": notices}
        folder = self._of(method, seed)
        with explain_write_errors(folder):
            write_checkpoint(folder / _FIT, facts, fit.outcomes)
        if not keep_product:
            remove(folder / self.saved.name)

    def finished(self, method: str, seed: int) -> Fit | None:
        path = self._of(method, seed) / _FIT
        if not path.exists():
            return None
        facts, outcomes = read_checkpoint(path)
        notices = list(map(notice_from_json, facts["warnings"]))
        return Fit(dict(outcomes), facts["cells"], facts["updates"], notices)

    def save_product(self, method: str, seed: int, threshold: float | None = None) -> None:
        source = self._of(method, seed) / self.saved.name
        if not source.exists():
            raise InputError(f"{source}: is gone; delete {source.parent} to train it again")
        draft = source.with_name("copy")
        with explain_write_errors(self.saved):
            remove(draft)
            shutil.copytree(source, draft)
            if threshold is not None:
                write_manifest(draft, read_manifest(draft) | {"threshold": threshold})
            remove(self.saved)
            draft.replace(self.saved)

    def _of(self, method: str, seed: int) -> Path:
        return self._folder / f"{method}-{seed}"

    def _changes(self, path: Path) -> list[str]:
        try:
            earlier = dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError, RecursionError):
            raise InputError(f"{path}: is damaged; delete {path.parent}") from None
        return [name for name in self._plan | earlier if earlier.get(name) != self._plan.get(name)]

    def _refuse_changes(self, path: Path) -> None:
        if changed := self._changes(path):
            how = (
                "by another release of deid-audit"
                if "format" in changed
                else f"with other {listing(name.replace('_', '-') for name in changed)}"
            )
            raise InputError(
                f"{self._folder}: cannot resume, since its fits were made {how} (see {path}); "
                "choose another --out, or discard them with --no-resume"
            )
