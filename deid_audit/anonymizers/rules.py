"""`rules`: a baseline that finds only what has a fixed shape, and so no name, place or age.

That is checked identity numbers, phones, addresses on the net and dates.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from importlib.metadata import version

import phonenumbers
from stdnum.ar import cuit
from stdnum.cl import rut
from stdnum.es import dni, nie
from stdnum.mx import curp

from deid_audit.anonymizers.base import LiveAdapter
from deid_audit.anonymizers.repair import repair
from deid_audit.core import Span
from deid_audit.identifiers import MONTHS

_PHONE_REGIONS = ("ES", "MX", "AR", "CL", "CO", "PE")
_LONGEST_PHONE_GROUPS = 7

# Not in the middle of a word or of a longer number.
_OPEN, _CLOSE = r"(?<!\w)(?<!\d[.,])", r"(?!\w|[.,]\d)"

_IDENTITY_NUMBERS: tuple[tuple[str, str, Callable[[str], bool]], ...] = (
    ("NIE", r"[XYZ][ -]?\d\.?\d{3}\.?\d{3}[ -]?[A-Z]", nie.is_valid),
    ("DNI", r"\d{1,2}[. ]?\d{3}[. ]?\d{3}[ -]?[A-Z]", lambda number: dni.is_valid(number.zfill(9))),
    ("RUT", r"\d{1,2}\.?\d{3}\.?\d{3} ?- ?[\dK]", rut.is_valid),
    ("CURP", r"[A-Z]{4}\d{6}[A-Z]{6}[A-Z\d]\d", curp.is_valid),
    ("CUIT", r"\d{2}[ -]?\d{2}\.?\d{3}\.?\d{3}[ -]?\d", cuit.is_valid),
)
_IDENTITY_PATTERNS = [
    (label, re.compile(_OPEN + shape + _CLOSE, re.IGNORECASE), is_valid)
    for label, shape, is_valid in _IDENTITY_NUMBERS
]

_DAY, _MONTH_NUMBER = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_YEAR = r"(?:1\.?9|2\.?0)\d\d"
_MONTH = f"(?:{'|'.join(MONTHS)}|setiembre)"
_ANY_MONTH = rf"(?:{_MONTH}|(?:ene|feb|mar|abr|may|jun|jul|ago|sept?|set|oct|nov|dic)\.?)"
_OF_YEAR = rf"(?:,? (?:del? )?(?:año )?|[/-]){_YEAR}"
_DATE = "|".join(
    (
        rf"(?<!\d[/-]){_DAY}(?P<mark>[/.-]){_MONTH_NUMBER}(?P=mark)(?:{_YEAR}|\d\d)",
        rf"{_YEAR}(?P<iso>[/-]){_MONTH_NUMBER}(?P=iso){_DAY}",
        rf"{_DAY}(?P<dash>[/-]){_ANY_MONTH}(?P=dash)\d\d",
        rf"(?:{_DAY}[º°]?(?: de | |[/-]))?{_ANY_MONTH}{_OF_YEAR}",
        rf"{_DAY}[º°]? de {_MONTH}",
        rf"{_MONTH} {_DAY}{_OF_YEAR}",
        rf"(?<![\d/])(?:0[1-9]|1[0-2])/{_YEAR}",
    )
)
_LETTER = r"\w\u0300-\u036f"
_PLAIN_PATTERNS = (
    ("EMAIL", re.compile(rf"(?<![{_LETTER}.+%-])[{_LETTER}.+%-]+@(?:[{_LETTER}-]+\.)+\w{{2,}}")),
    ("URL", re.compile(r"""\b(?:https?://|www\.)[^\s<>"]*[^\s<>".,;:!?)\]']""", re.IGNORECASE)),
    ("DATE", re.compile(rf"{_OPEN}(?:{_DATE}){_CLOSE}", re.IGNORECASE)),
)
_DIGIT_RUN = re.compile(r"(?<![\w/])(?<!\d[.,])[+(]{0,2}\d(?:[ .()-]{0,2}\d){7,}(?![\w/])")
# A country code, an area code in brackets, then groups. Dots mix with nothing, as in lab ranges.
_PHONE_SHAPE = re.compile(
    r"(?:\(?\+\d{1,3}\)?[ -]?)?(?:\(\d{1,4}\)[ -]?)?\d+(?:(?:\.\d{2,})*|(?: \d+)?(?:[ -]\d{2,})*)"
)
_DIGIT_GROUP = re.compile(r"[+(]{0,2}\d+")


def find_patterns(text: str) -> list[Span]:
    """Find the identifiers, in reading order. Of two that overlap, the better checked stays."""
    taken = bytearray(len(text))
    spans = []
    for span in (*_identity_numbers(text), *_plain(text), *_phones(text)):
        if not any(taken[span.start : span.end]) or span.label in ("EMAIL", "URL"):
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            spans.append(span)
    return sorted(spans)


def _identity_numbers(text: str) -> Iterator[Span]:
    for label, pattern, is_valid in _IDENTITY_PATTERNS:
        for match in pattern.finditer(text):
            if is_valid(re.sub(r"[ .-]", "", match[0]).upper()):
                yield Span(*match.span(), label)


def _plain(text: str) -> Iterator[Span]:
    for label, pattern in _PLAIN_PATTERNS:
        for match in pattern.finditer(text):
            yield Span(*match.span(), label)


def _phones(text: str) -> Iterator[Span]:
    """Find the phones. In a run of digit groups, take the longest valid one and go on."""
    for run in _DIGIT_RUN.finditer(text):
        groups = [group.span() for group in _DIGIT_GROUP.finditer(text, *run.span())]
        first = 0
        while first < len(groups):
            lasts = reversed(range(first, min(first + _LONGEST_PHONE_GROUPS, len(groups))))
            start = groups[first][0]
            last = next((last for last in lasts if _is_phone(text[start : groups[last][1]])), None)
            if last is None:
                break
            yield Span(start, groups[last][1], "PHONE")
            first = last + 1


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


class Rules(LiveAdapter):
    def __init__(self) -> None:
        packages = ("deid-audit", "python-stdnum", "phonenumbers")
        super().__init__("rules", "rules", ", ".join(f"{p} {version(p)}" for p in packages))

    def _find(self, texts: Sequence[str]) -> Iterable[list[Span]]:
        return (copy.spans_back(find_patterns(copy.text)) for copy in map(repair, texts))
