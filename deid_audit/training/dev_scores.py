"""Judging a model on dev notes, of which some may not mark every identifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from deid_audit.training.completion import hidden_spans, would_mark
from deid_audit.training.label_scheme import relabelled
from deid_audit.training.loop import Predict, typed_f1
from deid_audit.training.partial_gold import Part, notes_of


@dataclass(frozen=True)
class Dev:
    """The dev notes as they were given, and as a teacher completed or relabelled them."""

    given: Sequence[Part]
    taught: Sequence[Part]
    # Those of the model.
    labels: tuple[str, ...]

    @property
    def has_f1(self) -> bool:
        """Partial gold cannot tell what is wrongly hidden, in any kind."""
        return all(part.corpus.gold != "partial" for part in self.given)

    def f1(self, predict: Predict) -> float:
        """Give the typed F1, in which a span that the notes could not have marked is no mistake."""
        notes, counted = [], []
        for given, taught in zip(self.given, self.taught, strict=True):
            has_few_kinds = taught.is_partial and bool(taught.whole_for)
            own = given.notes if has_few_kinds else taught.notes
            for note, found in zip(own, predict([note.text for note in own]), strict=True):
                if has_few_kinds:
                    notes.append(relabelled(note, found, self.labels))
                    counted.append(would_mark(given.whole_for, found, note, self.labels))
                else:
                    notes.append(note)
                    counted.append(hidden_spans(note, found) if taught.is_partial else found)
        return typed_f1(notes, counted)

    def facts(self, predict: Predict) -> dict[str, Any]:
        """Give the typed F1 or, on partial gold, the share of the marked spans that are hidden."""
        if self.has_f1:
            return {"dev_f1": self.f1(predict), **self.limits()}
        notes = notes_of(self.given)
        hidden = map(hidden_spans, notes, predict([note.text for note in notes]))
        return {"dev_recall": sum(map(len, hidden)) / sum(len(note.spans) for note in notes)}

    def limits(self) -> dict[str, Any]:
        """Name the labels that the F1 is about, if the notes mark only some kinds."""
        if not any(part.is_partial for part in self.taught):
            return {}
        return {"dev_labels": sorted({s.label for n in notes_of(self.given) for s in n.spans})}
