"""A chart's panels as tiles of one size, which a page can set in as many columns as fit.

Each curve has a panel to itself, so that none has to be told from another by its colour.
"""

from collections.abc import Iterator, Sequence

from deid_audit.report.charts.marks import BAND, mark_shape
from deid_audit.report.charts.model import Chart, Panel, Scale
from deid_audit.report.charts.shapes import (
    INK,
    RULE,
    SOFT,
    WIDTH,
    Box,
    Drawing,
    Line,
    Point,
    Shape,
    Text,
    wrapped,
)

_TILES_ACROSS = 4
TILE_WIDTH = WIDTH / _TILES_ACROSS
_LEFT, _RIGHT, _PLOT_HEIGHT = 47, 18, 125
_LINE, _SMALL, _TICK = 12, 10, 9
_CURVE, _BACKDROP = (INK, 1.8), ("#9aa3ad", 1.0)


def tiles(chart: Chart, top: float | None = None) -> Iterator[Drawing]:
    """Draw each panel and then the legend: each by itself, or from `top` down in one grid."""
    titles = [wrapped(each.title, 0.92 * (TILE_WIDTH - 8)) for each in chart.panels]
    heading = _LINE * max(map(len, titles)) + 10
    height = heading + _PLOT_HEIGHT + 36
    for index in range(len(titles) + 1):
        row, column = (0, 0) if top is None else divmod(index, _TILES_ACROSS)
        x, y = column * TILE_WIDTH, (top or 0) + row * height
        if index == len(titles):
            yield _legend(chart, x, y + heading)
            return
        plot = Box(x + _LEFT, y + heading, TILE_WIDTH - _LEFT - _RIGHT, _PLOT_HEIGHT, BAND)
        title = (
            Text(x + 4, y + _LINE * number, line, is_bold=True)
            for number, line in enumerate(titles[index], 1)
        )
        yield Drawing(y + height, [*title, *_plot(chart, chart.panels[index], plot)])


def _plot(chart: Chart, panel: Panel, box: Box) -> Iterator[Shape]:
    across, up = (column.scale for column in chart.columns)
    assert across is not None
    assert up is not None
    right, bottom = box.x + box.width, box.y + box.height

    def x(value: float) -> float:
        return box.x + _within(across, value) * box.width

    def y(value: float) -> float:
        return bottom - _within(up, value) * box.height

    def placed(points: Sequence[Point]) -> tuple[Point, ...]:
        return tuple((x(a), y(b)) for a, b in points)

    if across.line is not None:
        yield box._replace(width=x(across.line) - box.x)
    for tick, label in across.ticks.items():
        yield Line(((x(tick), box.y), (x(tick), bottom)), RULE, 0.6)
        yield Text(x(tick), bottom + 14, label, "middle", SOFT, _TICK)
    for tick, label in up.ticks.items():
        yield Line(((box.x, y(tick)), (right, y(tick))), RULE, 0.6)
        yield Text(box.x - 4, y(tick) + 3, label, "end", SOFT, _TICK)
    if across.line is not None:
        yield Line(((x(across.line), box.y), (x(across.line), bottom)), SOFT, 0.8)
    under, beside = (column.heading for column in chart.columns)
    yield Text(box.x + box.width / 2, bottom + 26, under, "middle", SOFT, _TICK)
    yield Text(box.x - _LEFT + 9, box.y + box.height / 2, beside, "middle", SOFT, _TICK, angle=90)
    for points, style in ((panel.backdrop, _BACKDROP), (panel.curve, _CURVE)):
        if len(points) > 1:
            yield Line(placed(points), *style)
    for mark, (a, b) in panel.points.items():
        yield mark_shape(mark, x(a), y(b))


def _within(scale: Scale, value: float) -> float:
    return min(max(scale.share(value), 0), 1)


def _legend(chart: Chart, left: float, y: float) -> Drawing:
    x = left + 14
    shapes: list[Shape] = []

    def explain(text: str) -> float:
        lines = wrapped(text, TILE_WIDTH - 34, _SMALL)
        for number, line in enumerate(lines):
            shapes.append(Text(x + 14, y + 3.5 + _LINE * number, line, colour=SOFT, size=_SMALL))
        return _LINE * len(lines) + 5

    for text, style in zip(chart.curves, (_CURVE, _BACKDROP), strict=False):
        shapes.append(Line(((x - 8, y), (x + 8, y)), *style))
        y += explain(text)
    for mark, text in chart.marks.items():
        shapes.append(mark_shape(mark, x, y))
        y += explain(text)
    if chart.band:
        shapes += [
            Box(x - 8, y - 6, 16, 12, BAND),
            Line(((x + 8, y - 6), (x + 8, y + 6)), SOFT, 0.8),
        ]
        y += explain(chart.band)
    return Drawing(y, shapes)
