"""What each gold span of a note holds, whatever the corpus calls its labels."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from deid_audit.core import Note, Span, folded
from deid_audit.identifiers.ages import read_age
from deid_audit.identifiers.countries import read_country
from deid_audit.identifiers.gender import is_of_a_relative
from deid_audit.identifiers.labels import subkinds_of
from deid_audit.identifiers.name_lists import first_names
from deid_audit.identifiers.sex import read_sex
from deid_audit.identifiers.words import cue, words_of


class MentionKind(Enum):
    """What a made-up value must be like to stand for a span. Not the `kind` of the tiers."""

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


# A label that fits several takes the first. Any other label's spans are read by their shape.
_BY_SUBKIND = {
    "staff": MentionKind.PERSON,
    "patient": MentionKind.PATIENT,
    "relative": MentionKind.RELATIVE,
    "kin": MentionKind.RELATIVE,
    "age": MentionKind.AGE,
    "sex": MentionKind.SEX,
    "date": MentionKind.DATE,
    "job": MentionKind.JOB,
    "town": MentionKind.TOWN,
    "street": MentionKind.STREET,
    "country": MentionKind.COUNTRY,
    **dict.fromkeys(("hospital", "health centre", "institution"), MentionKind.ORGANISATION),
}
_BIRTH = re.compile(r"\b(?:nacimiento|nacid[oa]|nacio|nac|fdn|fn)\b[^.\d]*\.?:?$")
_URL = re.compile(r"(?i)https?://|www\.")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{2,4}|(?:\d\d? de )?[a-z]+ del? \d{4}")


@dataclass(frozen=True)
class Mention:
    span: Span
    kind: MentionKind
    text: str = field(repr=False)


def mentions_of(note: Note) -> list[Mention]:
    return [_mention(note, span) for span in note.spans]


def _mention(note: Note, span: Span) -> Mention:
    text = note.text[span.start : span.end]
    kind = _kind(span.label, text)
    # A label for ages may mark anyone's.
    if kind is MentionKind.AGE and is_of_a_relative(note.text, span.start):
        kind = MentionKind.RELATIVE
    elif kind is MentionKind.DATE and _BIRTH.search(cue(note.text, span.start)):
        kind = MentionKind.BIRTH_DATE
    return Mention(span, kind, text)


def _kind(label: str, text: str) -> MentionKind:
    subkinds = subkinds_of(label)
    kind = next((kind for subkind, kind in _BY_SUBKIND.items() if subkind in subkinds), None)
    if kind is None:
        return _by_shape(text)
    if kind is MentionKind.TOWN and any(map(str.isdigit, text)):
        return MentionKind.NUMBER if _is_number(text) else MentionKind.STREET
    # Granada is a town far more often than a country.
    if kind is MentionKind.TOWN and "country" in subkinds and read_country(text):
        return MentionKind.COUNTRY
    return kind


def _by_shape(text: str) -> MentionKind:
    """Read a span by its text alone. Corpora mark words under labels for numbers too."""
    if "@" in text:
        return MentionKind.EMAIL
    if _URL.match(text):
        return MentionKind.URL
    if _DATE.fullmatch(folded(text)):
        return MentionKind.DATE
    if text.isdigit() or _is_number(text):
        return MentionKind.NUMBER
    if any(map(str.isalpha, text)) and (age := read_age(text)) and age.least == age.most:
        return MentionKind.AGE
    if read_sex(text):
        return MentionKind.SEX
    if read_country(text):
        return MentionKind.COUNTRY
    is_name = text[0].isupper() and not first_names().isdisjoint(words_of(text)[:1])
    return MentionKind.PERSON if is_name else MentionKind.OTHER


def _is_number(text: str) -> bool:
    """Such as `X1234567L` or `986 413 144 ext 15`, but not a street with its number."""
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    return digits >= 4 and (digits > letters or " " not in text)
