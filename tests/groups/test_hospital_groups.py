"""Attributes and ids as hospitals' tables hold them."""

import csv
import warnings

import openpyxl
import pytest

import deid_audit as da
from deid_audit.groups import AgeBands, assign_groups
from deid_audit.mitigation.tabular.reading import read_labelled_table
from tests.support.markup import note, record

F, M, U = "female", "male", "unknown"
CHILD, YOUNG, MIDDLE, OLD = "0-17", "18-44", "45-64", "65+"


def grouped(corpus, by, starts=(18, 45, 65)):
    """Each note's group, and the warnings, which must all have a translation."""
    assignment = assign_groups(corpus, [[by]], AgeBands(starts))
    told = [*corpus.notices, *assignment.warnings]
    assert all(notice.on_page("es") for notice in told), told
    return assignment.groupings[0].of_note, "\n".join(map(str, told))


@pytest.fixture
def joined(tmp_path):
    def read(notes=None, **columns):
        size = len(next(iter(columns.values())))
        notes = notes or [note("", f"n{index}") for index in range(size)]
        if "id" not in columns and not any(each.patient_id for each in notes):
            columns["id"] = [each.id for each in notes]
        with (tmp_path / "g.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=";").writerows(
                [columns, *zip(*columns.values(), strict=True)]
            )
        with warnings.catch_warnings(action="ignore"):
            return da.read_corpus([record(each) for each in notes], tmp_path / "g.csv")

    return read


@pytest.mark.parametrize(
    ("values", "groups", "told"),
    [
        ("V H v h", [M, F, M, F], "read as hembra"),
        ("Varón H Hembra", [M, F, F], "read as hembra"),
        ("H D", [M, F], "read as dona"),
        ("G E", [M, F], "read as emakumea"),
        ("V H M M", [M, M, F, F], "read as hombre"),
        ("H M D", [M, F, "D"], "'D' is compared as a group"),
        ("Home Dona Muller Gizona 1-Hombre Mujer(M)", [M, F, F, M, M, F], ""),
        ("1 1.0 2 9", ["1", "1", "2", U], "replace each with female, male or unknown"),
        ("0 1", ["0", "1"], "numeric codes"),
        ("Hombre Mujer 9.0", [M, F, U], "read as unknown"),
    ],
)
def test_codes_of_sex(joined, values, groups, told):
    found, notices = grouped(joined(sexo=values.split()), "sex")
    assert found == groups
    assert told in notices


@pytest.mark.parametrize("values", ["V H V H Mujer", "V H Hombre", "H Hembra", "V" + " H" * 20])
def test_an_h_that_may_be_either_sex_is_refused(joined, values):
    with pytest.raises(da.InputError, match=r"g\.csv: sex 'H' may mean hombre or hembra; write"):
        grouped(joined(sexo=values.split()), "sex")


def test_v_and_h_in_gold_spans_are_two_sexes_unless_a_note_shows_otherwise():
    def sexes(*texts):
        return grouped(da.Corpus([note(text, str(i)) for i, text in enumerate(texts)]), "sex")[0]

    assert sexes("[SEX V]", "[SEX H]") == [M, F]
    assert sexes("[SEX V]", "[SEX H] [SEX varón]") == [M, M]


@pytest.mark.parametrize(
    ("column", "plain", "values", "groups"),
    [
        ("Género", "sex", ["Hombre", "F"], [M, F]),
        ("SEXO_PACIENTE", "sex", ["Hombre", "F"], [M, F]),
        ("edad_años", "age", ["7", "70"], [CHILD, OLD]),
        ("Edad (años)", "edad", ["7", "70"], [CHILD, OLD]),
        ("Edad al ingreso", "age", ["7", "70"], [CHILD, OLD]),
        ("País de nacimiento", "country", ["PE", "Perú"], ["Perú", "Perú"]),
    ],
)
def test_other_names_of_the_known_attributes(joined, column, plain, values, groups):
    corpus = joined(**{column: values})
    assert grouped(corpus, column)[0] == grouped(corpus, plain)[0] == groups


def test_the_plain_name_wins_and_other_columns_keep_their_own_values(joined):
    corpus = joined(sexo=["F", ""], genero=["Hombre", "Hombre"])
    assert [grouped(corpus, name)[0] for name in ("sex", "genero")] == [[F, U], [M, M]]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("pais", "ES FR NA Namibia"),
        ("provincia", "MA MAR SE Sevilla Granada GD"),
        ("planta", "CA CAN PE PER"),
        ("cie9", "250 250.0 250.1"),
        ("letra", "N Ñ"),
        ("cama", "1.2.10 3-1-12"),
        ("edad_gestacional", "28 40"),
        ("edad_años", "0-14 15-29"),
        ("año_nacimiento", "1956 2015"),
        ("fecha_alta", "2024-01-15 2024-02-15"),
    ],
)
def test_distinct_values_keep_their_names(joined, column, values):
    assert grouped(joined(**{column: values.split()}), column)[0] == values.split()


