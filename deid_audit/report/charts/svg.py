"""A chart as SVG. Its text stays text, and it needs no style sheet, so editors open it."""

from markupsafe import Markup, escape

from deid_audit.report.charts.curves import TILE_WIDTH, tiles
from deid_audit.report.charts.layout import part_drawings, whole_drawing
from deid_audit.report.charts.model import Chart
from deid_audit.report.charts.shapes import (
    INK,
    PAPER,
    TEXT_SIZE,
    WIDTH,
    Box,
    Dot,
    Drawing,
    Line,
    Shape,
    Text,
    drawable,
)

FILE_MARGIN = 12
_FONTS = "Arial, Helvetica, Liberation Sans, sans-serif"


def inline_svgs(chart: Chart) -> list[Markup]:
    """For a page: in parts that each fit a sheet of paper, or panel by panel."""
    parts, width = (tiles(chart), TILE_WIDTH) if chart.panels else (part_drawings(chart), WIDTH)
    return [
        Markup(_svg(part, (0, 0, width, part.height), role="group", aria_label=chart.title))
        for part in parts
    ]


def svg_file(chart: Chart) -> bytes:
    drawing = whole_drawing(chart)
    width, height = WIDTH + 2 * FILE_MARGIN, drawing.height + 2 * FILE_MARGIN
    view = (-FILE_MARGIN, -FILE_MARGIN, width, height)
    on_paper = Drawing(drawing.height, [Box(*view, PAPER), *drawing.shapes])
    svg = _svg(on_paper, view, xmlns="http://www.w3.org/2000/svg", width=width, height=height)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{svg}\n'.encode()


def _svg(drawing: Drawing, view: tuple[float, ...], **attributes: str | float) -> str:
    return _element(
        "svg",
        "\n".join(map(_shape, drawing.shapes)),
        viewBox=" ".join(map(_value, view)),
        font_family=_FONTS,
        font_size=TEXT_SIZE,
        fill=INK,
        **attributes,
    )


def _shape(shape: Shape) -> str:
    match shape:
        case Box(x, y, width, height, fill, tip):
            title = tip and _element("title", _value(tip))
            return _element("rect", title, x=x, y=y, width=width, height=height, fill=fill)
        case Line(points, colour, thickness, inside):
            return _element(
                "polygon" if inside else "polyline",
                points=" ".join(_value(each) for point in points for each in point),
                stroke=colour,
                stroke_width=thickness,
                fill=inside or "none",
            )
        case Dot(x, y, radius, colour, fill):
            return _element("circle", cx=x, cy=y, r=radius, stroke=colour, fill=fill)
        case Text(x, y, text, align, colour, size, is_bold, angle):
            return _element(
                "text",
                _value(text),
                x=x,
                y=y,
                text_anchor=None if align == "start" else align,
                fill=None if colour == INK else colour,
                font_size=None if size == TEXT_SIZE else size,
                font_weight="bold" if is_bold else None,
                transform=f"rotate({-angle} {_value(x)} {_value(y)})" if angle else None,
            )


def _element(tag: str, inside: str = "", /, **attributes: str | float | None) -> str:
    pairs = "".join(
        f' {name.replace("_", "-")}="{_value(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{pairs}>{inside}</{tag}>" if inside else f"<{tag}{pairs}/>"


def _value(value: str | float) -> str:
    return str(escape(drawable(value))) if isinstance(value, str) else f"{round(value, 1):g}"
