"""A small model-written corpus with few children, in which every note has one of two topics."""

from random import Random

from deid_audit.core import Corpus
from tests.support.markup import note

PATIENT, COUNTRY = "NOMBRE_SUJETO_ASISTENCIA", "PAIS"
AGE, SEX, KIN = "EDAD_SUJETO_ASISTENCIA", "SEXO_SUJETO_ASISTENCIA", "FAMILIARES_SUJETO_ASISTENCIA"
TOPICS = {
    "eye": ("retina", "córnea", "pupila", "mácula", "conjuntiva", "órbita", "esclera", "úvea"),
    "kidney": (
        "orina",
        "vejiga",
        "uretra",
        "nefrona",
        "creatinina",
        "urea",
        "diuresis",
        "litiasis",
    ),
}
_GIVEN = {True: ("Lucía", "Marta", "Elena"), False: ("Pablo", "Hugo", "Mario")}


def visit(number, age="30 años", *, female=None, country="España", **attributes):
    rng = Random(number)
    female = number % 4 < 2 if female is None else female
    topic = list(TOPICS)[number % 2]
    given, (count, unit) = rng.choice(_GIVEN[female]), age.split()
    is_infant, is_child = unit == "meses", unit == "meses" or int(count) < 18
    sex = (("Varón", "Mujer"), ("Niño", "Niña"))[is_child][female]
    word = iter(rng.choices(TOPICS[topic], k=20))
    return note(
        f"Nombre: [{PATIENT} {given} Soto Vidal]\nNHC: [ID_SUJETO_ASISTENCIA {4100000 + number}]\n"
        f"País: [{COUNTRY} {country}]\nIngreso: [FECHAS 12/03/2019]\n"
        f"[{SEX} {sex}] de [{AGE} {age}] que acude por dolor de {next(word)} intenso. "
        f"Su [{KIN} madre] fue tratada por una {next(word)} con {next(word)} enferma. "
        f"Tuvo {next(word)} y {next(word)} a los [{AGE} {max(int(count) // 2, 2)} {unit}] "
        "sin secuelas. "
        f"{'La' if female else 'El'} paciente tiene {next(word)} y {next(word)} normales. "
        f"[{PATIENT} {given}] tolera bien el estudio de {next(word)} previsto. "
        f"La muestra n{number} indica {next(word)} con {next(word)} estable. "
        f"Se revisa {next(word)} y {next(word)} {'durante la lactancia' * is_infant or 'ahora'}.\n"
        "Firma: Dra. [NOMBRE_PERSONAL_SANITARIO Irene Campos]",
        id=f"n{number}",
        topic=topic,
        **attributes,
    )


def clinic():
    """12 children, half of them infants; 40 young adults; 4 old ones; 2 of unknown age."""
    years = (*range(4, 16, 2), *(20 + number % 20 for number in range(40)), 70, 75, 80, 85)
    ages = [*(f"{months} meses" for months in range(5, 23, 3)), *(f"{n} años" for n in years)]
    visits = [
        visit(number, age, country="Chile" if number % 5 else "España")
        for number, age in enumerate(ages)
    ]
    unknown = [note(f"Vino [{PATIENT} Ana] con su gato.", id=f"u{number}") for number in range(2)]
    return Corpus([*visits, *unknown])
