"""A probe's report.html: one offline file that holds no note text."""

from deid_audit.probing import LEAST_SIZE
from deid_audit.report.probe import names as probe_names
from deid_audit.report.probe.charts import factor_charts, gap_chart
from deid_audit.report.probe.findings import about_probes, next_steps, outcome, probe_findings
from deid_audit.report.probe.parts import leak_of, part_grids
from deid_audit.report.rendering import Page, page_environment
from deid_audit.results import ProbeResult

_NAMES_SHOWN = 15


def probe_page(result: ProbeResult) -> Page:
    systems = [system["name"] for system in result.systems]
    levels = [chart for name in result.settings["vary"] for chart in factor_charts(result, name)]
    gaps = [gap_chart(result, system) for system in systems]
    template = page_environment().get_template("probe.html")
    html = template.render(
        result=result,
        outcomes=[outcome(result, system) for system in systems],
        next_steps=list(next_steps(result)),
        findings={system: probe_findings(result, system) for system in systems},
        about_data=list(about_probes(result)),
        charts={"levels": levels, "gaps": gaps},
        grids={system: part_grids(result, system) for system in systems},
        leak_of=leak_of,
        probe_names=probe_names,
        least_size=LEAST_SIZE,
        names_shown=_NAMES_SHOWN,
    )
    return Page(html, [*levels, *gaps])
