"""Which of a corpus's own labels each kind of made-up identifier should carry."""

import re
from collections.abc import Collection

from deid_audit.core import InputError, Notice, folded, listing, warn

_NAME = "name nombre per person persona"
_ID = "id idnum identifier identificador"
_PLACE = "location loc lugar ubicacion localizacion"
_BODY = "organization organisation organizacion org institucion"

# For each kind: MEDDOCAN's label, then what other schemes call it, the closest first.
_LABELS = {
    "patient": f"NOMBRE_SUJETO_ASISTENCIA patient paciente patient_name nombre_paciente {_NAME}",
    "staff": f"NOMBRE_PERSONAL_SANITARIO doctor medico staff hcw nombre_medico {_NAME}",
    "relative": f"FAMILIARES_SUJETO_ASISTENCIA nombre_familiar {_NAME} patient paciente",
    "kin": "FAMILIARES_SUJETO_ASISTENCIA family familiar familiares kinship parentesco",
    "age": "EDAD_SUJETO_ASISTENCIA age edad",
    "sex": "SEXO_SUJETO_ASISTENCIA sex sexo gender genero",
    "job": "PROFESION profession occupation ocupacion",
    "date": "FECHAS date fecha dates date_time",
    "street": f"CALLE street address direccion domicilio {_PLACE}",
    "town": f"TERRITORIO city ciudad localidad gpe {_PLACE}",
    "country": f"PAIS country gpe {_PLACE}",
    "hospital": f"HOSPITAL {_BODY}",
    "health centre": f"CENTRO_SALUD hospital {_BODY}",
    "institution": f"INSTITUCION institution {_BODY}",
    "identity number": f"ID_SUJETO_ASISTENCIA dni ssn {_ID}",
    "record number": f"ID_SUJETO_ASISTENCIA medicalrecord nhc mrn {_ID}",
    "insurance number": f"ID_ASEGURAMIENTO healthplan nass nss {_ID}",
    "episode number": f"ID_CONTACTO_ASISTENCIAL episodio {_ID}",
    "licence number": f"ID_TITULACION_PERSONAL_SANITARIO license licence colegiado {_ID}",
    "phone": "NUMERO_TELEFONO phone telefono phone_number contact contacto",
    "fax": "NUMERO_FAX fax phone telefono contact contacto",
    "email": "CORREO_ELECTRONICO email correo email_address contact contacto",
    "url": "URL_WEB url contact contacto",
}
# Corpora differ on these, and a single label does not tell whether they are marked.
_DEBATABLE = ("kin", "age", "sex", "job", "country", "institution")
_CATCH_ALLS = ("unlabelled", "phi", "pii", "sensitive", "sensible")


def label_map(labels: Collection[str]) -> dict[str, str]:
    """A kind that is missing from the result must not be written: unmarked, it teaches a leak."""
    by_spelling = {_spelling(label): label for label in sorted(labels)}
    if len(labels) == 1 and next(iter(by_spelling)) in _CATCH_ALLS:
        return {kind: next(iter(labels)) for kind in _LABELS if kind not in _DEBATABLE}
    meddocan = {kind: names.split()[0] for kind, names in _LABELS.items()}
    if meddocan["patient"] in labels:
        return meddocan | ({"relative": "NOMBRE_FAMILIAR"} if "NOMBRE_FAMILIAR" in labels else {})

    found = {}
    for kind, names in _LABELS.items():
        if known := [name for name in map(_spelling, names.split()) if name in by_spelling]:
            found[kind] = by_spelling[known[0]]
    if "patient" not in found:
        raise InputError(
            "augmentation cannot tell which label marks a patient's name (the corpus has "
            f"{listing(sorted(labels)) or 'no spans'}); call it NAME, PATIENT or "
            f"{meddocan['patient']}, or train without augmentation"
        )
    if missing := [kind for kind in _LABELS if kind not in found]:
        warn([Notice("kinds_without_label", kinds=missing)])
    return found


def kinds_of(label: str) -> list[str]:
    """The kinds of identifier that a label may stand for; none if it is unknown."""
    spelling = _spelling(label)
    return [kind for kind, names in _LABELS.items() if spelling in map(_spelling, names.split())]


def _spelling(label: str) -> str:
    return re.sub(r"[\W_]", "", folded(label))
