"""Judging a model on dev notes, where partial gold cannot tell what is wrongly hidden."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from deid_audit.core import Span
from deid_audit.training.completion import hidden_spans
from deid_audit.training.loop import Learner, Progress, typed_f1
from deid_audit.training.partial_gold import Part, notes_of

Predict = Callable[[Sequence[str]], list[list[Span]]]


@dataclass(frozen=True)
class Dev:
    """The dev notes as they were given, and as a teacher completed or relabelled them."""

    given: Sequence[Part]
    taught: Sequence[Part]

    @property
    def is_partial(self) -> bool:
        return any(part.is_partial for part in self.given)

    def facts(self, predict: Predict) -> dict[str, float]:
        """Give the typed F1 or, on partial gold, the share of the marked spans that are hidden."""
        notes = notes_of(self.given if self.is_partial else self.taught)
        found = predict([note.text for note in notes])
        if not self.is_partial:
            return {"dev_f1": typed_f1(notes, found)}
        hidden = sum(map(len, map(hidden_spans, notes, found)))
        return {"dev_recall": hidden / sum(len(note.spans) for note in notes)}

    def fit(
        self, learner: Learner[Any], in_epochs: Callable[..., dict[str, Any]], progress: Progress
    ) -> dict[str, Any]:
        """Train, and stop early by these notes. On partial gold that score is not shown as F1."""
        notes = notes_of(self.taught)
        if not self.is_partial:
            return in_epochs(learner, notes, progress=progress)
        facts = in_epochs(
            _MissesOnly(learner, self.taught),
            notes,
            progress=lambda done, total, status: progress(done, total, status.partition(",")[0]),
        )
        return {name: facts[name] for name in ("steps", "best_epoch")} | self.facts(learner.predict)


class _MissesOnly:
    """A learner that is judged on `dev`, in whose partial notes only a miss is a mistake."""

    def __init__(self, learner: Learner[Any], dev: Sequence[Part]) -> None:
        self._learner = learner
        self._notes = [(note, part.is_partial) for part in dev for note in part.notes]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._learner, name)

    def predict(self, texts: Sequence[str]) -> list[list[Span]]:
        found = zip(self._notes, self._learner.predict(texts), strict=True)
        return [hidden_spans(note, spans) if partial else spans for (note, partial), spans in found]
