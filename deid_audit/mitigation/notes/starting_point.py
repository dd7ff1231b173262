"""The model that `finetune` goes on from and `threshold` adjusts: `--from`, or `builtin`."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from os.path import expanduser, isdir
from pathlib import Path
from typing import Any

from deid_audit.anonymizers import (
    MANIFEST_NAME,
    ScoringAdapter,
    as_adapters,
    read_manifest,
    write_manifest,
)
from deid_audit.anonymizers.fast.adapter import FastAnonymizer
from deid_audit.auditing import model_folder, roles_in_training
from deid_audit.core import Corpus, InputError, Note
from deid_audit.io import private_folder
from deid_audit.training import LEARNT, UNRECORDED, among_learnt, read_learnt, remove

BUILTIN = "builtin"
_HF = ("hf:", "hf-first:")
_EXPECTED = "expected builtin, hf:NAME, or a fast or hf model from `train`"


class StartingPoint:
    """It keeps no model in memory, since it travels to other processes."""

    def __init__(self, given: str | PathLike[str] | None) -> None:
        self.is_given = given is not None
        spec = BUILTIN if given is None else fspath(given)
        # Unlike `Path`'s, these also take a name that no file could have.
        if not (spec == BUILTIN or spec.startswith(_HF) or isdir(expanduser(spec))):  # noqa: PTH111, PTH112
            raise InputError(f"--from {spec}: is not a folder; {_EXPECTED}")
        # As a path, so that a `=` in a folder's name is not read as NAME=SPEC.
        (model,) = as_adapters(spec if spec == BUILTIN or spec.startswith(_HF) else Path(spec))
        if not isinstance(model, ScoringAdapter):
            raise InputError(
                f"--from {spec}: gives no probabilities, so it has no threshold and cannot be "
                f"fine-tuned; {_EXPECTED}"
            )
        self.spec, self.version = spec, model.version
        self.is_fast = isinstance(model, FastAnonymizer)

    @property
    def path(self) -> Path:
        """Where it lies, unless it comes from the hub."""
        return model_folder(self.spec) or Path(self._hf_name).expanduser()

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.version} {self._by_first_subword}".encode()).hexdigest()[:8]

    @property
    def to_go_on(self) -> dict[str, Any]:
        """The arguments of `train` that go on from it."""
        if self.is_fast:
            return {"model": "fast", "start": self.spec}
        return {"model": f"hf:{self._hf_name}"}

    def copy_to(self, product: Path) -> None:
        """Write it as a model of its own, which can be given a threshold."""
        source = model_folder(self.spec)
        of_others = {"kind": "hf", "start": {"model": self.spec, "digest": self.version}}
        manifest: dict[str, Any] = read_manifest(source) if source else of_others
        if self.spec.startswith(_HF):
            # Opened in this way, a folder's saved threshold plays no part.
            manifest = {name: value for name, value in manifest.items() if name != "threshold"}
            manifest["first_subword"] = self._by_first_subword
        remove(product)
        with private_folder(product) as draft:
            if source:
                # Files that the user added to the folder stay behind.
                present = {path.name for path in source.iterdir() if path.is_file()}
                for name in present & {LEARNT, *manifest.get("files", present)} - {MANIFEST_NAME}:
                    shutil.copyfile(source / name, draft / name)
            else:
                _save_transformer(self.spec, self._hf_name, draft)
            write_manifest(draft, manifest | {"files": sorted(p.name for p in draft.iterdir())})

    @property
    def _by_first_subword(self) -> bool:
        return self.spec.startswith("hf-first:")

    @property
    def _hf_name(self) -> str:
        return self.spec.removeprefix("hf:").removeprefix("hf-first:")


def learnt_by(
    spec: str, notes: Sequence[Note], sources: Iterable[Corpus]
) -> tuple[list[Note], bool]:
    """Find the notes that a model was trained on, and tell whether it has a record of all such.

    Of an earlier release's model, and of what a later one inherits from it, only the digests of
    whole corpora are known. They are compared with `sources`.
    """
    folder = model_folder(spec)
    if folder is None:
        return [], False
    digests = read_learnt(folder)
    texts = {
        note.text
        for corpus in sources
        if "train" in roles_in_training([spec], corpus)[spec]
        for note in corpus
    }
    texts.update(note.text for note in among_learnt(notes, digests))
    return [note for note in notes if note.spans and note.text in texts], UNRECORDED not in digests


def _save_transformer(spec: str, name: str, folder: Path) -> None:
    from deid_audit.anonymizers.hf.opening import open_model, quietly

    opened = open_model(spec, name)
    with quietly():
        opened.model.save_pretrained(folder)
        opened.tokenizer.save_pretrained(folder)
