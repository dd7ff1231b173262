"""A benchmark's report.html and its charts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from deid_audit.benchmarking import OTHER
from deid_audit.core import ALL
from deid_audit.report import names
from deid_audit.report.benchmark import wording as benchmark_wording
from deid_audit.report.benchmark.answer import benchmark_answer, ranked, worst_group
from deid_audit.report.benchmark.wording import MEASURES, benchmark_findings, score
from deid_audit.report.charts.comparing import group_row, rough, side_by_side
from deid_audit.report.charts.model import (
    Bar,
    Cell,
    Chart,
    Column,
    Interval,
    Row,
    score_scale,
    share_scale,
)
from deid_audit.report.findings import corpus_name, data_sentences
from deid_audit.report.language import count, say
from deid_audit.report.numbers import column, percent, short
from deid_audit.report.rendering import Page, page_environment
from deid_audit.results import BenchmarkResult, GroupScoreRow, ScoreRow, ThresholdRow, rows_of

_SCORES = ("precision", "recall", "f1")


def benchmark_page(result: BenchmarkResult) -> Page:
    scores = scores_chart(result)
    labels = list(label_charts(result))
    groups = list(group_charts(result)) if result.settings["by"] else []
    thresholds = {
        system: threshold_chart(result, system) for system in result.thresholds["system"].unique()
    }
    template = page_environment().get_template("benchmark.html")
    html = template.render(
        result=result,
        wording=benchmark_wording,
        corpus=corpus_name(result),
        answers=benchmark_answer(result),
        ranked=ranked(result),
        worst_groups={name: worst_group(result, name) for name in result.summary["system"]},
        findings=benchmark_findings(result),
        scope=list(benchmark_wording.scope_sentences(result)),
        about_data=list(data_sentences(result)),
        charts={"scores": scores, "labels": labels, "groups": groups, "thresholds": thresholds},
        other=OTHER,
    )
    return Page(html, [scores, *labels, *groups, *thresholds.values()])


def scores_chart(result: BenchmarkResult) -> Chart:
    rows = [
        row for m in MEASURES for row in rows_of(result.benchmark, ScoreRow, measure=m, label=ALL)
    ]
    scale = score_scale(getattr(row, f"{name}_low") for row in rows for name in _SCORES)
    scale = replace(scale, ticks={tick: short(tick) for tick in scale.ticks})
    panels = (say("Precision"), say("Recall"), "F1")
    return Chart(
        "scores",
        say("Scores on all notes"),
        [each for name in panels for each in (Column(panel=name), Column("", 3, scale, name))],
        [
            Row(
                row.system,
                [
                    c
                    for n in _SCORES
                    for c in (rough(row, n) + score(getattr(row, n)), _plot(row, n))
                ],
                say(MEASURES[row.measure].title),
            )
            for row in rows
        ],
    )


def label_charts(result: BenchmarkResult) -> Iterator[Chart]:
    rows = [
        r
        for r in rows_of(result.benchmark, ScoreRow, measure="token")
        if r.label != ALL and r.tp + r.fn
    ]
    rows.sort(key=lambda row: (-row.tp - row.fn, row.label))
    labels = {row.label: f"{names.label(row.label)} ({count(row.tp + row.fn)})" for row in rows}
    title = say("Share hidden of each type of identifier (number of words)")
    chart = Chart("recall-by-label", title, (), [Row(label, ()) for label in labels.values()])
    return _recall_side_by_side(result, chart, rows)


def group_charts(result: BenchmarkResult) -> Iterator[Chart]:
    rows = rows_of(result.groups, GroupScoreRow, measure="token")
    groups = [group_row(row) for row in rows if row.system == rows[0].system]
    chart = Chart(
        "recall-by-group", say("Share of sensitive words hidden in each group"), (), groups
    )
    return _recall_side_by_side(result, chart, rows)


def threshold_chart(result: BenchmarkResult, system: str) -> Chart:
    rows = rows_of(result.thresholds, ThresholdRow, system=system, attribute=ALL)
    missed, hidden = (
        column(percent, (getattr(r, name) for r in rows)) for name in ("recall", "fpr")
    )
    visible, lost = say("Sensitive words left visible"), say("Ordinary words hidden by mistake")
    return Chart(
        f"thresholds-{system}",
        say("{system}: what each threshold costs", system=system),
        [
            Column(panel=visible),
            Column("", 4, share_scale(1 - row.recall_low for row in rows), visible),
            Column(panel=lost),
            Column("", 4, share_scale(row.fpr for row in rows), lost),
        ],
        [
            Row(
                short(row.threshold),
                [
                    missed(1 - row.recall),
                    Bar(1 - row.recall, 1 - row.recall_high, 1 - row.recall_low),
                    hidden(row.fpr),
                    Bar(row.fpr, row.fpr_low, row.fpr_high),
                ],
                is_total=row.threshold == result.settings["threshold"],
            )
            for row in rows
        ],
    )


def _recall_side_by_side(
    result: BenchmarkResult, chart: Chart, rows: Sequence[ScoreRow | GroupScoreRow]
) -> Iterator[Chart]:
    # The wide interval of a small sample may run off the scale, rather than crush the others.
    most_missed = 2 * max((1 - row.recall for row in rows if row.tp + row.fn), default=0) or 1
    scale = score_scale(max(row.recall_low, 1 - most_missed) for row in rows)

    def panel(system: str) -> tuple[list[Column], list[list[Cell]]]:
        shown = column(percent, (row.recall for row in rows if row.system == system))
        cells: list[list[Cell]] = [
            [rough(row, "recall") + shown(row.recall), _plot(row, "recall")]
            for row in rows
            if row.system == system
        ]
        return [Column(), Column(weight=2.8, scale=scale)], cells

    return side_by_side(chart, list(result.summary["system"]), panel)


def _plot(row: object, name: str) -> Interval:
    return Interval(*(getattr(row, name + end) for end in ("", "_low", "_high")))
