"""The trained model that `train --from` goes on from, and what the new one inherits from it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from os.path import expanduser, isdir
from pathlib import Path
from typing import Any

from deid_audit.anonymizers import MANIFEST_NAME, UNFINISHED_NAME, read_manifest
from deid_audit.anonymizers.fast.adapter import BUILTIN_FOLDER, FastAnonymizer
from deid_audit.anonymizers.fast.storage import read_tagger
from deid_audit.core import Corpus, InputError, Note, Notice
from deid_audit.training.fast.continuing import continue_fast
from deid_audit.training.learnt import among_learnt, read_learnt
from deid_audit.training.made_up import rehearsal

_OTHERWISE = (
    "to go on from a transformer, give --model hf:DIR instead; "
    "train a spaCy model anew, on its earlier corpora and the new one together"
)


class Start:
    """A `fast` model, read whole at once, since the run may replace its folder."""

    def __init__(self, spec: str | PathLike[str], kind: str) -> None:
        if kind != "fast":
            raise InputError(f"--from is for --model fast, and the model is {kind}; {_OTHERWISE}")
        folder = BUILTIN_FOLDER if spec == "builtin" else Path(expanduser(spec))  # noqa: PTH111
        # Unlike `Path`'s, this also takes a name that no file could have.
        is_folder = spec != "" and isdir(folder)  # noqa: PTH112
        if not (is_folder and any((folder / n).exists() for n in (MANIFEST_NAME, UNFINISHED_NAME))):
            what = "`train` did not write it" if is_folder else "is not a folder"
            raise InputError(
                f"--from {spec}: {what}; expected builtin or the folder of a fast model; "
                f"{_OTHERWISE}"
            )
        self._manifest = read_manifest(folder)
        if (found := self._manifest["kind"]) != "fast":
            raise InputError(f"--from {spec}: its model is {found}, not fast; {_OTHERWISE}")
        self.anonymizer = FastAnonymizer(str(spec), folder)
        self.tagger, self.digest = read_tagger(folder)
        self.learnt = read_learnt(folder)

    def recorded_in(self, plan: Mapping[str, Any]) -> dict[str, Any]:
        """Add it to a run's plan, with its corpora, so that an audit can tell what was learnt."""
        inputs = {}
        for role, own in plan["inputs"].items():
            digests = [each["sha256"] for each in own]
            inputs[role] = own + [e for e in self._inputs(role) if e["sha256"] not in digests]
        start = {"model": self.anonymizer.spec, "digest": self.digest}
        settings = plan["settings"] | {"from": self.digest}
        return {**plan, "settings": settings, "start": start, "inputs": inputs}

    def warnings(self, dev: Iterable[Corpus]) -> Iterator[Notice]:
        """Warn of dev notes that it has learnt, and of a threshold that does not carry over."""
        if "threshold" in self._manifest:
            yield Notice("threshold_not_inherited", model=self.anonymizer.spec)
        learnt = [e.get(key) for e in self._inputs("train") for key in ("sha256", "real_sha256")]
        for corpus in dev:
            if corpus.sha256() in learnt or among_learnt(list(corpus), self.learnt):
                yield Notice("dev_learnt_by_start", source=corpus.source)

    def go_on(
        self, notes: Sequence[Note], extra: Sequence[Note], folder: Path, *, seed: int, **how: Any
    ) -> dict[str, Any]:
        """Write the model that has also learnt these notes, and return facts for its manifest."""
        return continue_fast(self.tagger, notes, extra, rehearsal(seed), folder, seed=seed, **how)

    def _inputs(self, role: str) -> list[dict[str, Any]]:
        try:
            listed = self._manifest["inputs"][role]
            return [each | {"inherited": True} for each in listed if "sha256" in each]
        except (KeyError, TypeError):
            return []
