"""Dates moved by a number of days, in the form that they were written in."""

import re
from datetime import date, timedelta
from functools import cache

from deid_audit.mitigation.notes.identifiers.casing import cased_like
from deid_audit.surrogates import own_list

_DAY, _MONTH, _YEAR = r"(?P<d>\d\d?)", r"(?P<m>\d\d?)", r"(?P<y>(?:19|20)\d\d|\d\d)"
_FULL_YEAR, _JOINT = r"(?P<y>(?:19|20)\d\d)", " ?[-/.] ?"
# A leap year, for a date that names none.
_ANY_YEAR = 2000


def shifted(text: str, days: int) -> str:
    """What cannot be read as a date stays."""

    def moved(match: re.Match[str]) -> str:
        if not (old := _read(match)):
            return match[0]
        new, written = old + timedelta(days), match[0]
        parts = [name for name, part in match.groupdict().items() if part]
        # A month's name, or a lone digit, shows that the writer does not pad with zeros.
        small = [match[name] for name in parts if name != "y"]
        is_padded = any(part[0] == "0" for part in small) or all(
            part.isdigit() and len(part) == 2 for part in small
        )
        for name in sorted(parts, key=match.start, reverse=True):
            start, end = (edge - match.start() for edge in match.span(name))
            written = written[:start] + _part(name, new, match[name], is_padded) + written[end:]
        return written

    form = next((form for form in _forms() if any(map(_read, form.finditer(text)))), None)
    return form.sub(moved, text) if form else text


def read_date(text: str) -> date | None:
    """Only one with a year."""
    matches = (match for form in _forms() for match in form.finditer(text) if match["y"])
    return next(filter(None, map(_read, matches)), None)


@cache
def _forms() -> list[re.Pattern[str]]:
    names = "|".join(f"{month}|{month[:3]}" for month in own_list("dates", "months"))
    named = rf"(?P<m>setiembre|sept|{names})\b"
    forms = (
        _FULL_YEAR + _JOINT + _MONTH + _JOINT + _DAY,
        _DAY + _JOINT + _MONTH + f"(?:{_JOINT}{_YEAR})?",
        rf"(?:{_DAY}(?: de |[-/ ]))?\b{named}(?:\.?(?: del?(?: año)? |,? |[-/]){_YEAR})?",
        _MONTH + _JOINT + _FULL_YEAR,
        _FULL_YEAR,
    )
    return [re.compile(rf"(?i)(?<!\d){form}(?!\d)") for form in forms]


def _read(match: re.Match[str]) -> date | None:
    """The middle of a month or a year stands for the whole."""
    day, month, year = (match.groupdict().get(name) for name in "dmy")
    if month and not month.isdigit():
        starts = [name[:3] for name in own_list("dates", "months")]
        month = str(starts.index(month[:3].lower().replace("set", "sep")) + 1)
    if year and len(year) == 2:
        year = ("20" if int(year) < 40 else "19") + year
    try:
        return date(int(year or _ANY_YEAR), int(month or 7), int(day or 15))
    except ValueError:
        return None


def _part(name: str, new: date, old: str, is_padded: bool) -> str:
    if name == "y":
        return str(new.year)[-len(old) :]
    if old.isdigit():
        return str(new.day if name == "d" else new.month).zfill(len(old) if is_padded else 1)
    month = own_list("dates", "months")[new.month - 1]
    return cased_like(old, month[:3] if len(old) == 3 or old.lower() == "sept" else month)
