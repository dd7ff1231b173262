"""The identifiers of a new note: fresh, in the old form, and still telling one story."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deid_audit.core import Corpus, Note, Span
from deid_audit.groups import AgeBands
from deid_audit.identifiers import read_age
from deid_audit.mitigation.notes.passages import read_sources
from deid_audit.surrogates import Passage, Rewriter, faker_list, name_pool
from deid_audit.surrogates.dates import shifted
from tests.support.markup import covered, note


def rewritten(marked, times=12, kept=(), **attributes):
    """The new notes' texts, and what their spans cover."""
    [source] = read_sources(Corpus([note(marked, **attributes)]), None)
    whole = [Passage(source, 0, len(source.note.text))]
    for seed in range(times):
        text, spans = Rewriter(Random(seed), source, AgeBands((18, 45, 65)), kept).write(whole)
        yield text, covered(text, spans)


@pytest.mark.parametrize("label", ["PATIENT", "NAME"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_every_mention_of_the_patient_changes_together(label, form):
    marked = (
        "Paciente: [X Lucía Pérez Soto]. Mujer de 40 años. La Sra. [X Pérez] vino. "
        "[X PÉREZ SOTO, LUCÍA] firma como [X L. Pérez] y escribe desde [EMAIL lucia.perez@x.es]."
    )
    marked = unicodedata.normalize(form, marked.replace("[X", f"[{label}"))
    for _, (full, surname, listed, short, email) in rewritten(marked):
        first, one, two = full.split()
        assert first in name_pool("spanish").female
        assert first != "Lucía"
        assert (surname, short) == (one, f"{first[0]}. {one}")
        assert listed == f"{one} {two}, {first}".upper()
        bare = unicodedata.normalize("NFD", first.lower()).encode("ascii", "ignore").decode()
        assert re.fullmatch(rf"{bare}[._]?[a-z]+@x\.es", email)


def test_a_mention_that_the_annotation_missed_changes_and_gets_its_label():
    for text, found in rewritten("Nombre: [PATIENT Iria Santos]. Hoy vemos que Iria anda."):
        assert "Iria" not in text
        assert found[1] == found[0].split()[0]


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_a_family_keeps_one_surname(case):
    names = map(case, ("Gergana Dimitrova", "madre Radostina Dimitrova", "dos hermanas", "Soto"))
    marked = "[PATIENT {}], con su [FAMILY {}] y [FAMILY {}]. [DOCTOR {}]".format(*names)
    for _, (patient, mother, sisters, doctor) in rewritten(marked):
        *_, first, surname = mother.split()
        assert sisters == case("dos hermanas")
        assert surname == patient.split()[1] != case("Dimitrova")
        assert first != case("Radostina")
        assert doctor == case(doctor) != case("Soto")


def test_a_kinship_changes_in_every_mention_and_keeps_its_gender():
    marked = "Su [FAMILY madre Teresa]. La [FAMILY madre]. [FAMILY Madre de 34 años]. [FAMILY tía]"
    found = [spans for _, spans in rewritten(marked)]
    for named, alone, aged, aunt in found:
        assert named.rpartition(" ")[0] == alone != aunt
        assert aged == f"{alone.capitalize()} de 34 años"
        assert alone.split()[0].endswith(("a", "á", "madre"))
    assert len({spans[1] for spans in found}) > 1


def test_a_name_keeps_its_tradition_and_a_doctor_their_sex():
    marked = "[PATIENT Youssef El Amrani], varón. Dr. [DOCTOR José María Ruiz Gil]"
    for _, (patient, doctor) in rewritten(marked):
        assert patient.split()[0] in name_pool("arabic").male
        assert patient.split()[1] == "El"
        assert doctor.split()[0] in name_pool("spanish").male


@pytest.mark.parametrize(
    ("age", "least", "most"),
    [
        ("8 días", 0, 1 / 12),
        ("tres semanas", 0, 1 / 12),
        ("catorce meses", 1 / 13, 2),
        ("3 años y 8 meses", 2, 12),
        ("17 años", 12, 18),
        ("18 AÑOS", 18, 24),
        ("64a", 59, 65),
        ("103 años", 98, 109),
    ],
)
def test_an_age_changes_within_its_stage_of_life(age, least, most):
    ages = {read_age(new).least for _, (new,) in rewritten(f"Paciente de [AGE {age}].", 30)}
    assert len(ages) > 1
    assert least <= min(ages)
    assert max(ages) < most


@pytest.mark.parametrize(
    "marked",
    [
        "[AGE Recién nacida]",
        "Al [AGE cuarto mes]",
        "de [AGE 36 horas]",
        "de [AGE 1] año",
        "[AGE ?]",
        "Edad: [AGE 1 año]. Niño de [AGE 20 meses]",
    ],
)
def test_an_age_that_cannot_be_rewritten_stays(marked):
    assert {text for text, _ in rewritten(marked)} == {note(marked).text}


def test_ages_keep_their_order_and_a_relatives_age_is_not_the_patients():
    marked = (
        "Edad: [AGE 9]. Niño de [AGE nueve años], operado a los [AGE 14] meses y visto a los "
        "[AGE 11 años]. Su madre tiene [AGE 41 años]."
    )
    for _, (field, prose, months, later, mother) in rewritten(marked):
        assert int(field) == int(read_age(prose).least)
        assert int(months) / 12 < int(field) == read_age(later).least - 2
        assert mother == "41 años"


def test_the_birth_date_agrees_with_the_new_age():
    marked = "Fecha de nacimiento: [DATE 20/05/2000]. Edad: [AGE 16 años]. Alta: [DATE 26/08/2016]."
    for _, (born, age, seen) in rewritten(marked):
        born, seen = (datetime.strptime(each, "%d/%m/%Y") for each in (born, seen))
        assert (seen - born).days // 365.25 == int(read_age(age).least)
        assert seen != datetime(2016, 8, 26)
        assert seen.weekday() == date(2016, 8, 26).weekday()


@given(
    st.dates(date(1950, 1, 1), date(2030, 1, 1)),
    st.integers(-3000, 3000),
    st.sampled_from(["%d/%m/%Y", "%Y-%m-%d", "%d.%m.%y", "el %d-%m-%Y a las 10"]),
)
def test_a_date_moves_as_the_calendar_does(day, days, form):
    assert shifted(day.strftime(form), days) == (day + timedelta(days)).strftime(form)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("28 de abril de 2020", "7 de junio de 2020"),
        ("Diciembre del 2019", "Enero del 2020"),
        ("05-ABR-23", "15-MAY-23"),
        ("3/9", "13/10"),
        ("12/2019", "01/2020"),
        ("31/02/2019", "31/03/2019"),
        ("Navidad", "Navidad"),
    ],
)
def test_a_date_keeps_its_form(old, new):
    assert shifted(old, 40) == new


