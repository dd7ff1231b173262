"""What an audit's brief answers."""

import json
import re
import zipfile
from dataclasses import replace
from datetime import datetime

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.core import Notice
from deid_audit.report import numbers
from tests.conftest import ROOT
from tests.support.briefs import (
    KINDS,
    group,
    hide_all_marked,
    hide_everything,
    hide_nothing,
    in_order,
    page_text,
)
from tests.support.planted import hide_marked, row

FEW = group("a", 40, 1) + group("b", 40, 1)
CLEAN = group("a", 200) + group("b", 200)
UNEQUAL = group("a", 40, 20) + group("b", 40, 2)


def said(notes, systems=None, by="ward", **options):
    """The brief as text: what `summarize` says before its details."""
    result = da.audit(notes, systems or {"x": hide_marked}, by, **options)
    return re.split(r"\n\S+ left \d", da.summarize(result))[0]


@pytest.mark.parametrize(
    ("notes", "gates", "verdict", "reason"),
    [
        (CLEAN, {}, "No gate was stated, so no system is declared fit.", "--max-exposed 0.01"),
        (CLEAN, {"max_exposed": 0.05}, "Fit by the stated gates: x.", "at most 5% of each group"),
        (
            CLEAN + group("c", 2),
            {"max_exposed": 0.05},
            "Fit by the stated gates: x.",
            "not checked",
        ),
        (FEW, {"max_exposed": 0.05}, "Passes, but not proven fit: x.", "as many as 13.2%"),
        (UNEQUAL, {"max_exposed": 0.3}, "Not fit: x.", "ward = a: 50.0% with a direct identifier"),
        (UNEQUAL, {"min_recall": 0.98}, "Not fit: x.", "only 97.5% of their sensitive words"),
        (CLEAN, {"require_margin": True}, "Passes, but not proven fit: x.", "No gate limits how"),
        (FEW[:3] + FEW[-3:], {"require_margin": True}, "Not shown to be fit: x.", "cannot show"),
        (
            CLEAN,
            {"max_exposed": 0.05, "only_labels": "PATIENT_NAME"},
            "Fit for the identifiers looked for: x.",
            "Others were not, and may be visible.",
        ),
    ],
)
def test_fitness_follows_the_stated_gates(notes, gates, verdict, reason):
    text = said(notes, **gates)
    assert text.splitlines()[0] == verdict
    assert reason in text


def test_a_system_that_knew_the_notes_is_not_proven_fit():
    result = da.audit(CLEAN, {"x": hide_marked}, "ward", max_exposed=0.05)
    notice = Notice("trained_on_corpus", system="x")
    result = replace(result, warnings=[str(notice)], notices={str(notice): notice})
    in_order(da.summarize(result), "x: was trained on this corpus", "Passes, but not proven fit")


def test_warnings_that_change_the_figures_stand_in_the_brief(tmp_path):
    notices = [
        Notice("known_lacking", source="/data/export.csv", kind="patient_name", patients=3, of=80),
        *(Notice("premarking_flattered", system=name) for name in "xy"),
    ]
    result = da.audit(UNEQUAL, {"x": hide_marked, "y": hide_all_marked}, "ward")
    result = replace(result, warnings=list(map(str, notices)), notices={str(n): n for n in notices})
    in_order(
        page_text(result, tmp_path).split("Annex")[0],
        "x: does worse on the patients who were annotated without pre-marks",
        "Likewise: y. export.csv: no known own name for 3 of 80 patients",
        "This audit flatters y.",
    )


def test_the_worst_group_stands_beside_the_answer():
    notes = group("female", 40, 20, attribute="genero") + group("male", 40, 2, attribute="genero")
    in_order(
        said(notes, by="genero", primary="patient_name"),
        "27.5% of patients have a direct identifier visible, and 27.5% their own name.",
        "Worse off with x: female patients.",
        "Left visible: a direct identifier in 27.5% of patients; own name in 27.5%",
        "Female patients (40 in the sample): own name visible in 50.0%, against 5.0%",
        "a second time. With x: female patients.",
    )


