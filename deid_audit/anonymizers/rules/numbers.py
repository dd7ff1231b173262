"""Identity numbers, number plates and phones."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import phonenumbers
from stdnum.ar import cuit
from stdnum.cl import rut
from stdnum.es import dni, nie, nif
from stdnum.mx import curp

from deid_audit.core import Span

# Not in the middle of a word or of a longer number.
_OPEN, _CLOSE = r"(?<!\w)(?<!\d[.,])", r"(?!\w|[.,]\d)"

_IDENTITY_NUMBERS: tuple[tuple[str, str, Callable[[str], bool]], ...] = (
    ("NIE", r"[XYZ][ -]?\d\.?\d{3}\.?\d{3}[ -]?[A-Z]", nie.is_valid),
    ("NIF", r"[KLM][ -]?\d\.?\d{3}\.?\d{3}[ -]?[A-Z]", nif.is_valid),
    ("DNI", r"\d{1,2}[. ]?\d{3}[. ]?\d{3}[ -]?[A-Z]", lambda number: dni.is_valid(number.zfill(9))),
    ("RUT", r"\d{1,2}\.?\d{3}\.?\d{3} ?- ?[\dK]", rut.is_valid),
    ("CURP", r"[A-Z]{4}\d{6}[A-Z]{6}[A-Z\d]\d", curp.is_valid),
    ("CUIT", r"\d{2}[ -]?\d{2}\.?\d{3}\.?\d{3}[ -]?\d", cuit.is_valid),
)
_IDENTITY_PATTERNS = [
    (label, re.compile(_OPEN + shape + _CLOSE, re.IGNORECASE), is_valid)
    for label, shape, is_valid in _IDENTITY_NUMBERS
]
# Each of them has one, with a few letters on either side. Only there is it worth a search.
_LONG_NUMBER, _MARGIN = re.compile(r"\d(?:[ .-]?\d){5,}"), 4
# After its name, a number needs no check character: it may be mistyped, or dictated without one.
_LABELLED = re.compile(
    r"(?i:\b(?P<name>d\.?n\.?i|n\.?i\.?[ef]|rut|documento)(?![^\W\d_])"
    r"(?:[ .:#º°]{1,4}(?:n[ºo]?|n[uú]m(?:ero)?|es|de|identidad|dictado|deletreado)\b)*"
    r"[ .:#º°]{0,4})"
    r"(?P<number>(?:[KLMXYZ][ -]?)?"
    r"(?:\d{1,2}[. ]?\d{3}[. ]?\d{3}|\d(?P<gap>[ .-])(?:\d(?P=gap)){5,6}\d)"
    rf"(?:-?[A-Za-z]|-\d| [A-Z](?! [a-z]))?){_CLOSE}"
)
# Alone, a plate looks like a dose or a year before an acronym: `1000 MCG`, `2019 RMN`.
_PLATE = re.compile(
    r"(?i:\b(?:matr[ií]cula|veh[ií]culo|turismo|coche|moto(?:cicleta)?|furgoneta|cami[oó]n"
    r"|ambulancia)\b)[^.\n\d]{0,25}?\b"
    r"(?P<number>\d{4}[ -]?[B-DF-HJ-NPR-TV-Z]{3}|[A-Z]{1,2}[ -]?\d{4}[ -]?[A-Z]{1,2})\b"
)

_PHONE_REGIONS = ("ES", "MX", "AR", "CL", "CO", "PE")
_LONGEST_PHONE_GROUPS = 7
_DIGIT_RUN = re.compile(r"(?<!\d)(?<!\d[.,])[+(]{0,2}\d(?:[ .()-]{0,2}\d){7,}(?!\d)")
# A country code, an area code in brackets, then groups. Dots mix with nothing, as in lab ranges.
_PHONE_SHAPE = re.compile(
    r"(?:\(?\+\d{1,3}\)?[ -]?)?(?:\(\d{1,4}\)[ -]?)?\d+(?:(?:\.\d{2,})*|(?: \d+)?(?:[ -]\d{2,})*)"
)
_DIGIT_GROUP = re.compile(r"[+(]{0,2}\d+")
# Among other numbers, only the usual groupings count: a series of results has many valid parts.
_USUAL_PHONE = re.compile(r"\+.*|\d{9,}|[6-9]\d\d([ .-])(?:\d\d\1\d\d\1\d\d|\d{3}\1\d{3})")
_PHONE_WORD = re.compile(r"(?i)(?:tel[eé]fono|tel|tl?fn?o?|telf|m[oó]vil|fax|cel)$")
_CODE_BEFORE = re.compile(r"[^\d .-][ .-]*\d{1,6}/$|^\d{1,6}/$")
_UNIT = re.compile(
    r"(?i) ?(?:/ ?(?:[mµμud]?l|mm|mc|g)|(?:ui|u|ufc|copias|cop|c[eé]l(?:ulas)?) ?/|copias\b)"
)


def identity_numbers(text: str) -> Iterator[Span]:
    words = [word.span() for word in _LONG_NUMBER.finditer(text)]
    for label, pattern, is_valid in _IDENTITY_PATTERNS:
        for start, end in words:
            for match in pattern.finditer(text, max(start - _MARGIN, 0), end + 3 * _MARGIN):
                if match.start() < end and is_valid(re.sub(r"[ .-]", "", match[0]).upper()):
                    yield Span(*match.span(), label)


def labelled_numbers(text: str) -> Iterator[Span]:
    """The numbers that only the words before them give away."""
    for match in _LABELLED.finditer(text):
        name = match["name"].replace(".", "").upper()
        yield Span(*match.span("number"), "DNI" if name == "DOCUMENTO" else name)
    for match in _PLATE.finditer(text):
        yield Span(*match.span("number"), "VEHICLE")


def phones(text: str, taken: bytearray) -> Iterator[Span]:
    """Find the phones. In a run of digit groups, take the longest valid one and go on."""
    for run in _DIGIT_RUN.finditer(text):
        stretch: list[tuple[int, int]] = []
        for group in _DIGIT_GROUP.finditer(text, *run.span()):
            if taken[group.end() - 1]:
                yield from _phones_among(stretch, text)
                stretch = []
            else:
                stretch.append(group.span())
        yield from _phones_among(stretch, text)


def _phones_among(groups: list[tuple[int, int]], text: str) -> Iterator[Span]:
    first, is_astray = 0, False
    while first < len(groups):
        start = groups[first][0]
        ends = [end for _, end in groups[first : first + _LONGEST_PHONE_GROUPS]]
        if is_astray:
            is_series = groups[first - 1][1] - groups[first - 1][0] == ends[0] - start == 3
            ends = [e for e in ends if not is_series and _USUAL_PHONE.fullmatch(text, start, e)]
        found = (
            e for e in reversed(ends) if _is_apart(text, start, e) and _is_phone(text[start:e])
        )
        end = next(found, start)
        if end > start:
            yield Span(start, end, "PHONE")
        is_astray = end == start
        first += max(len(_DIGIT_GROUP.findall(text, start, end)), 1)


def _is_apart(text: str, start: int, end: int) -> bool:
    """Whether digits are no part of a code, a fraction or a measurement."""
    before, after = text[max(start - 12, 0) : start], text[end : end + 12]
    if re.search(r"\w$", before) and text[start].isdigit() and not _PHONE_WORD.search(before):
        return False
    # `28/612345678` is a code, and `612345678/912345678` two phones.
    is_code = _CODE_BEFORE.search(before) or re.match(r"\w(?![a-z]{3})|/\d+/\d{1,2}\b", after)
    return not (is_code or _UNIT.match(after))


@lru_cache(maxsize=4096)
def _is_phone(candidate: str) -> bool:
    digits = sum(map(str.isdigit, candidate))
    # Eight digits are more often a record number, or two years, than a phone.
    if not 9 <= digits <= 15 or not _PHONE_SHAPE.fullmatch(candidate):
        return False
    for region in _PHONE_REGIONS:
        try:
            if phonenumbers.is_valid_number(phonenumbers.parse(candidate, region)):
                return True
        except phonenumbers.NumberParseException:
            continue
    return False
