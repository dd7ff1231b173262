"""What each slot of a template stands for in one note, and its gold label."""

import re
from datetime import date, timedelta
from random import Random

from corpora.sample_source.names import Name, draw_clinician
from corpora.sample_source.patients import Patient, completed_years, write_age
from corpora.sample_source.sources import (
    draw_text,
    fragments,
    gendered,
    split,
    table,
    without_accents,
)
from deid_audit.surrogates import Text, expand, parse, write_date

_NAME = "NOMBRE_SUJETO_ASISTENCIA"
_STAFF = "NOMBRE_PERSONAL_SANITARIO"
_KIN = "FAMILIARES_SUJETO_ASISTENCIA"
_ID = "ID_SUJETO_ASISTENCIA"
_PLACE_LABELS = {
    "town": "TERRITORIO",
    "province": "TERRITORIO",
    "postcode": "TERRITORIO",
    "street": "CALLE",
    "clinic_street": "CALLE",
    "mobile": "NUMERO_TELEFONO",
    "landline": "NUMERO_TELEFONO",
    "fax": "NUMERO_FAX",
    "hospital": "HOSPITAL",
    "centre": "CENTRO_SALUD",
    "school": "INSTITUCION",
    "residence": "INSTITUCION",
    "company": "INSTITUCION",
    "lab": "INSTITUCION",
}
# A CURP spells out the sex and the birth date, so the identity number counts for both.
_REVEALING = {"sex": ("nid", "female"), "age": ("nid", "age", "dob")}
_FEMININE_CENTRES = ("Unidad", "UMF", "IPS", "Posta")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_DATE = re.compile(r"(date|day|dm|month|year)([+-]\d+)?")


class WithheldError(Exception):
    """The note would state an attribute that the patient's record leaves out."""


def _mailbox(rng: Random, name: Name) -> str:
    given, surname = (
        re.sub("[^a-z]", "", without_accents(part.lower()))
        for part in (name.given.split()[0], name.surname)
    )
    return rng.choice([f"{given}.{surname}", f"{given[0]}{surname}", f"{surname}_{given}"])


