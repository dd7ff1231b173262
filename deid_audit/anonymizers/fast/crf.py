"""The linear-chain CRF: from tag scores to tag probabilities.

Tag 0 is "outside". Label k begins with tag 2k + 1 and goes on with tag 2k + 2.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.network import Floats

OUTSIDE = 0

# A text is cut into stretches that are solved side by side, each with this much context.
_STRETCH, _CONTEXT = 24, 6
# Stretches in memory together.
_AT_ONCE = 256
# Keeps every product of probabilities clear of subnormal numbers, which are slow.
_LOWEST_SCORE = -25.0


@cache
def _allowed_transitions(tags: int) -> NDArray[np.bool_]:
    """A label goes on only after it has begun."""
    allowed = np.ones((tags, tags), np.bool_)
    for inside in range(2, tags, 2):
        allowed[:, inside] = False
        allowed[inside - 1 : inside + 1, inside] = True
    return allowed


def forward_backward(scores: Floats, transitions: Floats) -> tuple[Floats, Floats]:
    """For scores of shape (steps, sequences, tags): marginals, and expected transition counts."""
    factors = np.exp(np.maximum(scores - scores.max(axis=2, keepdims=True), _LOWEST_SCORE))
    moves = np.exp(np.where(_allowed_transitions(len(transitions)), transitions, _LOWEST_SCORE))
    forward, backward = np.empty_like(factors), np.ones_like(factors)
    totals = np.empty((*factors.shape[:2], 1), factors.dtype)
    ones = np.ones((len(moves), 1), factors.dtype)
    for step, factor in enumerate(factors):
        reached = forward[step - 1] @ moves * factor if step else factor
        totals[step] = reached @ ones
        forward[step] = reached / totals[step]
    factors /= totals
    for step in range(len(factors) - 1, 0, -1):
        factors[step] *= backward[step]
        backward[step - 1] = factors[step] @ moves.T
    counts = forward[:-1].reshape(-1, len(moves)).T @ factors[1:].reshape(-1, len(moves))
    return forward * backward, counts * moves


def marginals(scores: Floats, transitions: Floats) -> Floats:
    """The probability of each tag at each piece of one text."""
    steps = np.arange(-_CONTEXT, _STRETCH + _CONTEXT)
    firsts = np.arange(0, len(scores), _STRETCH)
    solved = []
    for group in np.split(firsts, range(_AT_ONCE, len(firsts), _AT_ONCE)):
        stretches = scores.take(steps[:, None] + group, axis=0, mode="clip")
        found, _ = forward_backward(stretches, transitions)
        solved.append(found[_CONTEXT:-_CONTEXT].swapaxes(0, 1).reshape(-1, len(transitions)))
    return np.concatenate(solved)[: len(scores)]
