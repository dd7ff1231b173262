"""A group's unannotated notes as material: `builtin` marks them, and what it doubts is left out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from deid_audit.core import Corpus, InputError, Note, Notice, fresh_ids, warn
from deid_audit.groups import GroupSettings, assign_groups
from deid_audit.identifiers import is_catch_all
from deid_audit.mitigation.notes.passages import read_sources
from deid_audit.surrogates import Source
from deid_audit.training import completed, counterparts, flattened, note_digest, sampled

# For each group. More would only take time: a run's new notes cannot use them all.
_MOST_NOTES = 1_000

# By cell.
Unannotated = Mapping[str, Sequence[Source]]


def marked_notes(
    corpus: Corpus, annotated: Corpus, groups: GroupSettings, *, seed: int = 0
) -> Unannotated:
    """Mark the notes of each cell with the labels of `annotated`, under ids that it lacks."""
    from deid_audit.anonymizers.fast.adapter import load_builtin

    try:
        [cells] = assign_groups(corpus, [groups.attributes], groups.bands, groups.sex_m).groupings
    except InputError as error:
        raise InputError(f"--unannotated: {error}") from None
    if not cells.groups:
        raise InputError(
            f"--unannotated {corpus.source}: no note has a known '{cells.attribute}'; without "
            "gold spans, it must stand in a column or in --groups"
        )
    sources = read_sources(corpus, groups.sex_m)
    teacher, scheme = load_builtin(), tuple(sorted(annotated.facts.labels))
    ids = fresh_ids("unannotated", annotated)
    by_cell = {}
    for cell in cells.groups:
        own = {s.note.id: s for s, its in zip(sources, cells.of_note, strict=True) if its == cell}
        notes = sampled([each.note for each in own.values()], _MOST_NOTES, seed)
        by_cell[cell] = [
            replace(own[note.id], note=replace(_in_scheme(note, scheme), id=next(ids)))
            for note in completed(flattened(notes), teacher)
        ]
    return by_cell


def apart_from(corpus: Corpus, judged: Iterable[Note]) -> Corpus:
    """Leave out the notes of dev and test, and every other note of their patients."""
    of_judged, offered = ([(note, note_digest(note)) for note in each] for each in (judged, corpus))
    texts = {digest for _, digest in of_judged}
    # An annotated sample may know its patients by other ids than the export that it came from.
    telling = {digest for note, digest in of_judged if note.spans}
    copies = (pair for pair in offered if pair[1] in telling)
    patients = {note.patient_id for note, _ in (*of_judged, *copies)} - {None}
    kept = [n for n, digest in offered if n.patient_id not in patients and digest not in texts]
    if not kept:
        raise InputError(f"--unannotated {corpus.source}: every note is a dev or test patient's")
    if left_out := len(corpus) - len(kept):
        warn([Notice("unannotated_left_out", source=corpus.source, notes=left_out)])
    return Corpus(kept, source=corpus.source, table=corpus.table)


def _in_scheme(note: Note, scheme: tuple[str, ...]) -> Note:
    """Give the spans a corpus's labels. What the corpus has no label for, it leaves unmarked."""
    for_all = tuple(filter(is_catch_all, scheme))
    spans = [
        replace(span, label=labels[0])
        for span in note.spans
        if (labels := counterparts(span.label, scheme) or for_all)
    ]
    return replace(note, spans=tuple(spans))
