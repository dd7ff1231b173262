"""Dates and ages as Spanish-speaking clinicians write them."""

import datetime
from random import Random

from deid_audit.surrogates.lists import own_list
from deid_audit.surrogates.numbers import in_thousands

_UNITS = (
    "cero un dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince "
    "dieciséis diecisiete dieciocho diecinueve veinte veintiún veintidós veintitrés veinticuatro "
    "veinticinco veintiséis veintisiete veintiocho veintinueve"
)
_TENS = "treinta cuarenta cincuenta sesenta setenta ochenta noventa"
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")


def write_date(day: datetime.date, pattern: str, month: str = "", **words: str) -> str:
    """Fill a pattern such as `{d} de {month} de {y}`.

    `month` is another spelling of the month's name, and `words` add or replace slots.
    """
    # Not taken from the locale, which would make the text depend on the machine.
    month = month or own_list("dates", "months")[day.month - 1]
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
        roman=_ROMAN[day.month - 1],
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
    name = own_list("dates", "months")[month - 1]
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


def number_in_words(number: int) -> str:
    """Spell a number from 0 to 99, as it stands before a masculine noun."""
    units = _UNITS.split()
    if number < len(units):
        return units[number]
    tens = _TENS.split()[number // 10 - 3]
    return f"{tens} y {units[number % 10]}" if number % 10 else tens


def _year_in_words(year: int) -> str:
    century = "mil novecientos" if year < 2000 else "dos mil"
    words = f"{century} {number_in_words(year % 100)}" if year % 100 else century
    return words[:-2] + "uno" if words.endswith(("un", "ún")) else words
