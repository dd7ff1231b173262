import io
import math
import re

import numpy as np
import pytest
from defusedxml import ElementTree

import deid_audit as da
from deid_audit.report.charts.layout import part_drawings, whole_drawing
from deid_audit.report.charts.marks import BAND, COLOURS, SHADES, mark_shape
from deid_audit.report.charts.model import (
    Chart,
    Column,
    Interval,
    Mark,
    Row,
    difference_scale,
    ratio_scale,
)
from deid_audit.report.charts.shapes import WIDTH, Box, Dot, Line, Text
from deid_audit.report.charts.svg import FILE_MARGIN
from deid_audit.report.writing import chart_files
from tests.support.planted import audit_wards, row

SVG = "{http://www.w3.org/2000/svg}"


def plot(scale, *intervals, name="plot", label="a"):
    return Chart(name, "Title", [Column(scale=scale)], [Row(label, [each]) for each in intervals])


def shapes(chart, kind):
    return [each for each in whole_drawing(chart).shapes if isinstance(each, kind)]


@pytest.mark.parametrize(
    ("scale", "interval"),
    [
        (difference_scale([-0.07], 0.02), Interval(0.0, -0.02, 0.02)),
        (ratio_scale([3], (0.8, 1.25)), Interval(1.0, 0.8, 1.25)),
    ],
)
def test_an_interval_as_wide_as_the_margin_covers_the_band(scale, interval):
    chart = plot(scale, interval)
    (band,) = (box for box in shapes(chart, Box) if box.fill == BAND)
    (line,) = (each for each in shapes(chart, Line) if each.colour == COLOURS[Mark.PLAIN])
    (dot,) = shapes(chart, Dot)
    assert [x for x, _ in line.points] == pytest.approx([band.x, band.x + band.width])
    assert dot.x == pytest.approx(band.x + band.width / 2)


def test_what_runs_off_the_scale_gets_an_arrow_and_no_false_mark():
    chart = plot(ratio_scale([2, math.inf]), Interval(math.inf, 1.5, math.inf))
    line, arrow = (each for each in shapes(chart, Line) if each.colour == COLOURS[Mark.PLAIN])
    assert arrow.points[1][0] > line.points[1][0] > line.points[0][0]
    assert not shapes(chart, Dot)


@pytest.mark.parametrize(("value", "way"), [(math.inf, 1), (0, -1)])
def test_a_gap_off_the_scale_keeps_its_shape_past_the_arrow(value, way):
    chart = plot(ratio_scale([2]), Interval(value, *sorted((value, 1.2)), Mark.WORSE))
    _, arrow, mark = (each for each in shapes(chart, Line) if each.colour == COLOURS[Mark.WORSE])
    assert mark.fill == COLOURS[Mark.WORSE]
    assert min(way * x for x, _ in mark.points) > max(way * x for x, _ in arrow.points)


def test_a_long_chart_is_split_for_paper_and_loses_no_row():
    rows = [Row(f"g{index}", ["x"]) for index in range(60)]
    parts = list(part_drawings(Chart("long", "Long", [Column()], rows)))
    texts = [each.text for part in parts for each in part.shapes if isinstance(each, Text)]
    assert [text for text in texts if text.startswith("g")] == [row.label for row in rows]
    assert max(part.height for part in parts) < WIDTH


def luminance(colour):
    channels = np.array([int(colour[at : at + 2], 16) for at in (1, 3, 5)]) / 255
    linear = np.where(channels > 0.04045, ((channels + 0.055) / 1.055) ** 2.4, channels / 12.92)
    return linear @ [0.2126, 0.7152, 0.0722]


def test_nothing_is_told_by_hue_alone():
    def in_grey(mark):
        shape = mark_shape(mark, 0, 0)
        return shape.points if isinstance(shape, Line) else shape.fill == shape.colour

    verdicts = set(Mark) - {Mark.PLAIN}
    assert len(set(map(in_grey, verdicts))) == len(verdicts)
    assert all(np.diff([luminance(shade) for shade in SHADES]) < -0.02)
    # WCAG's contrast for text on white.
    assert all(1.05 / (luminance(colour) + 0.05) >= 4.5 for colour in COLOURS.values())


