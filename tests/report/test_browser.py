import re
from dataclasses import replace

import pytest

import deid_audit as da
from tests.support.planted import hide_marked, planted, ward

GROUP = "<img src=g.png onerror=alert(1)>"
LABEL = "</text></svg><i>x"
SYSTEM = '"><script>alert(2)</script>'

# Upright texts of a chart that leave it, or run into each other.
COLLISIONS = """() => [...document.querySelectorAll('figure svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll('text:not([transform])')]
        .map(each => [each.textContent, each.getBoundingClientRect()]);
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    return texts
        .filter(([, box], index) => box.left < frame.left - 1 || box.right > frame.right + 1
            || texts.slice(index + 1).some(([, other]) => meet(box, other)))
        .map(([text]) => text);
})"""
TOO_WIDE = "document.documentElement.scrollWidth > document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def results():
    notes = ward(GROUP, [(30, 3, 20, 200), (31, 4, 19, 200)] * 6) + ward(
        "b", [(45, 3, 5, 200)] * 12
    )
    notes = [replace(each, spans=[replace(each.spans[0], label=LABEL)]) for each in notes]
    systems = {SYSTEM: hide_marked, "rules": "rules"}
    return {
        "audit": da.audit(notes, systems, "ward"),
        "benchmark": da.benchmark(notes, systems, "ward"),
        "probe": da.probe(systems, ["writing", "age-form"], max_templates=12),
    }


def test_the_browser_fixture_sees_errors_and_requests(open_page, tmp_path):
    (page := tmp_path / "bad.html").write_text("<img src=absent.png><script>undefined.x</script>")
    opened = open_page(page)
    assert opened.requests == [(tmp_path / "absent.png").resolve().as_uri()]
    assert any("undefined" in error for error in opened.errors)


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("kind", ["audit", "benchmark", "probe"])
def test_a_report_loads_quietly_and_its_markup_stays_text(open_page, results, tmp_path, kind, lang):
    da.write_report(results[kind], tmp_path / "report.html", lang=lang)
    opened = open_page(tmp_path / "report.html")
    page = opened.page
    assert (opened.errors, opened.requests) == ([], [])
    assert page.get_attribute("html", "lang") == lang
    assert page.locator("script, img, i, [onerror]").count() == 0
    text = page.text_content("main")
    assert all(name in text for name in ([SYSTEM] if kind == "probe" else [SYSTEM, GROUP, LABEL]))
    assert page.locator("figure svg").count() >= 3
    assert page.evaluate(COLLISIONS) == []
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    page.set_viewport_size({"width": 390, "height": 800})
    assert not page.evaluate(TOO_WIDE)


def test_fifty_groups_fit_a4_with_no_text_over_another(open_page, tmp_path):
    wards = [f"Hospital Universitario de Nuestra Señora número {n}" for n in range(50)]
    notes = [
        planted(f"{n}-{i}", 40, i % 2, i % 3 + 40 * (n == 7), 90, ward=name)
        for n, name in enumerate(wards)
        for i in range(10)
    ]
    systems = dict.fromkeys(["first", "second"], hide_marked)
    da.write_report(da.audit(notes, systems, "ward"), tmp_path / "report.html", lang="es")
    assert (tmp_path / "report.html").stat().st_size < 1_500_000
    page = open_page(tmp_path / "report.html").page
    assert wards[7] in page.text_content("main")

    # A4 less its margins, in CSS pixels.
    width, height = 688, 1009
    page.emulate_media(media="print")
    page.set_viewport_size({"width": width, "height": height})
    assert not page.evaluate(TOO_WIDE)
    assert page.evaluate(COLLISIONS) == []
    heights = page.eval_on_selector_all("figure", "all => all.map(each => each.offsetHeight)")
    assert max(heights) < height
    box = re.search(
        rb"MediaBox \[0 0 (\S+) (\S+)\]", page.pdf(prefer_css_page_size=True, page_ranges="1")
    )
    assert [float(side) for side in box.groups()] == pytest.approx([595, 842], abs=1)
