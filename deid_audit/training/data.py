"""Preparing notes for training: flat spans, sentences, and a dev set that is kept apart."""

import hashlib
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

from deid_audit.core import (
    InputError,
    Note,
    Notice,
    Span,
    counted,
    is_synthetic,
    listing,
    shortlist,
    source_ids,
    warn,
    without_overlaps,
)

DEV_SHARE = 0.1
# A full stop counts after a whole word, not after "Dr." or "Avda.".
_GAP = re.compile(r"(?P<end>\s*[\r\n]\s*|(?<=[a-záéíóúñ]{4}[.!?]) +(?=[A-ZÁÉÍÓÚÑ¿¡]))|\s+")
# Past this many characters, any space ends a sentence.
_LONGEST = 1_000


def flattened(notes: Iterable[Note]) -> list[Note]:
    """Unite overlapping spans, labelled as the longest, since a tagger gives a word one label."""
    flat, overlapping = [], []
    for note in notes:
        spans = {_trimmed(span, note.text) for span in note.spans}
        visible = sorted(span for span in spans if span.start < span.end)
        united = tuple(without_overlaps(visible))
        if len(united) < len(visible):
            overlapping.append(note.id)
        flat.append(replace(note, spans=united))
    if overlapping:
        ids = shortlist(overlapping, most=5)
        warn([Notice("gold_spans_united", notes=len(overlapping), ids=ids)])
    return flat


def _trimmed(span: Span, text: str) -> Span:
    covered = text[span.start : span.end]
    start = span.end - len(covered.lstrip())
    return Span(start, start + len(covered.strip()), span.label)


def refuse_shared(
    train: Sequence[Note], dev: Sequence[Note], roles: tuple[str, str] = ("training", "dev")
) -> None:
    """Refuse dev notes that are synthetic, or that share a note or a patient with training."""
    learnt, judged = roles

    def refuse(notes: Iterable[Note], how: str, remedy: str) -> None:
        if ids := [note.id for note in notes]:
            subject = counted(len(ids), f"{judged} note")
            raise InputError(f"{subject} {how} ({listing(ids, most=5)}); {remedy}")

    refuse(filter(is_synthetic, dev), "marked synthetic", "judge a model on real notes alone")
    seen = {key for note in train for key in _identities(note)}
    for what, how in (("note", "also in"), ("patient", "of a patient who is also in")):
        shared = (
            note for note in dev if any(key[0] == what and key in seen for key in _identities(note))
        )
        refuse(shared, f"{how} the {learnt} notes", f"keep each {what} on one side")
    own_ids = {note.id for note in train}
    absent_sources = _sources(train) - own_ids
    refuse(
        (note for note in dev if note.id in absent_sources),
        f"reused by synthetic {learnt} notes",
        "split the notes before you rebalance them",
    )
    # Two exports may well number their notes alike.
    if alike := sorted(own_ids & {note.id for note in dev}):
        ids = shortlist(alike, most=5)
        warn([Notice("ids_shared_between_sets", first=learnt, second=judged, ids=ids)])


def split_by_patient(
    notes: Sequence[Note],
    seed: int,
    share: float = DEV_SHARE,
    strata: Mapping[str, Hashable] | None = None,
) -> tuple[list[Note], list[Note]]:
    """Hold out a share of the patients of each stratum, with a gold span on each side.

    `strata` goes by note id. No synthetic note is held out, and none that reuses a held-out
    note stays; so patients whom none reuses are held out first.
    """
    real, sources = [note for note in notes if not is_synthetic(note)], _sources(notes)
    patients = by_patient(real, seed)
    patients.sort(key=lambda own: any(note.id in sources for note in own))
    annotated = [own for own in patients if any(note.spans for note in own)]
    if len(annotated) < 2:
        raise InputError(
            "a dev set is needed, and fewer than 2 patients have notes of their own "
            "with gold spans; add notes or give --dev"
        )
    alike = defaultdict(list)
    for own in patients:
        alike[any(note.spans for note in own), (strata or {}).get(own[0].id)].append(own)
    chosen = [own for stratum in alike.values() for own in stratum[: round(len(stratum) * share)]]
    if not any(note.spans for own in chosen for note in own):
        chosen.append(annotated[0])
    # By identity, since several corpora may number their notes alike.
    held_out = {id(note) for own in chosen for note in own}
    dev = [note for note in notes if id(note) in held_out]
    dev_ids = {note.id for note in dev}
    rest = [note for note in notes if id(note) not in held_out]
    kept = [note for note in rest if dev_ids.isdisjoint(source_ids(note))]
    if sources:
        if lost := len(rest) - len(kept):
            warn([Notice("dev_favours_unreused_with_loss", notes=lost)])
        else:
            warn([Notice("dev_favours_unreused")])
    return kept, dev


def by_patient(notes: Sequence[Note], seed: int) -> list[list[Note]]:
    """Gather each patient's notes, and the copies of a note, in a shuffled order of patients."""
    patients = [[notes[index] for index in cluster] for cluster in _clusters(notes)]
    return sorted(patients, key=lambda own: _rank(own[0], seed))


def sampled(notes: Sequence[Note], most: int | None, seed: int) -> list[Note]:
    return sorted(notes, key=lambda note: _rank(note, seed))[:most]


def _sources(notes: Iterable[Note]) -> set[str]:
    return {source for note in notes for source in source_ids(note)}


def _identities(note: Note) -> list[tuple[str, ...]]:
    text = " ".join(note.text.split())
    keys: list[tuple[str, ...]] = [("note", note.id, text)]
    # Without identifiers, as in "Sin cambios.", one text can belong to many patients.
    if note.spans:
        keys.append(("note", text))
    if note.patient_id:
        keys.append(("patient", note.patient_id))
    return keys


def _clusters(notes: Sequence[Note]) -> list[list[int]]:
    """The indices of notes that are tied by a patient or by being copies."""
    sharing = defaultdict(list)
    for index, note in enumerate(notes):
        for key in _identities(note):
            sharing[key].append(index)
    clusters, placed = [], set()
    for first in range(len(notes)):
        if first in placed:
            continue
        cluster = [first]
        placed.add(first)
        for member in cluster:
            for key in _identities(notes[member]):
                found = [index for index in sharing.pop(key, ()) if index not in placed]
                placed.update(found)
                cluster.extend(found)
        clusters.append(cluster)
    return clusters


def _rank(note: Note, seed: int) -> bytes:
    return hashlib.sha256(f"{seed} {note.id}".encode("utf-8", "surrogatepass")).digest()


def sentence_starts(note: Note) -> list[int]:
    """Find where sentences start, from 0 and never inside a span. Spans are sorted and apart."""
    span_starts = [span.start for span in note.spans]
    starts = [0]
    for gap in _GAP.finditer(note.text):
        if gap["end"] or gap.end() - starts[-1] > _LONGEST:
            before = bisect_left(span_starts, gap.end())
            is_inside = before > 0 and gap.end() < note.spans[before - 1].end
            if not is_inside and gap.end() < len(note.text):
                starts.append(gap.end())
    return starts
