"""`mitigate` on notes: one tagger for each arm, seed and fold."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from deid_audit.anonymizers import MANIFEST_NAME, as_adapters
from deid_audit.core import Corpus, Note, require_extra
from deid_audit.mitigation.arms import note_remedy, parts_of
from deid_audit.mitigation.notes.embedding import check_embedding
from deid_audit.mitigation.notes.rebalancing import NoteRebalancer, TrainingNotes
from deid_audit.mitigation.notes.scores import NoteScorer
from deid_audit.mitigation.notes.sets import NoteSet, Sets
from deid_audit.mitigation.notes.starting_point import BUILTIN, StartingPoint
from deid_audit.mitigation.notes.unannotated import Unannotated, marked_notes
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.mitigation.task import Fit, Run, Trained, Trainer, frame_rows
from deid_audit.results import BASELINE, DEV, THRESHOLD
from deid_audit.training import (
    Progress,
    Workspace,
    check_updates,
    model_kind,
    remove,
    setting_names,
    tuning_for,
    usual_updates,
)
from deid_audit.training import train as train_tagger


class NoteTask:
    """The `Task` of annotated notes."""

    def __init__(
        self,
        sets: Sets,
        settings: MitigationSettings,
        *,
        sources: Sequence[Corpus],
        start: StartingPoint | None,
        unannotated: Corpus | None,
        model: str,
        embedding: str,
        augment: bool,
        updates: int | None,
        tuning: Mapping[str, Any],
    ) -> None:
        kind = model_kind(model)
        checked = tuning_for(kind, tuning)
        check_updates(updates)
        if kind == "hf":
            require_extra("transformers", model)
        check_embedding(embedding)
        specs = {"model_revision": model, "embedding_revision": embedding}
        revisions = {key: _revision(spec) for key, spec in specs.items() if spec.startswith("hf:")}
        self.sets, self.start, self.given, self._tuning = sets, start, settings, dict(tuning)
        self.notices = list(dict.fromkeys(notice for each in sources for notice in each.notices))
        models = [spec.removeprefix("hf:") for spec in specs.values() if spec.startswith("hf:")]
        self.paths = [Path(each.source) for each in sources]
        self.paths += [Path(name).expanduser() for name in models] + ([start.path] if start else [])
        self._unannotated: Unannotated = {}
        if unannotated:
            self._unannotated = marked_notes(
                unannotated, sets.final.corpus, settings, seed=settings.seed
            )
        self._unannotated_digest = _digest(self._unannotated) if unannotated else ""
        self.inputs = sets.described()
        self.scorers = {
            split: NoteScorer(list(each.corpus), each.groupings, sets.folds[split])
            for split, each in sets.judged.items()
        }
        # By the kind of model, since a step of each is another amount of training.
        self._updates = {kind: updates} if updates else {}
        self.settings: dict[str, Any] = {
            "model": model,
            "embedding": embedding,
            "augment": bool(augment),
            "updates": updates,
            **{name: getattr(checked, name) for name in setting_names(kind) if name != "device"},
            **revisions,
            "folds": settings.folds,
            "train_at_most": dict(settings.train_at_most),
        }
        self.settings["updates"] = self.updates_of(model)

    def stored_as(self, method: str, seed: int) -> Run:
        """Name a fit by all that only some arms depend on, so that a change trains those anew."""
        arms, start = parts_of(method), self.start
        if method == THRESHOLD and not (start and start.is_given):
            return BASELINE, seed
        start_digest = start.digest if start and start.spec != BUILTIN else ""
        marks = [
            start_digest if any(arm.needs_start for arm in arms) else "",
            self._unannotated_digest if any(arm.decodes for arm in arms) else "",
        ]
        name = "-".join(filter(None, [method, *marks]))
        # Where nothing is trained, one fit stands for every seed.
        return name, (self.given.seed if method == THRESHOLD else seed)

    def fit(self, method: str, seed: int, product: Path, progress: Progress) -> Fit:
        if not self.given.folds:
            return self._fit_fold(method, seed, product, progress, self.sets.final, 0, self.scorers)
        fits = []
        for fold, training in enumerate(self.sets.training):
            folder, report = product / f"fold-{fold}", partial(self._report_fold, progress, fold)
            fits.append(self._fit_fold(method, seed, folder, report, training, fold, self.scorers))
        remove(product)
        outcomes = {
            split: {
                name: np.concatenate([fit.outcomes[split][name] for fit in fits])
                for name in fits[0].outcomes[split]
            }
            for split in self.scorers
        }
        warnings = [each for fit in fits for each in fit.warnings]
        return Fit(outcomes, fits[0].cells, fits[0].updates, warnings)

    def fit_final(self, method: str, seed: int, product: Path, progress: Progress) -> Fit:
        """With folds, train the model to save. It is scored on the first fold's dev notes alone."""
        return self._fit_fold(method, seed, product, progress, self.sets.final, 0, [DEV])

    def tuning_of(self, model: str) -> dict[str, Any]:
        """The user's settings are for `--model`, and `finetune` may go on from another kind."""
        return self._tuning if model_kind(model) == model_kind(self.settings["model"]) else {}

    def updates_of(self, model: str) -> int:
        """Every arm takes the steps of the notes as they are, however many it adds."""
        kind = model_kind(model)
        if kind not in self._updates:
            self._updates[kind] = usual_updates(
                list(self.sets.training[0].corpus),
                model,
                tuning_for(kind, self.tuning_of(model)),
                augment=self.settings["augment"],
                seed=self.given.seed,
            )
        return self._updates[kind]

    def _report_fold(
        self, progress: Progress, fold: int, done: int, total: int, status: str
    ) -> None:
        count = len(self.sets.training)
        stage = ", ".join(filter(None, (f"fold {fold + 1} of {count}", status)))
        progress(fold * total + done, count * total, stage)

    def _trainer(
        self, training: NoteSet, fold: int, seed: int, product: Path, progress: Progress
    ) -> Trainer[TrainingNotes]:
        dev = self.scorers[DEV].notes_of(fold)
        return Trainer(
            data=NoteRebalancer(None).rebalance(training.corpus, self.given),
            train=partial(self._train_tagger, dev=dev, out=product, seed=seed, progress=progress),
            dev=dev,
            groups=self.given,
            settings=self.settings,
            seed=seed,
            folder=product,
            progress=progress,
            start=self.start,
            unannotated=self._unannotated,
        )

    def _fit_fold(
        self,
        method: str,
        seed: int,
        product: Path,
        progress: Progress,
        training: NoteSet,
        fold: int,
        splits: Iterable[str],
    ) -> Fit:
        trained = note_remedy(method)(self._trainer(training, fold, seed, product, progress))
        (tagger,) = as_adapters({method: trained.model})
        outcomes = {split: self.scorers[split].count(tagger, fold) for split in splits}
        cells = trained.data.cells
        # That warning is about new notes, which many arms do not make.
        moot = () if cells["synthetic"].any() else ("groups_with_few_notes",)
        warnings = [each for each in trained.data.warnings if each.code not in moot]
        return Fit(outcomes, frame_rows(cells), trained.updates, warnings)

    def _train_tagger(
        self, data: TrainingNotes, *, dev: Sequence[Note], out: Path, **changes: Any
    ) -> Trained[TrainingNotes]:
        model = changes.get("model", self.settings["model"])
        usual = {
            "model": model,
            "augment": self.settings["augment"],
            "updates": self.updates_of(model),
        }
        # Only a model that stops early has a use for dev.
        options: dict[str, Any] = (
            usual | self.tuning_of(model) | ({} if model == "fast" else {"dev": dev}) | changes
        )
        # With folds, those that a stopped run finished are still there.
        is_kept = bool(self.given.folds) and (out / MANIFEST_NAME).exists()
        resume = is_kept or Workspace(out).checkpoint.exists()
        manifest = train_tagger(data.corpus, out, resume=resume, **options)
        return Trained(out, data, manifest["training"]["steps"])


def _digest(unannotated: Unannotated) -> str:
    """Digest the notes by cell and as they are marked, since a table may give them their groups."""
    cells = {
        cell: Corpus(each.note for each in own).sha256() for cell, own in unannotated.items() if own
    }
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:8]


def _revision(spec: str) -> str:
    """Look up a model's revision: a name may stand for other weights when a run resumes."""
    from deid_audit.anonymizers.hf.opening import open_model

    return open_model(spec, spec.removeprefix("hf:")).revision
