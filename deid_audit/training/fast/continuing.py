"""`train --from`: going on from a trained tagger, without forgetting what it knows.

Each batch holds passages of the new notes, whose spans are learnt, and of made-up notes, on which
the tagger is held to the probabilities that it gave before (Li and Hoiem, Learning without
Forgetting, 2016).
"""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.features import SLOTS, extract
from deid_audit.anonymizers.fast.network import Floats, Network
from deid_audit.anonymizers.fast.pieces import split
from deid_audit.anonymizers.fast.tagger import Tagger, embedding_rows
from deid_audit.core import Note
from deid_audit.repair import repaired_note
from deid_audit.training.fast.examples import Batch, Examples
from deid_audit.training.fast.fitting import published, schedule, steps_for
from deid_audit.training.fast.gradients import Optimizer, backpropagate, expected_counts, gold_loss

# Chosen on the cases of `python -m benchmarks.continued_training --tuning`.
_RATE, _DROPOUT = 0.0015, 0.2
_FEWEST_STEPS = 300
# The pieces of a batch that are of the new notes, and those that are rehearsed.
_NEW, _REHEARSED = 256, 768
# Softens the probabilities that are kept, so that the unlikely tags count too.
_TEMPERATURE = 2.0
# So many times faster go the weights of a new label, and those of the new notes' words: they have
# far to go, and bear on little else.
_LABEL_PACE, _WORD_PACE = 10, 8
_FEWEST_PATIENTS = 3


def continue_fast(
    start: Tagger,
    notes: Sequence[Note],
    extra: Sequence[Note],
    rehearsed: Sequence[Note],
    folder: Path,
    *,
    seed: int,
    progress: Callable[[int, int], None],
    steps: int | None = None,
    dev: Sequence[Note] = (),
) -> dict[str, Any]:
    """Train a copy of `start`, write it into an empty folder, and return facts for its manifest.

    The spans of `notes` and of augmentation's `extra` ones are learnt. `rehearsed` have none.
    """
    notes = list(map(repaired_note, notes))
    labels = {span.label for note in (*notes, *extra) for span in note.spans}
    before = with_features_of(notes, with_labels(sorted(labels - set(start.labels)), start))
    network, rng = deepcopy(before.network), np.random.default_rng(seed)
    examples = partial(
        Examples, labels=before.labels, lexicon=before.lexicon, vocabulary=before.vocabulary
    )
    own = examples(notes)
    shares = [(own, _NEW // 2), (examples(extra), _NEW // 2)] if extra else [(own, _NEW)]
    sources = [_batches(*each, rng) for each in (*shares, (examples(rehearsed), _REHEARSED))]
    words = np.unique(own.rows[:, SLOTS.index("word")])
    words, pieces = words[words >= len(SLOTS)], len(own.tags)
    steps = steps or max(2 * steps_for(pieces), _FEWEST_STEPS)

    def dropout() -> Floats:
        mask = np.ones((_NEW + _REHEARSED, len(network.output)), np.float32)
        mask[:_NEW] = (rng.random(mask[:_NEW].shape, np.float32) >= _DROPOUT) / (1 - _DROPOUT)
        return mask

    optimizer, added = Optimizer(network), network.output[:, len(start.network.transitions) :]
    for step in range(1, steps + 1):
        columns = zip(*(vars(next(source)).values() for source in sources), strict=True)
        batch = Batch(*map(np.concatenate, columns))
        found = backpropagate(network, batch, dropout, partial(_loss, before.network, batch))
        done, used = step / (steps + 1), np.intersect1d(words, found.used_rows)
        added_before, used_before = added.copy(), network.embeddings[used]
        optimizer.step(found, _RATE * schedule(done))
        added += (_LABEL_PACE - 1) * (added - added_before)
        network.embeddings[used] += (_WORD_PACE - 1) * (network.embeddings[used] - used_before)
        if step % 20 == 0 or step == steps:
            progress(step, steps)
    facts = published(replace(before, network=network), dev, folder)
    return facts | {"pieces": pieces, "steps": steps}


def _batches(examples: Examples, size: int, rng: np.random.Generator) -> Iterator[Batch]:
    waiting = np.empty(0, np.intp)
    while True:
        while len(waiting) < size:
            waiting = np.append(waiting, examples.shuffled(np.arange(len(examples.firsts)), rng))
        places, waiting = waiting[:size], waiting[size:]
        yield examples.batch(places, rng)


def _loss(
    before: Network, batch: Batch, scores: Floats, network: Network, tags: NDArray[np.intp]
) -> tuple[Floats, Floats]:
    """Draw the new pieces to their gold tags, and the others to what the tagger said before."""
    d_new, d_transitions = gold_loss(scores[:_NEW], network, tags[:_NEW])
    state = before.with_embeddings(batch.dense @ before.projection, batch.rows)
    old_scores = before.convolved(state)
    (now, moves), (then, old_moves) = (
        expected_counts(own[_NEW:] / _TEMPERATURE, each.transitions / _TEMPERATURE)
        for own, each in ((scores, network), (old_scores, before))
    )
    d_scores = np.concatenate((d_new, _TEMPERATURE * (now - then)))
    return d_scores, d_transitions + _TEMPERATURE * (moves - old_moves)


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
