"""Count each note's tokens, for the labels that an audit covers. No later step needs the text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers import Adapter
from deid_audit.core import Corpus, InputError, Note, Span, listing
from deid_audit.identifiers import Kinds
from deid_audit.metrics import Counts, GoldTokens, KindFlags, kinds_held, kinds_visible
from deid_audit.running import Execution, find_spans

MOST_LABELS = 500
# Starts the label of a span that another patient's identifiers found. It is no gold.
DECOY = "\0"

_FLAGS = ("held", "visible", "decoys_held", "decoys_visible")


@dataclass(frozen=True)
class NoteCounts:
    """What one system did to each note: its tokens, and the kinds of its gold spans and decoys."""

    words: Counts
    held: KindFlags
    visible: KindFlags
    decoys_held: KindFlags
    decoys_visible: KindFlags


def audited_labels(
    corpus: Corpus, only: Sequence[str] = (), ignored: Sequence[str] = ()
) -> list[str]:
    """List the corpus's gold labels, as `--only-labels` or `--ignore-labels` narrows them."""
    labels = sorted(corpus.facts.labels)
    if len(labels) > MOST_LABELS:
        raise InputError(
            f"{corpus.source}: has {len(labels):,} labels, over the limit of {MOST_LABELS}"
        )
    named = (*only, *ignored)
    if absent := [label for label in named if label not in labels]:
        raise InputError(
            f"{corpus.source}: no gold span has the label {listing(absent)}; "
            f"its labels are: {listing(labels, most=40) or 'none'}"
        )
    if only:
        return [label for label in labels if label in only]
    if ignored and len(named) == len(labels):
        raise InputError(f"{corpus.source}: --ignore-labels leaves no label to audit")
    return [label for label in labels if label not in ignored]


def count_notes(
    notes: Iterable[Note],
    systems: Sequence[Adapter],
    labels: Sequence[str],
    kinds: Kinds,
    execution: Execution,
) -> dict[str, NoteCounts]:
    """Run the systems over the notes, and give each one's counts by its name."""
    work = partial(_audit_arrays, labels=labels, kinds=kinds)
    settings = ["counts and kinds", labels, kinds.stated]
    parts = [part for _, part in execution.map(work, notes, systems, settings=settings)]
    return {
        system.name: NoteCounts(
            Counts.joined([Counts(**part[index]["words"]) for part in parts]),
            **{name: np.concatenate([part[index][name] for part in parts]) for name in _FLAGS},
        )
        for index, system in enumerate(systems)
    }


def _audit_arrays(
    batch: Sequence[Note], systems: Sequence[Adapter], labels: Sequence[str], kinds: Kinds
) -> list[dict[str, Any]]:
    """Count one batch, and give each system's `NoteCounts` as a checkpoint can hold them."""
    batch, decoys = _apart_from_decoys(batch)
    gold, wanted = GoldTokens(batch, labels), set(labels)
    audited = [
        note
        if wanted.issuperset([span.label for span in note.spans])
        else replace(note, spans=tuple(span for span in note.spans if span.label in wanted))
        for note in batch
    ]
    held, decoys_held = kinds_held(audited, kinds), kinds_held(decoys, kinds)
    return [
        {
            "words": vars(gold.count(found)),
            "held": held,
            "visible": kinds_visible(audited, found, kinds),
            "decoys_held": decoys_held,
            "decoys_visible": kinds_visible(decoys, found, kinds),
        }
        for found in find_spans(batch, systems)
    ]


def _apart_from_decoys(batch: Sequence[Note]) -> tuple[list[Note], list[Note]]:
    """Give each note with its gold spans alone, and with its decoys alone."""
    gold, decoys = [], []
    for note in batch:
        found = [Span(s.start, s.end, s.label[1:]) for s in note.spans if s.label[:1] == DECOY]
        decoys.append(Note(note.id, note.text, tuple(found)))
        gold.append(replace(note, spans=note.spans[: -len(found)]) if found else note)
    return gold, decoys


def count_arrays(
    batch: Sequence[Note], systems: Sequence[Adapter], labels: Sequence[str]
) -> list[dict[str, NDArray[Any]]]:
    """Count one batch, and give each system's `Counts` as a checkpoint can hold them."""
    gold = GoldTokens(batch, labels)
    return [vars(gold.count(found)) for found in find_spans(batch, systems)]
