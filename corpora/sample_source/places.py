"""Towns, addresses, telephones and invented institutions of one country."""

from dataclasses import dataclass
from random import Random

from .lexicon import draw_text, split, table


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
