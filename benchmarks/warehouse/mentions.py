"""How notes write a patient's identifiers. Model-written, apart from the matcher's tables."""

import re
from random import Random

from benchmarks.warehouse.patients import Patient
from benchmarks.warehouse.sentences import Sentences
from deid_audit.identifiers import MONTHS

# A text, the kind of the patient's identifier that it is, if any, and the form that it has.
Piece = tuple[str, str, str]

_HEADINGS = (
    *("Paciente: {}\n", "Nombre:{}\n", "Apellidos y nombre: {} Edad: 54\n", "{}\n", "Pte. {}. "),
    *("Informe de alta de {}\n", "INTERCONSULTA - {} - Cama 12\n", "Identificación: {}. "),
)
_SENTENCES = (
    *("{} acude a revisión.", "{} refiere encontrarse mejor.", "{} no ha tenido fiebre."),
    *("{} se muestra colaborador/a.", "Hoy {} ha descansado bien.", "{}, de 67 años, ingresa."),
    *("Se explica a {} el procedimiento.", "Hablo con {} por teléfono.", "Citamos a {} en un mes."),
    *("La familia de {} solicita información.", "Valoro a {} en planta.", "{} tolera la dieta."),
    *("Nos comenta que {} duerme mal.", "Según {}, el dolor empezó ayer.", "{} firma el alta."),
    *("Se entrega el informe a {}.", "La evolución de {} es favorable.", "Acude {} con su hija."),
    *("Durante la noche {} pidió un calmante.", "Encuentro a {} con buen ánimo."),
    *("Pendiente de resultados para {}.", "{} deambula sin ayuda.", "Paciente ({}) estable."),
)
_CONTRACTIONS = {
    **{"María": "Mª M.ª Ma. M.", "Francisco": "Fco.", "Francisca": "Fca.", "Antonio": "Ant."},
    **{"Fernández": "Fdez. Fernz.", "González": "Glez. Gzlez.", "Rodríguez": "Rguez. Rdez."},
    **{"Martínez": "Mtnez. Mnez.", "Hernández": "Hdez.", "Sánchez": "Schez.", "García": "Gª"},
    **{"Mohamed": "Mohd. Med.", "Muhammad": "Mhd. Md.", "Gheorghe": "Gh.", "Constantin": "Const."},
}
_KEYBOARD = ("qwertyuiop", "asdfghjklñ", "zxcvbnm")
_SOUNDS = (("z", "s"), ("v", "b"), ("b", "v"), ("y", "i"), ("ss", "s"), ("ou", "u"), ("ll", "y"))
_SHORT_TYPES = {
    **{"Calle": "C/ c/ C. Cl.", "Avenida": "Avda. Av. Avd.", "Plaza": "Pza. Pl.", "Paseo": "Pº"},
    **{"Camino": "Cno.", "Carretera": "Ctra."},
}


def heading(patient: Patient, rng: Random) -> list[Piece]:
    given, family = patient.given, " ".join(patient.surnames)
    if rng.random() < 0.2:
        return [
            *_within("Nombre: {}\n", (given, "patient_name", "field")),
            *_within("Apellidos: {}\n", (family, "patient_name", "field")),
        ]
    name = rng.choice((f"{family}, {given}".upper(), f"{family}, {given}", f"{given} {family}"))
    return _within(rng.choice(_HEADINGS), (name, "patient_name", "heading"))


def name_sentence(patient: Patient, real: Sentences, rng: Random) -> list[Piece]:
    """Name the patient. Half of the sentences are real, and said `el paciente` in that place."""
    form, name = _name(patient, rng)
    titles = ("la Sra. ", "Dña. ", "doña ") if patient.female else ("el Sr. ", "D. ", "don ")
    title = ""
    if form in ("surname", "surnames"):
        title = titles[0] if rng.random() < 0.8 else ""
    elif rng.random() < 0.2:
        title = rng.choice(titles)
    sentence = rng.choice(rng.choice((_SENTENCES, real.of_the_patient)))
    sentence = sentence.replace("{}", title + "{}")
    sentence = sentence.replace(" a el ", " al ").replace(" de el ", " del ")
    if sentence.startswith("{}"):
        name = name[0].upper() + name[1:]
    return _within(sentence[0].upper() + sentence[1:], (name, "patient_name", form))


def other_sentence(patient: Patient, rng: Random) -> list[Piece]:
    writers = (_record, _record, _record, _birth, _birth, _document, _phone, _email, _address)
    return rng.choice(writers)(patient, rng)


def _within(sentence: str, mention: Piece) -> list[Piece]:
    before, after = sentence.split("{}")
    return [(before, "", ""), mention, (after, "", "")]


