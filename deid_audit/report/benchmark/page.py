"""A benchmark's report.html: one offline file that holds no note text."""

from deid_audit.benchmarking import OTHER
from deid_audit.report.benchmark import charts as benchmark_charts
from deid_audit.report.benchmark import wording as benchmark_wording
from deid_audit.report.benchmark.findings import benchmark_findings
from deid_audit.report.context import data_sentences
from deid_audit.report.rendering import Page, page_environment
from deid_audit.results import BenchmarkResult


def benchmark_page(result: BenchmarkResult) -> Page:
    scores = benchmark_charts.scores_chart(result)
    labels = list(benchmark_charts.label_charts(result))
    groups = list(benchmark_charts.group_charts(result)) if result.settings["by"] else []
    thresholds = {
        system: benchmark_charts.threshold_chart(result, system)
        for system in result.thresholds["system"].unique()
    }
    template = page_environment().get_template("benchmark.html")
    html = template.render(
        result=result,
        wording=benchmark_wording,
        findings=benchmark_findings(result),
        scope=list(benchmark_wording.scope_sentences(result)),
        about_data=list(data_sentences(result)),
        charts={"scores": scores, "labels": labels, "groups": groups, "thresholds": thresholds},
        other=OTHER,
    )
    return Page(html, [scores, *labels, *groups, *thresholds.values()])
