"""The Spanish words in and around an identifier: particles, titles, numbers and kinship."""

import re
from collections.abc import Iterable
from functools import cache

from deid_audit.core import Span, folded

# With its accents, where they are characters of their own.
WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
PARTICLES = frozenset({"de", "del", "la", "las", "los", "el", "y", "i", "da", "do"})
TITLES = r"(?:srt?a?|dr|dra|dña|dª|d\.ª|don|doña|señora?|señorita|doctora?)"
# A lone `D.` before another initial is an initial.
LEADING_TITLE = re.compile(rf"(?i)(?:(?:{TITLES}(?:\. ?| )|d\. ))+(?=\w\w)")
# These two match the end of a `cue`.
SURNAME_TITLE = re.compile(r"\b(?:srt?a?|senora?)\W*$")
DOCTOR = re.compile(r"\b(?:dra?\W*|doctora?:?)$")

_UNITS = (
    "cero un dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince "
    "dieciséis diecisiete dieciocho diecinueve veinte veintiún veintidós veintitrés veinticuatro "
    "veinticinco veintiséis veintisiete veintiocho veintinueve"
)
_TENS = "treinta cuarenta cincuenta sesenta setenta ochenta noventa"

# Each of these takes -o, -a, -os and -as.
_KIN_STEMS = """abuel abuelit adoptiv biologic bisabuel bisniet companer concubin cunad espos
    exmarid exparej famili femenin gemel herman hermanastr hermanit hij hijastr madrastr madrin mam
    marid masculin matern median melliz nacid neonat niet novi nuer otr padrastr pap parej patern
    prim primer sobrin suegr ti unic yern"""
_KIN_WORDS = """bebe conviviente conyuge exmujer familiar familiares madre mayor mayores menor
    menores mujer ninos ninas padre padres progenitores sentimental varon varones"""
# Not `su`, `nino` or `nina`, which are also names.
_WITH_KIN = "e con sus ambos ano anos dias edad grado mes meses miembros primer rama recien"


def words_of(mention: str) -> list[str]:
    """The words of a name, folded, without its particles unless it has nothing else."""
    words = WORD.findall(folded(mention))
    return [word for word in words if word not in PARTICLES] or words


def cue(text: str, start: int) -> str:
    """What stands just before a mention, folded."""
    return folded(text[max(start - 30, 0) : start])


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)


def cased_like(old: str, new: str) -> str:
    """Write a new value in the case of the old one. `D.` is a capital, not all capitals."""
    if old.isupper() and old[1:] != ".":
        return new.upper()
    if old.islower():
        return new.lower()
    return new[:1].upper() + new[1:] if old[:1].isupper() else new


def number_in_words(number: int) -> str:
    """Spell a number from 0 to 99, as it stands before a masculine noun."""
    units = _UNITS.split()
    if number < len(units):
        return units[number]
    tens = _TENS.split()[number // 10 - 3]
    return f"{tens} y {units[number % 10]}" if number % 10 else tens


@cache
def number_words() -> frozenset[str]:
    """The numbers from 0 to 99, folded."""
    return frozenset(folded(number_in_words(number)) for number in range(100)) | {"una"}


@cache
def kinship_words() -> frozenset[str]:
    """The folded words that describe a relative and name nobody: `dos tías paternas de 70 años`."""
    forms = {stem + ending for stem in _KIN_STEMS.split() for ending in ("o", "a", "os", "as")}
    return number_words().union(forms, _KIN_WORDS.split(), _WITH_KIN.split(), PARTICLES)
