from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deid_audit import InputError
from deid_audit.identifiers import KNOWN_KINDS, KnownIdentifier, find_known
from tests.support.known import as_found

CASES = {
    ("id_number", "00734512"): [
        "NHC «734512», «00734512», «734.512», «0734512», «73-45-12»; NHC«734512». HC «73 45 12».",
        "Lote 1734512, 7345120, 0,734512 y 734512,5. Plaquetas 734.512/mm3.",
    ],
    ("id_number", "318842"): [
        "Plaq. 318842, trombocitos 318842, ferritina sérica 318842, otro 318842 µg/L."
    ],
    ("id_number", "734512.0"): ["Muestra «00734512» y «734512»/02."],
    ("id_number", "1250"): [
        "NHC: «1250». H.C. «001250». Historia clínica nº «1.250».",
        "CPK 1250. Dosis de 1250 mg. Diuresis: 1250. TA 12/50. Historia de 1250 ml.",
    ],
    ("id_number", "120315"): ["Visto el 12/03/15. NHC «12/03/15»."],
    ("id_number", "250000"): ["Cifras de 250.000. NHC «250000»."],
    ("id_number", "01234567L"): ["DNI «1.234.567-L», «01234567 l», «1234567» y «01234567L»."],
    ("id_number", "12345678"): ["DNI «12345678Z» o «12.345.678-Z»; «12345678» y nada más."],
    ("id_number", "X1234567L"): ["NIE «X-1234567-L», «x1234567l», «X01234567», «X 1.234.567 L»."],
    ("id_number", "28/12345678/40"): ["NASS «281234567840» o «28 12345678 40»."],
    ("id_number", "GALO850312HDFRPN09"): ["CURP «galo-850312-hdfrpn09»."],
    ("id_number", "0"): ["NHC: 0. NHC: 000."],
    ("contact", "612345678"): [
        "Tel. «612 34 56 78», «+34 612-345-678», «(+34) 612.345.678», «0034612345678».",
        "Código 9612345678 y 612345679.",
    ],
    ("contact", "+34 612 345 678 / 912345678"): ["Llamar al «612345678» o al «(91) 234 56 78»."],
    ("contact", "+40 722 123 456"): ["Llamar al «0722123456» o al «0040 722123456»."],
    ("contact", "ANA.GIL@EXAMPLE.COM"): [
        "A «ana.gil@example.com». No a juana.gil@example.com ni a ana.gil@example.com.ar"
    ],
    ("date", "1950-03-07"): [
        "«07/03/1950», FN «7-3-50», «07.03.50», «1950-03-07», «19500307», «07031950».",
        "El «7 de marzo de 1950», «siete de Marzo del 1950», «07-MAR-50», «7/III/1950».",
        "Nascuda el «7 de març de 1950». Nacida en «marzo de 1950». Nació en «1950».",
        "17/03/1950, 07/03/1951, 03/07/1950, 07/03/2050, marzo de 1950, 1950 ml, 7-3-50.",
    ],
    ("date", "2010-10-10"): ["Nace el «10/10/10». Insulina 10-10-10. Apgar 10/10/10."],
    ("address", "Travesía Ramón y Cajal 2"): ["Hospital Ramón y Cajal 2ª planta."],
    ("address", "PZ ESPAÑA 1"): ["Vive en España 1 año."],
    ("address", "CL GENERAL GARCIA LORCA 12 3º B"): [
        "Vive en «C/ Gral. García Lorca, nº 12, 3ºB» con su hija.",
        "En la «calle del General García Lorca». En «General Garcia Lorca 12».",
        "El general García Lorca. Avda. General García Lorca. Calle General García Lorca, 40.",
    ],
    ("address", "Calle|Mayor|5|28013"): [
        "Domicilio: «Mayor 5, 28013». Vive en la «calle Mayor». CP «28013».",
        "Mayor de 5 años. Eje mayor 5 cm. En la Plaza Mayor. Leucocitos 28013.",
    ],
    ("address", "Calle 85 #12"): ["Vive en «calle 85 # 12»."],
    ("place", "SAN SEBASTIAN DE LOS REYES"): [
        "De «San Sebastián de los Reyes», no de San Sebastián."
    ],
    ("place", "Granada"): ["Vive en «Granada» y come granada."],
    ("place", "ES"): ["Es grave."],
    ("occupation", "Profesor/a"): ["Es «profesora», como un «PROFESOR»; no del profesorado."],
    ("trait", "viudo"): ["Es «viuda»."],
    ("staff", "282856789"): ["Nº Col. «28/28/56789»"],
}


@pytest.mark.parametrize(
    ("kind", "value", "marked"), [(*key, note) for key, notes in CASES.items() for note in notes]
)
def test_a_value_is_found_in_its_usual_forms_and_nowhere_else(kind, value, marked):
    assert as_found(marked, kind, *value.split("|")) == marked


def test_a_short_number_beside_the_name_and_a_name_inside_a_longer_value():
    text = "LORCA GIL, ANA (4821)\nC/ García Lorca 3; ana.lorca@example.com; CPK 4821"
    values = {
        "patient_name": "Ana Lorca Gil",
        "id_number": "4821",
        "address": "Calle García Lorca 3",
        "contact": "ana.lorca@example.com",
    }
    spans = find_known(text, [KnownIdentifier(*each) for each in values.items()])
    assert [span.label for span in spans] == list(values)


def test_a_value_stays_out_of_reprs_and_errors():
    assert "Ana" not in repr(KnownIdentifier("patient_name", "Ana"))
    with pytest.raises(InputError, match="patient_name") as error:
        KnownIdentifier("Ana", "patient_name")
    assert "Ana" not in str(error.value)


_PIECES = [
    *("Ana", "de", "la", "Li", "García", "Mª", "ß", "ﬁ", "İ", "calle", "Sr.", "NHC", "a@b.es"),
    *("0", "12", "345678", "1950-03-07", "+34", "²", "٣", "\u0301", "\u200b", "\ud800", "😀"),
    *" \n\r\t\0,.-/(':",
]
_ODD = st.lists(st.sampled_from(_PIECES) | st.characters(), max_size=12).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(_ODD, st.lists(st.tuples(st.sampled_from(KNOWN_KINDS), _ODD), max_size=3))
def test_spans_fit_any_text_in_order(filler, values):
    text = filler.join(["", *(value for _, value in values), ""])
    spans = find_known(text, [KnownIdentifier(*each) for each in values])
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))
