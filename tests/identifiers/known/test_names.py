import unicodedata

import pytest

from deid_audit.identifiers import KnownIdentifier, find_known, shipped_lists
from tests.support.known import as_found

# A register's value, with `|` between columns, and notes about that patient.
MENTIONS = {
    "MARIA CARMEN FERNANDEZ DE LA FUENTE": [
        "Paciente: «FERNÁNDEZ DE LA FUENTE, MARÍA DEL CARMEN» Edad: 54",
        "Nombre:«María del Carmen»\nApellidos:«Fernández de la Fuente».",
        "Vemos a «Mª Carmen Fdez. de la Fuente» en consulta.",
        "Vemos a «M.ª del Carmen Fernández» y a su hija.",
        "«Mª» acude sola. La Sra. «Fdez». no fuma. Hablo con «Mari Carmen».",
        "Hoy «M. C. Fernández» y luego «Carmen F». Citada.",
        "Acude «María Carmen\nFernández» a revisión.",
        "Sra. «de la Fuente», de 80 años. Es la fuente de infección.",
        "Informe de «Fernández-de la Fuente», «Fernandes» o «Cramen Fernández».",
        "Pte«Carmen»Edad 54; «carmen fernandez» duerme bien.",
    ],
    "Francisco|García|López": [
        "Ingresa «Fco. García López». «Paco» está mejor. D. «Francisco» come.",
        "«GARCIA LOPEZ FRANCISCO» 1234; «García y López»; «GARCIA^FRANCISCO»",
        "Ingresa «Francisco Javier García López» por disnea.",
        "Visto por el Dr. García, «Francisco» acepta.",
        "El médico de «Francisco» y la madre de «Francisco» están de acuerdo.",
        "Fdo.: «Francisco García López»",
        "Al llegar al hospital «Francisco» presenta fiebre.",
        "La situación clínica de «Francisco» es buena. Historia Clínica de «García».",
    ],
    "Mª DOLORES|CRUZ|-": [
        "«Dolores» refiere dolores. Se explica a «Dolores» el alta. Sra. «Cruz».",
        "«DOLORES» NO REFIERE DOLORES. HABLO CON «DOLORES» POR TELÉFONO.",
        "hoy «dolores» acude sin dolores. «maría dolores cruz».",
        "Nombre: «Dolores»\nApellidos: «Cruz»",
    ],
    "ANA GIL": ["«Anna Gil» y «Ana Gli»; «Ana    Gil» Buen estado."],
    "MU#OZ PEÑA, TOMAS": ["«Tomás» sin pena ni tomas. Sr. «Muñoz Peña»."],
    "YOUSSEF EL AMRANI": [
        "El Sr. «El Amrani» y «Amrani». «Youssef Elamrani», «EL-AMRANI»; «Yousef».",
        "«El Amrani» acude. El paciente «Y. El Amrani» firma.",
    ],
    "BEN ALI, MOHAMED": ["Vemos a «Mohammed Ben Ali»; «Benali» está bien; «Mohd. Ben Ali»."],
    "SAMIRA BENALI": ["La Sra. «Ben Ali» acude."],
    "Ionuț Țurcanu": ["«Ionuţ Ţurcanu», de 40 años. Sr. «Turcanu». «IONUT ȚURCANU»."],
    "AWA NDIAYE": ["«Awa N'Diaye» acude. La Sra. «N’Diaye» firma."],
    "AWA N DIAYE": ["«Awa Ndiaye» acude. La Sra. «N'Diaye» firma."],
    "LUKASZ SORENSEN WEISS": ["Vemos a «Łukasz Sørensen Weiß». Sr. «Weiß»."],
    "Łukasz Weiß": ["Vemos a «Lukasz Weiss»."],
    "Ольга Иванова": ["Vemos a «ОЛЬГА ИВАНОВА» hoy."],
    "伟|王": ["Vemos a «王伟» hoy."],
    "LI XIAOLING": [
        "«Li» acude. Se explica a «Li» el alta. «Xiao Ling Li». La Sra. «Li», de 30 años.",
        "LA SRA. «LI» TOMA LITIO. «LI» REFIERE TEMBLOR.",
    ],
    "HE SU": ["«He» refiere tos. He hablado con «Su» y con su hija. Paciente: «HE, SU»"],
    "JUN YE MA LO SUN": ["Sr. «Ye»; Sr. «Ma»; Sr. «Lo»; Sr. «Sun». Hablo con «Lo» y lo entiende."],
    "BIN LIN": ["Quedo con «Bin» el lunes. En opinión de «Lin», no mejora. Lin 22%."],
    "LUZ CRUZ BLANCO": [
        "Cama 214: «Cruz», en ayunas. Hab. 408B «Blanco»: dieta. Pte. «Blanco» en ayunas.",
        "TM: «Luz» consciente y orientada. Plan: «Luz» continuará igual. «Luz» inició la dieta.",
        "«LUZ» SE ARRANCA LA VIA",
        "pte «luz cruz» tranquila. Hablo con «luz» y con su hija.",
    ],
    "ROCIO CASTILLO": [
        "«Rocío» muy inquieta. Revisión de «Rocío»: bien. Tanto «Rocío» como su hija.",
        "- «Castillo» (302): alta\nPTE «CASTILLO» PENDIENTE DE ECO",
    ],
    "SUKHWINDER GILL": [
        "Sin Cambios.\navisan por «sukhwinder», que se ha caído.",
        "Queda pendiente de una nueva valoración por su Médico\nRevisión de «Gill»: bien.",
    ],
    "PILAR HALIMA": ["«Pilar» estable. llamamos a «halima» varias veces. aviso a «pilar» xa citar"],
    "GALLA PUIG": ["Vemos a «Gal·la» hoy. «Gal.la Puig» firma."],
    "GAL·LA PUIG": ["Vemos a «Gal·la» hoy. «Galla Puig» firma."],
    "M'HAMED ZIANI": ["Plan: - «M'hamed» con rehabilitación."],
    "LE VAN MINH": ["El Sr. «Le» acude y se le explica. «Le Van Minh»."],
}

