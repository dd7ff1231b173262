"""A probe's report goes part by part, since a level's recall can mask a part that always leaks."""

import html
import re

import pytest

import deid_audit as da
from deid_audit.anonymizers.rules.adapter import find_patterns
from deid_audit.probing import ProbeSettings, prepare

COUNTRIES = "id-country=argentina,chile,peru"
HIDE = "With rules: identity number (Argentina, Peru); street address; town."
SPEC = f"rules=python:{__name__}:without_dni"


def without_dni(text):
    """`rules`, were it to miss the identity numbers of Argentina and Peru."""
    return [
        span for span in find_patterns(text) if span.label != "DNI" or text[span.end - 1].isalpha()
    ]


@pytest.fixture(scope="module")
def rules():
    return da.probe(SPEC, COUNTRIES)


def page(result, folder, lang="en"):
    da.write_report(result, folder / "report.html", lang=lang)
    body = (folder / "report.html").read_text(encoding="utf-8").split("<main>")[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def planted(vary, misses):
    """Probe a system that hides each scored span unless `misses(note number, level, part)`."""
    spans = {
        each.note.text: [
            (span.start, span.end) for span in each.scored if not misses(n, each.level, span.label)
        ]
        for n, each in enumerate(prepare(ProbeSettings.checked(vary=vary)).probes)
    }
    return da.probe({"x": spans.__getitem__}, vary)


def test_the_page_the_summary_and_the_terminal_advise_by_part(rules, cli, tmp_path):
    printed = cli("probe", "-a", SPEC, "--vary", COUNTRIES, "--out", tmp_path / "out").out
    streets = rules.parts.query("part == 'address'")["fn"].sum()
    for text in (page(rules, tmp_path), da.summarize(rules), printed):
        said = " ".join(text.split())
        assert f"Hide these by other means: most of them stay visible. {HIDE}" in said
        assert f"Street address, in every case probed: 100.0% ({streets:,} of {streets:,}" in said
        assert re.search(r"Identity number: Argentina, 100.0% \(.*?\); Peru, 100.0% \(", said)
        assert "The difference is in: identity number, 0.0% hidden against 100.0%." in said
        assert "time. With rules: Peru (identity number); Argentina (identity number)." in said
    assert re.search(r"id +phone +address +town\s", printed)
    assert re.search(r"peru +100.0% +0.0% +100.0% +100.0%", printed)


def test_the_spanish_advice_names_the_parts(rules, tmp_path):
    for text in (page(rules, tmp_path, "es"), da.summarize(rules, lang="es")):
        assert "Con rules: número de identidad (Argentina, Perú); dirección; localidad." in text


def test_the_page_gives_the_counts_of_each_part_in_each_country(rules, tmp_path):
    text = page(rules, tmp_path)
    assert "Left visible Identity number Phone number Street address Town" in text
    for name in ("Argentina", "Chile", "Peru"):
        rows = rules.parts[rules.parts["level"] == name.lower()].itertuples()
        cells = (f"{1 - row.recall:.1%} {row.fn:,} of {row.tp + row.fn:,}" for row in rows)
        assert f"{name} {' '.join(cells)}" in text


def test_the_worst_case_is_a_part_and_not_an_average(rules, tmp_path):
    assert re.search(
        r"rules 100.0% (\S+) of \1 Identity number \(Argentina, Peru\); street address; town",
        page(rules, tmp_path),
    )


def test_a_first_name_that_always_leaks_is_not_masked_by_the_surnames(tmp_path):
    result = planted("name-frequency", lambda _, __, part: part == "first-name")
    assert (result.probes["recall"] > 0.5).all()
    text = page(result, tmp_path)
    assert "most of them stay visible. With x: first name." in text
    assert "Left visible First name Surname" in text


def test_a_part_that_often_leaks_is_named_though_most_of_it_is_hidden():
    said = da.summarize(
        planted("id-country=peru", lambda n, _, part: part == "phone" and n % 3 == 0)
    )
    assert "a tenth or more stays visible. With x: phone number." in said
    assert "other means" not in said


def test_a_gap_that_comes_from_the_length_of_the_parts_blames_no_country():
    result = planted("id-country=mexico", lambda _, __, part: part != "id")
    assert result.probes["verdict"].iloc[1] == "gap"
    said = da.summarize(result)
    assert "No single part shows this gap" in said
    assert "a second time" not in said


def test_a_gap_in_one_identifier_is_the_levels_verdict_though_the_total_masks_it(tmp_path):
    leaked = {"spain": "id", "chile": "phone"}
    result = planted("id-country=chile", lambda n, level, part: leaked[level] == part and n % 4 < 1)
    _, chile = result.probes.itertuples()
    assert chile.low < 0 < chile.high
    assert (chile.verdict, chile.decided_by in leaked.values()) == ("gap", True)
    parts = result.parts.query("level == 'chile'")
    assert set(parts.query("verdict == 'gap'")["part"]) == {"id", "phone"}
    assert not result.gate(fail_on_gap=True)
    text = page(result, tmp_path)
    assert "With x: Spain (DNI) (identity number); Chile (phone number)." in text
    assert "* The verdict is that of one part" in text


def test_a_total_within_the_margin_does_not_vouch_for_a_part_that_is_not():
    def misses(n, level, part):
        return level == "chile" and part == "town" and n % 60 == 0

    _, chile = planted("id-country=chile", misses).probes.itertuples()
    assert -0.02 < chile.low < chile.high < 0.02
    assert (chile.verdict, chile.decided_by) == ("inconclusive", "town")


def test_no_gap_in_the_whole_name_does_not_pass_over_a_difference_in_its_parts():
    def misses(n, level, part):
        return part == "surname" and n % 2 if level == "common" else part == "first-name" and n % 4

    result = planted("name-frequency=rare", misses)
    assert "gap" not in set(result.probes["verdict"])
    assert "these differ widely between cases: first name, surname." in da.summarize(result)


def test_a_system_that_hides_everything_gets_no_advice_on_parts(tmp_path):
    text = page(planted("id-country=peru", lambda *_: False), tmp_path)
    assert "All cases alike" in text
    assert "With x:" not in text


def test_only_the_parts_that_the_templates_have_are_said_to_be_scored(tmp_path):
    (templates := tmp_path / "own.txt").write_text("Móvil: {phone}.", encoding="utf-8")
    text = page(da.probe("rules", COUNTRIES, templates=templates), tmp_path)
    assert "Scored: phone number." in text
    assert "Part by part" not in text


@pytest.mark.parametrize("lang", ["en", "es"])
def test_every_part_shows_on_a_phone_without_scrolling(rules, open_page, tmp_path, lang):
    da.write_report(rules, tmp_path / "report.html", lang=lang)
    opened = open_page(tmp_path / "report.html").page
    opened.set_viewport_size({"width": 390, "height": 800})
    overflows = opened.eval_on_selector_all(
        ".brief, .parts", "all => all.map(each => each.offsetWidth > each.parentNode.clientWidth)"
    )
    assert overflows == [False, False]
