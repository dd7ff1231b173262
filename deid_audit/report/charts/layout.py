"""A chart as shapes. The page, the SVG files and the PNG files all show this one drawing."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from deid_audit.report.charts.curves import tiles
from deid_audit.report.charts.marks import BAND, SHADES, Frame, cell_shapes, mark_shape
from deid_audit.report.charts.model import Bar, Cell, Chart, Interval, Mark, Row, Word
from deid_audit.report.charts.shapes import (
    INK,
    PAPER,
    RULE,
    SOFT,
    WASH,
    WIDTH,
    Box,
    Drawing,
    Line,
    Shape,
    Text,
    text_width,
    wrapped,
)
from deid_audit.report.language import say

_ROW, _LINE, _SMALL = 15, 12, 10
_INDENT, _PANEL_GAP = 8, 12
_LABEL_WIDTHS = (90, 190)
_WIDEST_SLANTED_COLUMN = 60
_SLANT, _LONGEST_SLANTED = 55, 190
# A drawing cannot break across sheets of paper, so a page gets a long chart in parts.
_MOST_ROWS = 28


def whole_drawing(chart: Chart) -> Drawing:
    """With its title, to stand alone."""
    canvas = _Canvas(chart)
    canvas.paragraph(chart.title, 13, INK, is_bold=True)
    if chart.panels:
        canvas.grid()
    else:
        canvas.table(chart.rows)
        canvas.legend()
    canvas.paragraph(chart.note, _SMALL, SOFT)
    return canvas.drawing()


def part_drawings(chart: Chart) -> Iterator[Drawing]:
    """Each part repeats the headings and the legend."""
    parts = math.ceil(len(chart.rows) / _MOST_ROWS)
    for start, end in pairwise(
        len(chart.rows) * part // max(parts, 1) for part in range(parts + 1)
    ):
        canvas = _Canvas(chart)
        canvas.table(chart.rows[start:end])
        canvas.legend()
        yield canvas.drawing()


class _Canvas:
    """Filled from the top down."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._shapes: list[Shape] = []
        self._y = 2.0
        widest = max((text_width(row.label) for row in chart.rows), default=0) + 2 * _INDENT
        self._label_width = min(max(widest, _LABEL_WIDTHS[0]), _LABEL_WIDTHS[1])
        self._edges = self._column_edges()

    def drawing(self) -> Drawing:
        return Drawing(self._y + 4, self._shapes)

    def paragraph(self, text: str, size: float, colour: str, is_bold: bool = False) -> None:
        for line in filter(None, wrapped(text, WIDTH * (0.92 if is_bold else 1), size)):
            self._y += 1.4 * size
            self._shapes.append(Text(0, self._y, line, "start", colour, size, is_bold))
        self._y += 6

    def grid(self) -> None:
        for tile in tiles(self._chart, self._y):
            self._shapes += tile.shapes
            self._y = max(self._y, tile.height)

    def table(self, rows: Sequence[Row]) -> None:
        self._panel_headings()
        self._column_headings()
        top = self._y
        stripes: list[Shape] = []
        content: list[Shape] = []
        for section, members in groupby(rows, key=lambda row: row.section):
            if section:
                for line in wrapped(section, 0.92 * WIDTH):
                    content.append(Text(0, self._y + 11.8, line, is_bold=True))
                    self._y += _ROW
            for index, row in enumerate(members):
                start = self._y
                content += self._row(row)
                if index % 2 == 0 and not self._chart.shades:
                    stripes.append(Box(0, start, WIDTH, self._y - start, WASH))
        rules = (Line(((0, y), (WIDTH, y)), SOFT, 0.8) for y in (top, self._y))
        self._shapes += [*stripes, *self._axes(top), *content, *rules]

    def legend(self) -> None:
        chart = self._chart
        used = {each.mark for row in chart.rows for each in row.cells if isinstance(each, Interval)}
        keys: list[tuple[Mark | str, str]] = [(m, t) for m, t in chart.marks.items() if m in used]
        keys += [(BAND, chart.band)] if chart.band else []
        keys += zip(SHADES, chart.shades, strict=False)
        cells = [cell for row in chart.rows for cell in row.cells]
        if any(isinstance(cell, Interval | Bar) and cell.high > cell.low for cell in cells):
            keys.append((PAPER, say("lines: 95% intervals")))
        if any(isinstance(cell, str) and cell.startswith("†") for cell in cells):
            keys.append((PAPER, say("† rough interval")))
        x = float(WIDTH)
        for key, text in keys:
            width = 30 + text_width(text, _SMALL)
            if x + width > WIDTH:
                x, self._y = 0, self._y + 16
            if isinstance(key, Mark):
                self._shapes.append(mark_shape(key, x + 6, self._y - 3.5))
            elif key != PAPER:
                self._shapes.append(Box(x, self._y - 9, 12, 11, key))
            self._shapes.append(
                Text(x + 16 * (key != PAPER), self._y, text, colour=SOFT, size=_SMALL)
            )
            x += width

    def _column_edges(self) -> list[tuple[float, float]]:
        columns = self._chart.columns
        gaps = [0, *accumulate(_PANEL_GAP * (a.panel != b.panel) for a, b in pairwise(columns))]
        room = WIDTH - self._label_width - gaps[-1]
        if any(column.is_slanted for column in columns):
            # The last headings lean out to the right.
            room = min(room - 62, _WIDEST_SLANTED_COLUMN * len(columns))
        ends = accumulate(_widths(self._chart, room), initial=self._label_width)
        return [(a + gap, b + gap) for (a, b), gap in zip(pairwise(ends), gaps, strict=True)]

    def _panel_headings(self) -> None:
        headings = []
        placed = zip(self._chart.columns, self._edges, strict=True)
        for panel, members in groupby(placed, key=lambda each: each[0].panel):
            edges = [edge for _, both in members for edge in both]
            if panel:
                headings.append(
                    (edges[0], edges[-1], wrapped(panel, 0.92 * (edges[-1] - edges[0])))
                )
        self._y += max((_LINE * len(lines) + 5 for *_, lines in headings), default=0)
        for left, right, lines in headings:
            for up, line in enumerate(reversed(lines)):
                self._shapes.append(Text(left + 3, self._y - 5 - up * _LINE, line, is_bold=True))
            self._shapes.append(Line(((left, self._y), (right, self._y)), RULE))

    def _column_headings(self) -> None:
        # Placed upwards from the rule under them, which is at 0 until their height is known.
        texts: list[Text] = []
        height = 0.0
        for column, (left, right) in zip(self._chart.columns, self._edges, strict=True):
            frame = Frame(left, right, 0, 0)
            if column.is_slanted:
                text = _slanted(column.heading, frame.anchor("middle"))
                texts.append(text)
                rise = text_width(text.text, _SMALL) * math.sin(math.radians(_SLANT))
                height = max(height, rise + 10)
                continue
            y, align = -4.0, column.align
            if scale := column.scale:
                for tick, label in scale.ticks.items():
                    texts.append(Text(frame.x(scale, tick), y, label, "middle", SOFT, 9))
                y, align = y - _LINE, "middle"
            for line in filter(None, reversed(wrapped(column.heading, right - left - 4, _SMALL))):
                texts.append(Text(frame.anchor(align), y, line, align, SOFT, _SMALL))
                y -= _LINE
            height = max(height, -y)
        self._y += height
        self._shapes += [text._replace(y=self._y + text.y) for text in texts]

    def _row(self, row: Row) -> list[Shape]:
        x = _INDENT if row.section else 3
        lines = wrapped(row.label, self._label_width - _INDENT)
        height = _ROW + _LINE * (len(lines) - 1)
        shapes: list[Shape] = [
            Text(x, self._y + 11.3 + index * _LINE, line, is_bold=row.is_total)
            for index, line in enumerate(lines)
        ]
        for cell, column, edges in zip(row.cells, self._chart.columns, self._edges, strict=True):
            shapes += cell_shapes(cell, column, Frame(*edges, self._y, height))
        self._y += height
        return shapes

    def _axes(self, top: float) -> Iterator[Shape]:
        for column, edges in zip(self._chart.columns, self._edges, strict=True):
            if (scale := column.scale) is None:
                continue
            frame = Frame(*edges, top, self._y - top)
            if scale.band:
                left, right = (frame.x(scale, end) for end in scale.band)
                yield Box(left, top, right - left, frame.height, BAND)
            lines = dict.fromkeys(scale.ticks, RULE)
            if scale.line is not None:
                lines[scale.line] = SOFT
            for value, colour in lines.items():
                x = frame.x(scale, value)
                yield Line(((x, top), (x, self._y)), colour, 0.8)


