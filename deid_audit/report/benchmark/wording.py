"""A benchmark's findings, numbers and caveats in words, for the page and the terminal."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from deid_audit.core import ALL, UNKNOWN
from deid_audit.report import names
from deid_audit.report.evidence import performance
from deid_audit.report.findings import Finding, overlap_sentences, skipped_sentences
from deid_audit.report.language import listed, localized, message, say
from deid_audit.report.names import OfGroup
from deid_audit.report.numbers import EMPTY, out_of, short
from deid_audit.results import BenchmarkResult, GroupScoreRow, ScoreRow, SummaryRow, rows_of


class MeasureText(NamedTuple):
    title: str
    meaning: str


MEASURES = {
    "typed": MeasureText(
        message("Typed"),
        message("Start, end and label must match. This is the usual published MEDDOCAN score."),
    ),
    "span": MeasureText(message("Span"), message("Start and end must match. Labels play no part.")),
    "merged": MeasureText(
        message("Merged"),
        message("Like span, but a name or an address may be split in another way."),
    ),
    "token": MeasureText(
        message("Token"),
        message("Every gold character of a word or number must be hidden, as in the audit."),
    ),
}


def score(value: float, digits: int = 4) -> str:
    """As papers print it, but never rounded to a perfect 1 or to 0."""
    if pd.isna(value):
        return EMPTY
    step = 10.0**-digits
    if 0 < value < 1 and round(value, digits) in (0, 1):
        return localized(f"<{step:.{digits}f}" if value < 0.5 else f">{1 - step:.{digits}f}")
    return localized(f"{value:.{digits}f}") if math.isfinite(value) else "∞"


def score_end(value: float) -> str:
    """An end of an interval deserves fewer digits."""
    return score(value, 3)


def speed(notes_per_second: float) -> str:
    if pd.isna(notes_per_second):
        return EMPTY
    return localized(format(notes_per_second, ",.0f" if notes_per_second >= 100 else ".3g"))


def group_name(row: OfGroup) -> str:
    return "all patients" if row.attribute == ALL else f"{row.attribute} {row.group}"


def scope_sentences(result: BenchmarkResult) -> Iterator[str]:
    """What changes the meaning of every figure, so it comes before them."""
    yield from overlap_sentences(result)
    yield from skipped_sentences(result)
    if result.settings["label_map"]:
        yield say("Labels were renamed, so typed scores may not compare with published ones.")
    for row in rows_of(result.summary.dropna(subset="threshold"), SummaryRow):
        yield say(
            "{system} hides the words whose probability is at least {threshold}.",
            system=row.system,
            threshold=short(row.threshold),
        )


def threshold_sentences(result: BenchmarkResult) -> Iterator[str]:
    if not result.settings["by"]:
        yield say("Add --by to see each group, and the worst-served one at each threshold.")
    least = result.settings["min_patients"]
    small = dict.fromkeys(
        names.equation(row.attribute, row.group)
        for row in rows_of(result.groups, GroupScoreRow)
        if row.attribute != ALL and row.group != UNKNOWN and row.patients < least
    )
    if small:
        yield say(
            "Not considered as worst-served, having under {n} patients: {groups}.",
            n=least,
            groups=listed(small, separator="; "),
        )
    yield say(
        "Choose a threshold on notes that the system was not trained on, and test it on others."
    )


def benchmark_findings(result: BenchmarkResult) -> list[Finding]:
    """One for each system, the one that leaves most visible first."""
    totals = rows_of(result.benchmark, ScoreRow, measure="token", label=ALL)
    totals.sort(key=lambda total: -total.fn)
    return [_finding(result, total) for total in totals if total.tp + total.fn]


def _finding(result: BenchmarkResult, total: ScoreRow) -> Finding:
    headline = say(
        "{system} left {words} sensitive words visible.",
        system=total.system,
        words=out_of(total.fn, total.tp + total.fn),
    )
    labels = rows_of(result.benchmark, ScoreRow, system=total.system, measure="token")
    details = performance(total, (row for row in labels if row.label != ALL))
    (summary,) = rows_of(result.summary, SummaryRow, system=total.system)
    if pd.notna(summary.typed_f1):
        details.append(
            say(
                "Its typed F1, the usual published score, is {f1}; it needs the right label too.",
                f1=score(summary.typed_f1),
            )
        )
    return Finding("overall", headline, tuple(details))
