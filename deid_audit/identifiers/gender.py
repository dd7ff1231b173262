"""The words of a note that agree with its patient's sex. Found by rule, so some are missed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from deid_audit.core import Span
from deid_audit.identifiers.sex import FEMALE, MALE
from deid_audit.identifiers.words import cased_like, overlaps

_PERSON = (
    ("paciente", "paciente"),
    ("enfermo", "enferma"),
    ("niño", "niña"),
    ("señor", "señora"),
    ("lactante", "lactante"),
    ("usuario", "usuaria"),
)
_ARTICLES = (("del", "de la"), ("al", "a la"), ("el", "la"), ("un", "una"), ("este", "esta"))
_OTHER_ARTICLES = (("nuestro", "nuestra"), ("dicho", "dicha"))
_PHRASES = tuple(
    (f"{his} {man}", f"{her} {woman}")
    for his, her in (*_ARTICLES, *_OTHER_ARTICLES)
    for man, woman in _PERSON
)
_TITLES = (
    ("Sr.", "Sra."),
    ("Don", "Doña"),
    ("D.", "Dña."),
    ("D.", "D.ª"),
    ("D.", "Dª"),
    *_PERSON[1:4],
)
_SEX_WORDS = (
    *(("varón", "mujer"), ("hombre", "mujer"), ("varon", "mujer"), ("niño", "niña")),
    *(("masculino", "femenino"), ("masculino", "femenina"), ("masculina", "femenina")),
    *(("chico", "chica"), ("señor", "señora"), ("anciano", "anciana"), ("varón", "hembra")),
    ("recién nacido", "recién nacida"),
)
_SEX_LETTERS = (("H", "M"), ("V", "M"), ("M", "F"))
_SEX_FIELD = re.compile(r"(?i)\b(?:sexo|g[eé]nero)[ \t]*[:=]?[ \t]*$")
# Where a word such as `mujer` is the patient: between these, in a sentence with no relative yet.
_BEFORE_SEX_WORD = re.compile(
    r"(?i)(?:^|[:,(]|\b(?:paciente|enferm[oa]|lactante|años|edad|es|trata(?:ba)? de|caso de"
    r"|cl[ií]nico de|presentamos a|acude|ingresa))\s*(?:\b(?:una?|el|la)\s+)?$"
)
_AFTER_SEX_WORD = re.compile(r"(?i) *(?:[,.;()\r\n\d]|$)| +(?:de|con|sin|que|joven|\w+[ai]d[oa])\b")
_RELATIVE = re.compile(
    r"(?i)\b(?:[pm]adres?|(?:herman|hij|abuel|niet|sobrin|espos|t[ií]|gemel)[oa]s?"
    r"|(?:su|una?) prim[oa]|marido|pareja|familiar(?:es)?|donante|feto|su (?:mujer|niñ[oa]))\b"
)
_JUST_A_RELATIVE = re.compile(rf"(?:{_RELATIVE.pattern[4:]}|\bsu)\W*(?:de sexo )?$", re.IGNORECASE)
_PATIENT = re.compile(r"(?i)(?<!\bsu )\b(?:paciente|niñ[oa]|enferm[oa]|lactante|edad(?=:))\b")
_LETTER = r"[\w\u0300-\u036f]"
_PRONOUNS = (("él", "ella"),)
_STEMS = """ingresad intervenid diagnosticad remitid derivad operad tratad trasladad atendid valorad
    nacid jubilad casad divorciad solter viud alérgic diabétic hipertens asintomátic orientad
    acompañad dad sometid controlad estudiad vist traíd hospitalizad domiciliad obes san"""
_ADJECTIVES = (
    *((f"{stem}o", f"{stem}a") for stem in _STEMS.split()),
    *((word, f"{word}a") for word in ("fumador", "exfumador", "bebedor", "portador", "trabajador")),
)
# Where an adjective describes the patient: after these, in a sentence with no other subject.
_BEFORE_ADJECTIVE = re.compile(
    r"(?:^|,|\b(?:paciente|varón|hombre|mujer|niñ[oa]|años|meses|edad|es|era|fue|sido|siendo|ser"
    r"|está|estaba|encuentra|encontraba|permanece|sigue|no|ex|y|e))\s*$",
    re.IGNORECASE,
)
_OTHER_SUBJECT = re.compile(
    r"\b(?:el|la|su|una?)\s+(?!paciente|enferm[oa]\b|niñ[oa]|señor|sra?\b|lactante|varón|mujer|hombre)"
    r"|\b(?:padre|madre|herman[oa]|hij[oa]|abuel[oa])\b",
    re.IGNORECASE,
)
_NOT_OF_A_PERSON = re.compile(r"(?i)dad[oa](?! de alta)|vist[oa](?! (?:en|por) )|\w+ por ?:")
# Forms print "Datos del paciente" for women too.
_HEADING = re.compile(r"(?i)\b(?:datos|informe|cl[ií]nic[oa]|nombre|firma|identificaci[oó]n) $")
_ONE_SEX = re.compile(
    r"\b(?:pr[oó]st[aá]t|test[ií]c|escrot|pene\b|embaraz|gesta(?:nte|ci[oó]n)|[uú]ter(?:o|in)"
    r"|ov[aá]ri|vagin|vulv|menstr|menop|menarq|histerect|pu[eé]rper|ginecol|orquiect|prepuci)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Agreement:
    """Words that follow the patient's sex."""

    male: str = field(repr=False)
    female: str = field(repr=False)
    label: str | None = None


