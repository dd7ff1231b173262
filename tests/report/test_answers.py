"""A probe's and a benchmark's report open with an answer."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

import deid_audit as da
from deid_audit.anonymizers import Scored, ScoringAdapter
from deid_audit.core import token_bounds
from deid_audit.report import benchmark_answer, probe_findings, use_language
from tests.support.planted import hide_marked, ward

NEVER_SAID = re.compile(r"\b(fair|unbiased|anonymous|compliant|justo|anónimo|sin sesgo)\b", re.I)


def everything(text):
    return [(0, len(text))]


def capitalised(text):
    return [found.span() for found in re.finditer(r"\w+", text) if found[0][0].isupper()]


def said(*findings):
    return " ".join(line for each in findings for line in (each.headline, *each.details))


@pytest.fixture(scope="module")
def probed():
    systems = {"all": everything, "none": lambda text: [], "capitals": capitalised}
    return da.probe(systems, "writing=lower-case")


def test_a_probe_names_the_worst_case_with_the_figures_of_its_table(probed):
    usual, lower = 1 - probed.probes.query("system == 'capitals'")["recall"]
    answer = probe_findings(probed, "capitals")[0]
    assert (answer.kind, answer.headline) == ("gap", "capitals protects some cases worse.")
    assert f"with all lower case, {lower:.1%} of the sensitive words stay visible" in said(answer)
    assert f"against {usual:.1%} with usual writing" in said(answer)


def test_the_worse_side_may_be_the_reference():
    result = da.probe(
        {"x": capitalised}, "writing=usual", reference={"writing": "lower-case"}, max_templates=12
    )
    assert "with all lower case, 100.0% of the sensitive words stay visible" in da.summarize(result)


def test_hiding_nothing_treats_all_alike_and_is_no_reassurance(probed):
    perfect, useless = (probe_findings(probed, name)[0] for name in ("all", "none"))
    assert (perfect.kind, useless.kind) == ("within", "leak")
    assert "protects none of the cases tried worse" in perfect.headline
    assert "more than half visible of: first name; surname." in said(useless)
    assert "At worst, 100.0% of" in said(useless)
    assert "larger probe" not in da.summarize(probed)


@pytest.mark.parametrize(("templates", "why"), [(12, "could have been missed"), (3, "too few")])
def test_an_undecided_probe_says_so_first_and_how_to_settle_it(templates, why):
    result = da.probe({"x": everything}, "name-origin=basque,slavic", max_templates=templates)
    first, second, third, *_ = da.summarize(result).splitlines()
    assert first == "It cannot be told yet whether x protects some cases worse."
    assert why in second
    assert "2 of 2 comparisons stay undecided, which is no evidence" in third
    assert "Settle the undecided cases with a larger probe." in da.summarize(result)
    assert da.summarize(result, lang="es").startswith("Aún no se sabe")


class ByLetter(ScoringAdapter):
    """Gives each of `planted`'s letters one probability."""

    def __init__(self, **probabilities):
        super().__init__("model", "model", "1")
        self._of = {"h": 0.9, "w": 0.6, "m": 0.07, "t": 0.0} | probabilities

    def _score(self, texts):
        return [self._scored(text) for text in texts]

    def _scored(self, text):
        starts, ends = token_bounds(text)
        chances = np.array([self._of[text[start]] for start in starts])
        hidden = chances >= (self.threshold or 0.5)
        spans = [da.Span(int(s), int(e)) for s, e in zip(starts[hidden], ends[hidden], strict=True)]
        return Scored(spans, chances)


def wards():
    """Ward b leaks a fifth and the tiny one everything. Each note ends in a doubtful word, `d`."""
    notes = ward("a", [(19, 1, 1, 48)] * 12) + ward("b", [(16, 1, 4, 48)] * 12)
    notes += ward("tiny", [(0, 1, 20, 48)])
    return [replace(each, text=each.text + "d") for each in notes]


