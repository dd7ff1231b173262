"""From features to tag probabilities: summed embeddings, residual convolutions, and a CRF.

Tag 0 is "outside". Label k begins with tag 2k + 1 and goes on with tag 2k + 2.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float32]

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

# On fewer pieces, transforming a kernel costs more than it saves.
_FEWEST_FOR_WINOGRAD = 128
# Winograd's three transforms: a polynomial's values at these points and at infinity, and back.
_POINTS = np.array([0, 1, -1, 2, -0.5])


def _powers(count: int) -> NDArray[np.float64]:
    return np.vstack((_POINTS[:, None] ** np.arange(count), np.eye(count)[-1]))


_SPREAD_KERNEL = _powers(3).astype(np.float32)
_SPREAD_INPUTS = np.linalg.inv(_powers(6)).T.astype(np.float32, order="C")
_GATHER = _powers(4).T.astype(np.float32, order="C")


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

    def with_embeddings(self, state: Floats, rows: NDArray[np.integer]) -> Floats:
        """Add each piece's rows to its state, in place."""
        for slot in rows.T:
            state += self.embeddings.take(slot, axis=0)
        return state

    def convolved(self, state: Floats) -> Floats:
        """The scores for the sum of each piece's inputs, which is overwritten."""
        for dilation, kernel, bias in zip(self.dilations, self.kernels, self.biases, strict=True):
            if len(state) < _FEWEST_FOR_WINOGRAD:
                state += np.maximum(with_neighbours(state, dilation) @ kernel + bias, 0)
            else:
                _add_convolution(state, int(dilation), kernel, bias)
        return state @ self.output


def _add_convolution(state: Floats, dilation: int, kernel: Floats, bias: Floats) -> None:
    """Add `relu(with_neighbours(state, dilation) @ kernel + bias)` with half of its products.

    This is Winograd's minimal filtering F(4, 3): six products give the outputs of four pieces.
    """
    length, width = state.shape
    tiles = -(-length // (4 * dilation))
    padded = np.empty(((4 * tiles + 2) * dilation, width), state.dtype)
    padded[:dilation] = padded[dilation + length :] = 0
    padded[dilation : dilation + length] = state
    # With `dilation` pieces to a row, a piece's neighbours are in the rows above and below.
    row, item = dilation * padded.strides[0], padded.itemsize
    inputs = np.ndarray((tiles, 6, dilation * width), state.dtype, padded, 0, (4 * row, row, item))
    spread = np.empty((6, tiles, dilation * width), state.dtype)
    np.matmul(_SPREAD_INPUTS, inputs, out=spread.swapaxes(0, 1))
    kernels = (_SPREAD_KERNEL @ kernel.reshape(3, -1)).reshape(6, width, width)
    products = spread.reshape(6, -1, width) @ kernels
    products[1] += bias  # Every output takes this one once.
    added = (_GATHER @ products.reshape(6, tiles, -1).swapaxes(0, 1)).reshape(-1, width)
    state += np.maximum(added, np.zeros(width, state.dtype), out=added)[:length]


def row_counts(rows: NDArray[np.integer], total: int) -> "csr_array":
    """The matrix that, times the embeddings, sums each piece's rows."""
    from scipy.sparse import csr_array

    edges = np.arange(0, rows.size + 1, rows.shape[1], dtype=rows.dtype)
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
