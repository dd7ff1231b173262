"""Dates and ages as Spanish notes write them."""

from datetime import date


def completed_months(born: date, today: date) -> int:
    return (today.year - born.year) * 12 + today.month - born.month - (today.day < born.day)


def completed_years(born: date, today: date) -> int:
    return completed_months(born, today) // 12


def write_age(born: date, today: date, years_unit: str = " años") -> str:
    months = completed_months(born, today)
    if months == 0:
        return f"{(today - born).days} días"
    if months < 24:
        return "1 mes" if months == 1 else f"{months} meses"
    return f"{months // 12}{years_unit}"
