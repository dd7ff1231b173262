"""Which corpora of a run mark only some identifiers, who completes them, and what is said of it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from deid_audit.core import Corpus, Note, Notice, shortlist, warn
from deid_audit.identifiers import TIERS, is_catch_all
from deid_audit.training.completion import Teacher, completed, in_scheme_of
from deid_audit.training.data import flattened
from deid_audit.training.label_scheme import gravest_kind, renamings

if TYPE_CHECKING:
    from deid_audit.anonymizers.fast.adapter import FastAnonymizer

_FEW_KINDS = 2
# Fewer spans of a label may all be a tagger's mistakes.
_OFTEN = 10
_NAMES = ("patient_name", "relative_name", "staff")


@dataclass(frozen=True)
class Part:
    """Notes of one corpus, and how far their spans can be taken for all that there is."""

    corpus: Corpus
    notes: list[Note] = field(repr=False)
    is_partial: bool

    @classmethod
    def of(cls, corpus: Corpus, elsewhere: Iterable[str]) -> Self:
        """Take a corpus as partial if it says so, or if it has few kinds and lacks others.

        `elsewhere` are the labels that the model learns from any source.
        """
        own = _kinds(corpus.facts.labels)
        # A corpus without any span says that its notes are plain.
        has_few = bool(own) and len(own & TIERS.keys()) <= _FEW_KINDS
        is_partial = corpus.gold == "partial" or (has_few and not _kinds(elsewhere) <= own)
        return cls(corpus, flattened(corpus), is_partial)

    @property
    def whole_for(self) -> Collection[str]:
        return () if self.corpus.gold == "partial" else self.corpus.facts.labels

    def among(self, notes: Iterable[Note]) -> Self:
        # By identity, since several corpora may number their notes alike.
        chosen = set(map(id, notes))
        return replace(self, notes=[note for note in self.notes if id(note) in chosen])

    def taught_by(self, teacher: Teacher, *, relabel: bool) -> Self:
        """Complete partial notes. With `relabel`, whole ones take the teacher's labels too."""
        if self.is_partial:
            return replace(self, notes=completed(self.notes, teacher, whole_for=self.whole_for))
        if relabel and renamings(self.corpus.facts.labels, teacher.labels):
            return replace(self, notes=in_scheme_of(teacher, self.notes))
        return self


class Taught(NamedTuple):
    train: list[Part]
    dev: list[Part]
    # The labels of a teacher that was trained on other notes than these.
    scheme: tuple[str, ...]
    # For the manifest.
    facts: dict[str, Any]


def notes_of(parts: Iterable[Part]) -> list[Note]:
    return [note for part in parts for note in part.notes]


def whole_gold(parts: Iterable[Part]) -> list[Note]:
    return notes_of(part for part in parts if not part.is_partial)


def taught(
    train: Sequence[Part],
    dev: Sequence[Part],
    start: "FastAnonymizer | None",
    fit_first: Callable[[list[Note], Path], object],
    scratch: Path,
) -> Taught:
    """Complete the partial corpora, bring all to one label scheme, and say so.

    The teacher is `start`, or else a first model that `fit_first` writes from the whole training
    notes, or else `builtin`.
    """
    if start is None and not any(part.is_partial for part in train):
        return Taught(list(train), list(dev), (), {})
    from deid_audit.anonymizers.fast.adapter import FastAnonymizer, load_builtin

    whole = whole_gold(train)
    is_first = start is None and any(note.spans for note in whole)
    if is_first:
        with TemporaryDirectory(dir=scratch) as folder:
            fit_first(whole, Path(folder))
            teacher = FastAnonymizer("first", Path(folder))
    else:
        teacher = start or load_builtin()
    who = Notice("first_model") if is_first else Notice("named_model", model=teacher.spec)

    new_train, new_dev = (
        [part.taught_by(teacher, relabel=not is_first) for part in side] for side in (train, dev)
    )
    facts: dict[str, Any] = {"teacher": teacher.spec, "version": teacher.version, "corpora": []}
    for before, after in zip(train, new_train, strict=True):
        if after is not before:
            facts["corpora"].append(_reported(before, after, teacher, who))
        if start and not after.is_partial:
            warn(_kinds_to_be_forgotten(after, start))
    completion = {"completion": facts} if facts["corpora"] else {}
    return Taught(new_train, new_dev, () if is_first else teacher.labels, completion)


def _kinds_to_be_forgotten(part: Part, start: "FastAnonymizer") -> Iterator[Notice]:
    """Warn of the kinds that the start often finds in whole gold which never marks them."""
    found = start.predict([note.text for note in part.notes])
    counts = Counter(span.label for spans in found for span in spans)
    marked = _kinds({span.label for note in part.notes for span in note.spans})
    often = [label for label, times in sorted(counts.items()) if times >= _OFTEN]
    if marked and (unmarked := [label for label in often if not _kinds([label]) <= marked]):
        yield Notice("kinds_to_be_forgotten", source=part.corpus.source, labels=unmarked)


def _reported(before: Part, after: Part, teacher: Teacher, who: Notice) -> dict[str, Any]:
    """Warn of what was done to a corpus, and return the same for the manifest."""
    source, labels = before.corpus.source, before.corpus.facts.labels
    if before.corpus.gold == "partial":
        warn([Notice("partial_gold_completed", source=source, teacher=who)])
    elif before.is_partial:
        own = shortlist(sorted(labels))
        warn([Notice("few_kinds_completed", source=source, labels=own, teacher=who)])
    if renamed := renamings(labels, teacher.labels):
        changes = shortlist(f"{old} → {' / '.join(new)}" for old, new in renamed.items())
        warn([Notice("labels_renamed", source=source, changes=changes)])

    def growth(size: Callable[[Note], int]) -> int:
        return sum(map(size, after.notes)) - sum(map(size, before.notes))

    return {
        "path": source,
        "partial": before.is_partial,
        "whole_for": sorted(before.whole_for),
        "renamed": renamed,
        "spans_added": growth(lambda note: len(note.spans)),
        "characters_left_out": -growth(lambda note: len(note.text)),
    }


def _kinds(labels: Iterable[str]) -> set[str]:
    """The kinds that labels mark, all names as one. An unknown label stands for itself."""
    kinds: set[str] = set()
    for label in labels:
        kinds.update(TIERS if is_catch_all(label) else [gravest_kind(label) or label])
    return {_NAMES[0] if kind in _NAMES else kind for kind in kinds}
