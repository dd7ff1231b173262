"""Fitting each kind of model to notes that are checked, and the steps that it takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from deid_audit.core import (
    Note,
    Notice,
    warn,
)
from deid_audit.training.data import flattened
from deid_audit.training.dev_scores import Dev
from deid_audit.training.learnt import Digests, read_learnt, write_learnt
from deid_audit.training.loop import Learner, Progress, fit
from deid_audit.training.made_up import augmentation
from deid_audit.training.partial_gold import Part, notes_of, taught, whole_gold
from deid_audit.training.settings import (
    Tuning,
)
from deid_audit.training.workspace import Workspace

if TYPE_CHECKING:
    from deid_audit.training.start import Start


@dataclass(frozen=True)
class Run:
    """The settings of one run of `train`, once they are checked."""

    workspace: Workspace
    model: str
    tuning: Tuning
    start: "Start | None"
    augment: bool
    seed: int
    updates: int | None
    progress: Progress

    def fit(self, parts: Sequence[Part], dev_parts: Sequence[Part]) -> dict[str, Any]:
        """Stage the model's files, and return what its manifest says of the training."""
        start = self.start.anonymizer if self.start else None
        whole = taught(parts, dev_parts, start, self._fit_first, self.workspace.staging)
        real = notes_of(whole.train)
        extra = augmentation(real, self.seed, whole.scheme) if self.augment else []
        labels = {span.label for note in real + extra for span in note.spans}
        labels.update(start.labels if start else ())
        dev = Dev(dev_parts, whole.dev, tuple(sorted(labels)))
        if self.model == "fast":
            facts = self._fit_fast(real, extra, dev)
        else:
            facts = self._fit_in_epochs(real + extra, dev)
        if 0 in (facts.get("dev_f1"), facts.get("dev_recall")):
            warn([Notice("model_finds_nothing")])
        write_learnt(self.workspace.staging, notes_of(parts), self._inherited())
        counts = {"train": notes_of(parts), "augmented": extra, "dev": notes_of(dev_parts)}
        return {
            "notes": {role: len(notes) for role, notes in counts.items()},
            "labels": sorted(labels),
            **whole.facts,
            "training": facts,
        }

    def _inherited(self) -> Digests:
        """The notes that the model which it goes on from has learnt."""
        if self.start:
            return self.start.learnt
        kind, _, name = self.model.partition(":")
        return read_learnt(Path(name).expanduser()) if kind == "hf" else np.zeros(0, np.uint64)

    def _fit_first(self, notes: list[Note], folder: Path) -> None:
        """Write the model that completes the partial corpora."""
        from deid_audit.training.fast import train_fast

        extra = augmentation(notes, self.seed) if self.augment else []
        train_fast(notes + extra, folder, seed=self.seed, progress=self._at_stage("first model"))

    def _fit_fast(self, real: list[Note], extra: list[Note], dev: Dev) -> dict[str, Any]:
        from deid_audit.anonymizers.fast.adapter import FastAnonymizer
        from deid_audit.training.fast import train_fast

        folder = self.workspace.staging
        how: dict[str, Any] = {
            "dev": whole_gold(dev.taught),
            "seed": self.seed,
            "steps": self.updates,
            "progress": self._at_stage(""),
        }
        if self.start:
            facts = self.start.go_on(real, extra, folder, **how)
        else:
            facts = train_fast(real + extra, folder, **how)
        if dev.given:
            facts |= dev.facts(FastAnonymizer("fast", folder).predict)
            facts |= {"start": dev.facts(self.start.anonymizer.predict)} if self.start else {}
        return facts

    def _fit_in_epochs(self, notes: Sequence[Note], dev: Dev) -> dict[str, Any]:
        learner = _learner(self.model, notes, self.tuning, self.seed)
        facts = fit(
            learner,
            dev.f1,
            self.tuning,
            seed=self.seed,
            checkpoint=self.workspace.checkpoint,
            progress=self.progress,
            updates=self.updates,
        )
        if dev.has_f1:
            facts |= dev.limits()
        else:
            facts = {name: facts[name] for name in ("steps", "best_epoch")}
            facts |= dev.facts(learner.predict)
        return facts | learner.save(self.workspace.staging)

    def _at_stage(self, stage: str) -> Callable[[int, int], None]:
        return lambda done, total: self.progress(done, total, stage)


def usual_updates(
    notes: Sequence[Note], model: str, tuning: Tuning, *, augment: bool, seed: int
) -> int:
    """Count the steps that `train` plans for these notes, given `dev` and no `updates`."""
    notes = flattened(notes)
    notes += augmentation(notes, seed) if augment else []
    if model == "fast":
        from deid_audit.anonymizers.fast.pieces import split
        from deid_audit.training.fast.fitting import steps_for

        return steps_for(sum(len(split(note.text)) for note in notes))
    learner = _learner(model, notes, tuning, seed)
    return sum(
        len(learner.batches(np.random.default_rng([seed, epoch]))) for epoch in range(tuning.epochs)
    )


def _learner(model: str, notes: Sequence[Note], tuning: Tuning, seed: int) -> Learner[Any]:
    if model == "spacy":
        from deid_audit.training.spacy_ner import SpacyLearner

        return SpacyLearner(notes, tuning, seed)
    from deid_audit.training.transformer import TransformerLearner

    return TransformerLearner(model, notes, tuning, seed)