Found = tuple[int, int, Agreement]


def fits_either_sex(
    text: str, changed: Sequence[Span], names: Sequence[Span], spans: Sequence[Span]
) -> bool:
    """False if a word that may give the patient's sex is not among those `changed`."""
    words: list[Span] = []
    for sex in (FEMALE, MALE):
        clear = [*_stated(text, sex), *_titles(text, sex, names), *_phrases(text, sex)]
        # In a gold span, such a word is a relative or a place, as in `Hospital Niño Jesús`.
        unclear = [
            found
            for found in _found(text, sex, _SEX_WORDS + _PRONOUNS)
            if not _JUST_A_RELATIVE.search(_sentence_before(text, found[0]))
            and not overlaps(Span(*found[:2], ""), (*spans, *names))
        ]
        words += [Span(start, end, "") for start, end, _ in (*clear, *unclear)]
    is_settled = all(overlaps(word, changed) for word in words)
    return is_settled and not _ONE_SEX.search(normalize("NFC", text))


def sex_by_wording(text: str, names: Sequence[Span]) -> str | None:
    """The sex that the wording gives. `Varón` or a title beats `el paciente`, then adjectives."""
    female, male = (
        (
            len([*_stated(text, sex), *_titles(text, sex, names)]),
            len([*_phrases(text, sex)]),
            len([*_adjectives(text, sex)]),
        )
        for sex in (FEMALE, MALE)
    )
    return None if female == male else FEMALE if female > male else MALE


def marked_words(text: str, sex: str, names: Sequence[Span]) -> Iterator[Found]:
    """Where the text agrees with `sex`. An earlier find beats a later one that overlaps it."""
    yield from _phrases(text, sex)
    yield from _titles(text, sex, names)
    for found in _stated(text, sex):
        yield found
        yield from articles(text, sex, found[0])
    yield from _adjectives(text, sex)


def is_of_a_relative(text: str, start: int, names: Sequence[Span] = ()) -> bool:
    """Whether the last person that the sentence mentions before `start` is a relative."""
    sentence = _sentence_before(text, start)
    ends = [found.end() for found in _RELATIVE.finditer(sentence)]
    if not ends or _PATIENT.search(sentence, ends[-1]):
        return False
    return not any(start - len(sentence) + ends[-1] <= name.start < start for name in names)


def stated_sex(word: str, sex: str) -> Agreement | None:
    """Both forms of a gold span that gives the patient's sex."""
    found = _found(word, sex, _SEX_WORDS + _SEX_LETTERS)
    return next((each for start, end, each in found if end - start == len(word)), None)


def articles(text: str, sex: str, before: int) -> Iterator[Found]:
    """The article of the noun that starts at `before`."""
    return _just_before(text, sex, _ARTICLES, before)


def _sentence_before(text: str, start: int) -> str:
    return normalize("NFC", re.split(r"[.;\n]", text[max(start - 300, 0) : start])[-1])


def _stated(text: str, sex: str) -> Iterator[Found]:
    """Words that clearly give the patient's own sex, annotated or not."""
    for start, end, agreement in _found(text, sex, _SEX_WORDS + _SEX_LETTERS):
        sentence = _sentence_before(text, start)
        is_clear = _SEX_FIELD.search(sentence) or (
            end - start > 1
            and _BEFORE_SEX_WORD.search(sentence)
            and _AFTER_SEX_WORD.match(text, end)
        )
        if is_clear and not _RELATIVE.search(sentence):
            yield start, end, agreement


def _adjectives(text: str, sex: str) -> Iterator[Found]:
    for start, end, agreement in _found(text, sex, _ADJECTIVES):
        clause = _sentence_before(text, start).rpartition(":")[2]
        describes_patient = _BEFORE_ADJECTIVE.search(clause) and not _OTHER_SUBJECT.search(clause)
        if describes_patient and not _NOT_OF_A_PERSON.match(text, start):
            yield start, end, agreement


def _phrases(text: str, sex: str) -> Iterator[Found]:
    for start, end, agreement in _found(text, sex, _PHRASES):
        is_heading = _HEADING.search(text[max(start - 20, 0) : start])
        if not (is_heading and text[start:end].lower() == "del paciente"):
            yield start, end, agreement


def _titles(text: str, sex: str, names: Sequence[Span]) -> Iterator[Found]:
    for name in names:
        for title in _just_before(text, sex, _TITLES, name.start):
            yield title
            yield from articles(text, sex, title[0])


def _just_before(
    text: str, sex: str, pairs: tuple[tuple[str, str], ...], position: int
) -> Iterator[Found]:
    offset = max(position - 20, 0)
    for start, end, agreement in _found(text[offset:position], sex, pairs):
        if not text[offset + end : position].strip():
            yield offset + start, offset + end, agreement


def _found(text: str, sex: str, pairs: tuple[tuple[str, str], ...]) -> Iterator[Found]:
    own = int(sex == FEMALE)
    other = {
        normalize(form, pair[own].lower()): pair[1 - own]
        for pair in reversed(pairs)
        for form in ("NFC", "NFD")
    }
    forms = "|".join(map(re.escape, sorted(other, key=len, reverse=True)))
    for match in re.finditer(rf"(?<!{_LETTER})(?:{forms})(?!{_LETTER})", text, re.IGNORECASE):
        if (word := match[0]).lower() in other:
            theirs = cased_like(word, other[word.lower()])
            yield *match.span(), Agreement(theirs, word) if own else Agreement(word, theirs)
