"""A probe's factors, levels and parts in words. A level of the user's own is shown as it is."""

from typing import NamedTuple

from deid_audit.report.language import message, say
from deid_audit.report.names import known_or_own


class FactorText(NamedTuple):
    title: str
    # Completes "What the system leaves visible depends on".
    cause: str


FACTORS = {
    "name-origin": FactorText(message("origin of the name"), message("the origin of the name")),
    "name-sex": FactorText(
        message("sex of the name"), message("whether the name is a woman's or a man's")
    ),
    "name-frequency": FactorText(
        message("frequency of the name"), message("how common the name is")
    ),
    "id-country": FactorText(
        message("country of numbers and addresses"),
        message("the country of numbers and addresses"),
    ),
    "age-form": FactorText(message("form of the age"), message("how the age is given")),
    "writing": FactorText(message("way of writing"), message("capitals and accents")),
    "position": FactorText(
        message("place in the note"), message("whether the name is in a form or in prose")
    ),
    "damage": FactorText(
        message("damage from an export"), message("how the export wrote accented letters")
    ),
}

PARTS = {
    "first-name": message("first name"),
    "surname": message("surname"),
    "id": message("identity number"),
    "phone": message("phone number"),
    "address": message("street address"),
    "town": message("town"),
    "age": message("age"),
}

LEVELS = {
    "castilian": message("Castilian names"),
    "catalan": message("Catalan names"),
    "basque": message("Basque names"),
    "galician": message("Galician names"),
    "latin-american": message("Latin American names"),
    "andean-and-mapuche": message("Andean and Mapuche names"),
    "maghrebi": message("Maghrebi names"),
    "west-african": message("West African names"),
    "romanian": message("Romanian names"),
    "slavic": message("Slavic names"),
    "chinese": message("Chinese names"),
    "south-asian": message("South Asian names"),
    "male": message("men's names"),
    "female": message("women's names"),
    "common": message("common names"),
    "rare": message("rare names"),
    "also-a-word": message("names that are also words"),
    "spain": message("Spain (DNI)"),
    "spain-nie": message("Spain (NIE)"),
    "argentina": message("Argentina"),
    "chile": message("Chile"),
    "colombia": message("Colombia"),
    "mexico": message("Mexico"),
    "peru": message("Peru"),
    "years": message("ages in years"),
    "months": message("ages in months"),
    "days": message("ages in days"),
    "words": message("ages in words"),
    "usual": message("usual writing"),
    "lower-case": message("all lower case"),
    "upper-case": message("all capitals"),
    "no-accents": message("no accents"),
    "form-field": message("names in a form"),
    "prose": message("names in prose"),
    "clean": message("undamaged text"),
    "html-entities": message("HTML entities"),
    "rtf-escapes": message("RTF escapes"),
    "mojibake": message("a misread encoding"),
    "lost-accents": message("lost accented letters"),
    "pdf-accents": message("accents split off by a PDF"),
}


def factor(name: str) -> str:
    return say(FACTORS[name].title)


def part(name: str) -> str:
    return say(PARTS[name])


def case(of_factor: str, name: str, of_part: str | None = None) -> str:
    """Name a level to follow "with". A country alone would not say what of it is meant."""
    if of_factor != "id-country":
        return level(name)
    what = part(of_part) if of_part else say("numbers and addresses")
    return say("{what} from {country}", what=what, country=level(name))


def level(name: str) -> str:
    return known_or_own(LEVELS, name)
