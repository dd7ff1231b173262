"""Text that looks like a patient's identifier and is not. Model-written, or real sentences."""

from random import Random

from benchmarks.warehouse.mentions import Piece
from benchmarks.warehouse.patients import Patient, draw_given, draw_surname
from benchmarks.warehouse.sentences import Sentences
from deid_audit.core import folded
from deid_audit.identifiers import PARTICLES

# The kind of a piece that names somebody else, which a vendor hides too.
SOMEBODY_ELSE = "somebody else"

_STAFF = (
    *("Valorado por el Dr. |{surname}|.", "Comentado con la Dra. |{other} {surname}|."),
    *("Fdo.: |{stranger} {surname} {other}|", "Médico responsable: |{given} {other}|."),
    *("Avisada la doctora |{surname}|, de guardia.", "Enfermera: |{stranger} {surname}|"),
    *("Interviene |{stranger} {other} {surname}| (Cirugía).", "Lo revisará el Dr |{surname}|."),
)
_RELATIVES = (
    *(
        "Acude con su hermano |{stranger} {surname}|.",
        "Persona de contacto: |{stranger} {surname}|",
    ),
    "Su prima, |{stranger} {family}|, aporta informes.",
)
_PLACES = (
    *("Traslado desde el Hospital San {given}.", "Sufre una caída en la calle {surname} {other}."),
    *("Seguimiento en el Centro de Salud {given} {other}.", "Vive en la Residencia {surname}."),
    *("Accidente en Avda. {stranger} {surname}.", "Estudiado en la Clínica {surname}."),
)
_EPONYMS = (
    *("Se descarta síndrome de {surname}.", "Signo de {surname} negativo."),
    *("Se opera según técnica de {surname}-{other}.", "Clasificación de {surname}: grado II."),
)
_VALUES = (
    *("Leucocitos {}/mm3.", "CPK {} U/l.", "Plaquetas: {}.", "Se pautan {} UI.", "Dímero D de {}."),
    *("Diuresis de {} ml.", "Carga viral {} copias.", "Índice 0,{}."),
)
_PHRASES = {
    "cruz": "Lo trae la Cruz Roja.|Pruebas en Cruz Roja normales.",
    "dolores": "Dolores articulares de meses.|Refiere dolores de cabeza.|Sin dolores.",
    "pilar": "Pilar amigdalino enrojecido.|Ingresó el día del Pilar.",
    "luz": "Luz intestinal conservada.|Le molesta la luz.",
    "paz": "Operado en La Paz.",
    "rocio": "Remitido al Virgen del Rocío.",
    "ana": "ANA negativos.|Se piden ANA y ANCA.",
    "eva": "EVA 7/10.|Dolor con EVA de 4.",
    "julio": "Revisión en Julio.|Operado el 3 de Julio de 2019.",
    "martin": "Síndrome de Martin-Bell.",
    "santiago": "Hizo el Camino de Santiago.",
    "leon": "Natural de León.",
    "wilson": "Enfermedad de Wilson descartada.",
    "li": "Li 0,8 mEq/l.|Niveles de Li en rango.|Condensación en LI derecho.",
    "na": "Na 138, K 4,1.",
    "he": "He explicado los riesgos.|He hablado con la familia.",
    "su": "Su hija le acompaña.|Su ingreso se prolonga.",
    "ma": "Marcapasos a 5 mA.",
    "lin": "Leucocitos 7.200 (Lin 22%).",
    "pan": "Pan sin gluten en la dieta.",
    "han": "Han cedido los vómitos.",
    "toma": "Toma omeprazol.",
    "ion": "Ion calcio normal.",
    "anca": "ANCA positivos.",
}


def trap(patient: Patient, real: Sentences, rng: Random) -> list[Piece]:
    """Draw a sentence that holds a part of the patient's name, or their record number."""
    name = " ".join((patient.given, *patient.surnames))
    words = [word for word in folded(name).split() if word not in PARTICLES]
    used = [rng.choice(real.using[word]) for word in words if word in real.using]
    used += [rng.choice(_PHRASES[word].split("|")) for word in words if word in _PHRASES]
    if used and rng.random() < 0.6:
        return [(rng.choice(used), "", "word")]
    if len(patient.record) < 6 and rng.random() < 0.4:
        return [(rng.choice(_VALUES).format(patient.record), "", "lab value")]
    traps = {"staff": _STAFF, "relative": _RELATIVES, "place": _PLACES, "eponym": _EPONYMS}
    (form,) = rng.choices(list(traps), (5, 2, 2, 1))
    stranger = other = patient.given
    while not set(words).isdisjoint(folded(f"{stranger} {other}").split()):
        home = patient.nationality if form == "relative" or rng.random() < 0.3 else "España"
        stranger, other = draw_given(home, rng.random() < 0.5, rng), draw_surname(home, False, rng)
    if form == "relative" and patient.given[-1] in "ao" and rng.random() < 0.3:
        # One slip away: `Mario` for `María`.
        stranger = patient.given[:-1] + "ao"[patient.given[-1] == "a"]
    sentence = rng.choice(traps[form]).format(
        given=patient.given,
        surname=rng.choice(patient.surnames),
        family=" ".join(patient.surnames),
        stranger=stranger,
        other=other,
    )
    if "|" not in sentence:
        return [(sentence, "", form)]
    before, person, after = sentence.split("|")
    return [(before, "", ""), (person, SOMEBODY_ELSE, form), (after, "", "")]
