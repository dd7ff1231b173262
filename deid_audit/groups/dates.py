"""Dates as tables write them."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from deid_audit.core import folded

DAY_FIRST, MONTH_FIRST = ORDERS = ("day-first", "month-first")

# How each month starts in Spanish, Catalan, Galician and English.
_MONTHS = (
    *("ene|gen|xan|jan", "feb", "mar", "abr|apr", "may|mai", "jun|xun"),
    *("jul|xul", "ago|aug", "sep|set", "oct|out", "nov", "dic|des|dec"),
)
_NAME = rf"(?P<name>(?:{'|'.join(_MONTHS)})[a-z]{{0,7}})\.?"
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
    return next(number for number, starts in enumerate(_MONTHS, start=1) if re.match(starts, name))
