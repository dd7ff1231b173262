"""Draws the patients and their places, before any template or writing style is known."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from corpora.sample_source.identity import Document, draw_document, draw_insurance
from corpora.sample_source.names import Name, draw_name, draw_relative, origins
from corpora.sample_source.sources import days, draw_text, gendered, split, table

_AGES = {
    "3d-27d": 4,
    "1m-11m": 4,
    "1y-17y": 18,
    "18y-44y": 25,
    "45y-64y": 22,
    "65y-84y": 18,
    "85y-101y": 9,
}
_COUNTRIES = {"ES": 35, "MX": 15, "AR": 14, "CL": 12, "CO": 12, "PE": 12}
_WITHHELD = {"": 96, "sex": 2, "age": 2}


@dataclass(frozen=True)
class Place:
    """Where a patient lives and is treated. It is the same in all of their notes."""

    town: str
    province: str
    postcode: str
    street: str
    clinic_street: str
    mobile: str
    landline: str
    fax: str
    hospital: str
    centre: str
    school: str
    residence: str
    company: str
    lab: str
    domain: str


def _phone(rng: Random, pattern: str) -> str:
    # Patterns hold "_" where a space goes, so that each number draws its own separator.
    return draw_text(pattern, rng).replace("_", rng.choice([" ", " ", "-", ""]))


def draw_place(rng: Random, code: str) -> Place:
    country = table("countries")[code]
    shared = table("words")["places"]
    lists = {"street": split(country["streets"]), "invented": split(shared["invented"])}
    town, province, postcode, landline = rng.choice(country["towns"])

    def draw(pattern: str) -> str:
        return draw_text(pattern, rng, lists)

    return Place(
        town=town,
        province=province,
        postcode=draw(postcode),
        street=draw(country["address"] + country["flat"]),
        clinic_street=draw(country["address"]),
        mobile=_phone(rng, country["mobile"]),
        landline=_phone(rng, landline),
        fax=_phone(rng, landline),
        hospital=draw(country["hospital"]),
        centre=draw(country["centre"]),
        school=draw(shared["school"]),
        residence=draw(shared["residence"]),
        company=draw(shared["company"]),
        lab=draw(shared["lab"]),
        domain=draw(shared["domain"]),
    )


def completed_months(born: date, today: date) -> int:
    return (today.year - born.year) * 12 + today.month - born.month - (today.day < born.day)


def completed_years(born: date, today: date) -> int:
    return completed_months(born, today) // 12


def write_age(born: date, today: date, years_unit: str = " años") -> str:
    months = completed_months(born, today)
    if months == 0:
        return f"{(today - born).days} días"
    if months < 24:
        return "1 mes" if months == 1 else f"{months} meses"
    return f"{months // 12}{years_unit}"


@dataclass(frozen=True)
class Patient:
    name: Name
    name_origin: str
    country: str
    born: date
    first_seen: date
    withheld: str
    """The attribute that is missing from the record ("sex" or "age"), or ""."""
    place: Place
    document: Document
    insurance: str
    chart: str
    job: str
    side: str
    """The stem of "derecho" or "izquierdo", so that a follow-up treats the same limb."""
    companion: str
    relatives: Mapping[str, Name]
    mother_older_by: int

    @property
    def sex(self) -> str:
        return "female" if self.name.female else "male"


def _shuffled_shares(rng: Random, weights: Mapping[str, int], size: int) -> list[str]:
    """Values in exact proportion. Each factor is shuffled apart, which keeps them independent."""
    pool = [value for value, weight in weights.items() for _ in range(weight)]
    values = [pool[index * len(pool) // size] for index in range(size)]
    rng.shuffle(values)
    return values


def _companions(age: int, female: bool) -> list[str]:
    spouse = "esposo" if female else "esposa"
    if age < 18:
        return ["madre", "madre", "padre"]
    if age < 30:
        return ["madre", "padre", "hermana", "hermano"]
    if age < 65:
        return [spouse, spouse, "hermana", "hermano"]
    return ["hija", "hijo", spouse] if age < 80 else ["hija", "hijo"]


def _patient(rng: Random, sex: str, ages: str, country: str, origin: str, withheld: str) -> Patient:
    female = sex == "female"
    first_seen = date(2019, 1, 1) + timedelta(rng.randrange(6 * 365))
    born = first_seen - timedelta(rng.choice(days(ages)))
    age = completed_years(born, first_seen)
    name = draw_name(rng, rng.choice(origins()[origin]), female, age)
    companion = rng.choice(_companions(age, female))
    kinships = dict.fromkeys(["madre", "padre", companion])
    return Patient(
        name=name,
        name_origin=origin,
        country=country,
        born=born,
        first_seen=first_seen,
        withheld=withheld,
        place=draw_place(rng, country),
        document=draw_document(rng, country, name, born, age),
        insurance=draw_insurance(rng, country),
        chart=draw_text("{?|{1..9}#####|{1..9}######|{1..9}######|{10..99}-#####|0#######}", rng),
        job=gendered(rng.choice(split(table("words")["people"]["jobs"])), female),
        side=rng.choice(["derech", "izquierd"]),
        companion=companion,
        relatives={kinship: draw_relative(rng, name, age, kinship) for kinship in kinships},
        mother_older_by=rng.randint(20, 39),
    )


def draw_patients(rng: Random, count: int) -> list[Patient]:
    factors = [{"female": 1, "male": 1}, _AGES, _COUNTRIES, dict.fromkeys(origins(), 1), _WITHHELD]
    columns = [_shuffled_shares(rng, weights, count) for weights in factors]
    return [_patient(rng, *values) for values in zip(*columns, strict=True)]
