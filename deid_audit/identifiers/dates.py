"""Dates as tables and notes write them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from deid_audit.core import folded

DAY_FIRST, MONTH_FIRST = ORDERS = ("day-first", "month-first")

MONTHS = (
    *("enero", "febrero", "marzo", "abril", "mayo", "junio"),
    *("julio", "agosto", "septiembre", "octubre", "noviembre", "diciembre"),
)
ROMAN_MONTHS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
# How each month starts in Spanish, Catalan, Galician and English.
_MONTH_STARTS = (
    *("ene|gen|xan|jan", "feb", "mar", "abr|apr", "may|mai", "jun|xun"),
    *("jul|xul", "ago|aug", "sep|set", "oct|out", "nov", "dic|des|dec"),
)

# In a table's cell: a whole date, in any of those languages.
_NAME = rf"(?P<name>(?:{'|'.join(_MONTH_STARTS)})[a-z]{{0,7}})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CENTURY = r"(?P<year>(?:19|20)\d\d)"
_TIME = r"(?:(?:t|:|,? )\d{1,2}[:.h]\d\d[\d:.,]*(?: ?[ap]\.? ?m\.?| ?h)? ?(?:z|utc|[+-][\d:]+)?)?"
_SEPARATED = (
    r"(?P<year>\d{4}) ?[-/. ] ?(?P<month>\d\d?) ?[-/. ] ?(?P<day>\d\d?)",
    rf"(?P<first>\d\d?) ?[-/. ] ?(?P<second>\d\d?) ?[-/. ] ?{_YEAR}",
    rf"(?P<day>\d\d?)(?:[-/. ]| de | d['’])?{_NAME}(?:[-/. ]|, | del? )?{_YEAR}",
    rf"{_NAME} (?P<day>\d\d?),? (?P<year>\d{{4}})",
)
_COMPACT = (
    rf"{_CENTURY}(?P<month>[01]\d)(?P<day>[0-3]\d)(?:t?\d{{4}}|t?\d{{6}}|\.0)?",
    rf"(?P<first>[0-3]?\d)(?P<second>[0-3]\d){_CENTURY}(?:\.0)?",
)
_WHOLE = [re.compile(form + _TIME) for form in (*_SEPARATED, *_COMPACT)]
_WITHIN = [re.compile(rf"(?<!\d){form}(?!\d)") for form in _SEPARATED]
# Likelier a version or a bed than a date: 1.2.10, 3-1-12.
_CODE = re.compile(r"(?!\d\d[-.]\d\d[-.])\d\d?[-. ]+\d\d?[-. ]+\d\d")

# In a Spanish note: the day comes first, and a part may be missing. The fullest form is first.
_D, _M, _Y = r"(?P<d>\d\d?)", r"(?P<m>\d\d?)", r"(?P<y>(?:19|20)\d\d|\d\d)"
_FULL_Y, _JOINT = r"(?P<y>(?:19|20)\d\d)", " ?[-/.] ?"
_NAMED_M = rf"(?P<m>setiembre|sept|{'|'.join(f'{month}|{month[:3]}' for month in MONTHS)})\b"
_IN_PROSE = [
    re.compile(rf"(?i)(?<!\d){form}(?!\d)")
    for form in (
        _FULL_Y + _JOINT + _M + _JOINT + _D,
        _D + _JOINT + _M + f"(?:{_JOINT}{_Y})?",
        rf"(?:{_D}(?: de |[-/ ]))?\b{_NAMED_M}(?:\.?(?: del?(?: año)? |,? |[-/]){_Y})?",
        _M + _JOINT + _FULL_Y,
        _FULL_Y,
    )
]
# A leap year, for a date that names none.
_ANY_YEAR = 2000


class WrittenDate(NamedTuple):
    """The days that a text may mean, by order. An order under which it is no date is absent."""

    by_order: dict[str, date]
    has_century: bool


@lru_cache(maxsize=4096)
def read_date(value: str) -> WrittenDate | None:
    """Read a cell that holds one date, with or without a time. None for anything else."""
    text = folded(value)
    matches = filter(None, (pattern.fullmatch(text) for pattern in _WHOLE))
    return next(filter(None, map(_written, matches)), None)


def holds_date(value: str) -> bool:
    """Whether a day, a month and a year stand anywhere in a cell, set apart from one another."""
    text = folded(value)
    matches = (match for pattern in _WITHIN for match in pattern.finditer(text))
    return any(_written(match) and not _CODE.fullmatch(match[0]) for match in matches)


def first_date(text: str) -> date | None:
    """The first date with a year in a span of a note, in the fullest form that it has."""
    matches = (match for form in _IN_PROSE for match in form.finditer(text) if match["y"])
    return next(filter(None, map(_in_prose, matches)), None)


def replace_dates(text: str, write: Callable[[re.Match[str], date], str]) -> str:
    """Replace the dates in a span of a note. A match has some of the groups `d`, `m` and `y`."""

    def replaced(match: re.Match[str]) -> str:
        return write(match, day) if (day := _in_prose(match)) else match[0]

    form = next((form for form in _IN_PROSE if any(map(_in_prose, form.finditer(text)))), None)
    return form.sub(replaced, text) if form else text


def _in_prose(match: re.Match[str]) -> date | None:
    """Read a match. The middle of a month or a year stands for the whole."""
    day, month, year = (match.groupdict().get(name) for name in "dmy")
    if month and not month.isdigit():
        month = _month(folded(month))
    if year and len(year) == 2:
        year = ("20" if int(year) < 40 else "19") + year
    try:
        return date(int(year or _ANY_YEAR), int(month or 7), int(day or 15))
    except ValueError:
        return None


def _written(match: re.Match[str]) -> WrittenDate | None:
    parts = match.groupdict()
    year = int(parts["year"])
    if not (has_century := len(parts["year"]) == 4):
        # As POSIX does.
        year += 1900 if year > 68 else 2000
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        readings = {DAY_FIRST: (second, first), MONTH_FIRST: (first, second)}
    else:
        month = int(parts["month"]) if "month" in parts else _month(parts["name"])
        readings = dict.fromkeys(ORDERS, (month, int(parts["day"])))
    by_order = {}
    for order, (month, day) in readings.items():
        with suppress(ValueError):
            by_order[order] = date(year, month, day)
    return WrittenDate(by_order, has_century) if by_order and 1800 <= year < 2200 else None


def _month(name: str) -> int:
    return 1 + [bool(re.match(starts, name)) for starts in _MONTH_STARTS].index(True)
