import openpyxl
import pytest

import deid_audit as da
from deid_audit.groups import AgeBands, assign_groups, band_starts
from tests.support import exports
from tests.support.markup import note, record

BANDS = AgeBands([18, 45, 65])


def assign(notes, *names, **options):
    corpus = notes if isinstance(notes, da.Corpus) else da.Corpus(notes)
    return assign_groups(corpus, [names], BANDS, **options)


def groups_of(notes, *names, **options):
    return assign(notes, *names, **options).groupings[0].of_note


def stating(**values):
    rows = zip(*values.values(), strict=True)
    return [note("", str(i), **dict(zip(values, row, strict=True))) for i, row in enumerate(rows)]


def writing(*texts):
    return [note(text, str(index)) for index, text in enumerate(texts)]


def test_ages_fall_in_bands_of_completed_years():
    ages = [17.9, 18, "64,5", 65, "lactante", "18-44", ">89", "NA", None]
    assert groups_of(stating(age=ages), "age") == [
        *("0-17", "18-44", "45-64", "65+", "0-17", "18-44", "65+", "unknown", "unknown")
    ]


def test_age_categories_stay_groups():
    assert groups_of(stating(age=["child", "adult"]), "age") == ["child", "adult"]


@pytest.mark.parametrize(("age", "cause"), [(999, "is not an age"), ("10-19", "spans two")])
def test_a_stated_age_that_cannot_be_placed_is_an_error(age, cause):
    with pytest.raises(da.InputError, match=f"{cause}.*notes: 1$"):
        assign(stating(age=[30, age]), "age")


@pytest.mark.parametrize("bands", ["1,18", "0,1,18", "0-0, 1-17, 18+", [1, 18]])
def test_settable_bands(bands):
    assert AgeBands(band_starts(bands)).names == ["0-0", "1-17", "18+"]


@pytest.mark.parametrize("bands", ["45,18", "0-17,20-64,65+", "0-17,18-64", "18-64,65+", "", "0"])
def test_bands_with_a_hole_are_refused(bands):
    with pytest.raises(ValueError, match="rising ages"):
        band_starts(bands)


def test_spellings_of_sex():
    values = ["Mujer", " mujer ", "F", "femenino", "Varón", "H", "V", "masculino", "no binario", ""]
    expected = ["female"] * 4 + ["male"] * 4 + ["no binario", "unknown"]
    assert groups_of(stating(sex=values), "sex") == expected


@pytest.mark.parametrize(("beside", "meaning"), [("H", "female"), ("V", "female"), ("F", "male")])
def test_m_is_read_by_the_letters_beside_it(beside, meaning):
    assignment = assign(stating(sex=["M", beside]), "sex")
    assert assignment.groupings[0].of_note[0] == meaning
    assert assignment.warnings == []


def test_an_unclear_m_in_notes_is_decided_by_narrative_then_convention():
    notes = writing("[SEX M] [SEX varón]", "[SEX M]", *["[SEX H]"] * 3, "[SEX F]")
    assignment = assign(notes, "sex")
    assert assignment.groupings[0].of_note[:2] == ["male", "female"]
    assert len(assignment.warnings) == 1


def test_gold_spans_give_the_first_readable_mention_and_count_contradictions():
    notes = writing(
        "[EDAD_SUJETO_ASISTENCIA 70 años], operado con [EDAD_SUJETO_ASISTENCIA 12 años]",
        "[AGE joven] de [AGE 20 años], casi [AGE 21 años]",
        "sin edad",
    )
    assignment = assign(notes, "age")
    assert assignment.groupings[0].of_note == ["65+", "18-44", "unknown"]
    (origin,) = assignment.provenance
    assert (origin.source, origin.from_gold_spans, origin.unknown) == ("gold spans", 2, 1)
    assert origin.contradictory == 1


@pytest.mark.parametrize("label", ["GENERO", "GENDER", "SEXO"])
def test_any_label_for_sex_gives_groups(label):
    assert groups_of(writing(f"[{label} Mujer]", f"[{label} varón]"), "sex") == ["female", "male"]


def test_a_label_that_also_marks_towns_gives_no_country():
    notes = writing("De [LOC Granada], [PAIS España].", "De [GPE Granada].")
    assert groups_of(notes, "country") == ["España", "unknown"]


def test_only_known_words_from_a_note_become_group_names():
    notes = writing("[PAIS Spain] [SEX Ana]", "[PAIS MEXICO]", "[PAIS EE. UU.]", "[PAIS Ana Ruiz]")
    assert groups_of(notes, "country") == ["España", "México", "Estados Unidos", "unknown"]
    assert set(groups_of(notes, "sex")) == {"unknown"}


def test_intersections():
    notes = stating(sex=["F", "H", None], age=[3, 70, 30])
    assert groups_of(notes, "sex", "age") == ["female,0-17", "male,65+", "unknown"]
    assert len(set(groups_of(stating(a=["x,y", "x"], b=["z", "y,z"]), "a", "b"))) == 2


def test_an_absent_attribute_lists_the_choices():
    with pytest.raises(da.InputError, match=r"no attribute 'race'.*: sex, ward"):
        assign(stating(sex=["F"], ward=["a"]), "race")


