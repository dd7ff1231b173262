"""Gradient descent on the CRF's negative log-likelihood: the gradients, and the optimizer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from deid_audit.anonymizers.fast.crf import forward_backward
from deid_audit.anonymizers.fast.network import Floats, Network, with_neighbours
from deid_audit.training.fast.examples import Batch

# The CRF sees a batch as sequences of this many pieces, solved side by side.
SEQUENCE = 32

_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.99, 1e-6
_RATES = {"projection": 1.0, "kernels": 1.0, "biases": 1.0, "output": 1.0, "transitions": 5.0}
_EMBEDDING_RATE = 10.0
_WEIGHT_DECAY = 0.05


@dataclass(frozen=True)
class Gradients:
    # By the name of the network's field. That of `embeddings` has only the rows used.
    weights: dict[str, Floats]
    used_rows: NDArray[np.intp]
    # For each piece, the probability that was not on its gold tag.
    errors: Floats


# From a batch's scores and gold tags, the gradients of the scores and of the transitions.
Loss = Callable[[Floats, Network, NDArray[np.intp]], tuple[Floats, Floats]]


def expected_counts(scores: Floats, transitions: Floats) -> tuple[Floats, Floats]:
    """Give each piece's tag probabilities, and how often each transition is expected."""
    by_step = np.ascontiguousarray(scores.reshape(-1, SEQUENCE, scores.shape[1]).swapaxes(0, 1))
    expected, moves = forward_backward(by_step, transitions)
    tags = expected.swapaxes(0, 1).reshape(scores.shape)
    # Tiny values would become subnormal numbers further down, which are slow.
    tags *= tags > 1e-9
    return tags, moves


def gold_loss(scores: Floats, network: Network, tags: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Expected counts minus gold counts, of tags and of transitions."""
    d_scores, d_transitions = expected_counts(scores, network.transitions)
    d_scores[np.arange(len(tags)), tags] -= 1
    sequences = tags.reshape(-1, SEQUENCE)
    np.subtract.at(d_transitions, (sequences[:, :-1], sequences[:, 1:]), 1)
    return d_scores, d_transitions


def _row_counts(rows: NDArray[np.integer], total: int) -> csr_array:
    """The matrix that, times the embeddings, sums each piece's rows."""
    edges = np.arange(0, rows.size + 1, rows.shape[1], dtype=rows.dtype)
    return csr_array((np.ones(rows.size, np.float32), rows.ravel(), edges), (len(rows), total))


def backpropagate(
    network: Network, batch: Batch, dropout: Callable[[], Floats], loss: Loss = gold_loss
) -> Gradients:
    """Compute a batch's gradients. `dropout` gives a fresh mask of the hidden state's shape."""
    used, local = np.unique(batch.rows, return_inverse=True)
    counts = _row_counts(local.reshape(batch.rows.shape), len(used))
    first_mask = dropout()
    state = (counts @ network.embeddings[used] + batch.dense @ network.projection) * first_mask
    layers = []
    for dilation, kernel, bias in zip(
        network.dilations, network.kernels, network.biases, strict=True
    ):
        wide = with_neighbours(state, dilation)
        added = wide @ kernel
        added += bias
        gate = dropout() * (added > 0)
        added *= gate
        state += added
        layers.append((wide, gate))

    d_scores, d_transitions = loss(state @ network.output, network, batch.tags)
    d_state = d_scores @ network.output.T
    d_kernels, d_biases = np.empty_like(network.kernels), np.empty_like(network.biases)
    width = state.shape[1]
    for layer, (wide, gate) in reversed(list(enumerate(layers))):
        dilation, d_added = network.dilations[layer], d_state * gate
        d_kernels[layer], d_biases[layer] = wide.T @ d_added, d_added.sum(axis=0)
        d_wide = d_added @ network.kernels[layer].T
        d_state += d_wide[:, width : 2 * width]
        d_state[:-dilation] += d_wide[dilation:, :width]
        d_state[dilation:] += d_wide[:-dilation, 2 * width :]
    d_state *= first_mask
    weights = {
        "embeddings": counts.T @ d_state,
        "projection": batch.dense.T @ d_state,
        "kernels": d_kernels,
        "biases": d_biases,
        "output": state.T @ d_scores,
        "transitions": d_transitions,
    }
    return Gradients(weights, used, -d_scores[np.arange(len(state)), batch.tags])


class Optimizer:
    """Adam for the dense weights; for the embeddings, a cheaper step on the rows used."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._means = {name: np.zeros_like(getattr(network, name)) for name in _RATES}
        self._squares = {name: np.zeros_like(getattr(network, name)) for name in _RATES}
        self._row_squares = np.zeros(len(network.embeddings), np.float32)
        self._steps = 0

    def step(self, gradients: Gradients, rate: float) -> None:
        """Update the network in place."""
        self._steps += 1
        unbiased = (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        for name, factor in _RATES.items():
            weights, gradient = getattr(self._network, name), gradients.weights[name]
            mean, square = self._means[name], self._squares[name]
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _MEMORY) * (gradient * gradient - square)
            weights *= 1 - rate * _WEIGHT_DECAY
            weights -= rate * factor * unbiased * mean / (np.sqrt(square) + _EPSILON)

        rows, gradient = gradients.used_rows, gradients.weights["embeddings"]
        squares = _MEMORY * self._row_squares[rows] + np.square(gradient).mean(axis=1)
        self._row_squares[rows] = squares
        sizes = rate * _EMBEDDING_RATE / np.sqrt(squares + 1e-3)
        self._network.embeddings[rows] -= gradient * sizes[:, None]
