"""The one table of what a label means: its kind of identifier, and that kind's tier.

A subkind is finer than a kind: a `contact` may be a `phone` or an `email`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from deid_audit.core import InputError, Notice, check_choice, folded, shortlist
from deid_audit.identifiers.ages import read_age
from deid_audit.identifiers.countries import read_country
from deid_audit.identifiers.words import WORD, kinship_words

# The tier of each kind, the gravest first.
TIERS = {
    **dict.fromkeys(("patient_name", "relative_name", "id_number", "contact", "address"), "direct"),
    **dict.fromkeys(
        ("date", "age", "sex", "place", "facility", "occupation", "kinship", "trait"), "quasi"
    ),
    "staff": "staff",
}
# The kind of a label that nobody knows. In doubt, the gravest tier.
UNKNOWN_KIND = "unknown"
COUNTED_TIERS = TIERS | {UNKNOWN_KIND: "direct"}

_NAME = "name nombre per person persona"
_ID = "id idnum identifier identificador"
_CARDS = "nie nif es_nif es_nie pasaporte passport cuit curp rut"
_PLACE = "location loc lugar ubicacion localizacion"
_BODY = "organization organisation organizacion org institucion"

# By kind and subkind, the labels that may mark it, the closest first. MEDDOCAN's are in capitals.
_TABLE = {
    "patient_name": {
        "patient": f"NOMBRE_SUJETO_ASISTENCIA patient paciente patient_name nombre_paciente {_NAME}"
    },
    "relative_name": {
        "relative": f"FAMILIARES_SUJETO_ASISTENCIA nombre_familiar relative_name {_NAME} patient "
        "paciente"
    },
    "id_number": {
        "identity number": f"ID_SUJETO_ASISTENCIA dni ssn {_ID} id_number {_CARDS}",
        "record number": f"ID_SUJETO_ASISTENCIA medicalrecord nhc mrn {_ID}",
        "insurance number": f"ID_ASEGURAMIENTO NUMERO_BENEF_PLAN_SALUD healthplan nass nss {_ID} "
        "cip nuss tsi",
        "episode number": f"ID_CONTACTO_ASISTENCIAL episodio {_ID}",
        "number plate": f"IDENTIF_VEHICULOS_NRSERIE_PLACAS vehicle {_ID}",
        "device number": f"IDENTIF_DISPOSITIVOS_NRSERIE device {_ID}",
        "account number": f"account OTRO_NUMERO_IDENTIF {_ID}",
        "other number": "OTRO_NUMERO_IDENTIF IDENTIF_BIOMETRICOS bioid username license licence",
    },
    "contact": {
        "phone": "NUMERO_TELEFONO phone telefono phone_number contact contacto",
        "fax": "NUMERO_FAX fax phone telefono contact contacto",
        "email": "CORREO_ELECTRONICO email correo email_address contact contacto",
        "url": "URL_WEB url contact contacto",
        "ip address": "DIREC_PROT_INTERNET ipaddr ipaddress",
    },
    "address": {"street": f"CALLE street address direccion domicilio {_PLACE}"},
    "date": {"date": "FECHAS date fecha dates date_time"},
    "age": {"age": "EDAD_SUJETO_ASISTENCIA age edad"},
    "sex": {"sex": "SEXO_SUJETO_ASISTENCIA sex sexo gender genero"},
    "place": {
        "town": f"TERRITORIO city ciudad localidad gpe {_PLACE} place",
        "country": f"PAIS country gpe {_PLACE}",
        "other place": "state zip location_other",
    },
    "facility": {
        "hospital": f"HOSPITAL {_BODY} facility",
        "health centre": f"CENTRO_SALUD hospital {_BODY}",
        "institution": f"INSTITUCION institution {_BODY}",
        "ward": "department room",
    },
    "occupation": {"job": "PROFESION profession occupation ocupacion"},
    "kinship": {
        "kin": "FAMILIARES_SUJETO_ASISTENCIA family familiar familiares kinship parentesco"
    },
    "trait": {"trait": "OTROS_SUJETO_ASISTENCIA ID_SUJETO_ASISTENCIA trait"},
    "staff": {
        "staff": f"NOMBRE_PERSONAL_SANITARIO doctor medico staff hcw nombre_medico {_NAME}",
        "licence number": f"ID_TITULACION_PERSONAL_SANITARIO license licence colegiado {_ID}",
        "staff number": "ID_EMPLEO_PERSONAL_SANITARIO",
    },
}
_LABELS = {subkind: names.split() for row in _TABLE.values() for subkind, names in row.items()}
MEDDOCAN_LABELS = frozenset(name for names in _LABELS.values() for name in names if name.isupper())

# What notes say of a relative. With a capital, some are names.
_OF_A_RELATIVE = re.compile(
    r"""\b(?:(?:adoptad|adult|ancian|consanguine|difunt|direct|fallecid|lejan|pequen|san|segund
    |tercer|tatarabuel)[oa]s?|(?:cuidador|progenitor|tutor)(?:a|as|es)?|joven|jovenes|parientes?
    |[ad]e?scendientes?|antecedentes?|actual|anterior|ambas|linea|o|parte|semanas|tercer|uno|via)\b""",
    re.VERBOSE,
)
# In lower case, and with the word that it leads to, none of these is a name.
_NO_NAME = re.compile(
    r"\b(?:(?:a|al|en|para|por|sin|su)(?= \w)|[eé]st[aeo]s?|ell[oa]s?|niñ[oa]|de vida|raza \w+)\b"
)
_MARITAL_STATUS = re.compile(r"(?:casad|solter|viud|divorciad|separad)[oa]")


def kind_of(label: str, text: str) -> str | None:
    """The kind of a span; None if its label is unknown.

    Where a label holds several kinds, it is the gravest, unless the text shows a milder one.
    """
    if label in TIERS:
        return label
    subkinds = subkinds_of(label)
    if "kin" in subkinds:
        return "kinship" if _names_nobody(text) else "relative_name"
    if "trait" in subkinds and _is_description(text):
        return "trait"
    if "country" in subkinds and read_country(text):
        return "place"
    return _gravest(subkinds)


class Kinds:
    """The kinds of a corpus's labels: as `--kind LABEL=KIND` states them, or else by their name."""

    def __init__(self, stated: Mapping[str, str] | None = None) -> None:
        self.stated = {label: folded(str(kind)) for label, kind in (stated or {}).items()}
        for kind in self.stated.values():
            check_choice("--kind", kind, list(TIERS))
        self._by_key = {label_key(label): kind for label, kind in self.stated.items()}

    def of(self, label: str, text: str) -> str:
        """The kind of a span, which is a key of `COUNTED_TIERS`."""
        stated = self._by_key and self._by_key.get(label_key(label))
        return stated or kind_of(label, text) or UNKNOWN_KIND

    def check(self, labels: Iterable[str], source: str) -> None:
        """Refuse a stated label that the corpus lacks, since it is a slip."""
        present = set(map(label_key, labels))
        if absent := [label for label in self.stated if label_key(label) not in present]:
            raise InputError(f"--kind: no gold span of {source} has the label {absent[0]}")

    def warnings(self, labels: Iterable[str]) -> Iterator[Notice]:
        if unknown := [label for label in labels if self.of(label, "") == UNKNOWN_KIND]:
            yield Notice("unknown_labels", labels=shortlist(unknown))


