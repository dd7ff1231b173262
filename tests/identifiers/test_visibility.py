"""What counts as a visible identifier."""

import re

import pytest

from deid_audit import InputError, Span
from deid_audit.identifiers import TIERS, Kinds, Visibility


def kind_left(label, shown, kinds=None):
    """`shown` is one gold span, with what the anonymizer hid between < and >."""
    text, hidden = "Vino ", []
    for number, part in enumerate(re.split("[<>]", shown)):
        if number % 2:
            hidden.append(Span(len(text), len(text) + len(part)))
        text += part
    return Visibility(text + ".", hidden, Kinds(kinds)).kind_left(Span(5, len(text), label))


@pytest.mark.parametrize(
    "shown",
    [
        "<Ana> de la <Cruz>",
        "El <Amrani>",
        "<Omar> Al-<Rashid>",
        "<RUIZ> DE LOS <SANTOS>",
        "<ORTEGA> Y <GASSET>",
        "<Puig> i <Vila>",
        "<Rui> do <Vale>",
        "Da <Silva>",
        "<JOAO> DOS <SANTOS>",
        "de la <cruz>",
        "<Jan> van der <Berg>",
        "Dra. <Soto>",
        "D. <Luis>",
        "Dª <Ana>",
        "<Ruiz>, <Ana>",
        "<Juan> de",
    ],
)
def test_particles_titles_and_signs_are_no_leak(shown):
    assert kind_left("NAME", shown) is None


@pytest.mark.parametrize(
    "shown",
    [
        "Li <Wei>",
        "<Xin> Ye",
        "Do <Thi Lan>",
        "Le <Minh>",
        "<Minh> Do",
        "<minh> do",
        "do <thi lan>",
        "Sin <Mei Ling>",
        "<KIM> UN <HEE>",
        "<Ana> La",
        "El",
        "Y. <Soto>",
        "<Ana> E. <Soto>",
        "<Ana> Y <Soto>",
        "<Amra>ni",
        "<Ben> Ali",
        "<Ana> Sen\u0303or",
    ],
)
def test_short_names_initials_and_parts_of_words_are_leaks(shown):
    assert kind_left("NAME", shown) == "patient_name"


@pytest.mark.parametrize(
    ("label", "shown", "kind"),
    [
        ("DNI", "Y-<1234567>-<L>", "id_number"),
        ("DNI", "<12>.<345>.<678>-<Z>", None),
        ("EMAIL", "el.<amrani>@<correo.es>", "contact"),
        ("FECHAS", "<3> de <mayo> del <2020>", None),
        ("FECHAS", "dos de <mayo>", "date"),
        ("EDAD", "un <año>", "age"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "un <hermano>", None),
        ("FAMILIARES_SUJETO_ASISTENCIA", "dos <hermanos>", "kinship"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "madre <Nuria Soto>", "kinship"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "<madre> Nuria <Soto>", "relative_name"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "madre <Lan> Do", "relative_name"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "padres jóvenes", "kinship"),
        ("FAMILIARES_SUJETO_ASISTENCIA", "Segundo", "relative_name"),
        ("ID_SUJETO_ASISTENCIA", "<77304>12", "id_number"),
        ("ID_SUJETO_ASISTENCIA", "soltero", "trait"),
        ("MISC", "Zafra", "unknown"),
    ],
)
def test_the_kind_is_that_of_what_stays(label, shown, kind):
    assert kind_left(label, shown) == kind


def test_a_kinds_name_is_a_label_of_that_kind():
    assert [Kinds().of(kind, "Nuria") for kind in TIERS] == list(TIERS)


def test_a_stated_kind_beats_the_labels_name():
    assert kind_left("LOC", "Zafra", {"loc": "Place"}) == "place"
    with pytest.raises(InputError, match="--kind town: give patient_name or"):
        Kinds({"LOC": "town"})
