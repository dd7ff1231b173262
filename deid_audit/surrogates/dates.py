"""Dates and ages as Spanish-speaking clinicians write them."""

import datetime
import re
from random import Random

from deid_audit.identifiers import MONTHS, ROMAN_MONTHS, cased_like, number_in_words, replace_dates
from deid_audit.surrogates.lists import own_list
from deid_audit.surrogates.numbers import in_thousands


def write_date(day: datetime.date, pattern: str, month: str = "", **words: str) -> str:
    """Fill a pattern such as `{d} de {month} de {y}`.

    `month` is another spelling of the month's name, and `words` add or replace slots.
    """
    month = month or MONTHS[day.month - 1]
    short = words.pop("mon", month[:3])
    return pattern.format(
        d=day.day,
        dd=f"{day.day:02}",
        day="primero" if day.day == 1 else number_in_words(day.day),
        m=day.month,
        mm=f"{day.month:02}",
        month=month,
        mon=short,
        MON=short.upper(),
        roman=ROMAN_MONTHS[day.month - 1],
        y=day.year,
        yy=f"{day.year % 100:02}",
        dotted=in_thousands(day.year, "."),
        year=_year_in_words(day.year),
        **words,
    )


def date(rng: Random, form: str = "full") -> str:
    """Draw a date. `form` is `full`, `day` (no year), `weekday`, `compact`, `month` or `year`."""
    day, month = rng.randint(1, 28 + 2 * (rng.random() < 0.9)), rng.randint(1, 12)
    day = min(day, 28) if month == 2 else day
    year = rng.randint(1925, 2005) if rng.random() < 0.3 else rng.randint(2006, 2032)
    name = MONTHS[month - 1]
    if month == 9 and rng.random() < 0.2:
        name = "setiembre"
    if rng.random() < 0.2:
        name = name.capitalize()
    short = "sept" if month == 9 and rng.random() < 0.4 else name[:3]
    return write_date(
        datetime.date(year, month, day),
        rng.choice(own_list("dates", form)).replace(";", ","),
        name,
        mon=short,
        weekday=rng.choice(own_list("dates", "weekdays")),
        feast=rng.choice(own_list("dates", "feasts")),
    )


def age(rng: Random, stage: str = "adult") -> str:
    """Draw an age with its unit. `stage` is `infant`, `child` or `adult`."""
    years = rng.randint(2, 17) if stage == "child" else rng.randint(18, 99)
    months, days = rng.randint(2, 23 if stage == "infant" else 11), rng.randint(2, 29)
    return rng.choice(own_list("dates", stage)).format(
        y=years,
        years=number_in_words(years),
        m=months,
        months=number_in_words(months),
        w=rng.randint(2, 11),
        d=days,
        days=number_in_words(days),
        h=rng.randint(2, 72),
    )


def shifted(text: str, days: int) -> str:
    """Move the dates in a span, each in the form that it has. What is no date stays."""

    def moved(match: re.Match[str], old: datetime.date) -> str:
        new, written = old + datetime.timedelta(days), match[0]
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

    return replace_dates(text, moved)


def _part(name: str, new: datetime.date, old: str, is_padded: bool) -> str:
    if name == "y":
        return str(new.year)[-len(old) :]
    if old.isdigit():
        return str(new.day if name == "d" else new.month).zfill(len(old) if is_padded else 1)
    month = MONTHS[new.month - 1]
    return cased_like(old, month[:3] if len(old) == 3 or old.lower() == "sept" else month)


def _year_in_words(year: int) -> str:
    century = "mil novecientos" if year < 2000 else "dos mil"
    words = f"{century} {number_in_words(year % 100)}" if year % 100 else century
    return words[:-2] + "uno" if words.endswith(("un", "ún")) else words