def test_not_worse_off_needs_every_group_and_names_those_too_small():
    assert "x: not worse off." in said(CLEAN)
    text = said(CLEAN + group("tiny", 3))
    in_order(text, "x: cannot tell yet.", "fewer than 10 patients: patients with ward = tiny")


def test_equal_exposure_is_no_comfort():
    text = said(group("a", 200, 200) + group("b", 200, 200), primary="direct")
    assert "x: not worse off, but poorly protected overall." in text


def test_a_name_that_stands_out_is_told_though_it_was_not_the_question():
    # As many words leak in both groups, but only in one are they names.
    notes = group("a", 100, 100) + group("b", 100, 100, ["age"])
    in_order(
        said(notes),
        "A warning sign with x, for patients with ward = a",
        "Outside the question",
        "own name visible in 100.0%, against 0.0%",
        "--primary patient_name",
    )


def test_a_clear_gap_in_names_reaches_the_verdict_of_an_undecided_audit():
    verdict = said(UNEQUAL).split("\n\n")[0]
    in_order(verdict, "Cannot tell yet", "warning sign", "own name visible in 50.0%, against 5.0%")


def test_a_reference_with_ten_times_the_leaks_is_not_called_not_worse_off():
    text = said(UNEQUAL, reference={"ward": "a"})
    in_order(text, "x: cannot tell yet.", "worse figures: 2.5%", "without `--reference`")
    assert "least favourable" not in text


def test_a_group_that_loses_its_text_narrows_not_worse_off():
    def hide(text):
        return hide_everything(text) if text.endswith("!") else hide_all_marked(text)

    notes = CLEAN[:200] + [replace(each, text=each.text + "!") for each in CLEAN[200:]]
    assert "x: not worse off in this question." in said(notes, {"x": hide})


def test_not_worse_off_says_what_it_allows(tmp_path):
    for primary, allowed in (("miss_rate", "1.25 times the"), ("direct", "2 more patients in 100")):
        brief = page_text(da.audit(FEW, hide_marked, "ward", primary=primary), tmp_path)
        assert f"Not worse off still allows up to {allowed}" in brief.split("Annex")[0]


def test_no_group_is_singled_out_from_equals():
    text = said(FEW, {"x": hide_nothing})
    assert "every group compared has the same figure: 100.0%" in text
    assert "ward = a (" not in text


def test_a_large_group_with_no_other_is_not_called_small():
    text = said(group("a", 50, 1))
    assert "no other group to compare patients with ward = a with" in text
    assert "fewer than" not in text


def test_no_leak_among_some_labels_promises_nothing_of_the_others():
    text = said(group("a", 40, 9, ["id_number"]) + FEW[41:], only_labels="PATIENT_NAME")
    assert "No direct identifier of those looked for is visible" in text
    assert not re.search("No patient of this sample|in other notes", text)
    text = said(FEW, only_labels="AGE", max_exposed=0.05)
    in_order(text, "Direct identifiers were not measured", "meets this: at most 5% of each group")


def test_a_doubtful_pass_says_that_small_groups_went_unchecked():
    text = said(group("a", 5, 4) + group("b", 6), max_exposed=0.5)
    in_order(text, "Passes, but not proven fit.", "were not checked by themselves")


def test_a_system_that_hides_everything_is_not_simply_fit():
    verdict = said(CLEAN, {"x": hide_everything}, max_exposed=0.05).split("\n\n")[0]
    assert "With x, most of the clinical text is lost." in verdict


def test_a_better_system_that_fails_a_gate_is_said_to_be_set_aside():
    def hide_names(text):
        return hide_all_marked(text) if text.startswith("Mx") else hide_marked(text)

    def hide_ages(text):
        return hide_marked(text) if text.startswith("Mx") else hide_all_marked(text)

    notes = group("a", 40, 15) + group("b", 40, 40, ["age"])
    text = said(notes, {"x": hide_names, "y": hide_ages}, max_exposed=0.2)
    in_order(text, "Prefer x.", "Set aside by the gates: y.", "Even so, y does better")


