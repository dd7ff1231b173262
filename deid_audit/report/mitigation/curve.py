"""The chart of each arm's misses against its cost."""

from deid_audit.report.charts.model import Chart, Column, Mark, Panel, log_share_scale
from deid_audit.report.charts.shapes import Point
from deid_audit.report.language import say
from deid_audit.report.mitigation import wording
from deid_audit.report.mitigation.points import Model, Points
from deid_audit.results import BASELINE, EQUAL_COST, OWN, TEST


def curve_chart(found: Points) -> Chart:
    """Both axes are as measured on test, so that an arm's own point has a place on them too."""
    curves = {method: _curve(found, method) for method in found.methods}
    panels = []
    for method, curve in curves.items():
        marked = {Mark.REFERENCE: EQUAL_COST} if found.thresholds(method) else {}
        models = {mark: Model(method, at) for mark, at in (marked | {Mark.OPEN: OWN}).items()}
        points = {
            mark: (found.highest(model, "fpr"), found.highest(model, "miss_rate"))
            for mark, model in models.items()
        }
        title = ", ".join([method, *found.remarks(method)])
        panels.append(Panel(title, curve, curves[BASELINE] if method != BASELINE else (), points))
    shown = [point for panel in panels for point in (*panel.curve, *panel.points.values())]
    limit = found.result.settings["max_fpr"]
    axes = [
        Column(say("Ordinary words hidden"), scale=log_share_scale((x for x, _ in shown), limit)),
        Column(say("Miss rate"), scale=log_share_scale(y for _, y in shown)),
    ]
    has_backdrop = any(panel.backdrop for panel in panels)
    return Chart(
        "cost-curve",
        say("The worst group's misses against the cost, on the test set"),
        axes,
        rows=(),
        marks={Mark.REFERENCE: say("at equal cost"), Mark.OPEN: say("as trained")},
        band=say("within the {limit} of --max-fpr", limit=wording.share(limit)),
        note=say(
            """Lower and further left is better; both scales are logarithmic. Thresholds were set
            on dev. Each point gives the highest miss rate and the highest cost that any group then
            has on the test set, so the group may change along a curve. Differences between curves
            are not tested."""
        ),
        panels=panels,
        curves=[say("this method, by threshold"), *[say("none, to compare")] * has_backdrop],
    )


def _curve(found: Points, method: str) -> list[Point]:
    table = found.result.cost_curve
    rows = table[(table["method"] == method) & (table["split"] == TEST)]
    costs = rows.groupby("max_fpr")["fpr"].max()
    misses = rows[rows["is_worst"]].set_index("max_fpr")["miss_rate"]
    return list(zip(costs, misses[costs.index], strict=True))
