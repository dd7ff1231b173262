"""A benchmark in the terminal: the answer, the systems in one table, then groups and thresholds."""

import pandas as pd

from deid_audit.cli.summaries.layout import print_findings, print_sentences, print_table
from deid_audit.core import ALL, counted
from deid_audit.report import (
    benchmark_answer,
    column,
    data_sentences,
    group_name,
    percent,
    score,
    score_end,
    speed,
)
from deid_audit.report.benchmark import wording
from deid_audit.results import (
    BenchmarkResult,
    GroupScoreRow,
    ScoreRow,
    SummaryRow,
    ThresholdRow,
    WorstGroupRow,
    rows_of,
)


def print_summary(result: BenchmarkResult) -> None:
    print_sentences(wording.scope_sentences(result))
    print_findings(benchmark_answer(result))
    _print_scores(result)
    _print_extras(result)
    if result.settings["by"]:
        _print_groups(result)
    for system in result.thresholds["system"].unique():
        _print_thresholds(result, system)
    if len(result.thresholds):
        print_sentences(wording.threshold_sentences(result))
    print_sentences(data_sentences(result))


def _print_scores(result: BenchmarkResult) -> None:
    first = rows_of(result.summary, SummaryRow)[0]
    print_table(
        f"Scores on {counted(first.notes, 'note')} of {counted(first.patients, 'patient')}",
        ("System", "Measure", "Precision", "Recall", "F1", "F1, 95% interval"),
        (
            (
                row.system if row.measure == "typed" else "",
                row.measure,
                *map(score, (row.precision, row.recall, row.f1)),
                _interval(row, "f1"),
            )
            for row in rows_of(result.benchmark, ScoreRow, label=ALL)
        ),
        names=2,
    )


def _print_extras(result: BenchmarkResult) -> None:
    if result.summary[["leak", "auroc", "notes_per_second"]].notna().any(axis=None):
        print_table(
            "Leak (typed misses per sentence), AUROC and speed",
            ("System", "Leak", "AUROC", "Notes per second"),
            (
                (row.system, score(row.leak, 5), score(row.auroc), speed(row.notes_per_second))
                for row in rows_of(result.summary, SummaryRow)
            ),
        )


def _print_groups(result: BenchmarkResult) -> None:
    for system in result.summary["system"]:
        typed, token = (
            rows_of(result.groups, GroupScoreRow, system=system, measure=m)
            for m in ("typed", "token")
        )
        print_table(
            f"{system} per group",
            ("Group", "Patients", "Typed F1", "Token recall", "95% interval"),
            (
                (
                    group_name(spans),
                    f"{spans.patients:,}",
                    score(spans.f1),
                    score(tokens.recall),
                    _interval(tokens, "recall"),
                )
                for spans, tokens in zip(typed, token, strict=True)
            ),
        )


def _print_thresholds(result: BenchmarkResult, system: str) -> None:
    totals = rows_of(result.thresholds, ThresholdRow, system=system, attribute=ALL)
    groups = rows_of(result.worst_groups, WorstGroupRow, system=system)
    recall = column(percent, (row.recall for row in totals))
    fpr = column(percent, (row.fpr for row in totals))
    worst = {row.threshold: (group_name(row), recall(row.recall), fpr(row.fpr)) for row in groups}
    of_worst = ("Worst-served", "Its recall", "Its FPR") if worst else ()
    print_table(
        f"{system} across thresholds",
        ("Threshold", "Recall", "FPR", *of_worst),
        (
            (
                f"{row.threshold:g}",
                recall(row.recall),
                fpr(row.fpr),
                *worst.get(row.threshold, ()),
            )
            for row in totals
        ),
    )


def _interval(row: object, rate: str) -> str:
    low, high = getattr(row, f"{rate}_low"), getattr(row, f"{rate}_high")
    return "" if pd.isna(low) else f"{score_end(low)}–{score_end(high)}"
