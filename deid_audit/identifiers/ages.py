"""Ages as Spanish notes and tables write them."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from deid_audit.core import folded

OLDEST = 130
_JUST_UNDER = 1e-6

_UNITS_A_YEAR = (
    (re.compile(r"anos?|anitos?|an[iy]os?|anys?|urte|a|years?|yrs?|yo"), 1.0),
    (re.compile(r"mes|mes[eo]s|hilabete|m|months?|mons?|mos?"), 12.0),
    (re.compile(r"semanas?|setman(?:a|es)|sem|s|weeks?|wks?|w"), 52.18),
    (re.compile(r"dias?|dies|egun|d|ddv|days?"), 365.25),
    (re.compile(r"horas?|hores|h|hs|hrs?|hdv|hours?"), 8766.0),
)
_AS_TEXT2NUM_SPELLS = {
    "veintiun": "veintiuno",
    "veintidos": "veintidós",
    "veintitres": "veintitrés",
}
_FILLER = re.compile(
    r"\b(?:de edad|de vida|d'edat|cumplidos|edad|old|de|del|los|las|el|al|unos)\b"
    r"|\baprox\b\.?|[:()~]"
)
_AND = {"y", "i", "con"}
_QUANTITY = re.compile(r"(\d+(?:\.\d+)?)[ºo]? ?( y medi[oa] )?(?!y\b)([a-z]+)?\.?( y medi[oa])?")
_BOUND = r"(\d+) ?([a-z]+)??\.?"
_RANGE = re.compile(rf"(?:entre {_BOUND} y|{_BOUND} ?(?:[-–—−_]|a|to|hasta)) ?{_BOUND}")
# `2a 3m` is a sum, though `2 a 3 meses` is a range.
_SUM_WITH_A = re.compile(r"\d+(?:a ?\d+ ?(?!an|year)[a-z]+| a (?:(?:0?\d|1[01]) ?m|\d+ ?[dsh]))\.?")
_FROM = re.compile(
    rf"(>=?|=>|≥|\+(?=\d\d)|mas|mayor(?:es)?(?: o igual)?(?: que| a)?|majors?|over) ?{_BOUND}"
    rf"|{_BOUND} ?(?:\+|[oyi] (?:mas|mes)\b|en adelante|or more|and over)(?: ?([a-z]+))?"
)
_UNDER = re.compile(
    rf"(?:(<=|=<|≤|hasta|menor o igual(?: que| a)?)|<|menos|menys|menor(?:e?s)?(?: que)?|under)"
    rf" ?{_BOUND}"
)
# As pandas and R name the bins that they cut.
_INTERVAL = re.compile(
    r"([\[(\]]) ?(-?\d+(?:\.\d+)?|-inf) ?[,;-] ?(\d+(?:\.\d+)?|\+?inf|\+?∞) ?([\])\[])"
    r"(?: ([a-z]+))?"
)


class Age(NamedTuple):
    """The years between which an age lies; both the same for an exact one."""

    least: float
    most: float


_STAGES = (
    (re.compile(r"recien nacid[oa]|neonat[oa]|rn|newborn"), Age(0, 0.08)),
    (re.compile(r"primer[oa]s (?:meses|dias|semanas|horas)|mes"), Age(0, 1 - _JUST_UNDER)),
    (re.compile(r"lactante|bebe"), Age(0, 2 - _JUST_UNDER)),
    (re.compile(r"adolescente"), Age(10, 19)),
    (re.compile(r"octogenari[oa]"), Age(80, 89)),
    (re.compile(r"nonagenari[oa]"), Age(90, 99)),
    (re.compile(r"centenari[oa]"), Age(100, OLDEST)),
)


@lru_cache(maxsize=4096)
def read_age(value: str) -> Age | None:
    """Read an age or a range of ages. None for what is no age, or no possible one."""
    text = " ".join(_FILLER.sub(" ", _in_digits(folded(value.replace("½", " 1/2")))).split())
    age = _interval(folded(value)) or _stage(text) or _bounded(text) or _exact(text)
    return age if age and 0 <= age.least <= age.most <= OLDEST else None


def is_unit(word: str) -> bool:
    return not math.isnan(_units_a_year(folded(word)))


def _in_digits(text: str) -> str:
    # ISO 8601 writes P2Y3M.
    text = re.sub(r"^p(?=(?:\d+[ymwd])+$)", "", text)
    text = re.sub(r"(?<=[\da-z]) (?:(?:[yi] )?1/2|i mig)\b", " y medio", text)
    # Elsewhere a `y` means "and".
    text = re.sub(r"(?<=\d)(?:y(?![a-z]| medi)| y$)", " years ", text).strip()
    text = re.sub(r"^1/2 ", "medio ", text)
    text = re.sub(r"(?<=\d)\.(?=\d{3} ?dias)", "", text)
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    if re.fullmatch(r"\d+(?:\.\d+)?e[+-]?\d{1,2}", text):
        return f"{float(text):f}"
    text = re.sub(r"(?<!\d y )\bmedi[oa] (?=ano|mes|dia)", "0.5 ", text)
    text = re.sub(r"^(?=(?:ano|mes) y medio)", "1 ", text)
    if re.search(r"[a-z]{2}", text) and not re.fullmatch(r"\d+ (?:anos|meses)", text):
        from text_to_num import alpha2digit

        text = " ".join(_AS_TEXT2NUM_SPELLS.get(word, word) for word in text.split())
        text = str(alpha2digit(text, "es", 0))
    return text


def _stage(text: str) -> Age | None:
    return next((age for pattern, age in _STAGES if pattern.fullmatch(text)), None)


def _interval(text: str) -> Age | None:
    """`[18,45)` and `(17,44]` are both 18 to 44 completed years. `(7,5)` is a decimal."""
    match = _INTERVAL.fullmatch(text)
    if not match or match[1] + match[4] == "()":
        return None
    first, last = max(float(match[2]), -1), min(float(match[3].replace("∞", "inf")), 1e6)
    least = max(0, first if match[1] == "[" else math.floor(first) + 1)
    after = math.floor(last) + 1 if match[4] == "]" else last
    return _between(_years(least, match[5]), min(_years(after, match[5]), OLDEST))


def _bounded(text: str) -> Age | None:
    if (match := _RANGE.fullmatch(text)) and not _SUM_WITH_A.fullmatch(text):
        first, unit = match[1] or match[3], match[2] or match[4]
        least = _years(float(first), unit or match[6])
        return _between(least, _years(float(match[5]) + 1, match[6] or unit))
    if match := _FROM.fullmatch(text):
        first_completed = float(match[2] or match[4]) + (match[1] == ">")
        return _between(_years(first_completed, match[3] or match[5] or match[6]), math.inf)
    if match := _UNDER.fullmatch(text):
        return _between(0, _years(float(match[2]) + bool(match[1]), match[3]))
    return None


def _between(least: float, after: float) -> Age | None:
    """None for an unknown unit, which gives NaN."""
    return (
        Age(least, OLDEST if math.isinf(after) else after - _JUST_UNDER) if least < after else None
    )


def _years(number: float, unit: str | None) -> float:
    return number / _units_a_year(unit or "anos")


def _exact(text: str) -> Age | None:
    """A sum of quantities in ever smaller units, with nothing else: `3 años y 10 meses`."""
    years, previous_unit = 0.0, 0.0
    for match in _QUANTITY.finditer(text):
        units_a_year = _units_a_year(match[3] or "anos")
        if not units_a_year > previous_unit:
            return None
        years += (float(match[1]) + (0.5 if match[2] or match[4] else 0)) / units_a_year
        previous_unit = units_a_year
    if not previous_unit or set(_QUANTITY.sub(" ", text).replace(",", " ").split()) - _AND:
        return None
    return Age(years, years)


def _units_a_year(unit: str) -> float:
    return next((count for pattern, count in _UNITS_A_YEAR if pattern.fullmatch(unit)), math.nan)
