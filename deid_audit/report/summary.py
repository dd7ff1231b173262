"""The findings as plain text."""

from deid_audit.report.audit.brief import audit_brief
from deid_audit.report.audit.findings import between_systems, system_findings
from deid_audit.report.findings import Finding, data_sentences
from deid_audit.report.language import ENGLISH, use_language
from deid_audit.report.mitigation.findings import mitigation_findings
from deid_audit.report.probe.findings import about_probes, advice, probe_findings
from deid_audit.results import AuditResult, MitigationResult, ProbeResult


def summarize(result: AuditResult | ProbeResult | MitigationResult, *, lang: str = ENGLISH) -> str:
    """Give a result's answers in plain sentences, then its findings and what to know of the data.

    Args:
        result: Of an audit, a probe or a mitigation. A benchmark has its `summary` table.
        lang: `"en"` or `"es"`.

    Returns:
        Paragraphs of plain text.
    """
    with use_language(lang):
        return "\n\n".join("\n".join(lines) for lines in _blocks(result) if lines)


def _blocks(result: AuditResult | ProbeResult | MitigationResult) -> list[list[str]]:
    names = [system["name"] for system in result.systems]
    if isinstance(result, AuditResult):
        brief = audit_brief(result)
        blocks = [
            [*brief.opening(), *brief.caveats],
            *(_lines([each]) for each in brief.system_findings()),
            list(filter(None, [brief.untested])),
            _lines([brief.preference] if brief.preference else []),
            [f"{action} {why}" for action, why in brief.steps],
            *(_lines(system_findings(result, name)) for name in names),
            _lines(between_systems(result)),
            list(data_sentences(result)),
        ]
    elif isinstance(result, ProbeResult):
        blocks = [_lines(probe_findings(result, name)) for name in names]
        blocks += [_lines([advice(result)]), list(about_probes(result))]
    elif isinstance(result, MitigationResult):
        blocks = [_lines(mitigation_findings(result))]
    else:
        raise TypeError("summarize takes no benchmark, which has its `summary` table")
    return blocks


def _lines(findings: list[Finding]) -> list[str]:
    return [
        line
        for finding in findings
        for line in (finding.headline, *(f"  {detail}" for detail in finding.lines()))
    ]
