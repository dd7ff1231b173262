"""What each gold span of a note holds, whatever the corpus calls its labels."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache

from deid_audit.core import Note, Span, folded
from deid_audit.groups import read_age, read_country, read_sex
from deid_audit.probing import cue, first_names, is_of_a_relative, words_of
from deid_audit.training import kinds_of


class Kind(Enum):
    PATIENT = auto()
    # Staff, or anyone where one label serves for all names.
    PERSON = auto()
    RELATIVE = auto()
    AGE = auto()
    SEX = auto()
    DATE = auto()
    BIRTH_DATE = auto()
    JOB = auto()
    NUMBER = auto()
    EMAIL = auto()
    URL = auto()
    STREET = auto()
    TOWN = auto()
    COUNTRY = auto()
    ORGANISATION = auto()
    OTHER = auto()


# From augmentation's kinds. A label that fits several takes the first.
_BY_LABEL = {
    "staff": Kind.PERSON,
    "patient": Kind.PATIENT,
    "relative": Kind.RELATIVE,
    "kin": Kind.RELATIVE,
    "age": Kind.AGE,
    "sex": Kind.SEX,
    "date": Kind.DATE,
    "job": Kind.JOB,
    "town": Kind.TOWN,
    "street": Kind.STREET,
    "country": Kind.COUNTRY,
    **dict.fromkeys(("hospital", "health centre", "institution"), Kind.ORGANISATION),
}
_BIRTH = re.compile(r"\b(?:nacimiento|nacid[oa]|nacio|nac|fdn|fn)\b[^.\d]*\.?:?$")
_URL = re.compile(r"(?i)https?://|www\.")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{2,4}|(?:\d\d? de )?[a-z]+ del? \d{4}")


@dataclass(frozen=True)
class Mention:
    span: Span
    kind: Kind
    text: str = field(repr=False)


def mentions_of(note: Note) -> list[Mention]:
    return [_mention(note, span) for span in note.spans]


def _mention(note: Note, span: Span) -> Mention:
    text = note.text[span.start : span.end]
    kind = _kind(span.label, text)
    # A label for ages may mark anyone's.
    if kind is Kind.AGE and is_of_a_relative(note.text, span.start):
        kind = Kind.RELATIVE
    elif kind is Kind.DATE and _BIRTH.search(cue(note.text, span.start)):
        kind = Kind.BIRTH_DATE
    return Mention(span, kind, text)


def _kind(label: str, text: str) -> Kind:
    kind = _labelled(label)
    if kind is None:
        return _by_shape(text)
    if kind is Kind.TOWN and any(map(str.isdigit, text)):
        return Kind.NUMBER if _is_number(text) else Kind.STREET
    # Granada is a town far more often than a country.
    if kind is Kind.TOWN and _may_be_a_country(label) and read_country(text):
        return Kind.COUNTRY
    return kind


@cache
def _labelled(label: str) -> Kind | None:
    possible = kinds_of(label)
    return next((kind for name, kind in _BY_LABEL.items() if name in possible), None)


@cache
def _may_be_a_country(label: str) -> bool:
    return "country" in kinds_of(label)


def _by_shape(text: str) -> Kind:
    """Also for labels of numbers and contacts, under which corpora mark words too."""
    if "@" in text:
        return Kind.EMAIL
    if _URL.match(text):
        return Kind.URL
    if _DATE.fullmatch(folded(text)):
        return Kind.DATE
    if text.isdigit() or _is_number(text):
        return Kind.NUMBER
    if any(map(str.isalpha, text)) and (age := read_age(text)) and age.least == age.most:
        return Kind.AGE
    if read_sex(text):
        return Kind.SEX
    if read_country(text):
        return Kind.COUNTRY
    is_name = text[0].isupper() and not first_names().isdisjoint(words_of(text)[:1])
    return Kind.PERSON if is_name else Kind.OTHER


def _is_number(text: str) -> bool:
    """Such as `X1234567L` or `986 413 144 ext 15`, but not a street with its number."""
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    return digits >= 4 and (digits > letters or " " not in text)
