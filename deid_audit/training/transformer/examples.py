"""Notes as windows of tagged pieces."""

from collections.abc import Mapping, Sequence

import numpy as np
from datasets import Dataset

from deid_audit.anonymizers.hf.decoding import OUTSIDE
from deid_audit.anonymizers.hf.pieces import Integers, Splitter, windows
from deid_audit.core import Note
from deid_audit.training.sentences import sentence_starts

# The ids of a window's pieces, and of their tags.
Window = tuple[Integers, Integers]

# Windows are sorted by length within this many batches: little padding, yet batches that vary.
_BATCHES_PER_POOL = 20


def tag_names(notes: Sequence[Note]) -> list[str]:
    labels = sorted({span.label for note in notes for span in note.spans})
    return [OUTSIDE, *(f"{place}-{label}" for label in labels for place in "BI")]


def encode(notes: Sequence[Note], splitter: Splitter, tag_ids: Mapping[str, int]) -> Dataset:
    """One row a note. It is held in memory, so that nothing of the notes reaches a disk cache."""
    columns: dict[str, list[Integers]] = {"ids": [], "tags": [], "sentences": []}
    for note in notes:
        pieces = splitter.split(note.text)
        tags = np.zeros_like(pieces.ids)
        for span in note.spans:
            inside = np.flatnonzero((pieces.starts < span.end) & (pieces.ends > span.start))
            tags[inside] = tag_ids[f"I-{span.label}"]
            tags[inside[:1]] = tag_ids[f"B-{span.label}"]
        if len(tags):
            columns["ids"].append(pieces.ids)
            columns["tags"].append(tags)
            columns["sentences"].append(
                np.searchsorted(sentence_starts(note), pieces.starts, side="right")
            )
    return Dataset.from_dict(columns).with_format("numpy")


def epoch_batches(
    encoded: Dataset, *, size: int, batch_size: int, keep_plain: float, random: np.random.Generator
) -> list[list[Window]]:
    """Each epoch keeps another `keep_plain` share of the sentences without identifiers."""
    found: list[Window] = []
    for row in encoded:
        is_kept = random.random(row["sentences"].max() + 1) < keep_plain
        is_kept[row["sentences"][row["tags"] > 0]] = True
        kept = is_kept[row["sentences"]]
        ids, tags = row["ids"][kept], row["tags"][kept]
        found += [(ids[each], tags[each]) for each in windows(len(ids), size, size // 8)]
    shuffled = [found[index] for index in random.permutation(len(found))]
    batches = []
    for first in range(0, len(shuffled), pool_size := batch_size * _BATCHES_PER_POOL):
        pool = sorted(shuffled[first : first + pool_size], key=lambda window: len(window[0]))
        batches += [pool[at : at + batch_size] for at in range(0, len(pool), batch_size)]
    return [batches[index] for index in random.permutation(len(batches))]
