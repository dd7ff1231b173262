"""Where the verdict stands on a phone, and how the brief prints."""

import re
from dataclasses import replace

import pytest

import deid_audit as da
from deid_audit.core import Notice
from tests.support import hospital
from tests.support.briefs import KINDS, group, hide_all_marked, hide_everything, hide_nothing
from tests.support.planted import hide_marked

GATES = {"max_exposed": 0.01, "min_recall": 0.999, "fail_on_gap": True, "require_margin": True}
# The smallest that a phone 390 px wide shows at once, under its browser's bars.
PHONE = {"width": 390, "height": 664}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    rows = hospital.make_rows(150)
    hospital.save(hospital.masked(rows), folder / "vendor.csv")
    export = da.read_corpus(hospital.frame(rows), **hospital.OPTIONS)
    two = group("a", 40, 20) + group("b", 40, 2)
    three = {"marked": hide_marked, "all": hide_all_marked, "nothing": hide_nothing}
    return {
        "one": da.audit(two, hide_marked, "ward"),
        "three": da.audit(two, three, "ward", **GATES),
        "partial": da.audit(export, f"redacted:{folder / 'vendor.csv'}", "nacionalidad", **GATES),
        "crowded": crowded(),
    }


def crowded():
    """Four systems that fail every gate, many groups with long names, and caveats."""
    wards = [
        f"Hospital Universitario de Nuestra Señora de la Candelaria, área {n}" for n in range(20)
    ]
    notes = [
        each
        for n, name in enumerate(wards)
        for each in group(name, 4 if n > 13 else 12, 11 if n < 3 else n % 2, KINDS, w=str(n + 1))
    ]
    systems = {f"anonimizador-del-proveedor-{n}": hide_marked for n in range(3)}
    systems["anonimizador-anterior"] = hide_everything
    limits = GATES | {"no_worse_than": "anonimizador-anterior"}
    result = da.audit(notes, systems, "ward", weight="w", **limits)
    notices = [
        Notice("drawn_not_annotated", n=3, drawn=200),
        Notice("strata_not_annotated", strata=wards, patients=900),
        *(Notice("premarking_flattered", system=name) for name in systems),
    ]
    return replace(result, warnings=list(map(str, notices)), notices={str(n): n for n in notices})


def sheets(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True)))


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("case", ["one", "three", "partial", "crowded"])
def test_the_verdict_is_on_a_phones_first_screen_and_the_brief_prints_on_two_sheets(
    open_page, results, tmp_path, case, lang
):
    da.write_report(results[case], tmp_path / "report.html", lang=lang)
    page = open_page(tmp_path / "report.html").page
    page.set_viewport_size(PHONE)
    box = page.locator("#verdict").bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= PHONE["width"]
    assert 0 < box["y"] < box["y"] + box["height"] <= PHONE["height"]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for name in page.locator(".cards tbody th").all():
        assert name.bounding_box()["width"] > 0.8 * PHONE["width"]

    # Of the annex only its heading stays, which takes the sheet after the brief's.
    page.add_style_tag(content="#annex ~ * { display: none; }")
    for paper in ("A4", "letter"):
        page.add_style_tag(content=f"@page {{ size: {paper}; }}")
        assert sheets(page) == 3, paper

    # A4 less its margins, in CSS pixels.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1009})
    assert page.evaluate("document.documentElement.scrollWidth") == 688
    size = page.eval_on_selector("#summary", "each => getComputedStyle(each).fontSize")
    assert round(float(size.removesuffix("px")) * 0.75, 1) >= (7 if case == "crowded" else 8.5)
