"""A repaired copy of a text, and the way from its spans and tokens back to the original's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from deid_audit.anonymizers.base import Scored
from deid_audit.anonymizers.repair.edits import Bounds, Layer
from deid_audit.core import Span, token_bounds, without_overlaps

# Tokens that are mapped at once, which bounds the memory on a long note.
_BLOCK = 2**16


@dataclass(frozen=True)
class Repaired:
    original: str = field(repr=False)
    text: str = field(repr=False)
    # Empty where there was nothing to repair.
    layers: tuple[Layer, ...] = field(default=(), repr=False)

    def spans_back(self, spans: Sequence[Span]) -> list[Span]:
        """The copy's spans in the original. Each covers its escapes whole, and is cut at markup."""
        found = list(spans)
        for layer in reversed(self.layers):
            found = _relocated(found, layer.back(_bounds(found)))
            if layer.is_markup:
                found = list(_without(found, layer.before))
        return self._tidy(found) if self.layers else found

    def spans_forward(self, spans: Sequence[Span]) -> list[Span]:
        """The original's spans in the copy, but for those of which nothing is left."""
        found = list(spans)
        for layer in self.layers:
            found = _relocated(found, layer.forward(_bounds(found)))
        return found

    def scored_back(self, scored: Scored, threshold: float | None) -> Scored:
        """The copy's scores for the original, with a probability for each of its own tokens."""
        if not self.layers:
            return scored
        starts, ends = token_bounds(self.original)
        tokens = token_bounds(self.text)
        # The zero serves a place before the first token or after the last.
        padded = np.append(scored.probabilities, 0.0)
        probabilities = np.zeros(len(starts))
        for first in range(0, len(starts), _BLOCK):
            block = slice(first, first + _BLOCK)
            probabilities[block] = self._probabilities((starts[block], ends[block]), tokens, padded)
        spans = self.spans_back(scored.spans)
        if threshold is not None:
            spans = self._following(spans, (starts, ends), probabilities >= threshold)
        return Scored(spans, probabilities)

    def _probabilities(
        self, bounds: Bounds, tokens: Bounds, padded: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Give each token the highest probability of those that it became.

        Markup has none. An escaped sign, such as `&#39;`, has the lower of its two neighbours'.
        """
        is_text = np.ones(len(bounds[0]), bool)
        for layer in self.layers:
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

    def _following(
        self, spans: list[Span], tokens: Bounds, hidden: NDArray[np.bool_]
    ) -> list[Span]:
        """Make the spans touch the hidden tokens and no others. Only escaped signs can differ."""
        if not spans:
            return spans
        starts, ends = _bounds(spans)
        nearest = np.searchsorted(starts, tokens[1]) - 1
        touched = (nearest >= 0) & (ends[nearest] > tokens[0])
        surplus, lacking = touched & ~hidden, hidden & ~touched
        labels = (spans[max(index, 0)].label for index in nearest[lacking].tolist())
        added = map(Span, *(side.tolist() for side in self._whole(tokens, lacking)), labels)
        kept = _without(spans, self._whole(tokens, surplus))
        return without_overlaps(sorted([*kept, *added]))

    def _whole(self, tokens: Bounds, chosen: NDArray[np.bool_]) -> Bounds:
        """The chosen tokens, each with the rest of the escapes that it is a part of."""
        bounds = starts, ends = tokens[0][chosen], tokens[1][chosen]
        for layer in self.layers:
            bounds = layer.forward(bounds)
        is_gone = bounds[0] >= bounds[1]
        for layer in reversed(self.layers):
            bounds = layer.back(bounds)
        return (
            np.where(is_gone, starts, np.minimum(starts, bounds[0])),
            np.where(is_gone, ends, np.maximum(ends, bounds[1])),
        )

    def _tidy(self, spans: list[Span]) -> list[Span]:
        """Drop the spaces at a cut, and join spans that took in the same escape."""
        trimmed = []
        for span in spans:
            # A no-break space may be half of a misread letter.
            inside = self.original[span.start : span.end].lstrip(" \t\r\n")
            if kept := len(inside.rstrip(" \t\r\n")):
                start = span.end - len(inside)
                trimmed.append(Span(start, start + kept, span.label))
        return without_overlaps(sorted(trimmed))


def _bounds(spans: Sequence[Span]) -> Bounds:
    starts, ends = [span.start for span in spans], [span.end for span in spans]
    return np.array(starts, np.intp), np.array(ends, np.intp)


def _relocated(spans: Sequence[Span], bounds: Bounds) -> list[Span]:
    moved = zip(spans, bounds[0].tolist(), bounds[1].tolist(), strict=True)
    return [Span(start, end, span.label) for span, start, end in moved if start < end]


def _without(spans: Sequence[Span], holes: Bounds) -> Iterator[Span]:
    """The parts of the spans that lie outside the holes, which are in reading order."""
    starts, ends = _bounds(spans)
    firsts, beyonds = np.searchsorted(holes[1], starts, "right"), np.searchsorted(holes[0], ends)
    for span, first, beyond in zip(spans, firsts.tolist(), beyonds.tolist(), strict=True):
        lefts = (span.start, *holes[1][first:beyond].tolist())
        rights = (*holes[0][first:beyond].tolist(), span.end)
        parts = zip(lefts, rights, strict=True)
        yield from (Span(left, right, span.label) for left, right in parts if left < right)
