"""From tag scores to tag probabilities, by a linear-chain conditional random field.

Tag 0 is "outside". Label k begins with tag 2k + 1 and goes on with tag 2k + 2.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.fast.network import Floats

OUTSIDE = 0

# A text is cut into stretches that are solved side by side, each with this much context.
STRETCH, _CONTEXT = 24, 6
# Stretches in memory together.
_AT_ONCE = 64
# The places in a stretch that messages pass, from the left and from the right.
_FORWARD = np.arange(-_CONTEXT, STRETCH)
_WAYS = np.column_stack((_FORWARD, STRETCH - 1 - _FORWARD))[:, :, None]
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


def _factors(scores: Floats) -> Floats:
    # `argmax` is several times as quick as `max` on short rows.
    rows = scores.reshape(-1, scores.shape[-1])
    factors: Floats = rows - rows[np.arange(len(rows)), rows.argmax(axis=1), None]
    np.maximum(factors, np.full(rows.shape[1], _LOWEST_SCORE, rows.dtype), out=factors)
    return np.exp(factors, out=factors).reshape(scores.shape)


def _moves(transitions: Floats) -> Floats:
    return np.exp(np.where(_allowed_transitions(len(transitions)), transitions, _LOWEST_SCORE))


def forward_backward(scores: Floats, transitions: Floats) -> tuple[Floats, Floats]:
    """For scores of shape (steps, sequences, tags): marginals, and expected transition counts."""
    factors, moves = _factors(scores), _moves(transitions)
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
    stretches = np.arange(0, len(scores), STRETCH)
    groups = range(0, len(stretches), _AT_ONCE)
    factors, moves = _factors(scores), _moves(transitions)
    solved = [_solve(factors, moves, stretches[first : first + _AT_ONCE]) for first in groups]
    return np.concatenate(solved)[: len(scores)]


def update_marginals(
    tags: Floats, scores: Floats, transitions: Floats, changed: Iterable[int]
) -> None:
    """Mend `marginals` in place, after a change to the scores of these pieces."""
    near = {(index + side) // STRETCH for index in changed for side in (-_CONTEXT, _CONTEXT)}
    stretches = np.array(sorted(near - {-1})) * STRETCH
    places = (stretches[:, None] + np.arange(STRETCH)).ravel()
    places = places[places < len(tags)]
    tags[places] = _solve(_factors(scores), _moves(transitions), stretches)[: len(places)]


def _solve(factors: Floats, moves: Floats, stretches: NDArray[np.intp]) -> Floats:
    """The marginals of the stretches that begin at these pieces, one after another."""
    both_ways, ones = np.array((moves, moves.T)), np.ones((len(moves), 1), moves.dtype)
    # Both are of shape (steps, 2 ways, stretches, tags).
    sent = factors.take(_WAYS + stretches, axis=0, mode="clip")
    received = np.empty_like(sent)
    received[0] = 1
    for before, after, factor in zip(sent, received[1:], sent[1:], strict=False):
        np.matmul(before, both_ways, out=after)
        after /= after @ ones
        factor *= after
    found: Floats = sent[_CONTEXT:, 0] * received[: _CONTEXT - 1 : -1, 1]
    found /= found @ ones
    return found.swapaxes(0, 1).reshape(-1, len(moves))
