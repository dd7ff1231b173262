"""`mitigate` on notes: the three sets, and one tagger for each arm and seed."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deid_audit.anonymizers import as_adapters
from deid_audit.core import Corpus, require_extra
from deid_audit.mitigation.notes import check_method, rebalance_notes
from deid_audit.mitigation.notes.scores import JudgedNotes
from deid_audit.mitigation.notes.sets import note_sets
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.mitigation.task import Fit, frame_rows
from deid_audit.results import DEV, TEST, Row
from deid_audit.training import (
    Arrays,
    Progress,
    Workspace,
    check_updates,
    kind_of,
    setting_names,
    tuning_for,
)
from deid_audit.training import run as training


class NoteTask:
    def __init__(
        self,
        train: Corpus,
        dev: Corpus | None,
        test: Corpus,
        settings: MitigationSettings,
        *,
        model: str,
        embedding: str,
        augment: bool,
        updates: int | None,
        tuning: Mapping[str, Any],
    ) -> None:
        kind = kind_of(model)
        checked = tuning_for(kind, tuning)
        check_updates(updates)
        if kind == "hf":
            require_extra("transformers", model)
        for method in settings.method:
            check_method(method, embedding)
        specs = {"model_revision": model, "embedding_revision": embedding}
        revisions = {key: _revision(spec) for key, spec in specs.items() if spec.startswith("hf:")}
        self._common, self._tuning = settings, dict(tuning)
        sets = note_sets(train, dev, test, settings)
        self.inputs = {role: each.described() for role, each in sets.items()}
        kept = sets["train"].corpus
        # In memory, since the task travels to other processes.
        self._train = Corpus(list(kept), source=kept.source, table=kept.table)
        self._judged = {
            split: JudgedNotes(list(sets[split].corpus), sets[split].groupings)
            for split in (DEV, TEST)
        }
        # Every arm takes the steps of the notes as they are, however many it adds.
        updates = updates or training.usual_updates(
            list(self._train), model, checked, augment=augment, seed=settings.seed
        )
        self.settings = {
            "model": model,
            "embedding": embedding,
            "augment": bool(augment),
            "updates": updates,
            **{name: getattr(checked, name) for name in setting_names(kind) if name != "device"},
            **revisions,
        }

    def fit(self, method: str, seed: int, product: Path, progress: Progress) -> Fit:
        common, settings = self._common, self.settings
        balanced = rebalance_notes(
            self._train,
            common.by,
            method,
            seed=seed,
            age_bands=common.age_bands,
            sex_m=common.sex_m,
            embedding=settings["embedding"],
            progress=lambda *_: progress(0, 1, "rebalancing"),
        )
        manifest = training.train(
            balanced.corpus,
            product,
            model=settings["model"],
            # Only a model that stops early has a use for them.
            dev=None if settings["model"] == "fast" else self._judged[DEV].notes,
            augment=settings["augment"],
            resume=Workspace(product).checkpoint.exists(),
            seed=seed,
            updates=settings["updates"],
            progress=progress,
            **self._tuning,
        )
        (tagger,) = as_adapters({method: product})
        outcomes = {split: notes.count(tagger) for split, notes in self._judged.items()}
        cells = frame_rows(balanced.cells)
        return Fit(outcomes, cells, manifest["training"]["steps"], balanced.warnings)

    def scores(self, fit: Fit, split: str) -> list[Row]:
        return list(self._judged[split].scores(fit.outcomes[split]))

    def means(self, fits: Sequence[Fit], split: str) -> list[Row]:
        return list(self._judged[split].means(_counts(fits, split)))

    def changes(self, ours: Sequence[Fit], theirs: Sequence[Fit], split: str) -> list[Row]:
        return list(self._judged[split].changes(_counts(ours, split), _counts(theirs, split)))

    def disparities(self, fits: Sequence[Fit]) -> list[Row]:
        return list(self._judged[TEST].disparities(_counts(fits, TEST)))

    def misses(self, fits: Sequence[Fit], split: str) -> list[Row]:
        return list(self._judged[split].misses(_counts(fits, split)))


def _revision(spec: str) -> str:
    """A name may stand for other weights by the time a run resumes."""
    from deid_audit.anonymizers.hf.opening import open_model

    return open_model(spec, spec.removeprefix("hf:")).revision


def _counts(fits: Sequence[Fit], split: str) -> list[Arrays]:
    return [fit.outcomes[split] for fit in fits]