TRAPS = {
    "DOLORES CRUZ CABEZA": [
        "Refiere dolores de cabeza. Dolores articulares. Motivo: Dolores al andar.",
        "REFIERE DOLORES DE CABEZA. CON DOLORES EN LA RODILLA. SIN DOLORES.",
        "dolores de 3 años de evolución. por dolores de cabeza, acude.",
        "Lo trae la Cruz Roja. Avisamos a Cruz Roja. TRAÍDO POR CRUZ ROJA.",
        "Cabeza y cuello: normal. Informe clínico del paciente: Dolores leves.",
    ],
    "PILAR IZQUIERDO DELGADO": [
        "Edema de pilar izquierdo. PILAR IZQUIERDO ENROJECIDO. Ojo Izquierdo rojo.",
        "PACIENTE DELGADO REFIERE TOS. El intestino delgado presenta asas. El día del Pilar.",
    ],
    "JUAN GARCIA LORCA": [
        "Traslado al Hospital San Juan de Dios. TRASLADO AL HOSPITAL SAN JUAN.",
        "Caída en la calle García Lorca, 5. CAÍDA EN C/ GARCÍA LORCA. Vive en Lorca.",
        "Visto por el Dr. García. La doctora García refiere mejoría. Dres. Gil y García.",
        "Fdo.: Ana García Ruiz. Médico: Juan Pérez. DRA. NEKANE DE LA HOZ GARCÍA.",
        "Su hermano Pedro García Lorca, su hijo Juan y P. García. Juan García Pérez (padre).",
        "Su marido, el Sr. García, no viene.",
        "Correo: garcia@example.com. Enfermera: García",
    ],
    "MARIA MARTA SOLER": ["Llama Mario. Marco refiere tos. Mario Soler llama. Marca normal."],
    "LUIS VERA CERRO": ["Le verá Oncología. Lo verá mañana. La herida cerró. SE CERRO BIEN."],
    "PAULA DIARRA VIDAL": [
        "Diarrea leve. Sintrom según pauta. La carga viral se mantiene.",
        "Clínica del paciente (diarrea con moco).",
    ],
    "Olga Ivanova": ["Llama el Sr. Ivanov."],
    "WILSON MURPHY BELL": [
        "Enfermedad de Wilson. Murphy negativo. Signo de Murphy. PARÁLISIS DE BELL.",
    ],
    "ANA EVA JULIO LEON": [
        "ANA negativos. Dolor con EVA de 4. EVA 7. SE PIDEN ANA Y ANCA.",
        "Revisión en Julio. El 3 de Julio. Natural de León. Se traslada a León.",
    ],
    "LI NA|HE|SU|LO|MA": [
        "Li 0,8 y Na 140. Niveles de Li en rango. Infiltrado en LI. A 5 mA.",
        "He visto su herida. Su hija lo refiere. Lo refiere así. Su ingreso fue largo.",
        "HE HABLADO CON SU HIJA. SE EXPLICA A SU MADRE. LO TOLERA.",
    ],
    "ROSA ACOSTA NIETO": ["Mejora a costa de sedación. Se pide Rosa de Bengala. Nieto de 30 años."],
    "LUIS CRUZ ROJAS": [
        "Trasladado por Cruz Roja.",
        "Lo comento con Luis (cardiólogo de guardia), con Rojas (R2) y con Cruz (adjunto).",
        "Luis, su marido, no viene. Contacto con Luis (sobrino).",
        "Tiene un hijo, Luis, de 17 años. Vive con sus hermanos, Luis y Ana.",
        "Dres. Abad, Rojas y Sanz.",
    ],
    "CARMEN SALUD PUJOL": [
        "Centro de salud El Carmen. Hospital Trias i Pujol. Al Centro de Salud."
    ],
    "CRISTINA APARICIO SALA": [
        "La religión cristiana es un apoyo. Apareció un edema.",
        "Se traslada a sala de curas. Pasa a Sala.",
    ],
    "DOMINGO DIA TOLEDO": ["Salvo Domingos. El 5º día comienza. Sin informes. Va a Toledo."],
    "ESTRELLA ESPERANZA PASTOR": ["Estrella macular. Esperanza de vida corta. Oficio: Pastor."],
    "DESCONOCIDO|NO CONSTA|XXX| ": ["Paciente: Desconocido. Nombre: No consta. Sr. XXX"],
}