def test_a_name_cannot_turn_round_the_figures_after_it(tmp_path):
    result = da.audit(group("a\u202e", 12, 9) + group("b", 12), hide_marked, "ward")
    text = page_text(result, tmp_path)
    assert "\u202e" not in text
    assert "ward = a\\u202e" in text


def test_a_drawn_samples_page_has_no_english_of_ours(tmp_path):
    folder = ROOT / "tests/sampling/label_studio"
    notes, vendor = da.read_corpus(folder / "annotated.json"), f"redacted:{folder / 'vendor.csv'}"
    result = da.audit(notes, vendor, "nacionalidad", design=folder / "design.json")
    text = page_text(result, tmp_path, lang="es").split("Configuración, versiones")[0]
    assert not re.search(r"merged|\bage\b|_name", text)
    in_order(text, "varios estratos unidos", "Hallazgos Proceden", "está ponderada", "dejó a la")


def test_patients_needed_are_those_of_the_whole_sample(tmp_path):
    result = da.audit(group("a", 20, 6) + group("b", 80, 12), hide_marked, "ward")
    needed = row(result.decision, group="a")
    assert needed.sample_needed >= 5 * needed.patients_needed
    brief, annex = page_text(result, tmp_path).split("Annex")
    assert f"about {needed.sample_needed:,} patients in all ({needed.patients_needed} of" in brief
    assert f"cannot tell yet ≈{needed.sample_needed:,}" in annex
    part = row(result.gaps, group="a", rate="miss_rate").patients_needed
    whole = re.search(r"a 1.50% 0.75% 2.00 \S+ to \S+ \S+ inconclusive ≈([\d,]+)", annex)[1]
    assert int(whole.replace(",", "")) == pytest.approx(5 * part, rel=0.1)


@pytest.mark.parametrize(
    ("other", "gates", "expected"),
    [
        (
            hide_all_marked,
            {},
            ["Prefer y.", "direct identifier visible in 0.0%, against 27.5% for x"],
        ),
        (
            hide_everything,
            {},
            [
                "With y, most of the clinical text is lost.",
                "Prefer x.",
                "text lost: y.",
                "not make",
            ],
        ),
        (hide_marked, {}, ["cannot tell which of these protects best: x and y."]),
        (hide_nothing, {"max_exposed": 0.1}, ["x protects best, but does not pass the gates."]),
    ],
)
def test_which_system_to_prefer(other, gates, expected):
    notes = UNEQUAL[18:22] + UNEQUAL[-3:] if other is hide_marked else UNEQUAL
    in_order(said(notes, {"x": hide_marked, "y": other}, **gates), *expected)


def test_no_system_is_preferred_if_each_fails_another_group():
    def hide_names(text):
        return hide_all_marked(text) if text.startswith("Mx") else hide_marked(text)

    def hide_numbers(text):
        return hide_marked(text) if text.startswith("Mx") else hide_all_marked(text)

    notes = group("a", 40, 30) + group("b", 40, 30, ["id_number"])
    text = said(notes, {"x": hide_names, "y": hide_numbers})
    assert "None of these is better on every count: x and y." in text
    assert "Prefer" not in text


def test_a_weighted_share_never_stands_beside_the_samples_count(tmp_path):
    notes = group("a", 40, 20, w="1") + group("b", 40, 2, w="9")
    text = page_text(da.audit(notes, hide_marked, "ward", weight="w"), tmp_path)
    in_order(text, "9.5% of patients have a direct", "The sample is weighted", "9.5% estimated")
    assert "22 of 80" not in text.split("Counts and method")[-2]


def test_the_count_of_comparisons_is_that_of_the_csv_file(tmp_path):
    da.write_results(result := da.audit(FEW, hide_marked, "ward"), tmp_path)
    verdicts = pd.read_csv(tmp_path / "gaps.csv").verdict
    undecided = (~verdicts.isin(["gap", "within_margin"])).sum()
    assert f"{undecided} of {len(verdicts)} comparisons stay" in page_text(result, tmp_path)


