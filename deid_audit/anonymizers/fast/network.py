"""From features to tag scores: summed embeddings and residual convolutions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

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


def with_neighbours(state: Floats, distance: int) -> Floats:
    """Each row between the rows that lie `distance` before and after it."""
    width = state.shape[1]
    wide = np.empty((len(state), 3 * width), state.dtype)
    wide[:distance, :width] = wide[-distance:, 2 * width :] = 0
    wide[distance:, :width] = state[:-distance]
    wide[:, width : 2 * width] = state
    wide[:-distance, 2 * width :] = state[distance:]
    return wide
