"""Which corpora of a run mark only some identifiers, who completes them, and what is said of it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from deid_audit.core import Corpus, Note, Notice, shortlist, warn
from deid_audit.identifiers import TIERS, is_catch_all
from deid_audit.training.completion import Teacher, completed, in_scheme_of
from deid_audit.training.data import flattened
from deid_audit.training.label_scheme import counterparts, gravest_kind, renamings

if TYPE_CHECKING:
    from deid_audit.anonymizers.fast.adapter import FastAnonymizer

_FEW_KINDS = 2
# A tagger finds so many spans in whole gold, or such a share of those marked, by mistake alone.
_STRAY_SPANS, _STRAY_SHARE = 2, 0.02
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
        others, count = _kinds(elsewhere), len(own & TIERS.keys())
        has_few = count <= _FEW_KINDS or 2 * count < len(others & TIERS.keys())
        # A corpus without any span says that its notes are plain.
        is_partial = corpus.gold == "partial" or (bool(own) and has_few and not others <= own)
        return cls(corpus, flattened(corpus), is_partial)

    @property
    def whole_for(self) -> Collection[str]:
        return () if self.corpus.gold == "partial" else self.corpus.facts.labels

    def among(self, notes: Iterable[Note]) -> Self:
        # By identity, since several corpora may number their notes alike.
        chosen = set(map(id, notes))
        return replace(self, notes=[note for note in self.notes if id(note) in chosen])

    def checked_by(self, start: Teacher) -> Self:
        """Take it as partial if a model finds in it what none of its labels is for.

        Learnt as whole, a corpus without ages would undo all that the model knows of them.
        """
        if self.is_partial or not self.whole_for:
            return self
        marked = _spans(self.notes)
        added = _spans(completed(self.notes, start, whole_for=self.whole_for)) - marked
        return replace(self, is_partial=added > max(_STRAY_SPANS, _STRAY_SHARE * marked))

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

    if start:
        train, dev = ([part.checked_by(start) for part in side] for side in (train, dev))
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
        labels = sorted(before.corpus.facts.labels)
        if start and (new := [each for each in labels if not counterparts(each, start.labels)]):
            warn([Notice("labels_added", source=before.corpus.source, labels=shortlist(new))])
    completion = {"completion": facts} if facts["corpora"] else {}
    return Taught(new_train, new_dev, () if is_first else teacher.labels, completion)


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

    def characters(part: Part) -> int:
        return sum(len(note.text) for note in part.notes)

    return {
        "path": source,
        "partial": before.is_partial,
        "whole_for": sorted(before.whole_for),
        "renamed": renamed,
        "spans_added": _spans(after.notes) - _spans(before.notes),
        "characters_left_out": characters(before) - characters(after),
    }


def _spans(notes: Iterable[Note]) -> int:
    return sum(len(note.spans) for note in notes)


def _kinds(labels: Iterable[str]) -> set[str]:
    """The kinds that labels mark, all names as one. An unknown label stands for itself."""
    kinds: set[str] = set()
    for label in labels:
        kinds.update(TIERS if is_catch_all(label) else [gravest_kind(label) or label])
    return {_NAMES[0] if kind in _NAMES else kind for kind in kinds}
