"""An audit in the terminal: the answers of its report's brief."""

from deid_audit.cli.summaries.layout import print_findings, print_sentences
from deid_audit.report import Finding, audit_brief
from deid_audit.results import AuditResult


def print_summary(result: AuditResult) -> None:
    brief = audit_brief(result)
    print_sentences([*brief.opening(), *brief.caveats])
    print_findings(brief.system_findings())
    print_sentences(filter(None, [brief.untested]))
    print_findings(filter(None, [brief.preference]))
    if steps := tuple(f"{n}. {action} {why}" for n, (action, why) in enumerate(brief.steps, 1)):
        print_findings([Finding("steps", "What to do next", steps)])


def print_answers(result: AuditResult) -> None:
    """Print each system's answer and figures alone, so that two audits share a screen."""
    brief = audit_brief(result)
    print_findings(brief.short_findings(), spaced=False)
    if brief.preference:
        print_findings([Finding("systems", brief.preference.headline)], spaced=False)
    limits = filter(None, [brief.looked_for, *brief.caveats])
    print_findings((Finding("scope", sentence) for sentence in limits), spaced=False)
