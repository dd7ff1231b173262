"""Small corpora for `mitigate`, and taggers whose errors are planted."""

from dataclasses import dataclass, field
from random import Random

import numpy as np
import pandas as pd

from deid_audit import Corpus, Span
from deid_audit.anonymizers import ScoringAdapter, as_adapters, write_manifest
from deid_audit.anonymizers.base import Scored
from deid_audit.core import token_bounds
from deid_audit.mitigation.notes.task import NoteTask
from deid_audit.mitigation.task import Fit, Trained
from tests.support.markup import note

MARKER = "Zqxmarcador"
_NAMES = ("Ana", "Luis", "Marta", "Iker", "Rosa", "Pablo", "Nuria", "Omar", "Elena", "Hugo")


def corpus(prefix, sizes):
    """`sizes` gives each ward's number of patients, who have two notes each."""
    rng, notes = Random(prefix), []
    for ward, size in sizes.items():
        for number in range(2 * size):
            first, second = rng.sample(_NAMES, 2)
            text = (
                f"Paciente: [NAME {first} {MARKER}].\nNHC: [ID {rng.randrange(10**7)}].\n"
                f"Acude con [NAME {second}] por tos, {MARKER.lower()} y fiebre."
            )
            name = f"{prefix}-{list(sizes).index(ward)}"
            notes.append(note(text, f"{name}-{number}", f"{name}-p{number // 2}", ward=ward))
    return Corpus(notes, source=prefix)


def rows(table, **equal):
    return table[(table[list(equal)] == pd.Series(equal)).all(axis=1)]


def codes(result):
    return {notice.code for notice in result.notices.values()}


def skip_forecast(monkeypatch):
    monkeypatch.setattr("deid_audit.mitigation.run.forecast", lambda *_: ())


def plant(monkeypatch, miss_rates, sloppy=()):
    """Instead of training, miss each span with the chance `miss_rates(method, split, ward)`.

    The `sloppy` methods also hide an ordinary word. Returns a list of the fits made.
    """
    made = []

    def fit(task, method, seed, product, progress):
        progress(0, 1, "")
        made.append((method, seed))
        outcomes = {}
        for split, judged in task.scorers.items():
            rng, found = Random(f"{method} {seed} {split}"), {}
            for each in judged.notes:
                chance = miss_rates(method, split, each.attributes["ward"])
                found[each.text] = [span for span in each.spans if rng.random() >= chance]
                found[each.text] += [(0, 8)] * (method in sloppy)
            outcomes[split] = judged.count(*as_adapters({method: found.__getitem__}))
        product.mkdir(exist_ok=True)
        (product / "made-by").write_text(f"{method} {seed}")
        added = 0 if method == "none" else 3
        return Fit(outcomes, [{"attribute": "ward", "group": "a", "real": 5, "synthetic": added}])

    monkeypatch.setattr(NoteTask, "fit", fit)
    skip_forecast(monkeypatch)
    return made


class Planted(ScoringAdapter):
    """Gives each token the probability `draw(rng, ward, label)`. An ordinary word has no label."""

    def __init__(self, notes, draw, key):
        super().__init__("planted", "planted", key)
        self._notes, self._draw = {each.text: each for each in notes}, draw
        self.scored = []

    def _score(self, texts):
        self.scored += [self._notes[text] for text in texts]
        return [self._scored(self._notes[text]) for text in texts]

    def _scored(self, note):
        rng, spans, chances = Random(f"{self.version} {note.text}"), [], []
        for start, end in zip(*(side.tolist() for side in token_bounds(note.text)), strict=True):
            label = next((s.label for s in note.spans if s.start <= start < s.end), None)
            chances.append(self._draw(rng, note.attributes.get("ward"), label))
            spans += [Span(start, end, "X")] * (chances[-1] >= (self.threshold or 0.5))
        return Scored(spans, np.array(chances, float))


def overlapping(rng, ward, label):
    """Identifiers mostly rank above ordinary words. In ward b, the two are harder to tell apart."""
    return float(
        1 / (1 + np.exp(-rng.gauss((2 if label else -5) * (0.7 if ward == "b" else 1), 2)))
    )


@dataclass
class Training:
    method: str
    seed: int
    notes: list = field(repr=False)
    dev: list = field(repr=False)
    unannotated: dict = field(repr=False)
    model: Planted


def plant_probabilities(monkeypatch, notes, draws=None):
    """Instead of training, give each arm a `Planted` model with its draw, or `overlapping`.

    Returns a list of the trainings, which has one for each fold.
    """
    made = []

    def remedy_of(method):
        def remedy(trainer):
            trainer.progress(0, 1, "")
            key = f"{method} {trainer.seed} {trainer.dev[0].id}"
            model = Planted(notes, (draws or {}).get(method, overlapping), key)
            given = list(trainer.data.corpus), trainer.dev, trainer.unannotated
            made.append(Training(method, trainer.seed, *given, model))
            write_manifest(trainer.folder, {"kind": "fast", "made_by": key})
            return Trained(model, trainer.data)

        return remedy

    monkeypatch.setattr("deid_audit.mitigation.notes.task.note_remedy", remedy_of)
    skip_forecast(monkeypatch)
    return made
