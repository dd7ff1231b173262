"""Numbers as people read them. An undefined one is a dash, and none is rounded to 0 or 100%."""

import math

import pandas as pd

from deid_audit.metrics import RATES
from deid_audit.report.language import localized, say

EMPTY = "–"


def percent(share: float) -> str:
    if pd.isna(share):
        return EMPTY
    return in_percent(f"{100 * share:.{_decimals(100 * min(share, 1 - share))}f}")


def in_percent(number: str) -> str:
    return say("{number}%", number=localized(number))


def short(value: float) -> str:
    """A setting or a tick: no more digits than it has."""
    return localized(f"{value:g}").replace("-", "−")


def points(difference: float, sign: str = "+") -> str:
    """A difference of proportions, in percentage points."""
    if pd.isna(difference):
        return EMPTY
    if not (rounded := round(100 * difference, 6)):
        return "0"
    return localized(f"{rounded:{sign}.{_decimals(abs(rounded))}f}").replace("-", "−")


def ratio(value: float) -> str:
    if pd.isna(value):
        return EMPTY
    if math.isinf(value):
        return "∞"
    if value >= 1e6:
        return localized(f"{value:.1e}")
    decimals = 0 if value >= 100 else 1 if value >= 10 else max(_decimals(value), 2)
    return localized(f"{value:,.{decimals}f}")


def rate_value(rate: str, value: float) -> str:
    return percent(value) if RATES[rate].is_proportion else ratio(value)


def gap_value(rate: str, gap: float) -> str:
    return ratio(gap) if RATES[rate].compared_as_ratio else points(gap)


def p_value(p: float) -> str:
    if pd.isna(p):
        return EMPTY
    return localized("< 0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}")


def between(low: str, high: str) -> str:
    return say("{low} to {high}", low=low, high=high)


def out_of(part: int, whole: int) -> str:
    return say("{part} of {whole}", part=int(part), whole=int(whole))


def _decimals(size: float) -> int:
    """One, or as many as show two digits of a small number."""
    return 1 if size <= 0 or size >= 1 else min(1 - math.floor(math.log10(size)), 6)
