"""Which of a corpus's own labels each kind of made-up identifier should carry."""

import re

from deid_audit.core import folded

_NAME = "name nombre per person persona"
_ID = "id idnum identifier identificador"
_PLACE = "location loc lugar ubicacion localizacion"
_BODY = "organization organisation organizacion org institucion"

# For each kind: MEDDOCAN's label, then what other schemes call it, the closest first.
LABELS = {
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


def kinds_of(label: str) -> list[str]:
    """The kinds of identifier that a label may stand for; none if it is unknown."""
    spelling = label_key(label)
    return [kind for kind, names in LABELS.items() if spelling in map(label_key, names.split())]


def label_key(label: str) -> str:
    return re.sub(r"[\W_]", "", folded(label))


_MEDDOCAN = """
    CALLE CENTRO_SALUD CORREO_ELECTRONICO DIREC_PROT_INTERNET EDAD_SUJETO_ASISTENCIA
    FAMILIARES_SUJETO_ASISTENCIA FECHAS HOSPITAL ID_ASEGURAMIENTO ID_CONTACTO_ASISTENCIAL
    ID_EMPLEO_PERSONAL_SANITARIO ID_SUJETO_ASISTENCIA ID_TITULACION_PERSONAL_SANITARIO
    IDENTIF_BIOMETRICOS IDENTIF_DISPOSITIVOS_NRSERIE IDENTIF_VEHICULOS_NRSERIE_PLACAS INSTITUCION
    NOMBRE_PERSONAL_SANITARIO NOMBRE_SUJETO_ASISTENCIA NUMERO_BENEF_PLAN_SALUD NUMERO_FAX
    NUMERO_TELEFONO OTRO_NUMERO_IDENTIF OTROS_SUJETO_ASISTENCIA PAIS PROFESION
    SEXO_SUJETO_ASISTENCIA TERRITORIO URL_WEB
"""
MEDDOCAN_LABELS = frozenset(_MEDDOCAN.split())
