import json
import re
from dataclasses import replace
from functools import partial

import pytest

import deid_audit as da
from deid_audit.results import result_files
from tests.support.briefs import in_order, page_text
from tests.support.markup import note
from tests.support.planted import audit_wards, hide_marked, planted, ward

USUAL = [(45, 3, 5, 200), (46, 4, 4, 200)] * 20
WORSE = [(30, 3, 20, 200), (31, 4, 19, 200)] * 20
WORST = [(10, 3, 40, 200), (11, 4, 39, 200)] * 20


@pytest.fixture
def read(tmp_path):
    """A result's report, as the text that a reader sees."""

    return partial(page_text, folder=tmp_path)


@pytest.fixture(scope="module")
def stored():
    return json.loads(result_files(audit_wards(a=WORSE, b=USUAL))["audit.json"])


def test_an_audit_runs_from_findings_to_digests(read):
    notes = ward("a", WORSE) + ward("b", WORST) + ward("c", USUAL) + ward("d", USUAL[:3])
    result = da.audit(notes, {"old": hide_marked, "new": "rules"}, "ward", reference={"ward": "c"})
    in_order(
        read(result),
        "Worse off with old: patients with ward = b; patients with ward = a.",
        "fewer than 10 patients: patients with ward = d",
        "check these patients' notes a second time. With old: patients with ward = b;",
        "Annex",
        "b 40 79.0% 9.0% 8.78",
        "Exposure per group",
        "b 40 of 40 100.0% 79.0%",
        "percentage left visible, by type of identifier NAME",
        *("Equal opportunity", "It sees", "It misses", "Blind spots", "margin: ±2.0 points"),
        *("Equalized odds", "Conditional use accuracy equality", "Treatment equality"),
        "Patients with ward = b are more exposed than patients with ward = c.",
        "79.0% of their sensitive words stay visible, against 9.0% (8.78 times as much)",
        "hardly ever give this (adjusted p < 0.001)",
        "Mainly, in points: NAME (70.0)",
        "Patients with ward = a are more exposed",
        "new hides fewer of the sensitive words than old",
        "b 40 of 40 420 1,580 140 8,000",
        "min_patients: 10",
        f"deid-audit {da.__version__}",
        da.Corpus(notes).sha256(),
    )


def test_spanish_has_its_own_words_and_numbers(read):
    notes = [
        planted(f"{sex}{index}", *each, sex=sex)
        for sex, counts in {"female": WORST, "male": USUAL, "unknown": USUAL[:2]}.items()
        for index, each in enumerate(counts)
    ]
    result = da.audit(notes, hide_marked, "sex")
    text = read(result, lang="es")
    assert "Las mujeres sufren más exposición que los demás pacientes." in text
    in_order(text, "mujeres 40 de 40 100,0 % 79,0 %", "hombres", "sin dato")
    words = set(re.findall(r"[\w-]+", text.split("Configuración, versiones")[0].lower()))
    assert not words & {"the", "of", "and", "to", "female", "male", "unknown", "gap", "recall"}
    assert "hide_marked dejó a la vista 1.769 de 4.100" in da.summarize(result, lang="es")


def test_a_blind_spot_stands_under_its_metric(read):
    text = read(audit_wards(a=[(90, 1, 10, 200)] * 20, b=[(9, 1, 1, 200)] * 20))
    brief, annex = text.split("Annex")
    in_order(
        brief,
        "hide_marked Blind spot in 2 of 2 groups",
        "equal opportunity, for patients with ward = a",
    )
    in_order(
        annex.split("The four fairness metrics")[1].split("Equalized odds")[0],
        "ward = a: the recall looks equal",
        "yet the number of leaks per patient is 10.0 against 1.00",
    )


