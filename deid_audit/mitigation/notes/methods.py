"""Which arms can run on these notes. If one cannot, it fails if named, and else is left out."""

from collections.abc import Iterable, Sequence
from os import PathLike

from deid_audit.core import Corpus, InputError, Note, Notice, counted, listing, warn
from deid_audit.mitigation.arms import note_remedy, parts_of
from deid_audit.mitigation.notes.sets import Sets
from deid_audit.mitigation.notes.starting_point import BUILTIN, StartingPoint, learnt_by
from deid_audit.mitigation.settings import AUGMENT, THRESHOLD
from deid_audit.training.augmentation import label_map


def usable_methods(
    methods: Sequence[str],
    sets: Sets,
    sources: Sequence[Corpus],
    *,
    are_named: bool,
    start: str | PathLike[str] | None,
    model: str,
    has_unannotated: bool,
) -> tuple[list[str], StartingPoint | None]:
    """Return the methods that can run, and the model that some of them start from.

    `sources` are the corpora as the user gave them.
    """
    for method in methods:
        note_remedy(method)
    judged = list({n.text: n for each in sets.judged.values() for n in each.corpus}.values())
    if model.startswith("hf:"):
        _refuse_learnt(f"--model {model}", learnt_by(model, judged, sources))
    methods = _with_labels(methods, sets, are_named)
    starting = [
        method
        for method in methods
        # Without `--from`, `threshold` takes the baseline's model.
        if any(arm.needs_start for arm in parts_of(method))
        and (start is not None or method != THRESHOLD)
    ]
    if start is not None and not starting:
        raise InputError("--from is for the methods finetune and threshold; add one to --method")
    if has_unannotated:
        if not any(arm.decodes for method in methods for arm in parts_of(method)):
            raise InputError("--unannotated is for the methods mcrage, smote and random")
        if learnt := learnt_by(BUILTIN, judged, sources):
            warn([Notice("teacher_learnt_notes", notes=len(learnt))])
    if not starting:
        return methods, None
    point = StartingPoint(start)
    learnt = learnt_by(point.spec, judged, sources)
    if learnt is None:
        warn([Notice("start_not_checked", model=point.spec)])
    if learnt and not are_named and start is None:
        warn(Notice("start_learnt_notes", method=each, notes=len(learnt)) for each in starting)
        return [method for method in methods if method not in starting], None
    _refuse_learnt(f"{listing(starting)}: {point.spec}", learnt)
    return methods, point


def _with_labels(methods: Sequence[str], sets: Sets, are_named: bool) -> list[str]:
    """Leave out augmentation, if it cannot tell what the corpus's labels mean."""
    augmenting = [method for method in methods if AUGMENT in method.split("+")]
    try:
        if augmenting:
            label_map(sets.final.corpus.facts.labels)
    except InputError:
        if are_named:
            raise
        warn(Notice("method_lacks_labels", method=method) for method in augmenting)
        return [method for method in methods if method not in augmenting]
    return list(methods)


def _refuse_learnt(subject: str, learnt: Iterable[Note] | None) -> None:
    if ids := [note.id for note in learnt or ()]:
        raise InputError(
            f"{subject} was trained on {counted(len(ids), 'note')} of dev or test "
            f"({listing(ids, most=3)}), so its scores would be too good; judge on other notes"
        )