@lru_cache(maxsize=1024)
def subkinds_of(label: str) -> frozenset[str]:
    """All that a label may mark, whatever its case, accents and separators."""
    return frozenset(subkind for subkind in _LABELS if closest_label(subkind, [label]))


def closest_label(subkind: str, labels: Iterable[str]) -> str | None:
    """The one of a corpus's labels that fits a subkind best, if any does."""
    by_key = {label_key(label): label for label in sorted(labels)}
    return next((by_key[key] for key in map(label_key, _LABELS[subkind]) if key in by_key), None)


def is_catch_all(label: str) -> bool:
    """Whether a label marks every kind of identifier, as `PHI` does."""
    return label_key(label) in ("unlabelled", "phi", "pii", "sensitive", "sensible")


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """What the spellings of one label share."""
    return re.sub(r"[\W_]", "", folded(label))


@lru_cache(maxsize=1024)
def _gravest(subkinds: frozenset[str]) -> str | None:
    return next((kind for kind in TIERS if not subkinds.isdisjoint(_TABLE[kind])), None)


def _names_nobody(text: str) -> bool:
    """Only kinship words. In `madre Do` the capital makes a name, and a long number is a phone."""
    has_capital = not text.isupper() and any(map(str.isupper, text[1:]))
    first, *others = WORD.findall(folded(_NO_NAME.sub("", text))) or [""]
    words = [word for word in others if not _OF_A_RELATIVE.fullmatch(word)]
    if first and not (others and _OF_A_RELATIVE.fullmatch(first)):
        words.append(first)
    return kinship_words().issuperset(words) and not has_capital and not re.search(r"\d{3}", text)


def _is_description(text: str) -> bool:
    """Such as `raza blanca`. Any other word with a capital may be a name or a code."""
    if any(map(str.isdigit, text)):
        return False
    is_known = _MARITAL_STATUS.fullmatch(folded(text)) or _names_nobody(text) or read_age(text)
    return text.islower() or bool(is_known)
