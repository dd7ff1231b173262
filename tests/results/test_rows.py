"""Typed rows hold what the tables of a stored result hold."""

import zipfile

import pandas as pd
import pytest

import deid_audit as da
from deid_audit.results import GapRow, LabelRow, SkippedRow, rows_of
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with zipfile.ZipFile(ROOT / "tests/stored/format-2.zip") as archive:
        return da.read_result(archive.extract("audit.json", folder))


def test_rows_are_chosen_by_their_values_and_keep_their_order(stored):
    gaps = stored.gaps
    rows = rows_of(gaps.assign(mine=1), GapRow, rate="recall", metric="equal_opportunity")
    expected = gaps.query("rate == 'recall' and metric == 'equal_opportunity'")
    assert rows
    assert [(row.group, row.value) for row in rows] == [
        (row.group, row.value) for row in expected.itertuples()
    ]
    assert rows_of(gaps, GapRow, rate="no such rate") == []


def test_a_missing_value_is_as_pandas_has_it(stored):
    total = rows_of(stored.labels, LabelRow, attribute="all")[0]
    assert total.patients_needed is pd.NA
    assert all(each != each for each in (total.reference, total.verdict, total.gap))
    assert (type(total.tp), type(total.few_errors)) == (int, bool)


def test_a_row_refuses_a_misspelt_or_missing_column():
    with pytest.raises(TypeError, match="'nots'"):
        SkippedRow(attribute="sex", group="female", nots=1)
    with pytest.raises(TypeError, match="'notes'"):
        SkippedRow(attribute="sex", group="female")
