"""The loop that spaCy and transformers share: epochs, early stopping and checkpoints."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from deid_audit.core import InputError, Note, Span
from deid_audit.training.settings import Tuning
from deid_audit.training.workspace import Arrays, read_checkpoint, write_checkpoint

CHECKPOINT_SECONDS = 300

Batch = TypeVar("Batch")
# Called with the steps done, the steps in all, and a line about where the run stands.
Progress = Callable[[int, int, str], None]
Predict = Callable[[Sequence[str]], list[list[Span]]]


def no_progress(done: int, total: int, status: str) -> None:
    """Report nothing."""


class Learner(Protocol[Batch]):
    # What a checkpoint depends on and does not hold.
    origin: str

    def batches(self, random: np.random.Generator) -> Sequence[Batch]:
        """Draw the batches of one epoch."""

    def learn(self, batch: Batch, rate: float, seed: int) -> float:
        """Take one step, and return its loss."""

    def predict(self, texts: Sequence[str]) -> list[list[Span]]: ...

    def state(self) -> tuple[Arrays, Arrays]:
        """The weights that learn and the optimizer's memory. They may be views."""

    def restore(self, weights: Arrays, optimizer: Arrays) -> None: ...

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the model, and return facts for the manifest."""


@dataclass
class _LoopState:
    origin: str
    step: int = 0
    dev_scores: list[float] = field(default_factory=list)

    @property
    def best_epoch(self) -> int:
        """The epoch with the best dev score, and the latest of equals."""
        return len(self.dev_scores) - int(np.argmax(self.dev_scores[::-1]))

    @property
    def epochs_without_gain(self) -> int:
        """The epochs since the best. None count while a model still finds nothing."""
        if not any(self.dev_scores):
            return 0
        return len(self.dev_scores) - 1 - int(np.argmax(self.dev_scores))

    def status(self, epochs: int) -> str:
        epoch = f"epoch {min(len(self.dev_scores) + 1, epochs)} of {epochs}"
        return f"{epoch}, last dev score {self.dev_scores[-1]:.3f}" if self.dev_scores else epoch


def fit(
    learner: Learner[Batch],
    dev_score: Callable[[Predict], float],
    tuning: Tuning,
    *,
    seed: int,
    checkpoint: Path,
    progress: Progress,
    updates: int | None = None,
) -> dict[str, Any]:
    """Train in epochs, and leave the learner with the weights of its best one on dev.

    All that is random follows from the seed and the step, so a resumed run repeats nothing
    and ends as an uninterrupted one does. With `updates`, the epochs share that many steps,
    whatever the number of notes.
    """

    def batches(epoch: int) -> Sequence[Batch]:
        shuffled = learner.batches(np.random.default_rng([seed, epoch]))
        if updates is None:
            return shuffled
        return list(islice(cycle(shuffled), len(range(epoch, updates, tuning.epochs))))

    def save() -> float:
        weights, optimizer = learner.state()
        parts = {"weights": weights, "optimizer": optimizer, "best": best}
        write_checkpoint(checkpoint, vars(state), parts)
        return time.monotonic()

    state = _LoopState(learner.origin)
    best: Arrays = {}
    if checkpoint.exists():
        saved, parts = read_checkpoint(checkpoint)
        state, best = _LoopState(**saved), parts["best"]
        if state.origin != learner.origin:
            raise InputError(
                f"{checkpoint}: cannot resume, since the run began from {state.origin} "
                f"and would go on from {learner.origin}"
            )
        learner.restore(parts["weights"], parts["optimizer"])
    firsts = np.cumsum([0, *(len(batches(epoch)) for epoch in range(tuning.epochs))]).tolist()
    total, saved_at = firsts[-1], time.monotonic()
    progress(state.step, total, state.status(tuning.epochs))

    for epoch in range(len(state.dev_scores), tuning.epochs):
        if state.epochs_without_gain >= tuning.patience:
            break
        for batch in batches(epoch)[state.step - firsts[epoch] :]:
            rate = tuning.learning_rate * _schedule(state.step, total)
            step_seed = int(np.random.SeedSequence([seed, epoch, state.step]).generate_state(1)[0])
            if not math.isfinite(learner.learn(batch, rate, step_seed)):
                raise InputError("training diverged; lower --learning-rate")
            state.step += 1
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                saved_at = save()
            progress(state.step, total, state.status(tuning.epochs))
        state.dev_scores.append(dev_score(learner.predict))
        if state.best_epoch == epoch + 1:
            best = {name: array.copy() for name, array in learner.state()[0].items()}
        saved_at = save()
        progress(state.step, total, state.status(tuning.epochs))

    learner.restore(best, {})
    return {
        "steps": state.step,
        "best_epoch": state.best_epoch,
        "dev_f1": max(state.dev_scores),
        "dev_f1_by_epoch": state.dev_scores,
    }


def _schedule(step: int, total: int) -> float:
    """Scale the rate: up in a line over the first twentieth of the steps, then down to zero."""
    warmup = math.ceil(total / 20)
    return min((step + 1) / warmup, (total - step) / max(total - warmup, 1))


def typed_f1(notes: Iterable[Note], predictions: Iterable[Iterable[Span]]) -> float:
    hits = spans = 0
    for note, predicted in zip(notes, predictions, strict=True):
        gold, found = set(note.spans), set(predicted)
        hits += len(gold & found)
        spans += len(gold) + len(found)
    return 2 * hits / max(spans, 1)
