"""An audit's report.html: the brief on two printed pages, and then its annex."""

from itertools import chain

from deid_audit.metrics import RATES
from deid_audit.report import wording
from deid_audit.report.audit import charts, questions, scope, standing
from deid_audit.report.audit.brief import audit_brief
from deid_audit.report.audit.findings import between_systems, system_findings
from deid_audit.report.audit.gaps import blind_spots, no_blind_spot
from deid_audit.report.audit.glance import SHOWN_METRICS, is_measured
from deid_audit.report.audit.printing import printed_brief
from deid_audit.report.findings import data_sentences
from deid_audit.report.language import say
from deid_audit.report.rendering import Page, page_environment
from deid_audit.results import AuditResult


def audit_page(result: AuditResult) -> Page:
    systems = questions.systems(result)
    metrics = {name: each for name, each in SHOWN_METRICS.items() if is_measured(result, each)}
    exposure = [charts.exposure_chart(result, system) for system in systems]
    kinds = [charts.kinds_chart(result, system) for system in systems if len(result.exposure)]
    gaps = {
        name: [charts.metric_chart(result, system, metric) for system in systems]
        for name, metric in metrics.items()
    }
    heat = [chart for system in systems for chart in charts.heat_maps(result, system)]
    together = list(charts.systems_charts(result)) if len(systems) > 1 else []
    brief = audit_brief(result)
    html = (
        page_environment()
        .get_template("audit.html")
        .render(
            result=result,
            brief=brief,
            printed=printed_brief(result, brief),
            findings={system: system_findings(result, system) for system in systems},
            between_systems=between_systems(result),
            about_data=list(data_sentences(result)),
            charts={
                "exposure": exposure,
                "kinds": kinds,
                "gaps": gaps,
                "heat": heat,
                "systems": together,
            },
            weighted=say(scope.WEIGHTED) if questions.is_weighted(result) else "",
            metrics=metrics,
            rates=RATES,
            wording=wording,
            questions=questions,
            standing=standing,
            blind_spots={name: list(blind_spots(result, name)) for name in metrics},
            no_blind_spot={name: no_blind_spot(result, each) for name, each in metrics.items()},
        )
    )
    return Page(html, [*exposure, *kinds, *chain(*gaps.values()), *heat, *together])
