"""Keeping the new sentences that a first model finds hard: the others teach it little."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from math import ceil

import numpy as np

from deid_audit.core import Note, token_bounds
from deid_audit.metrics import Floats, ScoredTokens
from deid_audit.mitigation.notes.material import Offer, as_note
from deid_audit.surrogates import Text
from deid_audit.training import sampled

# A brief training tells hard from easy well enough, whatever model the notes are meant for.
_STEPS, _MOST_NOTES = 400, 300
_KEPT_SHARE = 0.5


class FirstModel:
    """A `fast` tagger that has seen the real notes alone."""

    def __init__(self, notes: Sequence[Note], seed: int) -> None:
        from deid_audit.training.fast import fitted_tagger

        annotated = sampled([note for note in notes if note.spans], _MOST_NOTES, seed)
        self._tagger = fitted_tagger(annotated, seed=seed, most_steps=_STEPS)

    def hardest(self, offers: Sequence[Offer]) -> list[Offer]:
        """Keep the harder half of each offer, but no fewer sentences than are to be taken."""
        errors = iter(self._errors([parts for offer in offers for parts in offer.sentences]))
        kept = []
        for offer in offers:
            own = np.fromiter(islice(errors, len(offer.sentences)), float)
            most = max(ceil(_KEPT_SHARE * len(own)), offer.taken)
            order = np.argsort(-own, kind="stable")[:most]
            kept.append(replace(offer, sentences=[offer.sentences[index] for index in order]))
        return kept

    def _errors(self, sentences: Sequence[Sequence[Text]]) -> Floats:
        """Give the number of tokens that it is expected to get wrong in each sentence."""
        # As the lines of one note, which is several times quicker.
        lines = [[*parts, Text("\n")] for parts in sentences]
        note = as_note(list(chain(*lines)))
        ends = np.cumsum([sum(len(part.text) for part in parts) for parts in lines])
        line = np.searchsorted(ends, token_bounds(note.text)[0], side="right")
        sensitive = ScoredTokens([note], sorted({span.label for span in note.spans})).sensitive
        errors = np.abs(sensitive - self._tagger.score(note.text).probabilities)
        return np.bincount(line, errors, len(sentences)).astype(np.float64)
