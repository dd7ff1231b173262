"""From the user's notes and arguments to a `NoteTask`, refusing what it can before any work.

An arm that cannot run is an error if the user named it, and else is left out with a notice.
"""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any

from deid_audit.core import Corpus, InputError, Note, Notice, as_corpus, counted, listing, warn
from deid_audit.groups import Design, with_design
from deid_audit.identifiers import Kinds
from deid_audit.mitigation.arms import note_remedy, parts_of
from deid_audit.mitigation.notes.sets import Sets, note_sets
from deid_audit.mitigation.notes.starting_point import BUILTIN, StartingPoint, learnt_by
from deid_audit.mitigation.notes.task import NoteTask
from deid_audit.mitigation.notes.unannotated import apart_from
from deid_audit.mitigation.settings import AUGMENT, Data, MitigationSettings, as_notes
from deid_audit.results import THRESHOLD
from deid_audit.training.augmentation import label_map


def note_task(
    train: Data,
    dev: Data | None,
    test: Data | None,
    settings: MitigationSettings,
    *,
    design: Design | None,
    are_named: bool,
    model: str,
    start: str | PathLike[str] | None,
    unannotated: Iterable[Note] | None,
    **options: Any,
) -> NoteTask:
    """Make the task of the arms that can run. `options` are its other arguments."""
    for method in settings.method:
        note_remedy(method)

    def read(data: Data) -> Corpus:
        return with_design(as_notes(data), design) if design else as_notes(data)

    training = read(train)
    apart = [None if each is None else read(each) for each in (dev, test)]
    if design:
        warn([Notice("design_not_weighted")])
    given = [training, *filter(None, apart)]
    sets = note_sets(training, apart[0], apart[1], settings)
    _check_kinds(given, settings)
    if model.startswith("hf:"):
        _refuse_learnt(f"--model {model}", learnt_by(model, sets.judged_notes, given)[0])
    methods = _with_labels(settings.method, sets, are_named)
    if THRESHOLD in methods and start is None and model == "spacy":
        raise InputError(
            "--method threshold: a spacy model gives no probabilities; name one that does, "
            "with --from or --model"
        )
    methods, point = _with_start(methods, start, sets, given, are_named)
    unmarked = None if unannotated is None else as_corpus(unannotated)
    return NoteTask(
        sets,
        settings.model_copy(update={"method": tuple(methods)}),
        sources=given if unmarked is None else [*given, unmarked],
        start=point,
        unannotated=None if unmarked is None else _usable(unmarked, methods, sets, given),
        model=model,
        **options,
    )


def _check_kinds(corpora: Sequence[Corpus], settings: MitigationSettings) -> None:
    kinds, labels = Kinds(settings.kinds), set().union(*(each.facts.labels for each in corpora))
    kinds.check(labels, corpora[0].source)
    warn(kinds.warnings(sorted(labels)))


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


def _with_start(
    methods: list[str],
    start: str | PathLike[str] | None,
    sets: Sets,
    given: Sequence[Corpus],
    are_named: bool,
) -> tuple[list[str], StartingPoint | None]:
    """Open the model that some arms start from, unless it has learnt dev or test notes."""
    starting = [
        method
        for method in methods
        if any(arm.needs_start for arm in parts_of(method))
        # Without `--from`, `threshold` takes the baseline's model.
        and (start is not None or method != THRESHOLD)
    ]
    if not starting:
        if start is not None:
            raise InputError(
                "--from is for the methods finetune and threshold; add one to --method"
            )
        return methods, None
    point = StartingPoint(start)
    learnt, is_recorded = learnt_by(point.spec, sets.judged_notes, given)
    if learnt and not are_named and start is None:
        warn(Notice("start_learnt_notes", method=each, notes=len(learnt)) for each in starting)
        return [method for method in methods if method not in starting], None
    _refuse_learnt(f"{listing(starting)}: {point.spec}", learnt)
    if not is_recorded:
        warn([Notice("start_not_checked", model=point.spec)])
    return methods, point


def _usable(
    unannotated: Corpus, methods: Sequence[str], sets: Sets, given: Sequence[Corpus]
) -> Corpus:
    """Keep the unannotated notes that an arm may learn from."""
    if not any(arm.decodes for method in methods for arm in parts_of(method)):
        raise InputError("--unannotated is for the methods mcrage, smote and random")
    judged = sets.judged_notes
    if learnt := learnt_by(BUILTIN, judged, given)[0]:
        warn([Notice("teacher_learnt_notes", notes=len(learnt))])
    kept = apart_from(unannotated, judged)
    if not all(note.patient_id for note in (*judged, *kept)):
        warn([Notice("unannotated_without_patients", source=kept.source)])
    return kept


def _refuse_learnt(subject: str, learnt: Sequence[Note]) -> None:
    if ids := [note.id for note in learnt]:
        raise InputError(
            f"{subject} was trained on {counted(len(ids), 'note')} of dev or test "
            f"({listing(ids, most=3)}), so its scores would be too good; judge on other notes"
        )
