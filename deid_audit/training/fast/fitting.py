"""The training loop."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from deid_audit.anonymizers.fast.features import FLAGS, SLOTS, VERSION
from deid_audit.anonymizers.fast.network import Floats, Network
from deid_audit.anonymizers.fast.storage import write_tagger
from deid_audit.anonymizers.fast.tagger import Tagger
from deid_audit.core import InputError, Note
from deid_audit.repair import repaired_note
from deid_audit.training.fast.calibration import USUAL_TEMPERATURE, calibrated
from deid_audit.training.fast.examples import Examples
from deid_audit.training.fast.gradients import Optimizer, backpropagate
from deid_audit.training.fast.word_lists import lexicon_for

_WIDTH = 96
_DILATIONS = (1, 2, 4, 8, 1)
_DROPOUT = 0.15
_BATCH = 1_024
_RATE = 0.003
_WARM_UP = 0.05
# A corpus is read this many times over, within a number of steps that keeps training short;
# a large one gets more steps, so that it is still read `_FEWEST_PASSES` times.
_PASSES, _FEWEST_PASSES = 10, 3
_FEWEST_STEPS, _MOST_STEPS = 80, 6_000
# Of the passages that were tagged rightly and hold no identifier, a pass keeps this share.
_EASY_SHARE = 0.35


def train_fast(
    notes: Sequence[Note],
    folder: Path,
    *,
    seed: int,
    progress: Callable[[int, int], None],
    steps: int | None = None,
    dev: Sequence[Note] = (),
) -> dict[str, Any]:
    """Fit a tagger, write it into an empty folder, and return facts for its manifest."""
    tagger, pieces, taken = _fitted(
        notes, seed, lambda pieces: steps or steps_for(pieces), progress
    )
    return published(tagger, dev, folder) | {
        "pieces": pieces,
        "steps": taken,
        "word_lists": {name: version(name) for name in ("faker", "babel")},
    }


def fitted_tagger(notes: Sequence[Note], *, seed: int, most_steps: int) -> Tagger:
    """Fit a tagger briefly, and keep it in memory."""
    return _fitted(notes, seed, lambda pieces: min(steps_for(pieces), most_steps), lambda *_: None)[
        0
    ]


def _fitted(
    notes: Sequence[Note],
    seed: int,
    plan: Callable[[int], int],
    progress: Callable[[int, int], None],
) -> tuple[Tagger, int, int]:
    """Return a tagger, the number of pieces that it learnt from, and the steps that `plan` gave."""
    notes = list(map(repaired_note, notes))
    labels = tuple(sorted({span.label for note in notes for span in note.spans}))
    if not labels:
        raise InputError("the training notes hold no spans, so there is nothing to learn")
    rng = np.random.default_rng(seed % 2**64)
    words = lexicon_for(notes)
    examples = Examples(notes, labels, words)
    rows, inputs = len(examples.vocabulary) + len(SLOTS), FLAGS + words.vectors.width
    network = _untrained(rows, inputs, 2 * len(labels) + 1, rng)
    steps = plan(len(examples.tags))
    _descend(network, examples, steps, rng, progress)
    tagger = Tagger(labels, words, examples.vocabulary, network, USUAL_TEMPERATURE)
    return tagger, len(examples.tags), steps


def published(tagger: Tagger, dev: Sequence[Note], folder: Path) -> dict[str, Any]:
    """Calibrate a trained tagger on any dev notes, write it, and return facts for its manifest."""
    tagger = calibrated(tagger, list(map(repaired_note, dev)))
    write_tagger(tagger, folder)
    return {
        "labels": list(tagger.labels),
        "features_version": VERSION,
        "features": len(tagger.vocabulary),
        "temperature": tagger.temperature,
    }


def steps_for(pieces: int) -> int:
    a_pass = pieces / _BATCH
    return int(max(min(_PASSES * a_pass, _MOST_STEPS), _FEWEST_PASSES * a_pass, _FEWEST_STEPS))


def schedule(done: float) -> float:
    """The share of the rate at this share of the steps: up in a line, then down to zero."""
    return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def _untrained(rows: int, inputs: int, tags: int, rng: np.random.Generator) -> Network:
    def normal(deviation: float, *shape: int) -> Floats:
        return rng.standard_normal(shape, np.float32) * np.float32(deviation)

    return Network(
        embeddings=normal(0.03, rows, _WIDTH),
        projection=normal(0.1, inputs, _WIDTH),
        dilations=np.array(_DILATIONS),
        kernels=normal((3 * _WIDTH) ** -0.5, len(_DILATIONS), 3 * _WIDTH, _WIDTH),
        biases=np.zeros((len(_DILATIONS), _WIDTH), np.float32),
        output=normal(_WIDTH**-0.5, _WIDTH, tags),
        transitions=np.zeros((tags, tags), np.float32),
    )


def _descend(
    network: Network,
    examples: Examples,
    steps: int,
    rng: np.random.Generator,
    progress: Callable[[int, int], None],
) -> None:
    optimizer, dropout = Optimizer(network), _dropout(rng)
    errors = np.ones(len(examples.tags), np.float32)
    waiting = np.empty(0, np.intp)
    for step in range(steps):
        while len(waiting) < _BATCH:
            hard = np.maximum.reduceat(errors, examples.firsts) > 0.05
            kept = examples.has_identifier | hard | (rng.random(len(hard)) < _EASY_SHARE)
            waiting = np.append(waiting, examples.shuffled(np.flatnonzero(kept), rng))
        places, waiting = waiting[:_BATCH], waiting[_BATCH:]
        found = backpropagate(network, examples.batch(places, rng), dropout)
        errors[places] = found.errors
        optimizer.step(found, _RATE * schedule((step + 1) / steps))
        if (step + 1) % 20 == 0 or step + 1 == steps:
            progress(step + 1, steps)


def _dropout(rng: np.random.Generator) -> Callable[[], Floats]:
    """Cut masks from one long random run: drawing each anew would take longer than a layer."""
    size = _BATCH * _WIDTH
    pool = ((rng.random(4 * size) >= _DROPOUT) / (1 - _DROPOUT)).astype(np.float32)

    def mask() -> Floats:
        first = rng.integers(len(pool) - size)
        return pool[first : first + size].reshape(_BATCH, _WIDTH)

    return mask
