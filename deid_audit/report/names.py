"""Attributes, groups and labels as a reader knows them. A user's own stay as they are."""

import csv
import re
from collections.abc import Mapping
from typing import Protocol

from deid_audit.core import ALL, UNKNOWN
from deid_audit.groups import AGE, SEX, column_kind
from deid_audit.identifiers import TIERS
from deid_audit.report.language import message, say

_ATTRIBUTES = {"sex": message("sex"), "age": message("age"), "country": message("country")}
_SEXES = {"female": message("female"), "male": message("male")}
_PATIENTS_OF_SEX = {"female": message("female patients"), "male": message("male patients")}
_POOLED = " (small groups)"
_AGE_BAND = re.compile(r"(\d+)(?:-(\d+)|\+)")

MEDDOCAN_LABELS = {
    "CALLE": message("street address"),
    "CENTRO_SALUD": message("health centre"),
    "CORREO_ELECTRONICO": message("e-mail address"),
    "DIREC_PROT_INTERNET": message("IP address"),
    "EDAD_SUJETO_ASISTENCIA": message("patient's age"),
    "FAMILIARES_SUJETO_ASISTENCIA": message("relatives"),
    "FECHAS": message("dates"),
    "HOSPITAL": message("hospital"),
    "ID_ASEGURAMIENTO": message("insurance number"),
    "ID_CONTACTO_ASISTENCIAL": message("episode number"),
    "ID_EMPLEO_PERSONAL_SANITARIO": message("staff number"),
    "ID_SUJETO_ASISTENCIA": message("patient's number"),
    "ID_TITULACION_PERSONAL_SANITARIO": message("licence number"),
    "IDENTIF_BIOMETRICOS": message("biometric data"),
    "IDENTIF_DISPOSITIVOS_NRSERIE": message("device number"),
    "IDENTIF_VEHICULOS_NRSERIE_PLACAS": message("vehicle number"),
    "INSTITUCION": message("institution"),
    "NOMBRE_PERSONAL_SANITARIO": message("staff name"),
    "NOMBRE_SUJETO_ASISTENCIA": message("patient's name"),
    "NUMERO_BENEF_PLAN_SALUD": message("health plan number"),
    "NUMERO_FAX": message("fax number"),
    "NUMERO_TELEFONO": message("phone number"),
    "OTRO_NUMERO_IDENTIF": message("other number"),
    "OTROS_SUJETO_ASISTENCIA": message("other patient data"),
    "PAIS": message("country"),
    "PROFESION": message("occupation"),
    "SEXO_SUJETO_ASISTENCIA": message("patient's sex"),
    "TERRITORIO": message("town or region"),
    "URL_WEB": message("web address"),
}

# The tiers and kinds of identifier, and the other things that `exposure` counts.
KINDS = {
    "direct": message("a direct identifier"),
    "patient_name": message("own name"),
    "relative_name": message("a relative's name"),
    "id_number": message("identity or record number"),
    "contact": message("contact details"),
    "address": message("street address"),
    "unknown": message("identifier of unknown kind"),
    "quasi": message("a quasi-identifier"),
    "two_or_more": message("two or more kinds of quasi-identifier"),
    "date": message("dates"),
    "age": message("age"),
    "sex": message("sex"),
    "place": message("place"),
    "facility": message("hospital or institution"),
    "occupation": message("occupation"),
    "kinship": message("kinship"),
    "trait": message("personal traits"),
    "staff": message("staff's details"),
}


class OfGroup(Protocol):
    """A row of any table that is about one group."""

    @property
    def attribute(self) -> str: ...
    @property
    def group(self) -> str: ...


def known_or_own(known: Mapping[str, str], name: str) -> str:
    return say(known[name]) if name in known else name


def label(name: str) -> str:
    """Known identifiers and the tasks of `sample` are labelled by kind."""
    return kind(name) if name in TIERS else known_or_own(MEDDOCAN_LABELS, name)


def kind(name: str) -> str:
    return known_or_own(KINDS, name)


def attribute(name: str) -> str:
    return " × ".join(known_or_own(_ATTRIBUTES, part) for part in name.split(","))


def group(of_attribute: str, name: str) -> str:
    """Short, to stand under its attribute's name."""
    if of_attribute == ALL:
        return say("All patients")
    if name == UNKNOWN:
        return say("unknown")
    return ", ".join(known_or_own(_SEXES, part) for part in _parts(of_attribute, name).values())


def equation(of_attribute: str, name: str) -> str:
    return f"{attribute(of_attribute)} = {group(of_attribute, name)}"


def stratum(name: str) -> str:
    """Word a stratum that `sample` named like `age=65+; merged`."""

    def part(text: str) -> str:
        of_attribute, sign, value = text.partition("=")
        if sign:
            return equation(of_attribute, value)
        if text.endswith(_POOLED):
            return say("{attribute} (small groups)", attribute=attribute(text[: -len(_POOLED)]))
        return say("several strata merged") if text == "merged" else text

    return "; ".join(map(part, name.split("; ")))


def patients(of_attribute: str, name: str) -> str:
    """For a sentence: "female patients aged 18 to 44", or "patients with ward = 3"."""
    parts = {of_attribute: name} if name == UNKNOWN else _parts(of_attribute, name)
    who = say("patients")
    sex, age = (
        next((each for each in parts if column_kind(each) == one), "") for one in (SEX, AGE)
    )
    if parts.get(sex) in _PATIENTS_OF_SEX:
        who = say(_PATIENTS_OF_SEX[parts.pop(sex)])
    if band := _AGE_BAND.fullmatch(parts.get(age, "")):
        del parts[age]
        if band[2]:
            who = say("{who} aged {first} to {last}", who=who, first=band[1], last=band[2])
        else:
            who = say("{who} aged {first} or more", who=who, first=band[1])
    if parts:
        who = say(
            "{who} with {what}", who=who, what=", ".join(map(equation, parts, parts.values()))
        )
    return who


def _parts(of_attribute: str, name: str) -> dict[str, str]:
    """The group of each attribute in an intersection, whose name is written like a line of CSV."""
    attributes = of_attribute.split(",")
    if len(attributes) > 1:
        try:
            return dict(zip(attributes, next(csv.reader([name])), strict=True))
        except (csv.Error, ValueError):
            pass
    return {of_attribute: name}
