"""Birth dates give ages, and never become groups."""

from datetime import date, datetime, timedelta
from random import Random

import openpyxl
import pandas as pd
import pytest
from dateutil.relativedelta import relativedelta

import deid_audit as da
from deid_audit.groups import AgeBands, GroupSettings, assign_groups
from deid_audit.redaction.preview.filters import filter_groupings
from tests.support.markup import note, record

EACH_YEAR = AgeBands(range(1, 131))


def records(**columns):
    rows = enumerate(zip(*columns.values(), strict=True))
    return [record(note("", f"n{i}", **dict(zip(columns, row, strict=True)))) for i, row in rows]


def years(corpus, by="age"):
    groups = assign_groups(corpus, [[by]], EACH_YEAR).groupings[0].of_note
    return [None if each == "unknown" else int(each.partition("-")[0]) for each in groups]


def ages(born, on="2024-06-30", **options):
    return years(da.read_corpus(records(born=born), birth_date="born", note_date=on, **options))


@pytest.mark.parametrize("column", ["edad", "sexo", "pais", "fecha_nacimiento", "x"])
@pytest.mark.parametrize(
    "value",
    ["12/03/1956", "1956-03-12 00:00:00", "12.03.56", "12 de marzo de 1956", 19560312, "M 12/3/56"],
)
def test_dates_are_refused_as_groups_without_being_quoted(column, value):
    with pytest.raises(da.InputError, match=r"holds dates.*--birth-date") as caught:
        da.audit(da.read_corpus(records(**{column: [value]})), "rules", column)
    assert "56" not in str(caught.value)


def test_a_preview_has_no_filter_by_birth_date():
    corpus = da.read_corpus(records(fnac=["20526", "42036"], x=["12/03/1956", "a"], ward="ab"))
    with pytest.warns(da.AuditWarning, match="holds dates"):
        assert [each.attribute for each in filter_groupings(corpus, GroupSettings())] == ["ward"]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S+01:00", "%Y/%m/%d %H:%M", "%Y%m%d", "%d%m%Y", "%d-%b-%Y"),
        *("%d/%m/%Y", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M %p", "%B %d, %Y", "%d%b%Y:%H:%M:%S"),
    ],
)
def test_ages_equal_those_of_dateutil(form):
    rng = Random(1)
    born = [datetime(1925, 1, 1, 9) + timedelta(rng.randrange(34_000)) for _ in range(200)]
    seen = [datetime(2020, 1, 1, 9) + timedelta(rng.randrange(1500)) for _ in born]
    notes = records(
        b=[each.strftime(form) for each in born], s=[each.strftime(form) for each in seen]
    )
    corpus = da.read_corpus(notes, birth_date="b", note_date="s")
    assert years(corpus) == [relativedelta(*pair).years for pair in zip(seen, born, strict=True)]


def test_a_year_is_completed_on_the_birthday():
    assert ages(["30/06/2006", "01/07/2006", "30/06/2024"], date(2024, 6, 30)) == [18, 17, 0]


def test_an_open_order_is_refused_only_where_it_changes_an_age():
    assert ages(["01/02/2015"]) == [9]
    with pytest.raises(da.InputError, match=r"'born' may be day-first.*--date-order.*notes: n1$"):
        ages(["01/02/2015", "12/03/1956"])
    assert ages(["12/03/1956"], date_order="day-first") == [68]
    assert ages(["12/03/1956"], date_order="month-first") == [67]


def test_years_of_two_digits():
    assert ages(["25/03/56", "25/03/99", "25/03/05", "25/03/30"]) == [68, 25, 19, 94]


@pytest.mark.parametrize(
    ("born", "options", "cause"),
    [
        (["25/03/1956", "03/25/1956", "26/03/1956"], {}, "not day-first as in other notes.*n1$"),
        (["25/03/1956"], {"date_order": "month-first"}, "not month-first as --date-order says"),
        (["31/02/1956"], {}, "is not a date"),
        (["1956"], {}, "is not a date"),
        (["25/03/2056"], {}, "after the note's date"),
        (["25/03/22"], {}, "two digits"),
        (["25/03/1956"], {"date_order": "dmy"}, "give day-first or month-first"),
        (["25/03/1956"], {"on": None}, "needs both"),
        (["25/03/1956"], {"on": "fecha"}, "no column 'fecha'.*one of: born"),
    ],
)
def test_dates_that_give_no_sure_age(born, options, cause):
    with pytest.raises(da.InputError, match=cause) as caught:
        ages(born, **options)
    assert "56" not in str(caught.value)


def test_missing_dates_and_their_placeholders_give_no_age():
    with pytest.warns(da.AuditWarning, match="no birth date or no note date for 5 notes"):
        found = ages(["", "NA", "01/01/1900", "0000-00-00", "9999-12-31 00:00", "1956-03-12"])
    assert found == [None] * 5 + [68]


def test_birth_dates_in_a_workbook_by_patient_and_note_dates_in_the_notes(tmp_path):
    book = openpyxl.Workbook()
    for cells in (["nhc", "Fecha nacimiento", "Edad"], ["p", date(2006, 3, 12), 20]):
        book.active.append(cells)
    book.save(tmp_path / "g.xlsx")
    notes = [record(note("", day, "p", fecha=day)) for day in ("2024-03-11", "2024-03-12")]
    corpus = da.read_corpus(
        notes, tmp_path / "g.xlsx", birth_date="fecha_nacimiento", note_date="fecha"
    )
    assert years(corpus) == years(corpus, "Edad") == [17, 18]


@pytest.mark.parametrize("groups", [None, pd.DataFrame({"id": ["n0"], "edad": ["25/03/1956"]})])
def test_the_birth_dates_may_stand_in_the_column_of_ages(groups):
    notes = records(edad=["25/03/1956"])
    corpus = da.read_corpus(notes, groups, birth_date="edad", note_date="2024-06-30")
    assert years(corpus) == years(corpus, "edad") == [68]
