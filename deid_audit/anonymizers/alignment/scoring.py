"""The best alignments of two short sequences, by dynamic programming.

A pair of equal units earns its row's worth, and a bonus if it directly follows another pair. So
the best has the fewest pieces, and then the most spacing: a deleted word leaves two spaces.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Pair = tuple[int, int]
# For each sequence, the number of spaces between each unit and the next.
Spacing = tuple[list[int], list[int]]
Scores = NDArray[np.int64]

_ADJACENT, _SAME_SPACING = 3, 1
# With more pairs a row than this, as in a note that repeats itself, whole rows at once are faster.
_DENSE = 10


def best_alignments(
    rows: Sequence[int], columns: Sequence[int], worth: list[int], spacing: Spacing
) -> tuple[list[Pair], set[int]]:
    """Give one best alignment, and the rows that any best alignment matches."""
    places: dict[int, list[int]] = {}
    for column, unit in enumerate(columns):
        places.setdefault(unit, []).append(column)
    partners = [places.get(unit, ()) for unit in rows]
    if sum(map(len, partners)) > _DENSE * len(rows):
        best = _best_of_many(rows, columns, worth, spacing)
    else:
        best = _best_of_few(partners, len(columns), worth, spacing)
    chain: list[Pair] = []
    last_row, last_column, score = -1, -1, 0
    for row, column, ending in best:
        if row > last_row and column > last_column:
            earned = worth[row]
            if chain and row == last_row + 1 and column == last_column + 1:
                is_spaced_alike = spacing[0][last_row] == spacing[1][last_column]
                earned += _ADJACENT + _SAME_SPACING * is_spaced_alike
            if ending == score + earned:
                chain.append((row, column))
                last_row, last_column, score = row, column, ending
    return chain, {row for row, _, _ in best}


def _best_of_few(
    partners: Sequence[Sequence[int]], width: int, worth: list[int], spacing: Spacing
) -> list[tuple[int, int, int]]:
    """The pairs of all best alignments in order, each with the score up to and with it."""
    row_spaces, column_spaces = spacing
    # The best score with the columns before each, among the rows so far.
    so_far = [0] * (width + 1)
    # Each pair with its score, that of the pairs that may come anywhere before it (-1 if none
    # may), and whether its neighbour may come just before it.
    scored: list[tuple[int, int, int, int, bool]] = []
    above: dict[int, int] = {}
    for row, columns in enumerate(partners):
        here = {}
        for column in reversed(columns):
            apart, adjacent = so_far[column], above.get(column - 1, 0)
            if adjacent:
                is_spaced_alike = row_spaces[row - 1] == column_spaces[column - 1]
                adjacent += _ADJACENT + _SAME_SPACING * is_spaced_alike
            score = here[column] = worth[row] + (adjacent if adjacent > apart else apart)
            scored.append(
                (row, column, score, apart if apart >= adjacent else -1, adjacent >= apart)
            )
            stop = bisect_left(so_far, score, column + 1)
            so_far[column + 1 : stop] = [score] * (stop - column - 1)
        above = here
    # Backwards: a pair is in a best alignment if it can come just before one that is.
    best: list[tuple[int, int, int]] = []
    wanted = {so_far[-1]: [(len(partners), width)]}
    neighbours = set()
    for row, column, score, before, follows in reversed(scored):
        if (row, column) in neighbours or (
            score in wanted and any(row < a and column < b for a, b in wanted[score])
        ):
            best.append((row, column, score))
            if before > 0:
                wanted.setdefault(before, []).append((row, column))
            if follows:
                neighbours.add((row - 1, column - 1))
    return sorted(best)


def _best_of_many(
    rows: Sequence[int], columns: Sequence[int], worth: list[int], spacing: Spacing
) -> list[tuple[int, int, int]]:
    """The same, from tables of all rows and columns."""
    weights = np.equal.outer(rows, columns) * np.array(worth)[:, None]
    bonus = _ADJACENT + _SAME_SPACING * np.equal.outer([0, *spacing[0], 0], [0, *spacing[1], 0])
    forward = _best_ending_at(weights, bonus[:-1, :-1])
    backward = _best_ending_at(weights[::-1, ::-1], bonus[:0:-1, :0:-1])[::-1, ::-1]
    best = np.nonzero((weights > 0) & (forward + backward - weights == forward.max()))
    return list(zip(best[0].tolist(), best[1].tolist(), forward[best].tolist(), strict=True))


def _best_ending_at(weights: Scores, bonus: Scores) -> Scores:
    """For each pair of equal units, the score of the best alignment that ends with it."""
    ending = np.zeros((weights.shape[0] + 1, weights.shape[1] + 1), dtype=np.int64)
    so_far = ending[0]
    for row in np.flatnonzero(weights.any(axis=1)):
        diagonal = ending[row, :-1]
        earlier = np.maximum(so_far[:-1], diagonal + bonus[row] * (diagonal > 0))
        ending[row + 1, 1:] = (weights[row] + earlier) * (weights[row] > 0)
        so_far = np.maximum.accumulate(np.maximum(so_far, ending[row + 1]))
    return ending[1:, 1:]
