"""From features to tag probabilities: summed embeddings, residual convolutions, and a CRF.

Tag 0 is "outside". Label k begins with tag 2k + 1 and goes on with tag 2k + 2.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float32]

OUTSIDE = 0

# A text is cut into stretches that are solved side by side, each with this much context.
_STRETCH, _CONTEXT = 24, 6
# Stretches in memory together.
_AT_ONCE = 256
# Keeps every product of probabilities clear of subnormal numbers, which are slow.
_LOWEST_SCORE = -25.0


@dataclass(frozen=True)
class Network:
    embeddings: Floats  # (rows, width)
    projection: Floats  # (dense inputs, width)
    dilations: NDArray[np.intp]  # (layers,)
    kernels: Floats  # (layers, 3 * width, width)
    biases: Floats  # (layers, width)
    output: Floats  # (width, tags)
    transitions: Floats  # (tags, tags)

    @property
    def reach(self) -> int:
        """How many pieces on either side bear on a score."""
        return int(self.dilations.sum())

    def scores(self, rows: NDArray[np.intp], dense: Floats) -> Floats:
        state: Floats = row_counts(rows, len(self.embeddings)) @ self.embeddings
        state += dense @ self.projection
        for dilation, kernel, bias in zip(self.dilations, self.kernels, self.biases, strict=True):
            state += np.maximum(with_neighbours(state, dilation) @ kernel + bias, 0)
        return state @ self.output


def row_counts(rows: NDArray[np.intp], total: int) -> csr_array:
    """The matrix that, times the embeddings, sums each piece's rows."""
    edges = np.arange(0, rows.size + 1, rows.shape[1])
    return csr_array((np.ones(rows.size, np.float32), rows.ravel(), edges), (len(rows), total))


def with_neighbours(state: Floats, distance: int) -> Floats:
    """Each row between the rows that lie `distance` before and after it."""
    width = state.shape[1]
    wide = np.empty((len(state), 3 * width), state.dtype)
    wide[:distance, :width] = wide[-distance:, 2 * width :] = 0
    wide[distance:, :width] = state[:-distance]
    wide[:, width : 2 * width] = state
    wide[:-distance, 2 * width :] = state[distance:]
    return wide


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