def test_the_png_has_its_marks_where_the_svg_does():
    from matplotlib.image import imread

    chart = plot(
        difference_scale([0.1], 0.02), Interval(0.06, 0.03, 0.09, Mark.WITHIN), label="$\\x$"
    )
    circle = ElementTree.fromstring(chart_files([chart], "svg")["plot.svg"]).find(f"{SVG}circle")
    image = imread(io.BytesIO(chart_files([chart], "png")["plot.png"]))
    zoom = image.shape[1] / (WIDTH + 2 * FILE_MARGIN)
    x, y = (round((float(circle.get(name)) + FILE_MARGIN) * zoom) for name in ("cx", "cy"))
    # Above the interval's line, so it is the mark.
    pixel = "#" + "".join(f"{round(255 * each):02x}" for each in image[y - 5, x, :3])
    assert pixel == circle.get("fill") == COLOURS[Mark.WITHIN]
    assert image.shape[1] > 2000


def test_names_stay_text_in_a_file_and_out_of_its_path():
    label = '<script a="b">&\x1b'
    charts = [
        plot(difference_scale([]), Interval(0, 0, 0), name=name, label=label)
        for name in ("x-../../Ñu", "X nu", "x-" + "é" * 300)
    ]
    files = chart_files(charts, "svg")
    assert list(files) == ["x-nu.svg", "x-nu-2.svg", "x-" + "e" * 78 + ".svg"]
    texts = [each.text for each in ElementTree.fromstring(files["x-nu.svg"]).iter(f"{SVG}text")]
    assert '<script a="b">&\N{REPLACEMENT CHARACTER}' in texts


def test_an_audit_saves_the_charts_that_its_page_shows(tmp_path):
    result = audit_wards(a=[(30, 3, 20, 200), (31, 4, 19, 200)] * 10, b=[(45, 3, 5, 200)] * 20)
    da.write_results(result, tmp_path, lang="es", charts="svg")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    files = {path.name: ElementTree.parse(path) for path in (tmp_path / "charts").iterdir()}
    titles = [file.find(f"{SVG}text").text for file in files.values()]
    assert sorted(titles) == sorted(re.findall("<figcaption>(.*)</figcaption>", page))
    assert len(files) == 7

    # The worse group's diamond lies on the side that the heading calls worse, and in proportion.
    chart = files["equal-opportunity-hide-marked.svg"]
    band = next(each for each in chart.iter(f"{SVG}rect") if each.get("fill") == BAND)
    diamond = next(chart.iter(f"{SVG}polygon"))
    half = float(band.get("width")) / 2
    drawn = (float(diamond.get("points").split()[0]) - float(band.get("x")) - half) / half * 0.02
    assert diamond.get("fill") == COLOURS[Mark.WORSE]
    assert drawn == pytest.approx(row(result.gaps, group="a", rate="recall").gap, rel=0.03)


def test_charts_of_an_earlier_run_are_not_passed_off_as_new(tmp_path, recwarn):
    result = audit_wards(a=[(1, 1, 1, 1)])
    for _ in range(2):
        da.write_results(result, tmp_path, charts="svg")
    assert not recwarn
    with pytest.warns(da.AuditWarning, match="charts of an earlier run: conditional"):
        da.write_results(result, tmp_path)
    da.write_report(result, tmp_path / "report-es.html", lang="es")
    with pytest.warns(da.AuditWarning, match=r"earlier run: report-es\.html"):
        da.write_results(result, tmp_path, charts="svg")


def test_a_bad_chart_format_writes_nothing(tmp_path):
    with pytest.raises(da.InputError, match="give svg or png"):
        da.write_results(audit_wards(a=[(1, 1, 1, 1)]), tmp_path / "out", charts="gif")
    assert not (tmp_path / "out").exists()
