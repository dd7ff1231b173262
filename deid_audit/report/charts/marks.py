"""One cell of a chart as shapes. No colour stands alone: each has a shape or a figure with it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from deid_audit.report.charts.model import Bar, Cell, Column, Interval, Mark, Scale, Shade, Word
from deid_audit.report.charts.shapes import INK, PAPER, SOFT, Box, Dot, Line, Shape, Text

# Darkened from Okabe and Ito's palette, so that text in them is legible too.
COLOURS = {
    Mark.PLAIN: INK,
    Mark.REFERENCE: INK,
    Mark.WORSE: "#b34700",
    Mark.BETTER: "#7a3e8e",
    Mark.WITHIN: "#0063a6",
    Mark.OPEN: SOFT,
}
BAND, BAR = "#d7e8f5", "#e3a06a"
# Ever darker, so that their order survives grey print and colour blindness.
SHADES = ("#f4f6f8", "#fdeedd", "#fbd0a4", "#f3a361", "#b8500c", "#6e2a04")
_FIRST_DARK_SHADE = 4

_CORNERS = {
    Mark.REFERENCE: ((-3, -3), (3, -3), (3, 3), (-3, 3)),
    Mark.WORSE: ((0, -5), (5, 0), (0, 5), (-5, 0)),
    Mark.BETTER: ((0, -4.5), (4.5, 3.5), (-4.5, 3.5)),
}
_PLOT_PADDING = 16


class Frame(NamedTuple):
    left: float
    right: float
    top: float
    height: float

    @property
    def middle(self) -> float:
        return self.top + self.height / 2

    def x(self, scale: Scale, value: float) -> float:
        share = min(max(scale.share(value), 0), 1)
        return self.left + _PLOT_PADDING + share * (self.right - self.left - 2 * _PLOT_PADDING)

    def anchor(self, align: str) -> float:
        centre = (self.left + self.right) / 2
        return {"start": self.left + 3, "middle": centre, "end": self.right - 3}[align]


def cell_shapes(cell: Cell, column: Column, frame: Frame) -> Iterator[Shape]:
    x, baseline = frame.anchor(column.align), frame.middle + 3.8
    if isinstance(cell, Word):
        is_gap = cell.mark in (Mark.WORSE, Mark.BETTER)
        yield Text(x, baseline, cell.text, column.align, COLOURS[cell.mark], 10, is_gap)
    elif isinstance(cell, Shade):
        yield from _shade(cell, frame)
    elif isinstance(cell, str):
        if cell:
            yield Text(x, baseline, cell, column.align)
    elif column.scale is None:
        raise ValueError("intervals and bars need a column with a scale")
    elif math.isnan(cell.value):
        return
    elif isinstance(cell, Bar):
        yield from _bar(cell, column.scale, frame)
    else:
        yield from _interval(cell, column.scale, frame)


def mark_shape(mark: Mark, x: float, y: float) -> Shape:
    colour = COLOURS[mark]
    if mark in _CORNERS:
        return Line(tuple((x + dx, y + dy) for dx, dy in _CORNERS[mark]), colour, fill=colour)
    return Dot(x, y, 3, colour, PAPER if mark is Mark.OPEN else colour)


def _interval(cell: Interval, scale: Scale, frame: Frame) -> Iterator[Shape]:
    yield from _whisker(cell, scale, frame, COLOURS[cell.mark])
    if scale.holds(cell.value):
        yield mark_shape(cell.mark, frame.x(scale, cell.value), frame.middle)
    elif cell.mark in (Mark.WORSE, Mark.BETTER):
        # Past the arrowhead: the arrow alone would tell a gap by its colour only.
        beyond = math.copysign(_PLOT_PADDING - 6, scale.share(cell.value))
        yield mark_shape(cell.mark, frame.x(scale, cell.value) + beyond, frame.middle)


def _bar(cell: Bar, scale: Scale, frame: Frame) -> Iterator[Shape]:
    start = frame.x(scale, scale.low)
    yield Box(start, frame.middle - 5, frame.x(scale, cell.value) - start, 10, BAR)
    yield from _whisker(cell, scale, frame, INK)


def _whisker(cell: Interval | Bar, scale: Scale, frame: Frame, colour: str) -> Iterator[Shape]:
    """An arrowhead says that it goes on beyond the scale."""
    low, high = (cell.value, cell.value) if math.isnan(cell.low) else (cell.low, cell.high)
    left, right, y = frame.x(scale, low), frame.x(scale, high), frame.middle
    if right > left:
        yield Line(((left, y), (right, y)), colour, 1.3)
    for end, x, way in ((low, left, -1), (high, right, 1)):
        if not scale.holds(end) and way * scale.share(end) > 0:
            yield Line(((x, y - 3), (x + 4 * way, y), (x, y + 3)), colour, 1.3)


def _shade(cell: Shade, frame: Frame) -> Iterator[Shape]:
    left, top, right = frame.left + 0.5, frame.top + 0.5, frame.right - 0.5
    bottom = top + frame.height - 1
    fill = PAPER if cell.depth is None else SHADES[cell.depth]
    yield Box(left, top, right - left, bottom - top, fill, cell.tip)
    if cell.is_flagged:
        # Two frames, so that one shows on any shade.
        for inset, colour in ((0.3, INK), (1.8, PAPER)):
            a, b, c, d = left + inset, top + inset, right - inset, bottom - inset
            yield Line(((a, b), (c, b), (c, d), (a, d), (a, b), (c, b)), colour, 1.6)
    colour = SOFT if cell.depth is None else PAPER if cell.depth >= _FIRST_DARK_SHADE else INK
    yield Text((left + right) / 2, frame.middle + 3.4, cell.text, "middle", colour, 9.5)