def test_numbers_keep_their_shape_and_places_their_country():
    marked = (
        "[PHONE +56 9-5022-7287], [PHONE +56 950227287]. [STREET Calle Goya 24, 1.º A], "
        "[CITY Talca], [COUNTRY Chile]. [HOSPITAL Hospital Regional de Talca]"
    )
    for _, (phone, again, street, town, country, hospital) in rewritten(marked):
        assert re.fullmatch(r"\+56 \d-\d{4}-\d{4}", phone)
        assert phone.replace("-", "") == again != "+56 950227287"
        assert re.fullmatch(r"Calle (?!Goya).+ \d\d, \d\.º A", street)
        assert town in faker_list("address", "es_CL", "communes")
        assert (country, hospital) == ("Chile", f"Hospital Regional de {town}")


def test_the_value_of_the_group_stays():
    marked = "[PATIENT Ana] vive en [CITY Lugo] y nació en [CITY Vigo]."
    found = [spans for _, spans in rewritten(marked, kept=["lugo"])]
    assert {spans[1] for spans in found} == {"Lugo"}
    assert len({spans[2] for spans in found}) > 1


def test_a_spanish_hospitals_labels_are_known():
    for _, (sex, number, street) in rewritten(
        "[GENERO F], [NHC 773041], [DOMICILIO Calle Zurbano]"
    ):
        assert sex == "F"
        assert re.fullmatch(r"77(?!3041)\d{4}", number)
        assert re.fullmatch(r"Calle (?!Zurbano).+", street)


def test_a_label_that_says_nothing_is_read_by_shape():
    marked = "[PHI Marta Gil], [PHI 7 años], [PHI 4763954], [PHI 02/03/2020], [PHI raza negra]"
    columns = zip(*(spans for _, spans in rewritten(marked)), strict=True)
    assert [len(set(values)) > 1 for values in columns] == [True, True, True, True, False]


def test_overlapping_spans_are_united():
    nested = Note("n", "Vino Ana Ruiz.", (Span(5, 13, "PATIENT"), Span(9, 13, "PATIENT")))
    [source] = read_sources(Corpus([nested]), None)
    text, spans = Rewriter(Random(0), source, AgeBands((18,))).write([Passage(source, 0, 14)])
    assert covered(text, spans) == [text.removeprefix("Vino ").removesuffix(".")]


_LABELS = "PATIENT NAME FAMILY AGE SEX DATE PROFESSION STREET CITY LOC HOSPITAL ID EMAIL PHI"
_WORDS = "Ana de Dr. J. MARÍA , madre 0 1 07 ² un años mes sem y / - @ 2020 mayo \u0301 😀 Lugo"
_VALUES = st.lists(st.sampled_from([*_WORDS.split(), " ", " "]), min_size=1, max_size=5)


@given(st.lists(st.tuples(st.sampled_from(_LABELS.split()), _VALUES.map("".join)), max_size=6))
def test_whatever_a_span_holds_only_spans_change(values):
    marked = "".join(f"<[{label} {value}]>\n" for label, value in values if value.strip())
    for text, found in rewritten(marked, times=2):
        assert [line[1:-1].strip() for line in text.splitlines()] == found
