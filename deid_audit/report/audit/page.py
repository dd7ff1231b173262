"""An audit's report.html: one offline file that holds no note text."""

from itertools import chain

from deid_audit.metrics import METRICS, RATES
from deid_audit.report import wording
from deid_audit.report.audit import charts as audit_charts
from deid_audit.report.audit.brief import next_steps, outcomes
from deid_audit.report.audit.findings import between_systems, system_findings
from deid_audit.report.audit.gaps import blind_spots, no_blind_spot
from deid_audit.report.context import data_sentences, scope_sentences
from deid_audit.report.rendering import Page, page_environment
from deid_audit.results import AuditResult


def audit_page(result: AuditResult) -> Page:
    systems = [each["name"] for each in result.systems]
    metrics = {metric.name: metric for metric in METRICS}
    exposure = [audit_charts.exposure_chart(result, system) for system in systems]
    gaps = {
        name: [audit_charts.metric_chart(result, system, metrics[name]) for system in systems]
        for name in wording.METRICS
    }
    heat = [chart for system in systems for chart in audit_charts.heat_maps(result, system)]
    together = list(audit_charts.systems_charts(result)) if len(systems) > 1 else []
    html = (
        page_environment()
        .get_template("audit.html")
        .render(
            result=result,
            outcomes=outcomes(result),
            next_steps=list(next_steps(result)),
            findings={system: system_findings(result, system) for system in systems},
            between_systems=between_systems(result),
            scope=list(scope_sentences(result)),
            about_data=list(data_sentences(result)),
            charts={"exposure": exposure, "gaps": gaps, "heat": heat, "systems": together},
            metrics=metrics,
            rates=RATES,
            wording=wording,
            blind_spots={name: list(blind_spots(result, name)) for name in metrics},
            no_blind_spot={name: no_blind_spot(result, each) for name, each in metrics.items()},
        )
    )
    return Page(html, [*exposure, *chain(*gaps.values()), *heat, *together])
