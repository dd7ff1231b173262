"""The warehouse's patients, with names as frequent as the INE finds them."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import accumulate
from random import Random
from typing import NamedTuple

from benchmarks.real_counts import data_folder
from deid_audit.core import folded
from deid_audit.identifiers import PARTICLES, KnownIdentifier, shipped_lists
from deid_audit.surrogates import write_dni, write_nie


class Tradition(NamedTuple):
    share: int
    # Nationalities in the INE's tables, one of our own lists, and a pattern for the INE's surnames.
    codes: str
    origin: str | None
    surname_pattern: str
    surname_count: int = 1


NATIONALITIES = {
    "España": Tradition(40, "", None, ".", 2),
    "Colombia": Tradition(10, "CO EC VE PE BO", "latin-american", ".", 2),
    "Marruecos": Tradition(10, "MA DZ", "maghrebi", "^(EL|BEN|AIT) |^BOU.*I$|OUI$"),
    "Rumanía": Tradition(10, "RO", "romanian", "(ESCU|EANU|ARU)$"),
    "China": Tradition(8, "CN", "chinese", "^(ZH|X|Q)[AEIOU]{1,3}(NG?)?$"),
    "Senegal": Tradition(6, "SN ML GM NG", "west-african", "^(ND|MB|DIA[LKRWBG])"),
    "Ucrania": Tradition(6, "UA BG", "slavic", "(ENKO|CHUK|OV|SKI)$"),
    "Pakistán": Tradition(5, "PK IN", "south-asian", "(ULLAH|DDIN|KHT.R|^SINGH|^KAUR|^BIBI)$"),
    "Reino Unido": Tradition(5, "GB", None, "(SON|LEY|FORD|WOOD)$|^MC|^O "),
}
COLUMN_KINDS = {
    **{"nombre": "patient_name", "NHC": "id_number", "DNI": "id_number"},
    **{"teléfono": "contact", "correo": "contact", "domicilio": "address"},
}
_STREET_TYPES = ("Calle", "Calle", "Calle", "Avenida", "Plaza", "Paseo", "Camino", "Carretera")
_NO_ACCENT = str.maketrans("łøŁØ'", "loLO ")


@dataclass(frozen=True)
class Patient:
    """Names are as a careful writer spells them; `register` has them as the hospital does."""

    nationality: str
    female: bool
    given: str
    surnames: tuple[str, ...]
    born: date
    record: str
    document: str
    phone: str
    email: str
    street: tuple[str, str, int, str]
    register: dict[str, str]


class _Pool(NamedTuple):
    names: list[str]
    cumulative: list[float]

    def draw(self, rng: Random) -> str:
        return rng.choices(self.names, cum_weights=self.cumulative)[0]


def draw_patients(count: int, rng: Random) -> Iterator[Patient]:
    shares = [tradition.share for tradition in NATIONALITIES.values()]
    records: set[int] = set()
    while len(records) < count:
        # A fifth are short enough to be a lab value.
        record = rng.randrange(100, 30_000) if rng.random() < 0.2 else rng.randrange(10**5, 10**7)
        if record not in records:
            records.add(record)
            yield _patient(rng.choices(list(NATIONALITIES), shares)[0], record, rng)


def known_of(patient: Patient, columns: Iterable[str] = COLUMN_KINDS) -> list[KnownIdentifier]:
    """The birth date and some columns of the register."""
    known = [KnownIdentifier(COLUMN_KINDS[name], patient.register[name]) for name in columns]
    return [*known, KnownIdentifier("date", patient.born.isoformat())]


def draw_given(nationality: str, female: bool, rng: Random) -> str:
    return _given_names(nationality, female).draw(rng)


def draw_surname(nationality: str, female: bool, rng: Random) -> str:
    return _surnames(nationality).draw(rng).split("/")[-female]


def unaccented(text: str) -> str:
    return "".join(
        c if c.isascii() or c in "ñÑºª" else (folded(c).upper() if c.isupper() else folded(c)) or c
        for c in text
    )


def _patient(nationality: str, record: int, rng: Random) -> Patient:
    female = rng.random() < 0.5
    given = draw_given(nationality, female, rng)
    count = NATIONALITIES[nationality].surname_count
    surnames = tuple(draw_surname(nationality, female, rng) for _ in range(count))
    born = date(1930, 1, 1) + timedelta(rng.randrange(90 * 365))
    if nationality == "España":
        document = write_dni(f"{rng.randrange(10**6, 8 * 10**7):08}")
    else:
        document = write_nie(rng.choice("XYZ"), f"{rng.randrange(10**7):07}")
    phone = str(rng.randrange(6 * 10**8, 75 * 10**7))
    mailbox = re.sub(r"[^a-z.]", "", folded(f"{given}.{surnames[0]}"))
    email = f"{mailbox}{rng.randrange(99)}@{rng.choice(('example.com', 'correo.example'))}"
    floor = rng.choice(("", f"{rng.randint(1, 9)}º {rng.choice('ABCD')}"))
    street = (rng.choice(_STREET_TYPES), rng.choice(_streets()), rng.randint(1, 120), floor)

    family = " ".join(surnames)
    name = rng.choice((f"{given} {family}", f"{family}, {given}"))
    address = "{} {} {} {}".format(*street).strip()
    if rng.random() < 0.7:
        name, address = (unaccented(v.translate(_NO_ACCENT)).upper() for v in (name, address))
    register = {
        "NHC": rng.choice((f"{record:08}", str(record))),
        "nombre": name,
        "fecha de nacimiento": f"{born:%d/%m/%Y}",
        "nacionalidad": nationality,
        "DNI": rng.choice((document, document, document.lstrip("0")[:-1])),
        "teléfono": rng.choice((phone, phone, f"+34 {phone}")),
        "correo": rng.choice((email, email.upper())),
        "domicilio": address,
    }
    facts = (born, str(record), document, phone, email, street, register)
    return Patient(nationality, female, given, surnames, *facts)


@cache
def _given_names(nationality: str, female: bool) -> _Pool:
    tradition, sex = NATIONALITIES[nationality], "female" if female else "male"
    if not tradition.codes:
        return _mixed(_counted(f"first_names_{sex}"))
    rows = _rows("names/first_names_by_nationality")
    ranked = [row for row in rows if row[0] in tradition.codes.split() and row[1] == sex[0]]
    ours = getattr(shipped_lists()[tradition.origin], sex) if tradition.origin else ()
    return _mixed([(row[3], 1 / (4 + int(row[2]))) for row in ranked], [(n, 1) for n in ours])


@cache
def _surnames(nationality: str) -> _Pool:
    tradition = NATIONALITIES[nationality]
    rows = _rows("names/surnames_by_nationality")
    ours = shipped_lists()[tradition.origin].surnames if tradition.origin else ()
    return _mixed(
        [row for row in _counted("surnames_ge100") if re.search(tradition.surname_pattern, row[0])],
        [(row[2], 1) for row in rows if row[0][:2] in tradition.codes.split()],
        [(name, 1) for name in ours],
    )


def _mixed(*sources: list[tuple[str, float]]) -> _Pool:
    """Give each source the same weight in all."""
    weighted: list[tuple[str, float]] = []
    for source in sources:
        total = sum(weight for _, weight in source)
        weighted += ((_spelled(name), weight / total) for name, weight in source)
    return _Pool([name for name, _ in weighted], list(accumulate(w for _, w in weighted)))


def _spelled(name: str) -> str:
    """The INE writes capitals without accents. Restore the accents that our own lists know."""
    if not name.isupper() and not name.isascii():
        return name
    words = name.title().split()
    return " ".join(
        word.lower()
        if word.lower() in PARTICLES - {"el"} and word != words[-1]
        else _accented(word)
        for word in words
    )


@cache
def _accents() -> dict[str, str]:
    lists = shipped_lists()
    names = (n for level in ("castilian", "common", "also-a-word") for n in lists[level].spellings)
    return {unaccented(word): word for name in names for word in name.split()}


def _accented(word: str) -> str:
    return _accents().get(word, word)


def _counted(table: str) -> list[tuple[str, float]]:
    rows = _rows(f"names/{table}")
    return [(row[1], int(row[2])) for row in rows if row[0].isdigit() and row[2].isdigit()]


@cache
def _streets() -> list[str]:
    addresses = (row[5] for row in _rows("places/health_centres"))
    found = (re.match(r"(?:C/|CALLE|AVDA\.) ([^\W\d]{2,}(?: [^\W\d]{2,})*),", a) for a in addresses)
    return sorted({_spelled(match[1].upper()) for match in found if match})


@cache
def _rows(table: str) -> list[list[str]]:
    with (data_folder() / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.reader(file) if row]
