"""The way from a repaired copy's scores back to the tokens of the text as it is stored."""

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.base import Scored
from deid_audit.core import Span, token_bounds, without_overlaps
from deid_audit.repair import Bounds, Repaired, parts_outside, span_bounds

# Tokens that are mapped at once, which bounds the memory on a long note.
_BLOCK = 2**16


def scored_back(copy: Repaired, scored: Scored, threshold: float | None) -> Scored:
    """The copy's scores for the original, with a probability for each of its own tokens."""
    if not copy.layers:
        return scored
    starts, ends = token_bounds(copy.original)
    tokens = token_bounds(copy.text)
    # The zero serves a place before the first token or after the last.
    padded = np.append(scored.probabilities, 0.0)
    probabilities = np.zeros(len(starts))
    for first in range(0, len(starts), _BLOCK):
        block = slice(first, first + _BLOCK)
        probabilities[block] = _probabilities(copy, (starts[block], ends[block]), tokens, padded)
    spans = copy.spans_back(scored.spans)
    if threshold is not None:
        spans = _fitted(copy, spans, (starts, ends), probabilities >= threshold)
    return Scored(spans, probabilities)


def _probabilities(
    copy: Repaired, bounds: Bounds, tokens: Bounds, padded: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Give each token the highest probability of those that it became.

    Markup has none. An escaped sign, such as `&#39;`, has the lower of its two neighbours'.
    """
    is_text = np.ones(len(bounds[0]), bool)
    for layer in copy.layers:
        if layer.is_markup:
            edit = np.searchsorted(layer.before[0], bounds[0], side="right") - 1
            is_text &= (edit < 0) | (bounds[1] > layer.before[1][edit])
        bounds = layer.forward(bounds)
    first = np.searchsorted(tokens[1], bounds[0], side="right")
    beyond = np.searchsorted(tokens[0], bounds[1])
    found = np.where(beyond > first, padded[first], np.fmin(padded[first - 1], padded[first]))
    for index in np.flatnonzero(beyond - first > 1):
        found[index] = padded[first[index] : beyond[index]].max()
    return found * is_text


def _fitted(
    copy: Repaired, spans: list[Span], tokens: Bounds, hidden: NDArray[np.bool_]
) -> list[Span]:
    """Make the spans touch the hidden tokens and no others. Only escaped signs can differ."""
    if not spans:
        return spans
    starts, ends = span_bounds(spans)
    nearest = np.searchsorted(starts, tokens[1]) - 1
    touched = (nearest >= 0) & (ends[nearest] > tokens[0])
    surplus, lacking = touched & ~hidden, hidden & ~touched
    labels = (spans[max(index, 0)].label for index in nearest[lacking].tolist())
    added = map(Span, *(side.tolist() for side in _with_escapes(copy, tokens, lacking)), labels)
    kept = parts_outside(spans, _with_escapes(copy, tokens, surplus))
    return without_overlaps(sorted([*kept, *added]))


def _with_escapes(copy: Repaired, tokens: Bounds, chosen: NDArray[np.bool_]) -> Bounds:
    """The chosen tokens, each with the rest of the escapes that it is a part of."""
    bounds = starts, ends = tokens[0][chosen], tokens[1][chosen]
    for layer in copy.layers:
        bounds = layer.forward(bounds)
    is_gone = bounds[0] >= bounds[1]
    for layer in reversed(copy.layers):
        bounds = layer.back(bounds)
    return (
        np.where(is_gone, starts, np.minimum(starts, bounds[0])),
        np.where(is_gone, ends, np.maximum(ends, bounds[1])),
    )