class Slots:
    """Fills the templates of one note of one patient."""

    def __init__(self, rng: Random, patient: Patient, style: str, today: date, previous: date):
        self._rng = rng
        self._patient = patient
        self._today = today
        self._country = table("countries")[patient.country]
        self._date_patterns = {
            "date": rng.choice(self._country["dates"]),
            "day": rng.choice(self._country["written_dates"]),
            "dm": rng.choice(["{d}/{m}", "{dd}/{mm}", "{d}-{mon}"]),
            "month": "{month} de {y}",
            "year": "{y}",
        }
        self._decimal = rng.choice(self._country["decimal_marks"])
        self._staff = draw_clinician(rng, patient.country)
        unit = rng.choice([" años", " años", " a", "a"]) if style == "shorthand" else " años"
        article = "la " if patient.place.centre.startswith(_FEMININE_CENTRES) else "el "
        self._values = {
            **self._patient_values(unit),
            **self._staff_values(),
            **{
                slot: [Text(getattr(patient.place, slot), label)]
                for slot, label in _PLACE_LABELS.items()
            },
            "the_centre": [Text(article), Text(patient.place.centre, "CENTRO_SALUD")],
            "dob": [self._date("date", patient.born)],
            "previous": [self._date("day" if style == "prose" else "date", previous)],
        }

    def _patient_values(self, years_unit: str) -> dict[str, list[Text]]:
        patient, name = self._patient, self._patient.name
        mother_age = completed_years(patient.born, self._today) + patient.mother_older_by
        # Seeded by the chart number, so that the address is the same in every note.
        mailbox = _mailbox(Random(patient.chart), name)
        values = {
            "name": Text(name.full, _NAME),
            "listed_name": Text(f"{name.surnames}, {name.given}", _NAME),
            "given": Text(name.given, _NAME),
            "surname": Text(name.surname, _NAME),
            "surnames": Text(name.surnames, _NAME),
            "age": Text(write_age(patient.born, self._today, years_unit), "EDAD_SUJETO_ASISTENCIA"),
            "job": Text(patient.job, "PROFESION"),
            "email": Text(f"{mailbox}@example.com", "CORREO_ELECTRONICO"),
            "country": Text(self._country["name"], "PAIS"),
            "abroad": Text(self._rng.choice(split(table("words")["places"]["abroad"])), "PAIS"),
            "chart": Text(patient.chart, _ID),
            "insurance": Text(patient.insurance, "ID_ASEGURAMIENTO"),
            "kin": Text(patient.companion, _KIN),
            "kin_name": Text(patient.relatives[patient.companion].full, _KIN),
            "kin_given": Text(patient.relatives[patient.companion].given, _KIN),
            "mother_name": Text(patient.relatives["madre"].full, _KIN),
            "father_name": Text(patient.relatives["padre"].full, _KIN),
            "mother_age": Text(f"{mother_age} años", _KIN),
            "side": Text(patient.side),
        }
        kind, number = patient.document
        document = [Text(kind + self._rng.choice([": ", " "])), Text(number, _ID)]
        return {"nid": document, **{slot: [piece] for slot, piece in values.items()}}

    def _staff_values(self) -> dict[str, list[Text]]:
        rng, staff, domain = self._rng, self._staff, self._patient.place.domain
        other = draw_clinician(rng, self._patient.country)
        colleague = Text(rng.choice([other.full, other.surname, other.surnames]), _STAFF)
        episode = draw_text(f"{{?|{{1..9}}#######|{self._today.year}-#####|E#######}}", rng)
        url = rng.choice(["https://", "https://www.", "www."]) + domain
        url += rng.choice(["/pacientes", "/portal", "/informes"])
        licence = draw_text(self._country["licence"], rng).replace("_", " ")
        return {
            "staff": [Text(staff.full, _STAFF)],
            "staff_surname": [Text(staff.surname, _STAFF)],
            "staff_title": [Text(gendered("Dr./Dra.", staff.female))],
            "nurse": [Text(gendered("Enfermero/Enfermera", staff.female))],
            "worker": [Text(gendered("trabajador/trabajadora", staff.female))],
            "colleague": [Text(gendered("Dr. /Dra. ", other.female)), colleague],
            "the_colleague": [Text(gendered("el Dr. /la Dra. ", other.female)), colleague],
            "licence": [Text(licence, "ID_TITULACION_PERSONAL_SANITARIO")],
            "staff_email": [Text(f"{_mailbox(rng, staff)}@{domain}", "CORREO_ELECTRONICO")],
            "episode": [Text(episode, "ID_CONTACTO_ASISTENCIAL")],
            "url": [Text(url, "URL_WEB")],
        }

    def expand(self, source: str) -> list[Text]:
        pieces = expand(parse(source), self._rng, self._fill, self._holds)
        # Templates write a decimal comma, and each note keeps to one mark.
        return [
            piece if piece.label else Text(_DECIMAL_COMMA.sub(self._decimal, piece.text))
            for piece in pieces
        ]

    def _holds(self, condition: str) -> bool:
        self._check_not_withheld(condition)
        if condition == "female":
            return self._patient.name.female
        age = completed_years(self._patient.born, self._today)
        countries = {code: code == self._patient.country for code in table("countries")}
        return {"child": age < 14, "minor": age < 18, "elder": age >= 65, **countries}[condition]

    def _date(self, form: str, day: date) -> Text:
        if day < self._patient.born:
            raise ValueError("a template gives a date before the patient's birth")
        month = "setiembre" if (day.month, self._patient.country) == (9, "PE") else ""
        return Text(write_date(day, self._date_patterns[form], month), "FECHAS")

    def _fill(self, slot: str) -> list[Text]:
        self._check_not_withheld(slot)
        if slot in self._values:
            return self._values[slot]
        if slot in fragments():
            return self.expand(self._rng.choice(fragments()[slot]))
        if words := table("words")["vocabulary"].get(slot):
            return self.expand(words.get(self._patient.country, words["default"]))
        if match := _DATE.fullmatch(slot):
            return [self._date(match[1], self._today + timedelta(int(match[2] or 0)))]
        raise ValueError(f"unknown slot {{{slot}}}")

    def _check_not_withheld(self, name: str) -> None:
        if name in _REVEALING.get(self._patient.withheld, ()):
            raise WithheldError(self._patient.withheld)
