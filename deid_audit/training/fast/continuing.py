"""`train --from`: going on from a trained tagger, without forgetting what it knows."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from deid_audit.anonymizers.fast.features import extract
from deid_audit.anonymizers.fast.pieces import split
from deid_audit.anonymizers.fast.tagger import Tagger, embedding_rows
from deid_audit.core import Note
from deid_audit.repair import repaired_note
from deid_audit.training.fast.examples import Examples
from deid_audit.training.fast.fitting import fit, published, steps_for

# Chosen with `python -m benchmarks.continued_training --tuning`.
_RATE = 0.002
_FEWEST_STEPS = 400
# The share of their change that the weights keep. Embeddings keep all: each bears on few words.
_BLEND = 0.6
_FEWEST_PATIENTS = 3


def continue_fast(
    start: Tagger,
    notes: Sequence[Note],
    made_up: Sequence[Note],
    folder: Path,
    *,
    seed: int,
    progress: Callable[[int, int], None],
    steps: int | None = None,
    dev: Sequence[Note] = (),
) -> dict[str, Any]:
    """Train a copy of `start`, write it into an empty folder, and return facts for its manifest.

    `made_up` notes are read between the new ones, to rehearse what `start` knows.
    """
    notes = list(map(repaired_note, notes))
    labels = {span.label for note in (*notes, *made_up) for span in note.spans}
    before = with_features_of(notes, with_labels(sorted(labels - set(start.labels)), start))
    tagger = replace(before, network=deepcopy(before.network))

    new, old = (sum(len(split(note.text)) for note in each) for each in (notes, made_up))
    steps = steps or max(steps_for(new), _FEWEST_STEPS)
    rng = np.random.default_rng(seed)
    # The shorter side is repeated, so that each is about half of what is read.
    mixed = [*notes] * max(round(old / new), 1) + [*made_up] * max(round(new / max(old, 1)), 1)
    fit(tagger, mixed, steps=steps, rate=_RATE, rng=rng, progress=progress)
    for name, weights in vars(tagger.network).items():
        if name != "embeddings" and weights.dtype.kind == "f":
            weights += (1 - _BLEND) * (getattr(before.network, name) - weights)
    return published(tagger, dev, folder) | {"pieces": new + old, "steps": steps}


def with_features_of(notes: Sequence[Note], tagger: Tagger) -> Tagger:
    """Add the features that several patients share. Each starts as the unknown value it was."""
    # A patient's own name stands in all their notes, and its hash must not be stored for that.
    texts: dict[object, list[str]] = {}
    for index, note in enumerate(notes):
        texts.setdefault(note.patient_id or index, []).append(note.text)
    patients = [Note("", "\n".join(own)) for own in texts.values()]
    if len(patients) < _FEWEST_PATIENTS:
        return tagger
    common = Examples(patients, (), tagger.lexicon).vocabulary
    vocabulary = np.union1d(tagger.vocabulary, common)
    embeddings = tagger.network.embeddings
    slots = len(embeddings) - len(tagger.vocabulary)
    sources = np.arange(slots + len(vocabulary))
    sources[slots:] = slots + np.searchsorted(tagger.vocabulary, vocabulary)
    for note in patients:
        keys = extract(split(note.text), tagger.lexicon).keys
        sources[embedding_rows(keys, vocabulary)] = embedding_rows(keys, tagger.vocabulary)
    network = replace(tagger.network, embeddings=embeddings[sources])
    return replace(tagger, vocabulary=vocabulary, network=network)


def with_labels(labels: Sequence[str], tagger: Tagger) -> Tagger:
    """Add labels. Each starts as the average of the known ones, which seldom wins."""
    known, network = len(tagger.network.transitions), tagger.network
    # From the known tags to all: each new tag is the mean of the tags that begin, or go on.
    mixture = np.eye(known, known + 2 * len(labels), dtype=np.float32)
    for place in (1, 2):
        mixture[place::2, known + place - 1 :: 2] = 1 / len(tagger.labels)
    transitions = mixture.T @ network.transitions @ mixture
    within = np.mean(
        [network.transitions[b : b + 2, b : b + 2] for b in range(1, known, 2)], axis=0
    )
    for begins in range(known, len(transitions), 2):
        transitions[begins : begins + 2, begins : begins + 2] = within
    network = replace(network, output=network.output @ mixture, transitions=transitions)
    return replace(tagger, labels=(*tagger.labels, *labels), network=network)
