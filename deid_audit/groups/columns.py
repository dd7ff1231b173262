"""What the name of a column says that it holds."""

import re
from functools import lru_cache

from deid_audit.core import folded

SEX, AGE, COUNTRY = "sex", "age", "country"

KINDS = {"sex": SEX, "sexo": SEX, "age": AGE, "edad": AGE, "country": COUNTRY, "pais": COUNTRY}

# These match a name's words run together, so that `EdadAños` and `Edad (años)` are alike.
_JOINING = re.compile(r"\b(?:de|del|la|el|al|en|a|of|at|in)\b|[\W_]")
_ANY = "paciente|pacient|patient|pac|codigo|cod|code|descripcion|desc|nombre|name"
_OTHER_NAMES = {
    kind: re.compile(f"(?:{_ANY}|{more})*(?:{names})(?:{_ANY}|{more})*")
    for kind, names, more in (
        (SEX, "sexo|sexe|sexua|sex|genero|genere|xenero|gender", "biologico|administrativo|birth"),
        (
            AGE,
            "edad|edat|idade|adina|age",
            "anos|anios|anyos|anys|years|yrs|cumplidos|actual|ingreso|alta|admission|discharge",
        ),
        (
            COUNTRY,
            "pais|country|nacionalidad|nacionalitat|nationality",
            "nacimiento|naixement|nac|origen|procedencia|residencia|birth|origin|residence|iso[23]?",
        ),
    )
}
_BIRTH_DATE = re.compile(
    r"(?:fecha|fec|fch|data|date|dt|f)(?:na[cis]|birth)|birth(?:date|day|dt)"
    r"|^(?:dob|fn|nac|nacimiento|naixement|nacid[oa]|born)$"
)
_OTHER_DATE = re.compile(
    r"(?:fecha|data|date|f)?"
    r"(?:ingreso|alta|informe|nota|consulta|visita|extraccion|lote|admission|discharge|note|visit"
    r"|intervencion|cirugia|atencion|asistencia|urgencias|episodio|surgery|encounter"
    # SQL and spreadsheets write a period as its first day.
    r"|semana|mes|trimestre|periodo|week|month|quarter|period)"
    r"(?:date)?"
)
_IDENTIFIER = re.compile(
    r"(?:n|no|num|numero|primer|segundo|first|last|full|patient|1er|[12]o?)?"
    r"(?:(?:nombre|nom|name|apellidos?|cognoms?|surname)[yi]?)+(?:completo|paciente|[12]o?)*"
    r"|(?:n|no|num|numero)?"
    r"(?:dni|nif|nie|pasaporte|nhc|cipa?|nuhsa|nuss|nass|historiaclinica|telefono|movil|phone"
    r"|email|correoelectronico)+(?:paciente|[12])*"
)
_AGE_UNIT = re.compile(r"(?:unidad(?:es)?|unidadmedida|tipo)edad|edadunidad(?:es)?|ageunits?")


@lru_cache(maxsize=1024)
def column_kind(name: str) -> str | None:
    """`sex`, `age` or `country` for `Género`, `edad_años` or `País de nacimiento`."""
    words = _run_together(name)
    return next((kind for kind, names in _OTHER_NAMES.items() if names.fullmatch(words)), None)


def matching_names(name: str, names: list[str]) -> list[str]:
    """The names that mean `name`, the closest first: `Sexo` serves for `sex`.

    Failing those, a name such as `genero` serves, if it is the only one of its kind.
    """
    wanted = KINDS.get(folded(name), folded(name))
    alike = [each for each in names if KINDS.get(folded(each), folded(each)) == wanted]
    if not alike and len(of_kind := [each for each in names if column_kind(each) == wanted]) == 1:
        return of_kind
    return sorted(alike, key=lambda each: (each != name, folded(each) != folded(name)))


def names_birth_date(name: str) -> bool:
    return bool(_BIRTH_DATE.search(_run_together(name)))


def names_identifier(name: str) -> bool:
    """Whether it names a person's name, number or contact: `1er apellido`, `Nº DNI`."""
    return bool(_IDENTIFIER.fullmatch(_run_together(name)))


def names_date_of_care(name: str) -> bool:
    return bool(_OTHER_DATE.fullmatch(_run_together(name)))


def names_age_unit(name: str) -> bool:
    return bool(_AGE_UNIT.fullmatch(_run_together(name)))


def _run_together(name: str) -> str:
    return _JOINING.sub("", folded(name).replace("_", " "))
