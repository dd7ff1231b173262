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
        "CP 41003 [PHONE 954216608]; el [DATE 02-11-2021] [PHONE 655 21 43 87].",
        "Su tfno[PHONE 699051276] o [PHONE 699\u202f051\xa0276]/[PHONE 612345678].",
        "Tel. [PHONE 655214387]/[PHONE 954 21 66 08].",
        "VHC 651200000 copias/ml, 712450000 UI/mL; plaquetas 110 612 655 699; lote AB612345678.",
        "Alta [DATE 2022-06-30]T18:05:00Z, cita el[DATE 04/07/2022]tarde, [DATE 2022.07.09].",
        "[DATE NOV-19], el [DATE 2-XI-2020], el [DATE 7ene21], del [DATE 5] al [DATE 9 de mayo].",
        "El [DATE 3 de març de 2020], [DATE 2 d'abril]; [DATE 2021eko maiatzaren 4an].",
        "Correo: [EMAIL eva. gil@example.org], [EMAIL e @ example. org], [EMAIL e(at)example.es].",
        "Es [EMAIL eva punto gil arroba example punto org]. Sin fiebre. [EMAIL eva@example.org]",
        "NIF [NIF M1234567L]. D.N.I. nº [DNI 12.345.678-A], DNI: [DNI 1 2 3 4 5 6 7 8].",
        "Una moto con matrícula [VEHICLE 0932-HJK]; toma 1000 MCG.",
        "Insulina 18-6-16. Humalog Mix 25: 14/10/12; pasa la NPH de 12-4-10 a 14-6-10.",
        "Se pone 10-8-10 UI. Novorapid flexpen (8-10-12). Pauta:\n16-8-14",
        "Inicia insulina el [DATE 18-6-16]. Insulina suspendida [DATE 10/12/10] por hipoglucemia.",
        "Insulina 12-10-12 desde [DATE 12-10-12]. Fecha de inicio de insulina: [DATE 10/12/19].",
        "Sigue con insulina. [DATE 10/12/19]: bien. Insulina [DATE 03/05/21], NPH [DATE 3/5/2021].",
        "Insulina rápida\n[DATE 12/10/21] Acude.",
        "Vacuna, dosis [DATE 12/10/21]. Prueba rápida [DATE 14/10/21].",
        "Insulina bifásica 18-6-16. Novorapid® FlexPen® 8-10-12. Última pauta de NPH: 8-4-10.",
        "Haloperidol 5-5-10 gotas. Cambio de insulina a NPH 18-6-16.",
        "Usa insulina, analítica de [DATE 12/10/21]. Insulina lenta, control en [DATE 14/10/21].",
        "Diabetes insulinodependiente diagnosticada en [DATE 12/10/98].",
        "DM2. Vacuna, segunda dosis [DATE 12/10/21]. Glucosa 99. Prueba rápida [DATE 14/10/21].",
        "Con insulina:\n[DATE 12/10/21]: acude. NPH [DATE 13/10/21] 10:30.",
        "[DATE 18-6-16] U. de Dolor. [DATE 19-6-16] U.C.I.",
        "Diabética tipo 1. Dosis actual: 12-10-12.",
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