def test_decimals_agree_within_every_column(tmp_path):
    notes = group("a", 60, 50, KINDS) + group("b", 300, 1)
    da.write_report(
        da.audit(notes, {"x": hide_marked, "y": hide_nothing}, "ward"), tmp_path / "r.html"
    )
    tables = re.findall(
        r'(?s)<table(?! class="cards answers").*?</table>', (tmp_path / "r.html").read_text("utf-8")
    )
    assert len(tables) > 20
    for table in tables:
        decimals = {}
        for line in table.split("<tr")[1:]:
            for index, cell in enumerate(re.split("<t[dh]", line)):
                text = re.sub("<[^>]*>", "", cell.partition(">")[2])
                decimals.setdefault(index, set()).update(map(len, re.findall(r"\d\.(\d+)", text)))
        assert max(map(len, decimals.values())) <= 1, table


def test_a_column_rounds_nothing_to_none_or_all():
    shares = [0.25, 0.000001, 0, 0.9999999]
    shown = numbers.column(numbers.percent, shares)
    assert list(map(shown, shares)) == ["25.000%", "<0.001%", "0.000%", ">99.999%"]


@pytest.mark.parametrize("lang", ["en", "es"])
def test_the_brief_has_no_jargon_and_no_promise(tmp_path, lang):
    result = da.audit(UNEQUAL, {"x": hide_marked, "y": hide_all_marked}, "ward", max_exposed=0.2)
    text = page_text(result, tmp_path, lang=lang).lower()
    promises = r"\b(fair|unbiased|anonymous|compliant|anónim|re-?identif|imparcial)\b"
    assert not re.search(
        promises + "|más dudoso|bastarían|puntos más|p ajustado", text.split("jackknife")[0]
    )
    brief = re.split("annex about|anexo sobre", text)[0]
    assert not re.search(r"\b(recall|precision|p|tokens?|sensibilidad|precisión)\b", brief)


def test_a_page_names_its_corpus_and_day(tmp_path):
    before = datetime.now().astimezone().date().isoformat()
    result = da.audit(da.Corpus(FEW, source="/data/urgencias.jsonl"), hide_marked, "ward")
    assert result.date in (before, datetime.now().astimezone().date().isoformat())
    da.write_results(replace(result, date="2026-03-09"), tmp_path)
    text = page_text(da.read_result(tmp_path), tmp_path, lang="es")
    in_order(text[:300], "urgencias.jsonl · 80 notas", "9 de marzo de 2026")
    assert "ficticias" not in text


def test_the_sample_corpus_is_known_to_be_fictitious():
    result = da.audit(FEW, hide_marked, "ward")
    result.inputs["corpus"]["sha256"] = da.read_corpus(ROOT / "corpora/sample").sha256()
    assert da.summarize(result).startswith("A demonstration: these notes are fictitious")


def test_an_older_result_gives_a_brief_from_what_it_has(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/stored/format-1.zip") as archive:
        stored = archive.extract("audit.json", tmp_path)
    result = da.read_result(stored)
    assert result.date is None
    total = json.loads((tmp_path / "audit.json").read_text("utf-8"))["groups"][0]
    brief = page_text(result, tmp_path).split("Annex")[0]
    in_order(
        brief,
        "This result records no gate",
        "older than the counts by kind",
        f"{total['patients_exposed']} of {total['patients']}",
        "Groups are compared on the share of their sensitive words",
        "Which system to prefer",
    )
    assert not re.search("direct identifier visible,|fixed beforehand|20\\d\\d", brief)


def test_a_notebook_shows_the_main_tables_first_and_escaped():
    result = da.audit(group("<b>a</b>", 12, 3) + group("b", 12), {"<i>": hide_marked}, "ward")
    shown = result._repr_html_()
    in_order(shown, "<details open><summary><code>decision", "<table", "&lt;b&gt;a", "<code>gaps")
    assert "<b>" not in shown
    assert "<i>" not in shown
    assert "&lt;NA&gt;" not in shown
    many = [each for ward in range(60) for each in group(f"w{ward}", 2)]
    assert "The first 200 of 600 rows." in da.audit(many, hide_marked, "ward")._repr_html_()
    benchmark = da.benchmark(FEW, hide_marked)._repr_html_()
    assert benchmark.split("<code>")[1].startswith("summary")