@pytest.mark.parametrize(
    ("column", "values", "name"),
    [
        ("pais", "ES ES ESP España Espana Spain Espanya 724", "España"),
        ("country", "MA MAR Marruecos Marroc", "Marruecos"),
        ("procedencia", "ES España", "España"),
        ("provincia", "Leon Leon León", "León"),
        ("planta", "1.0 1.0 1 01 1,0", "1"),
    ],
)
def test_spellings_of_one_group_are_merged_with_a_notice(joined, column, values, name):
    found, notices = grouped(joined(**{column: values.split()}), column)
    assert set(found) == {name}
    assert "merged" in notices


AGES = {
    CHILD: "< 1 mes|<28 días|18-24 meses|0-11m|3 mesos|018M|1 año y 1/2|1 1/2 años|1½|≤17|[0, 18)|"
    "6 meses - 2 años|menor de 1 mes|2y 3m|P2Y3M|(-0.001, 17.0]|20 dies|de 2 a 3 meses|<1a|"
    "18 a 24 m|2 anys i 3 mesos",
    YOUNG: "[18,45)|(17,44]|[18, 44]|[18-45[|entre 18 y 44 años|18 años a 44 años|30 years 3 mons",
    MIDDLE: "45 anys|045Y|45 y|45 urte|45-64 a",
    OLD: "[65,Inf)|65 anys o més|65 y más años|+65|≥ 65 a|mayor o igual a 65",
}


@pytest.mark.parametrize("band", AGES)
def test_forms_of_age(joined, band):
    for value in AGES[band].split("|"):
        assert grouped(joined(edad=[value]), "age")[0] == [band], value


def test_ranges_of_months_and_days_fall_in_narrow_bands(joined):
    corpus = joined(edad=["0-11m", "<28 días", "12-23 meses", "1 año y 1/2", "24-59m"])
    assert grouped(corpus, "age", (1, 2, 5))[0] == ["0-0", "0-0", "1-1", "1-1", "2-4"]


@pytest.mark.parametrize(
    "values",
    [
        "45 H|70 M",
        "45h|30m",
        "30 M|22 M",
        "45 años|30 H",
        "3 días|70 M",
        "2 días|28 M|31 M",
        "3 meses|22 H",
        "45 (H)",
        "50 D",
        "45-64 M",
    ],
)
def test_an_age_with_the_letter_of_a_sex_is_never_a_child(joined, values):
    with pytest.raises(da.InputError, match="may be the sex or a unit"):
        grouped(joined(edad=values.split("|")), "age")


def test_letters_that_can_only_be_units_are_read(joined):
    assert (
        grouped(joined(edad=["45 A", "18 M", "20 D", "36 H"]), "age")[0] == [MIDDLE] + [CHILD] * 3
    )
    assert grouped(joined(edad=["45", "18m", "2a 3m"]), "age")[0] == [MIDDLE, CHILD, CHILD]
    assert grouped(joined(edad=["3 días", "36 h", "20 m"]), "age")[0] == [CHILD] * 3
    notes = [note("[AGE 70 M]", "a"), note("[AGE 36 h]", "b")]
    assert grouped(da.Corpus(notes), "age")[0] == [U, CHILD]


def test_units_in_a_column_of_their_own(joined):
    corpus = joined(edad=["20", "20", "70"], unidad_edad=["D", "años", ""])
    assert grouped(corpus, "age")[0] == [CHILD, YOUNG, OLD]
    with pytest.raises(da.InputError, match="units as codes"):
        grouped(joined(edad=["20", "20"], unidad_edad=["1", "3"]), "age")


@pytest.mark.parametrize(
    "rounded", ["2,81235E+11", "2.81235E+11", "3E+11", "2.812346e+11", "2.81E11"]
)
def test_patient_ids_in_scientific_notation_are_refused(joined, rounded):
    in_notes = [note("", name, rounded, sex="F") for name in "ab"]
    for attempt in (
        lambda: joined(patient_id=[rounded, rounded]),
        lambda: joined([note("", "a", "281234567890")], patient_id=[rounded], sex=["F"]),
        lambda: joined([note("", "a", "281234567890")], id=["a"], patient_id=[rounded]),
        lambda: joined([note("", "a", "1")], patient_id=[rounded, rounded], sex=["F", "H"]),
        lambda: da.audit(in_notes, "rules", "sex"),
    ):
        with pytest.raises(da.InputError, match="scientific notation") as caught:
            attempt()
        assert "281" not in str(caught.value).rpartition("g.csv")[2]