def test_a_gap_in_one_label_is_told_though_the_totals_hide_it(read):
    def notes(name, first, second):
        marked = f"[NAME {first} {first} h m] t [CALLE {second} {second} h m]"
        return [note(marked, f"{name}{index}", ward=name) for index in range(30)]

    result = da.audit(notes("a", "h", "m") + notes("b", "m", "h"), hide_marked, "ward")
    in_order(read(result), "Leads to follow up: gaps in single types", "Street address")
    said = da.summarize(result)
    assert "Street address: 75.0% stays visible for patients with ward = a, against 25.0%" in said


def test_a_chosen_reference_that_is_worse_off_is_named(read):
    text = read(audit_wards(options={"reference": {"ward": "a"}}, a=WORSE, b=USUAL))
    in_order(
        text,
        "Cannot tell yet",
        "ward = a, is not tested itself and has worse figures: 39.0% of their",
        "ward = b are less exposed",
    )


def test_advice_follows_the_result(read):
    clean = read(audit_wards(a=[(50, 0, 0, 200)] * 20, b=[(50, 0, 0, 200)] * 20))
    assert "Keep checking new notes" in clean
    assert "Audit more patients" in clean
    assert "mend the leaks" not in clean
    erased = read(audit_wards(a=[(45, 60, 5, 200), (46, 61, 4, 200)] * 20, b=USUAL))
    assert "With hide_marked, more clinical text is lost for patients with ward = a." in erased
    assert "a second time" not in erased


@pytest.mark.parametrize(
    "notes",
    [
        ward("a", USUAL[:1]),
        ward("unknown", USUAL),
        ward("a", [(0, 1, 0, 9)] * 12) + ward("b", [(0, 0, 0, 9)] * 12),
        ward("a", [(0, 0, 5, 0)] * 12) + ward("b", [(5, 0, 0, 0)] * 12) + ward("c", [(0, 0, 0, 0)]),
    ],
    ids=["one note", "no group", "no gold", "all or nothing"],
)
def test_an_awkward_sample_invents_no_number(read, tmp_path, notes):
    for run in (da.audit, da.benchmark) if notes[0].spans else (da.audit,):
        read(run(notes, {"x": hide_marked, "y": "rules"}, "ward"), lang="es")
        page = (tmp_path / "report.html").read_text(encoding="utf-8")
        assert not re.search(r"\b(nan|inf|NA|None)\b", page)


def test_a_narrowed_audit_says_so_first(read):
    notes = ward("a", WORSE) + ward("b", USUAL)
    text = read(da.audit(notes, hide_marked, "ward", only_labels="NAME"))
    assert "Only these identifiers were looked for: NAME." in text.split("What stays visible?")[0]


def test_a_narrowed_audit_asks_no_notes_for_the_rates_that_it_lacks(read):
    result = audit_wards(options={"only_labels": "NAME"}, a=USUAL * 3, b=USUAL * 3)
    assert "0 undecided" in result.gate(fail_on_gap=True).messages[0]
    text = read(result)
    assert "undecided, which" not in text
    assert "Audit more patients" not in text
    assert text.count("Cannot be measured") == text.count("It cannot be measured here") == 3


def test_no_blind_spot_found_says_how_much_stayed_undecided(read):
    spread = [(50, 3, 0, 200), (30, 4, 20, 200)] * 6
    text = read(audit_wards(a=spread, b=spread, c=spread[:2]))
    assert "None found in this sample. Undecided: 3 of 3 comparisons." in text
    assert read(audit_wards(unknown=USUAL)).count("Blind spots Not checked") == 4


def test_an_untested_group_that_stands_out_is_on_the_first_page(read):
    wards = {"tiny": WORST[:9], "calm": USUAL[:9], "alone": WORST[:1], "unknown": WORSE[:12]}
    in_order(
        read(audit_wards(a=USUAL * 3, b=USUAL * 3, **wards)),
        "Cannot tell yet",
        "Not tested, but patients with ward = tiny seem more exposed: 79.1%",
        "What to do next",
        "ward = tiny: 79.1% of their sensitive words stay visible, against 12.9% overall.",
        "ward = unknown: 39.0% of their",
        "are less exposed than the other patients",
    )


