import pytest

import deid_audit as da
from tests.support.markup import note


@pytest.mark.parametrize(
    "marked",
    [
        "DNI [DNI 12345678Z], o [DNI 12.345.678-z]; NIE:[NIE X-1234567-L].",
        "RUT [RUT 12.345.678-5], CUIL [CUIT 20-12345678-6], CURP [CURP GOMC800101HDFRRR00]",
        "Tel. [PHONE 612 34 56 78], [PHONE +34 912345678] o [PHONE +56 9 6123 4567].",
        "Llamar al [PHONE (011) 4123-4567] o al [PHONE 55 1234 5678] [PHONE 612345678].",
        "Escriba a [EMAIL josé.ruiz+1@example.org]. Vea ([URL https://example.org/a?b=1]).",
        "El [DATE 3/4/21], el [DATE 28-05-2016] y el [DATE 2020-01-31]; en [DATE 03/2019].",
        "El [DATE 5 de marzo de 2020], en [DATE Setiembre del 2.011] o el [DATE 12-ene-19].",
        "Volverá el [DATE 1º de mayo].",
        "TA 120/80, Glasgow 15/15, pauta 1-0-1, 2.5 mg, 250.000 plaquetas, entre 2010-2015.",
        "Puede que marzo sea mayor; 13/13/2020; leucocitos 12.300 (4.000-11.000).",
    ],
)
def test_rules_find_exactly_the_marked_spans(marked):
    expected = note(marked)
    assert da.load_anonymizer("rules").predict([expected.text]) == [list(expected.spans)]


def test_a_wrong_check_character_is_no_identity_number():
    text = "12345678A, X1234567A, 12.345.678-0, 20-12345678-0, GOMC800101HDFRRR03"
    (spans,) = da.load_anonymizer("rules").predict([text])
    assert not {span.label for span in spans} & {"DNI", "NIE", "RUT", "CUIT", "CURP"}
