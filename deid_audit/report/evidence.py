"""One comparison in words: who is compared, how large the gap is, and how sure."""

import math
from collections.abc import Iterable

import pandas as pd

from deid_audit.metrics import GAP, RATES
from deid_audit.report import names, wording
from deid_audit.report.language import capitalized, say
from deid_audit.report.numbers import gap_value, p_value, percent, points, rate_value, ratio
from deid_audit.results import (
    BlindSpotRow,
    DifferenceRow,
    GapRow,
    GroupRow,
    LabelRow,
    ScoreRow,
)

_VERY_UNLIKELY_BELOW = 0.001

Compared = GapRow | DifferenceRow


def is_worse(rate: str, row: Compared | BlindSpotRow) -> bool:
    return bool((row.value < row.reference_value) == (rate in wording.HIGHER_IS_BETTER))


def measured(row: Compared) -> str:
    """The two values, as a clause."""
    value, other = (rate_value(row.rate, each) for each in (row.value, row.reference_value))
    return say(wording.MEASURES[row.rate], value=value, other=other)


def size(row: Compared) -> str:
    if not RATES[row.rate].compared_as_ratio:
        return say("{gap} points", gap=points(row.gap))
    if math.isinf(row.gap):
        return say("none in the reference")
    return say("{ratio} times as much", ratio=ratio(row.gap))


def in_brackets(row: Compared) -> str:
    """The size, the interval and the test, to end a sentence; or nothing if it was not tested."""
    if pd.isna(row.p_adjusted):
        return ""
    parts = [size(row), say("95% interval {low} to {high}", **_ends(row)), _adjusted_p(row)]
    if row.few_errors:
        parts.append(say("rough, as it rests on few patients"))
    parts += _why_it_holds_zero(row)
    return f" ({'; '.join(parts)})"


def sureness(row: Compared) -> str:
    """For a gap."""
    if row.p_adjusted < _VERY_UNLIKELY_BELOW:
        chance = say("Chance alone would hardly ever give this ({p}).", p=_adjusted_p(row))
    else:
        chance = say("Chance alone would seldom give this ({p}).", p=_adjusted_p(row))
    if math.isinf(row.high):
        span = say("The data fit any ratio from {low} up (95% interval).", low=ratio(row.low))
    elif RATES[row.rate].compared_as_ratio:
        span = say("The data fit a ratio from {low} to {high} (95% interval).", **_ends(row))
    else:
        span = say("The data fit a gap from {low} to {high} points (95% interval).", **_ends(row))
    rough = [say("That range is rough, as it rests on few patients.")] if row.few_errors else []
    caveats = [f"{capitalized(each)}." for each in _why_it_holds_zero(row)]
    return " ".join([chance, span, *rough, *caveats])


def _why_it_holds_zero(row: Compared) -> list[str]:
    """Beside a side with almost no errors, the test and the interval can seem to disagree."""
    if row.verdict != GAP or RATES[row.rate].compared_as_ratio or not row.low < 0 < row.high:
        return []
    return [say("unlike the test, the interval allows for a rare patient that the sample lacks")]


def performance(total: GroupRow | ScoreRow, labels: Iterable[LabelRow | ScoreRow]) -> list[str]:
    """A system's recall and precision over all patients, and what it misses most."""
    rates = say(
        "It hid {recall} of the sensitive words (recall; 95% interval {low} to {high}).",
        recall=percent(total.recall),
        low=percent(total.recall_low),
        high=percent(total.recall_high),
    )
    if pd.notna(total.precision):
        precision = percent(total.precision)
        rates += " " + say("Of all it hid, {share} was sensitive (precision).", share=precision)
    return [rates, *filter(None, [most_missed(labels)])]


def most_missed(labels: Iterable[LabelRow | ScoreRow]) -> str:
    """A sentence on the types of identifier with the most misses, if there are any."""
    worst = sorted((row for row in labels if row.fn), key=lambda row: -row.fn)[:3]
    shown = ", ".join(
        say("{name} ({n} of {all})", name=names.label(row.label), n=row.fn, all=row.tp + row.fn)
        for row in worst
    )
    return shown and say("Left visible most often: {labels}.", labels=shown)


def _ends(row: Compared) -> dict[str, str]:
    return {"low": gap_value(row.rate, row.low), "high": gap_value(row.rate, row.high)}


def _adjusted_p(row: Compared) -> str:
    p = p_value(row.p_adjusted)
    return say("adjusted p {p}", p=p if "<" in p else f"= {p}")
