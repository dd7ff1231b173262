"""A repaired copy of a text, and the way from its spans back to the original's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from deid_audit.core import Span, without_overlaps
from deid_audit.repair.edits import Bounds, Layer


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
            found = _relocated(found, layer.back(span_bounds(found)))
            if layer.is_markup:
                found = list(parts_outside(found, layer.before))
        return self._trimmed(found) if self.layers else found

    def spans_forward(self, spans: Sequence[Span]) -> list[Span]:
        """The original's spans in the copy, but for those of which nothing is left."""
        found = list(spans)
        for layer in self.layers:
            found = _relocated(found, layer.forward(span_bounds(found)))
        return found

    def _trimmed(self, spans: list[Span]) -> list[Span]:
        """Drop the spaces at a cut, and join spans that took in the same escape."""
        trimmed = []
        for span in spans:
            # A no-break space may be half of a misread letter.
            inside = self.original[span.start : span.end].lstrip(" \t\r\n")
            if kept := len(inside.rstrip(" \t\r\n")):
                start = span.end - len(inside)
                trimmed.append(Span(start, start + kept, span.label))
        return without_overlaps(sorted(trimmed))


def span_bounds(spans: Sequence[Span]) -> Bounds:
    starts, ends = [span.start for span in spans], [span.end for span in spans]
    return np.array(starts, np.intp), np.array(ends, np.intp)


def _relocated(spans: Sequence[Span], bounds: Bounds) -> list[Span]:
    moved = zip(spans, bounds[0].tolist(), bounds[1].tolist(), strict=True)
    return [Span(start, end, span.label) for span, start, end in moved if start < end]


def parts_outside(spans: Sequence[Span], holes: Bounds) -> Iterator[Span]:
    """The parts of the spans that lie outside the holes, which are in reading order."""
    starts, ends = span_bounds(spans)
    firsts, beyonds = np.searchsorted(holes[1], starts, "right"), np.searchsorted(holes[0], ends)
    for span, first, beyond in zip(spans, firsts.tolist(), beyonds.tolist(), strict=True):
        lefts = (span.start, *holes[1][first:beyond].tolist())
        rights = (*holes[0][first:beyond].tolist(), span.end)
        parts = zip(lefts, rights, strict=True)
        yield from (Span(left, right, span.label) for left, right in parts if left < right)