def _name(patient: Patient, rng: Random) -> tuple[str, str]:
    given, first, family = patient.given, patient.surnames[0], " ".join(patient.surnames)
    whole = f"{given} {family}"
    short = (rng.choice(_CONTRACTIONS.get(word, word).split()) for word in whole.split())
    spoken = re.sub(r"^María (?=Carmen|Pilar|Mar$|Rosario)", "María del ", given)
    forms = {
        "whole": (20, f"{spoken} {family}"),
        "given": (22, spoken),
        "given and surname": (12, f"{given} {first}"),
        "surname": (14, first),
        "surnames": (4, family),
        "surname first": (6, rng.choice((f"{family} {given}", f"{family}, {given}"))),
        "initial": (6, rng.choice((f"{given[0]}. {family}", f"{given} {first[0].upper()}."))),
        "contracted": (5, " ".join(short)),
        "joined": (3, f"{given} {family.replace(' ', rng.choice(('-', '-', '')))}"),
        "slip": (6, _with_slip(f"{given} {first}", rng)),
        "slip alone": (2, _with_slip(given, rng)),
    }
    (form,) = rng.choices(list(forms), [weight for weight, _ in forms.values()])
    return form, forms[form][1]


def _with_slip(name: str, rng: Random) -> str:
    word = rng.choice([word for word in name.split() if len(word) > 4] or [""])
    if not word:
        return name
    at = rng.randrange(1, len(word) - 1)
    row = next((row for row in _KEYBOARD if word[at] in row), "aaa")
    beside = row[abs(row.find(word[at]) - 1)]
    slips = [
        word[:at] + word[at + 1 :],
        word[:at] + word[at] + word[at:],
        word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        word[:at] + beside + word[at + 1 :],
        *(word.replace(old, new, 1) for old, new in _SOUNDS if old in word),
    ]
    return name.replace(word, rng.choice(slips), 1)


def _record(patient: Patient, rng: Random) -> list[Piece]:
    number = patient.record
    forms = (number, number, number.zfill(8), f"{int(number):_}".replace("_", rng.choice(". -")))
    sentences = ["NHC: {}.", "NHC{}", "Nº de historia {}.", "H.C. {}", "Historia clínica nº {}."]
    if len(number) > 5:
        sentences += ["Muestra rotulada como {}.", "Se reclama a archivo la {}."]
    return _within(rng.choice(sentences), (rng.choice(forms), "id_number", "record number"))


def _document(patient: Patient, rng: Random) -> list[Piece]:
    prefix, digits, letter = re.split(r"(\d+)", patient.document)
    dotted = f"{int(digits):_}".replace("_", ".")
    forms = (patient.document, f"{prefix}-{dotted}-{letter}".lstrip("-"), prefix + digits)
    written = rng.choice((*forms, f"{prefix} {digits} {letter}".strip(), patient.document.lower()))
    sentence = rng.choice(("DNI/NIE: {}.", "Se identifica con {} en admisión.", "Documento {}"))
    return _within(sentence, (written, "id_number", "DNI or NIE"))


def _phone(patient: Patient, rng: Random) -> list[Piece]:
    shape = rng.choice(("#########", "### ### ###", "### ## ## ##", "###-###-###", "###.##.##.##"))
    written = rng.choice(("", "", "+34 ", "0034", "(+34) ")) + shape.replace("#", "{}")
    sentence = rng.choice(("Tel. {}.", "Llamar al {} con el resultado.", "Contacto:{}"))
    return _within(sentence, (written.format(*patient.phone), "contact", "phone"))


def _email(patient: Patient, rng: Random) -> list[Piece]:
    sentence = rng.choice(("Se envía la pauta a {}.", "Correo: {}", "Pide copia (<{}>)."))
    return _within(sentence, (patient.email, "contact", "e-mail"))


def _birth(patient: Patient, rng: Random) -> list[Piece]:
    born, month = patient.born, MONTHS[patient.born.month - 1]
    forms = (
        *(f"{born:%d/%m/%Y}", f"{born:%d-%m-%y}", f"{born:%d.%m.%Y}", f"{born:%Y-%m-%d}"),
        *(f"{born.day}/{born.month}/{born:%y}", f"{born.day} de {month} de {born.year}"),
        *(f"{born:%d}-{month[:3]}-{born.year}", f"{born.day} {month.title()} {born.year}"),
    )
    sentence = rng.choice(("F. nac.: {}.", "Nació el {}.", "FN {}", "Comprobada pulsera ({})."))
    return _within(sentence, (rng.choice(forms), "date", "birth date"))


def _address(patient: Patient, rng: Random) -> list[Piece]:
    kind, name, number, floor = patient.street
    kind = rng.choice((kind, kind.lower(), rng.choice(_SHORT_TYPES[kind].split())))
    forms = (
        *(f"{kind} {name}, {number}, {floor}", f"{kind} {name} nº {number}", f"{kind} {name}"),
        f"{kind} {name} {number} {floor.replace(' ', '')}",
    )
    sentence = rng.choice(("Domicilio: {}.", "Vive en {} con su pareja.", "Ambulancia a {}."))
    return _within(sentence, (rng.choice(forms).rstrip(", "), "address", "address"))
