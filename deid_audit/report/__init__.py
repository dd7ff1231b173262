"""Results to sentences and pages."""

from deid_audit.report.audit.brief import audit_brief
from deid_audit.report.benchmark.answer import benchmark_answer
from deid_audit.report.benchmark.wording import group_name, score, score_end, speed
from deid_audit.report.findings import Finding, data_sentences
from deid_audit.report.language import capitalized, count, say, use_language
from deid_audit.report.mitigation.findings import mitigation_findings
from deid_audit.report.numbers import EMPTY, column, percent, points
from deid_audit.report.preview.page import (
    kind_names,
    left_out_sentences,
    totals_sentence,
    words_title,
)
from deid_audit.report.preview.run import run_preview
from deid_audit.report.probe.findings import (
    about_probes,
    advice,
    gap_format,
    probe_findings,
    starred,
    verdict_of,
)
from deid_audit.report.probe.parts import Grid, part_grids
from deid_audit.report.summary import summarize
from deid_audit.report.wording import VERDICTS
from deid_audit.report.writing import REPORT_NAME, check_results_folder, write_report, write_results