def _widths(chart: Chart, room: float) -> list[float]:
    """By weight, but no column is narrower than its text."""
    widths = [room * c.weight / sum(c.weight for c in chart.columns) for c in chart.columns]
    needs = [
        6 + max((_text_room(row.cells[index]) for row in chart.rows), default=0)
        for index in range(len(widths))
    ]
    spare = [width - need for width, need in zip(widths, needs, strict=True)]
    lacking, left = -sum(s for s in spare if s < 0), sum(s for s in spare if s > 0)
    if lacking >= left:
        return [room * need / sum(needs) for need in needs]
    return [need + max(s, 0) * (1 - lacking / left) for need, s in zip(needs, spare, strict=True)]


def _text_room(cell: Cell) -> float:
    return text_width(
        cell.text if isinstance(cell, Word) else cell if isinstance(cell, str) else ""
    )


def _slanted(heading: str, x: float) -> Text:
    room = min(_LONGEST_SLANTED, (WIDTH - x) / math.cos(math.radians(_SLANT)))
    if text_width(heading, _SMALL) > room:
        # Labels that differ tend to do so at one end.
        keep = int(len(heading) * room / text_width(heading, _SMALL) / 2) - 1
        heading = f"{heading[:keep]}…{heading[-keep:]}"
    return Text(x + 2, -4, heading, "start", INK, _SMALL, angle=_SLANT)
