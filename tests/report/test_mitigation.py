"""What a mitigation did not test, or could not decide, never reads as reassurance."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import deid_audit as da
from tests.support.mitigation_data import corpus, plant

pytestmark = pytest.mark.filterwarnings("ignore::deid_audit.AuditWarning")

NOT_COMPARED = "Not compared, for lack of cases, so they may be more exposed:"
NOT_JUDGED = "Too few test cases to tell whether these gain or lose:"


@pytest.fixture
def on_notes(tmp_path, monkeypatch):
    """Every method misses nine tenths in the ward `c`, and half in the others."""
    plant(monkeypatch, lambda _, __, ward: 0.9 if ward == "c" else 0.5)

    def run(test, seeds=2, dev=None):
        train, dev = corpus("train", {"a": 15, "b": 5}), corpus("dev", dev or {"a": 12, "b": 12})
        how = {"dev": dev, "methods": "duplicate", "seeds": seeds}
        return da.mitigate(train, corpus("test", test), "ward", tmp_path / "out", **how)

    return run


@pytest.fixture
def on_table(tmp_path):
    def run(seeds):
        rng = np.random.default_rng(0)
        for role, wards in (("train", ["a", "b", "c"] * 60), ("test", ["a", "b"] * 60 + ["c"] * 4)):
            sick = np.arange(len(wards)) % 5 < 2
            columns = {"count": rng.normal(1.2 * sick), "ward": wards}
            table = pd.DataFrame(columns | {"state": np.where(sick, "sick", "well")})
            table.to_csv(tmp_path / f"{role}.csv", index=False)
        how = {"target": "state", "methods": "duplicate", "model": "logistic", "seeds": seeds}
        return da.mitigate(
            tmp_path / "train.csv", tmp_path / "test.csv", "ward", tmp_path / "out", **how
        )

    return run


@pytest.fixture
def page(tmp_path):
    def text_of(result, **options):
        da.write_report(result, tmp_path / "report.html", **options)
        body = (tmp_path / "report.html").read_text(encoding="utf-8").split("<main>")[1]
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())

    return text_of


def test_a_group_too_small_to_test_is_named_with_its_misses(on_notes, page):
    result = on_notes({"a": 150, "b": 150, "c": 3}, seeds=1)
    verdicts = result.disparities.query("method == @result.chosen").set_index("group")
    assert verdicts["verdict"].tolist() == ["within_margin", "within_margin", "too_small"]
    for text in (page(result), da.summarize(result)):
        assert "the test set cannot tell if a group is more exposed." in text
        assert f"{NOT_COMPARED} patients with ward = c." in text
        assert f"ward = c: miss rate of {verdicts.loc['c', 'value']:.1%}, against" in text
        assert f"{NOT_JUDGED} patients with ward = c." in text
        assert "no group" not in text
    spanish = da.summarize(result, lang="es")
    assert "podrían estar más expuestos: los pacientes con ward = c." in spanish
    assert "ningún grupo" not in spanish


def test_an_undecided_group_is_named(on_notes, page):
    result = on_notes({"a": 10, "b": 10})
    assert set(result.disparities["verdict"]) == {"inconclusive"}
    assert "no evidence of equal protection: patients with ward" in da.summarize(result)
    # In Spanish that would say that there is no difference.
    assert "no se distingue" not in page(result, lang="es").lower()


def test_a_test_set_too_small_for_anything_gives_no_answer(on_notes):
    said = da.summarize(on_notes({"a": 3, "b": 3}))
    assert said.splitlines()[0].endswith("The test set is too small to judge any method.")
    assert "no group could be compared with the others." in said


def test_a_group_that_the_test_set_lacks_is_named(on_notes):
    said = da.summarize(on_notes({"b": 12, "d": 12}, dev={"b": 12, "d": 12, "e": 12}))
    for sentence in (NOT_COMPARED, NOT_JUDGED):
        assert f"{sentence} patients with ward = e; patients with ward = a." in said


def test_only_groups_that_are_all_within_the_margin_reassure(on_notes):
    result = on_notes({"a": 150, "b": 150, "unknown": 2}, seeds=1)
    assert set(result.disparities["verdict"]) == {"within_margin"}
    said = da.summarize(result)
    assert "no known group is more exposed than the margin allows." in said
    assert "as their group is unknown: patients with ward = unknown." in said
    assert NOT_JUDGED not in said


def test_groups_with_no_miss_are_not_called_too_small(on_notes, monkeypatch):
    plant(monkeypatch, lambda *_: 0)
    said = da.summarize(on_notes({"a": 12, "b": 12}))
    assert "no misses to compare: patients with ward = a; patients with ward = b." in said
    assert NOT_COMPARED not in said


def test_a_tables_small_group_is_named(on_table):
    assert f"{NOT_JUDGED} patients with ward = c." in da.summarize(on_table(2))


@pytest.mark.parametrize("data", ["notes", "table"])
@pytest.mark.parametrize("seeds", [1, 2])
def test_seeds_are_allowed_for_only_where_there_are_several(
    on_notes, on_table, page, tmp_path, data, seeds
):
    result = on_notes({"a": 12, "b": 12}, seeds) if data == "notes" else on_table(seeds)
    claims = {
        "es": ["variación entre semillas", "todas las semillas", "la semilla más baja"],
        "en": ["spread between seeds", "pools the seeds", "the highest seed"],
    }
    for lang, phrases in claims.items():
        text = page(result, lang=lang, charts="svg")
        assert [phrase in text for phrase in phrases] == [seeds > 1] * 3
    assert ("averaged over the seeds" in text) == (seeds > 1 and data == "notes")
    assert ("trained only once" in da.summarize(result)) == (seeds == 1)
    charts = [file.read_text(encoding="utf-8") for file in (tmp_path / "charts").glob("*.svg")]
    assert {"One seed" in chart for chart in charts} == {seeds == 1}
