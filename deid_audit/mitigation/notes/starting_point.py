"""The model that `finetune` goes on from and `threshold` adjusts: `--from`, or `builtin`."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from os import PathLike, fspath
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
from deid_audit.auditing import model_folder, trained_on
from deid_audit.core import Corpus, InputError, Note
from deid_audit.io import private_folder
from deid_audit.training import LEARNT, among_learnt, read_learnt, remove

BUILTIN = "builtin"


class StartingPoint:
    """It keeps no model in memory, since it travels to other processes."""

    def __init__(self, given: str | PathLike[str] | None) -> None:
        self.is_given = given is not None
        (model,) = as_adapters(BUILTIN if given is None else fspath(given))
        if not isinstance(model, ScoringAdapter):
            raise InputError(
                f"--from {model.spec}: gives no probabilities, so it has no threshold and cannot "
                "be fine-tuned; expected builtin, hf:NAME, or a fast or hf model from `train`"
            )
        self.spec, self.version = model.spec, model.version
        self.is_fast = isinstance(model, FastAnonymizer)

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
        if self.spec.startswith(("hf:", "hf-first:")):
            # Opened in this way, a folder's saved threshold plays no part.
            manifest = {name: value for name, value in manifest.items() if name != "threshold"}
            manifest["first_subword"] = self._by_first_subword
        remove(product)
        with private_folder(product) as draft:
            if source:
                for name in sorted({path.name for path in source.iterdir()} - {MANIFEST_NAME}):
                    if name in manifest.get("files", [name]):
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


def learnt_by(spec: str, notes: Sequence[Note], sources: Iterable[Corpus]) -> list[Note] | None:
    """Find the notes that a model was trained on, or None if it keeps no record of them.

    Of an earlier release's model, only the digests of whole corpora are known: of `sources`.
    """
    folder = model_folder(spec)
    if folder and (folder / LEARNT).exists():
        return among_learnt(notes, read_learnt(folder))
    texts = {note.text for corpus in sources if trained_on(spec, corpus) for note in corpus}
    return [note for note in notes if note.spans and note.text in texts] or None


def _save_transformer(spec: str, name: str, folder: Path) -> None:
    from deid_audit.anonymizers.hf.opening import open_model, quietly

    opened = open_model(spec, name)
    with quietly():
        opened.model.save_pretrained(folder)
        opened.tokenizer.save_pretrained(folder)
