"""`mitigate` on notes: the three sets, and one tagger for each arm and seed."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from deid_audit.anonymizers import as_adapters
from deid_audit.auditing import patient_numbers
from deid_audit.core import (
    UNKNOWN,
    Corpus,
    InputError,
    Note,
    counted,
    is_synthetic,
    require_extra,
    warn,
)
from deid_audit.groups import Grouping, assign_groups
from deid_audit.mitigation.notes.embedding import check_embedding
from deid_audit.mitigation.notes.rebalancing import NoteRebalancer, TrainingNotes
from deid_audit.mitigation.notes.scores import NoteScorer
from deid_audit.mitigation.settings import DEV_SHARE, MitigationSettings
from deid_audit.mitigation.task import Fit, Remedy, Trained, Trainer, frame_rows
from deid_audit.results import DEV, TEST
from deid_audit.training import (
    Progress,
    Workspace,
    check_updates,
    model_kind,
    refuse_shared,
    setting_names,
    split_by_patient,
    tuning_for,
    usual_updates,
)
from deid_audit.training import train as train_tagger


class NoteTask:
    """The `Task` of annotated notes."""

    def __init__(
        self,
        train: Corpus,
        dev: Corpus | None,
        test: Corpus,
        settings: MitigationSettings,
        remedies: Mapping[str, Remedy[TrainingNotes]],
        *,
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
        self._groups, self._remedies, self._tuning = settings, remedies, dict(tuning)
        sets = note_sets(train, dev, test, settings)
        self.inputs = {role: each.described() for role, each in sets.items()}
        kept = sets["train"].corpus
        # In memory, since the task travels to other processes.
        self._train = Corpus(list(kept), source=kept.source, table=kept.table)
        self.scorers = {
            split: NoteScorer(list(sets[split].corpus), sets[split].groupings)
            for split in (DEV, TEST)
        }
        # Every arm takes the steps of the notes as they are, however many it adds.
        updates = updates or usual_updates(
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
        trainer = Trainer(
            data=NoteRebalancer(None).rebalance(self._train, self._groups),
            train=partial(self._train_tagger, out=product, seed=seed, progress=progress),
            dev=self.scorers[DEV],
            groups=self._groups,
            settings=self.settings,
            seed=seed,
            folder=product,
            progress=progress,
        )
        trained = self._remedies[method](trainer)
        (tagger,) = as_adapters({method: trained.model})
        outcomes = {split: notes.count(tagger) for split, notes in self.scorers.items()}
        return Fit(outcomes, frame_rows(trained.data.cells), trained.updates, trained.data.warnings)

    def _train_tagger(
        self, data: TrainingNotes, *, out: Path, **changes: Any
    ) -> Trained[TrainingNotes]:
        usual = {name: self.settings[name] for name in ("model", "augment", "updates")}
        options = usual | self._tuning | changes
        # Only a model that stops early has a use for dev.
        if options["model"] != "fast":
            options.setdefault("dev", self.scorers[DEV].notes)
        resume = Workspace(out).checkpoint.exists()
        manifest = train_tagger(data.corpus, out, resume=resume, **options)
        return Trained(out, data, manifest["training"]["steps"])


@dataclass(frozen=True)
class NoteSet:
    corpus: Corpus
    groupings: list[Grouping] = field(repr=False)

    def part(self, notes: Sequence[Note]) -> "NoteSet":
        ids = {note.id for note in notes}
        kept = [note.id in ids for note in self.corpus]
        corpus = Corpus(notes, source=self.corpus.source, table=self.corpus.table)
        return NoteSet(corpus, [grouping.restricted(kept) for grouping in self.groupings])

    def described(self) -> dict[str, Any]:
        groups = json.dumps([grouping.of_note for grouping in self.groupings])
        return {
            "path": self.corpus.source,
            "sha256": self.corpus.sha256(),
            "groups_sha256": hashlib.sha256(groups.encode()).hexdigest(),
            "notes": len(self.corpus),
            "patients": int(patient_numbers(self.corpus.facts.patient_ids).max()) + 1,
        }


def note_sets(
    train: Corpus, dev: Corpus | None, test: Corpus, settings: MitigationSettings
) -> dict[str, NoteSet]:
    """Put the three sets in groups, split dev off if need be, and check that they are apart."""
    if made := [note.id for note in train if is_synthetic(note)]:
        raise InputError(
            f"{train.source}: holds {counted(len(made), 'synthetic note')}; `mitigate` does the "
            "rebalancing itself, so give it the real notes"
        )
    sets = {"train": _grouped(train, settings), TEST: _grouped(test, settings)}
    refuse_shared(list(train), list(test), ("training", TEST))
    if dev is None:
        whole = sets["train"]
        cells = zip(*(grouping.of_note for grouping in whole.groupings), strict=True)
        strata = dict(zip((note.id for note in train), cells, strict=True))
        parts = split_by_patient(list(train), settings.seed, DEV_SHARE, strata)
        sets["train"], sets[DEV] = map(whole.part, parts)
    else:
        sets[DEV] = _grouped(dev, settings)
        refuse_shared(list(train), list(dev))
        refuse_shared(list(dev), list(test), (DEV, TEST))
    return {role: sets[role] for role in ("train", DEV, TEST)}


def _grouped(corpus: Corpus, settings: MitigationSettings) -> NoteSet:
    if not any(note.spans for note in corpus):
        raise InputError(f"{corpus.source}: has no gold spans")
    assignment = assign_groups(corpus, settings.by, settings.bands, settings.sex_m)
    warn(assignment.warnings)
    for grouping in assignment.groupings:
        if not grouping.groups:
            raise InputError(f"{corpus.source}: every note's '{grouping.attribute}' is {UNKNOWN}")
    return NoteSet(corpus, assignment.groupings)


def _revision(spec: str) -> str:
    """Look up a model's revision: a name may stand for other weights when a run resumes."""
    from deid_audit.anonymizers.hf.opening import open_model

    return open_model(spec, spec.removeprefix("hf:")).revision