def cases(table):
    return [(value, marked) for value, notes in table.items() for marked in notes]


@pytest.mark.parametrize(("value", "marked"), cases(MENTIONS) + cases(TRAPS))
def test_the_patients_name_is_found_and_nothing_else(value, marked):
    assert as_found(marked, "patient_name", *value.split("|")) == marked


@pytest.mark.parametrize(("value", "marked"), cases(MENTIONS))
def test_decomposed_accents_and_other_line_ends_change_nothing(value, marked):
    marked = unicodedata.normalize("NFD", marked).replace("\n", "\r\n")
    assert as_found(marked, "patient_name", *value.split("|")) == marked


@pytest.mark.parametrize("level", list(shipped_lists()))
def test_every_tradition_is_found_alike(level):
    names = shipped_lists()[level]
    for given, surname in zip(names.female * 2, names.surnames, strict=False):
        surname = surname.split("/")[-1]
        marked = (
            f"Paciente: «{surname}, {given}»\nSe explica a «{given}» el alta. Lo ve el Dr. "
            f"{surname}. La Sra. «{surname}» está mejor. «{given} {surname}» acude."
        )
        for case in (str, str.upper, str.lower):
            assert as_found(case(marked), "patient_name", f"{given} {surname}") == case(marked)


def test_each_name_goes_to_its_owner():
    text = "La Dra. García ve a la Sra. García y a su hija Rosa. Fdo.: Eva García Ruiz"
    known = [
        KnownIdentifier("patient_name", "ANA GARCIA GIL"),
        KnownIdentifier("relative_name", "ROSA SANZ GARCIA"),
        KnownIdentifier("staff", "Dra. Eva García Ruiz"),
    ]
    assert [(text[span.start : span.end], span.label) for span in find_known(text, known)] == [
        ("García", "staff"),
        ("García", "patient_name"),
        ("Rosa", "relative_name"),
        ("Eva García Ruiz", "staff"),
    ]
