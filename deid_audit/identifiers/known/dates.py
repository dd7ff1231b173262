"""A known date, such as that of birth, in the forms that notes give it."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache

from deid_audit.identifiers.dates import DAY_FIRST, ROMAN_MONTHS, read_date
from deid_audit.identifiers.known.folding import FoldedNote, Stretch, fold, occurrences
from deid_audit.identifiers.known.vocabulary import listed
from deid_audit.identifiers.words import number_in_words

_JOINT = r"(?:\s{0,2}[-/.,·]\s{0,2}|\s{1,2})"
_OF = rf"(?:\.?\s{{1,2}}del?\s{{1,2}}(?:ano\s)?|\sd'|\.?{_JOINT})"
_DAY = r"(?<![\w])(?P<day>\d\d?|[a-z]{3,12}(?:\sy\suno?)?)"
_DIGITS = r"(?<!\d)(?P<day>\d\d?)"
_NAMED = r"(?P<month>[a-z]{1,10})"
# What stands before the year, and whether that is a date only where birth is spoken of.
_BEFORE_YEAR = (
    (re.compile(rf"{_DIGITS}{_JOINT}(?P<month>\d\d?){_JOINT}\Z"), False),
    (re.compile(rf"{_DIGITS}°?{_OF}?{_NAMED}{_OF}?\Z"), False),
    (re.compile(rf"{_DAY}{_OF}{_NAMED}{_OF}\Z"), False),
    (re.compile(rf"\b{_NAMED}\.?\s(?P<day>\d\d?){_OF}\Z"), False),
    (re.compile(r"(?<!\d)(?P<day>\d\d)(?P<month>\d\d)\Z"), False),
    (re.compile(rf"(?<!\d)(?P<month>\d\d?){_JOINT}(?P<day>\d\d?){_JOINT}\Z"), True),
    (re.compile(rf"(?<![\w/.-])(?P<month>\d\d?|[a-z]{{3,10}}){_OF}\Z"), True),
)
_AFTER_YEAR = re.compile(
    rf"{_JOINT}?(?P<month>\d\d|\d(?!\d)|[a-z]{{3}}){_JOINT}?(?P<day>\d\d?)(?!\d)"
)
_BIRTH = re.compile(
    r"\b(?:nacid[oa]|nacio|nace|nacimiento|naixement|f?nac|f\.? ?n|fdn|dob)\b\W{0,4}"
    r"(?:(?:en|el|dia|ano)\s){0,3}\Z"
)
_PART_OF_A_NUMBER = re.compile(r"\d[/.-]\Z")
_DOSES_OR_CODE = re.compile(r"\d[-. ]\d[-. ]\d\d|\d{6}")


def find_date(note: FoldedNote, value: str) -> Iterator[Stretch]:
    """Find the whole date; or its month and year, or its year, after `nacida en`."""
    if not (day := _read(value)):
        return
    low, year = note.low, f"{day.year:04}"
    for at in occurrences(low, year[2:]):
        end = at + 2
        centuries = (year[:2], f"{year[0]}.{year[1]}", "")
        start = at - len(next(c for c in centuries if low.endswith(c, 0, at)))
        may_lead = start < at and not low[start - 1 : start].isdigit()
        if may_lead and (match := _AFTER_YEAR.match(low, end)) and _is_day(match, day):
            yield start, match.end()
        elif not low[end : end + 1].isdigit() and (found := _ending_at(note, start, end, day)):
            yield found


def _ending_at(note: FoldedNote, year_start: int, end: int, day: date) -> Stretch | None:
    low, edge, has_century = note.low, max(year_start - 40, 0), end - year_start > 2
    # This spares most two-digit numbers the patterns.
    if not has_century and str(day.day) not in low[edge:year_start]:
        return None
    for form, needs_birth in _BEFORE_YEAR:
        match = form.search(low, edge, year_start)
        if not match or not _is_day(match, day):
            continue
        start = match.start()
        is_tail = _PART_OF_A_NUMBER.search(low, max(start - 2, 0), start)
        is_measured = note.before(start, 1)[0].key in listed("measures")
        is_dose = _DOSES_OR_CODE.fullmatch(low, start, end) or (is_measured and not has_century)
        is_unsure = needs_birth or is_tail or is_dose
        if not is_unsure or _BIRTH.search(low, max(start - 30, 0), start):
            return start, end
    return (year_start, end) if has_century and _BIRTH.search(low, edge, year_start) else None


def _is_day(match: re.Match[str], day: date) -> bool:
    month, number = match["month"], match.groupdict().get("day")
    if month.isdigit():
        is_month = int(month) == day.month
    else:
        is_month = month == ROMAN_MONTHS[day.month - 1].lower() or _month_number(month) == day.month
    return is_month and (number is None or " ".join(number.split()) in _day_forms(day.day))


def _month_number(name: str) -> int | None:
    written = read_date(f"1 {name} 2000")
    return written.by_order[DAY_FIRST].month if written else None


@cache
def _day_forms(number: int) -> frozenset[str]:
    word = fold(number_in_words(number))
    first = ("primero",) if number == 1 else ()
    return frozenset((str(number), f"{number:02}", word, f"{word}o", *first))


def _read(value: str) -> date | None:
    try:
        return date.fromisoformat(value)
    except ValueError:
        written = read_date(value.strip())
    if not written:
        return None
    return written.by_order.get(DAY_FIRST) or min(written.by_order.values())
