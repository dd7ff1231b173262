"""A benchmark in plain sentences."""

from typing import Any

import pandas as pd

from deid_audit.core import ALL
from deid_audit.report.benchmark.wording import score
from deid_audit.report.evidence import performance
from deid_audit.report.findings import Finding, rows_of
from deid_audit.report.language import say
from deid_audit.report.numbers import out_of
from deid_audit.results import BenchmarkResult


def benchmark_findings(result: BenchmarkResult) -> list[Finding]:
    """One for each system, the one that leaves most visible first."""
    totals = rows_of(result.benchmark, measure="token", label=ALL)
    if not totals[0].tp + totals[0].fn:
        return [
            Finding("overall", say("The notes have no sensitive word, so recall is undefined."))
        ]
    return [_finding(result, total) for total in sorted(totals, key=lambda total: -total.fn)]


def _finding(result: BenchmarkResult, total: Any) -> Finding:
    headline = say(
        "{system} left {words} sensitive words visible.",
        system=total.system,
        words=out_of(total.fn, total.tp + total.fn),
    )
    labels = rows_of(result.benchmark, system=total.system, measure="token")
    details = performance(total, (row for row in labels if row.label != ALL))
    (summary,) = rows_of(result.summary, system=total.system)
    if pd.notna(summary.typed_f1):
        details.append(
            say(
                "Its typed F1, the usual published score, is {f1}; it needs the right label too.",
                f1=score(summary.typed_f1),
            )
        )
    return Finding("overall", headline, tuple(details))
