"""Temperature scaling: making a tagger as sure as it is right (Guo et al., 2017)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logit

from deid_audit.anonymizers.fast.tagger import Tagger
from deid_audit.core import Note
from deid_audit.metrics import ScoredTokens

# Without dev notes: about what MEDDOCAN dev gives a model trained on MEDDOCAN train.
USUAL_TEMPERATURE = 1.9
# How far a model's own may lie from that, as a standard deviation of its logarithm. On a few
# notes without a mistake, the likeliest temperature would be zero.
_SPREAD = 0.3
_BOUNDS = (0.5, 10.0)
# Log-odds beyond this are lost to rounding.
_SUREST = 36.0


def calibrated(tagger: Tagger, dev: Sequence[Note]) -> Tagger:
    """Give a tagger the temperature that best fits the tokens of wholly annotated notes."""
    if not dev:
        return tagger
    probabilities = np.concatenate([tagger.score(note.text).probabilities for note in dev])
    labels = sorted({span.label for note in dev for span in note.spans})
    signs = np.where(ScoredTokens(dev, labels).sensitive, 1, -1)
    margins = signs * logit(probabilities).clip(-_SUREST, _SUREST) * tagger.temperature

    def loss(temperature: float) -> float:
        prior = (np.log(temperature / USUAL_TEMPERATURE) / _SPREAD) ** 2 / 2
        return float(np.logaddexp(0, -margins / temperature).sum() + prior)

    best = minimize_scalar(loss, bounds=_BOUNDS, method="bounded").x
    return replace(tagger, temperature=round(float(best), 2))