def warnings_of_patients(*ids):
    return grouped(da.Corpus([note("", f"n{i}", id, sex="F") for i, id in enumerate(ids)]), "sex")[
        1
    ]


@pytest.mark.parametrize("filler", ["0", "0.0", "000000", "--", "-1", "99999999", "XXX", "Sin NHC"])
def test_a_placeholder_for_a_patient_id_is_told(filler):
    assert "3 notes have" in warnings_of_patients(filler, filler, filler, "1", "2")


@pytest.mark.parametrize(("patient", "is_told"), [("SIN_NHC", True), ("1E5", False)])
def test_a_shared_patient_id_is_told_only_if_it_means_none(joined, patient, is_told):
    corpus = joined(patient_id=[patient, patient, "4455667"], sexo=["F"] * 3)
    assert ("count as one patient" in grouped(corpus, "sex")[1]) == is_told


@pytest.mark.parametrize("column", ["mes", "Trimestre", "fecha_intervención"])
def test_periods_and_dates_of_care_are_groups(joined, column):
    days = ["2024-01-01", "2024-04-01"]
    assert grouped(joined(**{column: days}), column)[0] == days


def test_birth_dates_as_excel_counts_days_are_no_groups(joined):
    with pytest.raises(da.InputError, match="holds dates"):
        grouped(joined(nacido_el=["20526", "29221"]), "nacido_el")


def test_codes_that_look_like_dates_are_groups_once_written_as_the_error_says(joined):
    with pytest.raises(da.InputError, match="for codes, write _ between"):
        grouped(joined(centro=["01.02.03"]), "centro")
    assert grouped(joined(centro=["01_02_03"]), "centro")[0] == ["01_02_03"]


def test_patients_numbered_in_turn_are_no_placeholders():
    assert warnings_of_patients("0", "0", "1", "1", "998", "999", "999", "1e+05", "1e+05") == ""


def test_patient_ids_that_were_rounded_or_respelled_are_told():
    assert "look rounded" in warnings_of_patients("281235000000", "281235000000", "281236000000")
    assert "count as different patients" in warnings_of_patients("0123", "123.0")


def test_a_table_to_rebalance_has_its_patient_ids_checked(tmp_path):
    (path := tmp_path / "t.csv").write_text("nhc;x;y\n" + "2,8E+11;1,5;a\n2,8E+11;2,5;b\n" * 5)
    with pytest.raises(da.InputError, match="scientific notation"):
        read_labelled_table(path, "y")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("1", "1.0"), ("n1", "N1"), ("n1", "n1.txt"), ("N1.TXT", "n1"), ("1234", "1.234")],
)
def test_rewritten_ids_join_with_a_notice(joined, ours, theirs):
    by_note = joined([note("", ours), note("", "x")], id=["x", theirs], sex=["H", "F"])
    by_patient = joined(
        [note("", "a", ours), note("", "b", "x")], nhc=["x", theirs], sex=["H", "F"]
    )
    for corpus in (by_note, by_patient):
        found, notices = grouped(corpus, "sex")
        assert found == [F, M]
        assert "joined 1 row" in notices


@pytest.mark.parametrize("others", [[], ["100"]])
def test_lost_zeros_are_named_without_the_id(joined, others):
    notes = [note("", f"n{i}", id) for i, id in enumerate(["0077", *others])]
    with pytest.raises(da.InputError, match="differ in a decimal part of zero and leading zeros"):
        joined(notes, nhc=["77.0", *others], sex=["F"] * len(notes))


def test_ids_that_could_be_rewritings_of_two_are_not_joined(joined):
    with pytest.raises(da.InputError, match="differ in upper and lower case"):
        joined([note("", "Ab"), note("", "aB")], id=["ab"], sex=["F"])


def test_merged_cells_stand_in_each_of_their_rows(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Pacientes"], ["id", "patient_id", "Datos"], [None, None, "sexo", "edad"]]
    rows += [["n0", "p0", "Mujer", 7], ["n1"], ["n2", "p1", "Hombre", 70], ["n3", None, None, 71]]
    for cells in rows:
        book.active.append(cells)
    for cells in ["A1:D1", "A2:A3", "B2:B3", "C2:D2", "B4:B5", "C4:C5", "B6:B7", "C6:C7"]:
        book.active.merge_cells(cells)
    book.save(tmp_path / "g.xlsx")
    corpus = da.read_corpus([record(note("", f"n{i}")) for i in range(4)], tmp_path / "g.xlsx")
    assert [each.patient_id for each in corpus] == ["p0", "p0", "p1", "p1"]
    assert grouped(corpus, "sex") == ([F, F, M, M], "")
    assert grouped(corpus, "age")[0] == [CHILD, U, OLD, OLD]