def test_hiding_everything_is_no_success(read):
    text = read(da.audit(ward("a", USUAL) + ward("b", USUAL), lambda t: [(0, len(t))], "ward"))
    in_order(text, "still of use.", "100.0% of that text is lost")
    assert "least favourable" not in text


def test_an_infinite_ratio_is_told_in_words(read):
    text = read(audit_wards(a=USUAL, b=[(50, 3, 0, 200)] * 40))
    findings = text.split("Annex")[0] + text.split("undecided here.")[1].split("Where each")[0]
    in_order(findings, "9.0% of their", "against 0.0% (none in the reference)", "any ratio from")
    assert "∞" not in findings


def test_a_benchmark_names_its_worst_system_first(read):
    notes = [replace(each, id=f"n{i}") for i, each in enumerate(ward("a", USUAL))]
    text = read(da.benchmark(notes, {"good": hide_marked, "bad": "rules"}))
    in_order(text, "bad left 2,000 of 2,000", "good left 180 of 2,000 sensitive words visible")


def test_a_probe_names_the_weak_cases(read):
    def capitalised(text):
        return [found.span() for found in re.finditer(r"\w+", text) if found[0].istitle()]

    result = da.probe(capitalised, "writing")
    in_order(read(result), "some cases worse.", "With capitalised: all lower case; all capitals.")
    assert "varía según las mayúsculas y las tildes" in read(result, lang="es")


def test_a_probe_takes_no_comfort_from_hiding_nothing_equally(read):
    text = read(da.probe("rules", "writing", max_templates=12))
    in_order(
        text,
        "more than half visible of: first name; surname",
        "other means",
        "With rules: first name; surname.",
        "No gap found",
    )


@pytest.mark.parametrize(
    "edit",
    [
        {"groups": []},
        {"causes": []},
        {"systems": []},
        {"systems": [{"name": "other"}]},
        {"settings": {}},
        {"versions": None},
        {"inputs": 3},
        {"warnings": [None]},
        {"gaps": [{"system": "hide_marked"}]},
    ],
    ids=str,
)
def test_the_report_command_refuses_an_edited_result(cli, stored, tmp_path, edit):
    (tmp_path / "audit.json").write_text(json.dumps(stored | edit))
    refused = cli("report", tmp_path / "audit.json")
    assert (refused.status, len(refused.err.splitlines())) == (2, 1)
    assert "audit.json: " in refused.err
    assert [path.name for path in tmp_path.iterdir()] == ["audit.json"]


def test_the_report_command_writes_a_stored_result_in_another_language(cli, tmp_path):
    result = audit_wards(a=WORSE, b=USUAL)
    da.write_results(result, tmp_path / "out")
    da.write_report(result, tmp_path / "direct.html", lang="es")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert cli("report", tmp_path / "out", "--lang", "es").status == 0
    assert (tmp_path / "out/report-es.html").read_bytes() == (tmp_path / "direct.html").read_bytes()
    for flags in (["--lang", "fr"], ["--charts", "gif"], ["--out", tmp_path / "out/audit.json"]):
        refused = cli("report", tmp_path / "out", *flags)
        assert (refused.status, len(refused.err.splitlines())) == (2, 1)
    assert all(path.read_bytes() == content for path, content in before.items())


def test_a_gap_whose_interval_holds_zero_says_why(read):
    reason = "the interval allows for a rare patient that the sample lacks"
    notes = ward("a", [(50, 3, 2, 200)] * 20)
    systems = {"marked": hide_marked, "all": lambda text: [(0, len(text))]}
    result = da.audit(notes, systems, "ward")
    recall = result.differences.query("group == 'all' and rate == 'recall'").iloc[0]
    assert recall.verdict == "gap"
    assert recall.low < 0 < recall.high
    assert reason in read(result)
    assert reason not in read(audit_wards(a=WORSE, b=USUAL))
