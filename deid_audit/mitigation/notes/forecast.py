"""What a brief trial tells before the arms are trained: what the gaps look like, and the time."""

import time
from collections.abc import Iterator, Mapping
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from deid_audit.anonymizers import as_adapters
from deid_audit.core import Note
from deid_audit.mitigation.arms import parts_of
from deid_audit.mitigation.notes.diagnosis import diagnosis_rows
from deid_audit.mitigation.notes.scores import NoteScorer
from deid_audit.mitigation.notes.task import NoteTask
from deid_audit.mitigation.settings import AUGMENT, FINETUNE, MitigationSettings
from deid_audit.results import DEV, MIX, NO_GAP, SAME_TYPE, SCARCITY, THRESHOLD, DiagnosisRow
from deid_audit.training import sampled, train

# The trial is a `fast` tagger whatever the model, since that says enough in seconds.
_TRIAL_STEPS, _TRIAL_NOTES = 400, 500
# Another kind of model is only timed.
_TIMED_STEPS, _TIMED_NOTES = 5, 10

# What the parts of a fit take, in steps of the `fast` tagger on the same machine.
_A_FIT = 60
_A_CHARACTER_LEARNT, _A_CHARACTER_SCORED = 1 / 4_000, 1 / 8_000
_DECODING, _DIFFUSION, _REHEARSAL = 700, 700, 350
_AUGMENTING_A_NOTE, _MOST_AUGMENTED = 2.5, 500
_A_FINETUNING_STEP = 1.6

_CAUSES = {
    SCARCITY: "It looks like a gap of scarce examples ({notes:,} in training): more is missed of "
    "the same kinds of identifier. New material may close it.",
    MIX: "It looks like a gap of the mix of identifiers: these notes hold more of the kinds that "
    "are missed for everyone. Rebalancing alone seldom closes that; augment, finetune or a "
    "threshold may narrow it.",
    SAME_TYPE: "More is missed of the same kinds of identifier, though examples are not scarce "
    "({notes:,} in training). Rebalancing seldom closes that; augment, finetune or a threshold may "
    "narrow it.",
}


def forecast(task: NoteTask, waiting: list[str], settings: MitigationSettings) -> Iterator[str]:
    """Say what the gaps look like, and how long the fits of the `waiting` arms will take."""
    training, dev = task.sets.training[0], task.sets.judged[DEV]
    notes = list(training.corpus)
    with TemporaryDirectory(prefix="deid-audit-trial-") as folder:
        steps = (
            _TRIAL_STEPS
            if task.settings["model"] != "fast"
            else min(_TRIAL_STEPS, task.settings["updates"])
        )
        trial = Path(folder, "fast")
        pace = _pace(sampled(notes, _TRIAL_NOTES, settings.seed), trial, updates=steps)
        # Other folds' dev notes are among those that it learnt.
        first = dev.part(task.scorers[DEV].notes_of(0))
        scorer = NoteScorer(list(first.corpus), first.groupings, [0] * len(first.corpus))
        rows = list(diagnosis_rows(training, scorer, [scorer.count(as_adapters(trial)[0])]))
        yield from _diagnosis_lines(rows, settings.min_patients)
        paces = {"fast": pace}
        for model, options in _other_models(task, waiting).items():
            paces[model] = _pace(
                sampled([note for note in notes if note.spans], _TIMED_NOTES, settings.seed),
                Path(folder, str(len(paces))),
                model=model,
                dev=[note for note in first.corpus if note.spans][:1] or None,
                updates=_TIMED_STEPS,
                **options | {"epochs": 1},
            )
    seconds = [_seconds(task, method, paces) for method in waiting]
    # With folds, one more model is trained, to be saved.
    final = max(seconds) if settings.folds else 0
    total = (settings.folds or 1) * max(sum(seconds) / settings.jobs, *seconds) + final
    fits = len(waiting) * (settings.folds or 1) + bool(settings.folds)
    yield f"Models to fit: {fits:,}. That will take about {_rough(total)}."


def _diagnosis_lines(rows: list[DiagnosisRow], min_patients: int) -> Iterator[str]:
    gaps = [row for row in rows if row.cause != NO_GAP]
    if rows and not gaps:
        yield "In a brief trial, no group's miss rate on dev is a quarter above the others'."
    for row in sorted(gaps, key=lambda row: -row.miss_rate)[:3]:
        doubt = f" Patients in dev: only {row.patients}." * (row.patients < min_patients)
        yield (
            f"In a brief trial, {row.attribute} {row.group} has {row.miss_rate:.1%} missed on dev, "
            f"against {row.reference_miss_rate:.1%}.{doubt} "
            + _CAUSES[row.cause].format(notes=row.training_notes)
        )


def _other_models(task: NoteTask, waiting: list[str]) -> dict[str, dict[str, Any]]:
    """List the models other than `fast` that will be trained, with their settings."""
    models = {_model_of(task, method) for method in waiting if method != THRESHOLD}
    return {each: task.tuning_of(each) for each in sorted(models - {"fast"})}


def _model_of(task: NoteTask, method: str) -> str:
    is_finetuned = task.start is not None and FINETUNE in method.split("+")
    return str((task.start.to_go_on if task.start and is_finetuned else task.settings)["model"])


def _pace(notes: list[Note], folder: Path, **options: Any) -> float:
    """Train, and return the seconds of a step."""
    marks: list[tuple[int, float]] = []
    train(
        notes, folder, progress=lambda done, *_: marks.append((done, time.monotonic())), **options
    )
    (first, began), (last, ended) = marks[0], marks[-1]
    return (ended - began) / (last - first) if last > first else 0.0


def _seconds(task: NoteTask, method: str, paces: Mapping[str, float]) -> float:
    """Estimate one fold's fit."""
    names, notes = method.split("+"), task.sets.training[0].corpus
    scored = sum(len(n.text) for scorer in task.scorers.values() for n in scorer.notes_of(0))
    work = _A_FIT + scored * _A_CHARACTER_SCORED
    if method == THRESHOLD:
        return work * paces["fast"]
    work += sum(len(text) for _, text in notes.texts()) * _A_CHARACTER_LEARNT
    work += _DECODING * any(arm.decodes for arm in parts_of(method))
    work += _DIFFUSION * ("mcrage" in names) + _REHEARSAL * (FINETUNE in names)
    if AUGMENT in names or task.settings["augment"]:
        work += _AUGMENTING_A_NOTE * min(len(notes), _MOST_AUGMENTED)
    model = _model_of(task, method)
    steps = task.updates_of(model) * (
        _A_FINETUNING_STEP if FINETUNE in names and model == "fast" else 1
    )
    return work * paces["fast"] + steps * paces[model]


def _rough(seconds: float) -> str:
    minutes = ceil(seconds / 60) or 1
    return f"{minutes} min" if minutes < 120 else f"{round(minutes / 60)} h"