@pytest.fixture(scope="module")
def benchmarked():
    return da.benchmark(wards(), {"rules": "rules", "model": ByLetter(d=0.06)}, "ward")


def test_a_benchmark_names_the_best_system_and_whom_it_serves_worst(benchmarked):
    best = benchmark_answer(benchmarked)[0]
    assert best.headline.startswith("model protects best here: it leaves 16.0% ")
    assert "does worst with patients with ward = b: 20.0% stays visible (48 of 240" in said(best)
    assert "Next comes rules, which leaves 100.0% visible." in said(best)
    assert "chance" not in said(best)


def test_the_advised_threshold_does_what_is_said_at_the_cost_that_is_said(benchmarked):
    advice = said(benchmark_answer(benchmarked)[1])
    assert advice.startswith("With --threshold 0.05, model protects patients with ward = b")
    audited = da.audit(wards(), ByLetter(d=0.06), "ward", threshold=0.05).groups.set_index("group")
    assert (audited["fn"]["b"], audited["fp"]["all"]) == (0, 50)
    assert "go from 20.0% to 0.0%" in advice
    assert "go from 25 by default to 50, or from 2.0% to 4.0% of the ordinary text" in advice
    assert "Confirm it on others, with audit --threshold 0.05." in advice
    with use_language("es"):
        assert "audit --threshold 0.05" in said(*benchmark_answer(benchmarked))


@pytest.mark.parametrize(
    ("systems", "options", "expected"),
    [
        (hide_marked, {"by": "ward"}, "no system of this run gives one"),
        (ByLetter(d=0), {}, "no groups were given (add --by)"),
        (ByLetter(d=0), {"by": "ward", "min_patients": 13}, "no known group has 13 patients"),
        (ByLetter(d=0, m=0), {"by": "ward"}, "No threshold of model helps"),
        (ByLetter(d=0, m=1), {"by": "ward"}, "model needs no other threshold"),
        (ByLetter(d=0), {"by": "ward", "threshold": 0.7}, "0 at the threshold of 0.7 to 25"),
        ({"x": hide_marked, "y": hide_marked}, {}, "x, y tie for best"),
    ],
)
def test_a_benchmark_says_what_it_cannot_say(systems, options, expected):
    assert expected in said(*benchmark_answer(da.benchmark(wards(), systems, **options)))


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("kind", ["probed", "benchmarked"])
def test_the_answer_is_on_a_phones_first_screen(request, open_page, tmp_path, kind, lang):
    da.write_report(request.getfixturevalue(kind), tmp_path / "report.html", lang=lang)
    page = open_page(tmp_path / "report.html").page
    page.set_viewport_size({"width": 390, "height": 800})
    boxes = [each.bounding_box() for each in page.locator("#answer .opening").all()]
    headlines = [each.bounding_box() for each in page.locator("#answer strong").all()]
    assert len(boxes) == (3 if kind == "probed" else 2)
    assert all(box["y"] + box["height"] <= 800 for box in (boxes[0], *headlines))
    assert all(0 <= box["x"] <= box["x"] + box["width"] <= 390 for box in boxes)
    assert not NEVER_SAID.search(page.text_content("main"))


@pytest.mark.parametrize("kind", ["probed", "benchmarked"])
def test_decimals_agree_within_a_column(request, open_page, tmp_path, kind):
    da.write_report(request.getfixturevalue(kind), tmp_path / "report.html")
    tables = open_page(tmp_path / "report.html").page.eval_on_selector_all(
        "table", "all => all.map(t => [...t.rows].map(r => [...r.cells].map(c => c.textContent)))"
    )
    decimals = defaultdict(set)
    for number, rows in enumerate(tables):
        for place, cell in (each for row in rows for each in enumerate(row)):
            if found := re.match(r"†?[<>]?\d+\.(\d+)%", cell):
                decimals[number, place].add(len(found[1]))
    assert {len(each) for each in decimals.values()} == {1}
