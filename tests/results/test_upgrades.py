"""A later format adds to a stored result, and mends no damage."""

import json
import zipfile
from dataclasses import asdict

import pytest

import deid_audit as da
from deid_audit.results import AUDIT, notices_of, result_files
from deid_audit.results.upgrades import UPGRADES, add_column, add_table, latest_format, upgrade
from tests.conftest import ROOT


def stored(number, name="audit"):
    with zipfile.ZipFile(ROOT / f"tests/stored/format-{number}.zip") as archive:
        return json.loads(archive.read(f"{name}.json"))


@pytest.fixture
def opened(tmp_path):
    def read(document):
        (tmp_path / "audit.json").write_text(json.dumps(document))
        return da.read_result(tmp_path)

    return read


@pytest.fixture
def with_weights(monkeypatch):
    """The number of a new format, in which an audit's groups have one more column."""
    monkeypatch.setitem(AUDIT.tables["groups"], "weight", "float64")
    monkeypatch.setitem(UPGRADES, latest_format() + 1, [add_column("audit", "groups", "weight", 1)])
    return latest_format()


@pytest.mark.parametrize("number", [1, 2])
def test_a_new_column_leaves_earlier_results_readable(opened, with_weights, number):
    result = opened(stored(number))
    assert set(result.groups["weight"]) == {1.0}
    assert json.loads(result_files(result)["audit.json"])["format"] == with_weights
    assert "weight" not in opened(stored(number, "benchmark")).groups


def test_a_file_that_lost_a_column_of_its_own_format_is_refused(opened, with_weights):
    without_tp = stored(1)
    del without_tp["groups"][0]["tp"]
    for damaged in (without_tp, stored(2) | {"format": with_weights}):
        with pytest.raises(da.InputError, match="not a whole audit result"):
            opened(damaged)


def test_a_new_table_is_empty_in_earlier_results_of_its_command(monkeypatch):
    monkeypatch.setitem(UPGRADES, latest_format() + 1, [add_table("audit", "new")])
    audit, probe = stored(1), stored(1, "probe")
    upgrade(audit)
    upgrade(probe)
    assert (audit["new"], "new" in probe) == ([], False)


@pytest.mark.parametrize(
    "edit",
    [{"format": 0}, {"format": "1"}, {"format": 1.5}, {"format": 2}, {"warnings": [{}]}],
    ids=str,
)
def test_a_result_that_is_not_of_its_format_is_refused(opened, edit):
    with pytest.raises(da.InputError, match="not a whole audit result"):
        opened(stored(1) | edit)


def test_a_warning_with_a_later_releases_code_is_kept_in_english(opened):
    document = stored(2)
    document["warnings"][0] = "something new"
    document["notices"][0] |= {"warning": "something new", "code": "not_yet_known"}
    first, second, *_ = notices_of(opened(document))
    assert (str(first), first.on_page("es")) == (document["warnings"][0], None)
    assert second.on_page("es")


def test_a_warning_that_the_user_removed_is_not_stored(opened):
    result = opened(stored(2))
    result.warnings[:] = ["mine"]
    again = json.loads(result_files(result)["audit.json"])
    assert again["warnings"] == [each["warning"] for each in again["notices"]] == ["mine"]


@pytest.mark.parametrize("left_out", ["notices", None])
def test_a_result_that_a_program_rebuilt_keeps_its_spanish(opened, left_out):
    result = opened(stored(2))
    values = {name: value for name, value in asdict(result).items() if name != left_out}
    rebuilt = da.AuditResult(**values)
    spanish = [each.on_page("es") for each in notices_of(rebuilt)]
    assert all(spanish)
    assert spanish == [each.on_page("es") for each in notices_of(result)]
    assert result_files(rebuilt).keys() == result_files(result).keys()


def test_the_training_overlap_of_a_format_1_result_comes_first_in_its_summary(opened):
    warning = (
        "tagger: was trained on this corpus, so these scores overstate how it does on new notes"
    )
    summary = da.summarize(opened(stored(1) | {"warnings": [warning]}), lang="es")
    assert summary.startswith("tagger: se entrenó con este corpus")
