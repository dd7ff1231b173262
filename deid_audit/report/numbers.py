"""Numbers as people read them. An undefined one is a dash, and none is rounded to 0 or 100%."""

import math
import re
from collections.abc import Callable, Iterable
from functools import partial

import pandas as pd

from deid_audit.metrics import RATES
from deid_audit.report.language import ENGLISH, localized, say, use_language

EMPTY = "–"
_MOST_DECIMALS_IN_COLUMN = 3

Format = Callable[[float], str]


def column(shown: Callable[..., str], values: Iterable[float]) -> Format:
    """Fix the decimals of `percent`, `points` or `ratio` for a column: the most that any needs."""
    with use_language(ENGLISH):
        needed = (len(digits) for each in values for digits in re.findall(r"\.(\d+)", shown(each)))
        decimals = min(max(needed, default=1), _MOST_DECIMALS_IN_COLUMN)
    return partial(shown, decimals=decimals)


def values_of(rows: Iterable[object], *names: str) -> list[float]:
    return [getattr(row, name) for row in rows for name in names]


def patients_column(shares: Iterable[float]) -> Format:
    """Like `column`, for shares of patients, which are too few to give a small one two digits."""
    return column(percent, (10 * min(each, 1 - each, 0.01) for each in shares))


def percent(share: float, decimals: int | None = None) -> str:
    if pd.isna(share):
        return EMPTY
    nearest = 100 * min(share, 1 - share)
    if decimals is None:
        decimals = _decimals(nearest)
    elif nearest > 1e-9 and not round(nearest, decimals):
        step = 10.0**-decimals
        return in_percent(f"<{step:.{decimals}f}" if share < 0.5 else f">{100 - step:.{decimals}f}")
    return in_percent(f"{100 * share:.{decimals}f}")


def in_percent(number: str) -> str:
    return say("{number}%", number=localized(number))


def short(value: float) -> str:
    """A setting or a tick: no more digits than it has."""
    return localized(f"{value:g}").replace("-", "−")


def points(difference: float, sign: str = "+", decimals: int | None = None) -> str:
    """A difference of proportions, in percentage points."""
    if pd.isna(difference):
        return EMPTY
    if not (rounded := round(100 * difference, 6)):
        return localized(f"{0:.{decimals or 0}f}")
    return localized(f"{rounded:{sign}.{decimals or _decimals(abs(rounded))}f}").replace("-", "−")


def ratio(value: float, decimals: int | None = None) -> str:
    if pd.isna(value):
        return EMPTY
    if math.isinf(value):
        return "∞"
    if value >= 1e6:
        return localized(f"{value:.1e}")
    if decimals is None:
        decimals = 0 if value >= 100 else 1 if value >= 10 else max(_decimals(value), 2)
    elif value and not round(value, decimals):
        return localized(f"<{10.0**-decimals:.{decimals}f}")
    return localized(f"{value:,.{decimals}f}")


def rate_value(rate: str, value: float) -> str:
    return percent(value) if RATES[rate].is_proportion else ratio(value)


def gap_value(rate: str, gap: float) -> str:
    return ratio(gap) if RATES[rate].compared_as_ratio else points(gap)


def rate_column(rate: str, values: Iterable[float]) -> Format:
    return column(percent if RATES[rate].is_proportion else ratio, values)


def gap_column(rate: str, gaps: Iterable[float]) -> Format:
    return column(ratio if RATES[rate].compared_as_ratio else points, gaps)


def p_value(p: float, in_column: bool = False) -> str:
    if pd.isna(p):
        return EMPTY
    return localized("< 0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 or in_column else f"{p:.2f}")


def between(low: str, high: str) -> str:
    return say("{low} to {high}", low=low, high=high)


def out_of(part: int, whole: int) -> str:
    return say("{part} of {whole}", part=int(part), whole=int(whole))


def _decimals(size: float) -> int:
    """One, or as many as show two digits of a small number."""
    return 1 if size <= 0 or size >= 1 else min(1 - math.floor(math.log10(size)), 6)