@pytest.fixture
def with_table(tmp_path, write_jsonl):
    notes = [note("[SEX varón]", "007", "p1", ward="a"), note("[SEX varón]", "NA", "p2", ward="b")]
    corpus = write_jsonl("notes.jsonl", map(record, notes))

    def read(content):
        if content is not None:
            (tmp_path / "table").write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return da.read_corpus(corpus, groups=tmp_path / "table")

    return read


@pytest.mark.parametrize(
    "table",
    [
        "id,sex,age\n007,F,7.5\nNA,,70\n",
        "patient_id,sex,age\np1,F,7.5\np2,,70\np2,,70\n",
        "\ufeffID;Sexo;Edad\r\n007;Mujer;7,5\r\n;;\r\nNA;;70\r\n",
        'Pacientes, 2024\n\n"id"\t"sex"\t"age"\t\n007\tF\t7,5\t\n NA \t\t70\n',
        "sep=;\nid;sex;age\n007;F;7 años\nNA;;70".encode("cp1252"),
        "id\tsex\tage\n007\tF\t7\nNA\t\t70\n".encode("utf-16"),
    ],
)
def test_tables_as_people_save_them(with_table, table):
    corpus = with_table(table)
    assert groups_of(corpus, "age") == ["0-17", "65+"]
    # An empty cell is unknown: gold spans do not overrule the table.
    assert groups_of(corpus, "sex") == ["female", "unknown"]


def test_xlsx(tmp_path, with_table):
    book = openpyxl.Workbook()
    for cells in (["Pacientes"], [], ["id", "age"], [7, 7.5], ["NA", 70]):
        book.active.append(cells)
    book.active["A4"].number_format = "000"
    book.save(tmp_path / "table")
    assert groups_of(with_table(None), "age") == ["0-17", "65+"]


def test_the_table_beats_the_corpus_and_disagreement_is_counted(with_table):
    with pytest.warns(da.AuditWarning, match="no row for 1 note"):
        assignment = assign(with_table("id,ward\n007,NA\n"), "ward")
    assert assignment.groupings[0].of_note == ["NA", "b"]
    (origin,) = assignment.provenance
    assert (origin.from_table, origin.from_corpus, origin.sources_disagree) == (1, 1, 1)


def test_a_table_tells_which_notes_share_a_patient(tmp_path, write_jsonl):
    corpus = write_jsonl("notes.jsonl", map(record, writing("a", "b")))
    (tmp_path / "table.csv").write_text("id,Patient ID\n0,p\n1,p\n")
    assert [n.patient_id for n in da.read_corpus(corpus, tmp_path / "table.csv")] == ["p", "p"]


def test_an_unclear_m_in_a_table_says_how_to_map_it(with_table):
    corpus = with_table("id,sex\n007,M\nNA,M\n")
    with pytest.raises(da.InputError, match=r"table: sex 'M'.*--sex-m"):
        assign(corpus, "sex")
    assert groups_of(corpus, "sex", sex_m="male") == ["male", "male"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("name,sex\nx,F\n", "no header row with an 'id' or 'patient_id' column"),
        ("id,sex\n7,F\n", "no value in its 'id' column matches"),
        ("id,sex\n007,F\n007,H\n", "line 3: repeats id 007 of line 2"),
        ("id,age\n007,7,5\n", "line 2: more cells than the header"),
        ('id,sex\n007,"F\nNA,H\n', "not valid CSV"),
        ("id,sex\n,F\n", "line 2: the 'id' cell is empty"),
        ("id,sex,Sex\n007,F,H\n", "repeated columns: sex"),
        ("id,all\n007,F\n", "no column may be named 'all'"),
        ("id,patient_id\n007,p9\n", "another patient_id"),
        (b"PK\x03\x04 broken", "not a readable xlsx"),
    ],
)
def test_bad_tables(with_table, table, cause):
    with pytest.raises(da.InputError, match=f"table.*{cause}"):
        with_table(table)


def test_one_unreadable_cell_does_not_turn_ages_in_words_into_groups():
    with pytest.raises(da.InputError, match="is not an age"):
        assign(stating(age=["siete años", "ochenta años", "mediana"]), "age")


def test_a_note_without_a_patient_never_takes_a_patients_row(tmp_path, write_jsonl):
    corpus = write_jsonl("notes.jsonl", map(record, [note("", "1", "2"), note("", "2")]))
    (tmp_path / "table.csv").write_text("patient_id,sex\n2,F\n")
    assert groups_of(da.read_corpus(corpus, tmp_path / "table.csv"), "sex") == ["female", "unknown"]


@pytest.mark.parametrize("form", ["brat", "CSV", "Label Studio"])
def test_the_table_may_lie_in_the_folder_of_notes(tmp_path, form):
    exports.FILES[form]([note("Vino [NAME Ana].", "n1", "p1")], tmp_path)
    (table := tmp_path / "patients.csv").write_text("id,ward\nn1,north\n")
    groups = da.audit(da.read_corpus(tmp_path, table), "rules", "ward").groups
    assert list(groups["group"]) == ["all", "north"]
