"""An audit's charts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from deid_audit.core import ALL
from deid_audit.metrics import GAP, RATES, TOO_SMALL, Metric
from deid_audit.report import evidence, names, wording
from deid_audit.report.audit import questions
from deid_audit.report.audit.questions import DIRECT
from deid_audit.report.charts.comparing import (
    group_row,
    rough,
    side_by_side,
    verdict_legend,
    verdict_mark,
)
from deid_audit.report.charts.model import (
    Bar,
    Cell,
    Chart,
    Column,
    Interval,
    Mark,
    Scale,
    Shade,
    Word,
    difference_scale,
    ratio_scale,
    share_scale,
)
from deid_audit.report.language import plural, say
from deid_audit.report.numbers import (
    Format,
    between,
    column,
    in_percent,
    out_of,
    patients_column,
    percent,
    points,
    rate_column,
    ratio,
    short,
)
from deid_audit.results import (
    AuditResult,
    DifferenceRow,
    ExposureRow,
    GapRow,
    GroupRow,
    LabelRow,
    rows_of,
)

# The miss rates, in percent, at which the heat map darkens. No miss at all has a shade of its own.
_SHADE_STEPS = (2, 10, 25, 50)
_MOST_LABELS_ACROSS = 24


def exposure_chart(result: AuditResult, system: str) -> Chart:
    groups = rows_of(result.groups, GroupRow, system=system)
    least = result.settings["min_patients"]
    words = say("Sensitive words (tokens) left visible")
    columns = [Column(panel=words), Column("", 3.6, _miss_scale(groups, least), words)]
    cells = _miss_cells(groups)
    if direct := questions.exposure(result, system, DIRECT):
        panel = say("Patients with a direct identifier visible")
        scale = share_scale(
            row.high for row in direct if row.patients >= least or row.attribute == ALL
        )
        columns[:0] = [
            Column(weight=1.6, panel=panel),
            Column(panel=panel),
            Column("", 3.2, scale, panel),
        ]
        shown = patients_column(row.share for row in direct)
        for row, others in zip(direct, cells, strict=True):
            others[:0] = [_basis(result, row), shown(row.share), Bar(row.share, row.low, row.high)]
    return Chart(
        f"exposure-{system}",
        say("{system}: patients exposed and sensitive words left visible", system=system),
        columns,
        list(map(group_row, groups, cells)),
    )


def kinds_chart(result: AuditResult, system: str) -> Chart:
    """The patients who have each kind of identifier visible, as a heat map."""
    least = result.settings["min_patients"]
    by_group: dict[tuple[str, str], list[ExposureRow]] = {}
    for row in rows_of(result.exposure, ExposureRow, system=system):
        # That tier has one kind.
        if (row.tier, row.kind) != ("staff", ALL):
            by_group.setdefault((row.attribute, row.group), []).append(row)
    shown = [
        rows for rows in by_group.values() if rows[0].patients >= least or rows[0].attribute == ALL
    ]
    key = say("Blank: nobody in the group has one. Framed: a gap, in an exploratory test.")
    return Chart(
        f"kinds-{system}",
        say("{system}: percentage of patients with each kind of identifier visible", system=system),
        [Column(names.kind(questions.question_of(row)), is_slanted=True) for row in shown[0]],
        [
            group_row(
                rows[0],
                [
                    _shaded(r.share, _basis(result, r), r.verdict) if r.patients_with else ""
                    for r in rows
                ],
            )
            for rows in shown
        ],
        shades=_shade_names(),
        note=f"{key} {_left_out(len(by_group) - len(shown))}".strip(),
    )


def systems_charts(result: AuditResult) -> Iterator[Chart]:
    least, systems = result.settings["min_patients"], questions.systems(result)
    columns = [
        Column(),
        Column(weight=2.8, scale=_miss_scale(rows_of(result.groups, GroupRow), least)),
    ]
    yield from side_by_side(
        Chart(
            "systems-by-group",
            say("Sensitive words left visible in each group, on one scale"),
            (),
            [group_row(row) for row in rows_of(result.groups, GroupRow, system=systems[0])],
        ),
        systems,
        lambda name: (columns, _miss_cells(rows_of(result.groups, GroupRow, system=name))),
    )


def metric_chart(result: AuditResult, system: str, metric: Metric) -> Chart:
    """The metric's rates, and beside them the harm that they can miss."""
    settings = result.settings
    panels = [
        rows_of(result.gaps, GapRow, system=system, metric=metric.name, rate=r)
        for r in metric.rates
    ]
    panels.append(rows_of(result.gaps, GapRow, system=system, rate=metric.harm))
    groups = list(zip(*panels, strict=True))
    tested = [rows for rows in groups if any(row.verdict != TOO_SMALL for row in rows)]
    has_room = len(panels) == 2
    columns, formats = [], []
    for index, rate in enumerate((*metric.rates, metric.harm)):
        panel = say(wording.RATE_HEADINGS[rate])
        scale = _gap_scale(rate, [rows[index] for rows in tested], settings)
        values = (v for rows in tested for v in (rows[index].value, rows[index].reference_value))
        formats.append(rate_column(rate, values))
        columns += [
            Column(say("group"), 1.1, panel=panel),
            *([Column(say("ref."), 1.1, panel=panel)] if has_room else []),
            Column(_gap_heading(rate), 4.2 if has_room else 3, scale, panel),
        ]
    marks = verdict_legend()
    if "fn_fp_ratio" in metric.rates:
        # A balance of errors has no better side.
        marks |= {Mark.WORSE: say("gap: higher"), Mark.BETTER: say("gap: lower")}
    return Chart(
        f"{metric.name}-{system}",
        f"{system}: {say(wording.METRICS[metric.name].title)}",
        columns,
        [
            group_row(
                rows[0],
                [
                    c
                    for each in zip(rows, formats, strict=True)
                    for c in _gap_cells(*each, has_room)
                ],
            )
            for rows in tested
        ],
        marks=marks,
        band=say(
            "margin: ±{margin} points, or a ratio of {ratios}",
            margin=points(settings["margin"], ""),
            ratios=between(*map(ratio, settings["ratio_margin"])),
        ),
        note=_left_out(len(groups) - len(tested)),
    )


def heat_maps(result: AuditResult, system: str) -> Iterator[Chart]:
    least = result.settings["min_patients"]
    cells = {
        (r.attribute, r.group, r.label): r for r in rows_of(result.labels, LabelRow, system=system)
    }
    totals = rows_of(result.labels, LabelRow, system=system, attribute=ALL)
    labels = [row.label for row in sorted(totals, key=lambda row: -row.tp - row.fn)]
    every = rows_of(result.groups, GroupRow, system=system)
    groups = [row for row in every if row.patients >= least or row.attribute == ALL]
    key = say(
        """In brackets and never shaded: fewer than {n} patients have that type. Blank: none has.
        Framed: a gap against the reference, for better or worse; these tests are exploratory.""",
        n=least,
    )
    for start in range(0, len(labels), _MOST_LABELS_ACROSS):
        shown = labels[start : start + _MOST_LABELS_ACROSS]
        yield Chart(
            f"identifiers-{system}",
            say("{system}: percentage left visible, by type of identifier", system=system),
            [Column(names.label(label), is_slanted=True) for label in shown],
            [
                group_row(row, [_shade(cells[row.attribute, row.group, n], least) for n in shown])
                for row in groups
            ],
            shades=_shade_names(),
            note=f"{key} {_left_out(len(every) - len(groups))}".strip(),
        )


def _left_out(groups: int) -> str:
    if not groups:
        return ""
    return plural(groups, "{n} group is too small to show.", "{n} groups are too small to show.")


def _basis(result: AuditResult, row: ExposureRow) -> str:
    if questions.is_weighted(result):
        return say("{n} audited", n=row.patients)
    return out_of(row.patients_exposed, row.patients)


def _miss_cells(rows: Sequence[GroupRow]) -> list[list[Cell]]:
    shown = column(percent, (row.miss_rate for row in rows))
    return [
        [
            rough(row, "miss_rate") + shown(row.miss_rate),
            Bar(row.miss_rate, row.miss_rate_low, row.miss_rate_high),
        ]
        for row in rows
    ]


def _miss_scale(rows: Sequence[GroupRow], least: int) -> Scale:
    """The wide interval of a small group may run off it, rather than crush the others."""
    large = [row for row in rows if row.patients >= least and row.tp + row.fn] or rows
    most = 2 * max(row.miss_rate for row in large) or 1
    return share_scale(min(row.miss_rate_high, most) for row in large)


def _gap_scale(
    rate: str, rows: Sequence[GapRow | DifferenceRow], settings: dict[str, Any]
) -> Scale:
    ends = [end for row in rows for end in (row.low, row.high)]
    if RATES[rate].compared_as_ratio:
        low, high = settings["ratio_margin"]
        return ratio_scale(ends, (low, high))
    # As with ratios, an interval far wider than every estimate may run off the scale.
    most = 3 * max([settings["margin"], *(abs(row.gap) for row in rows if pd.notna(row.low))])
    return difference_scale((min(abs(end), most) for end in ends), settings["margin"])


def _gap_heading(rate: str) -> str:
    unit = say("ratio") if RATES[rate].compared_as_ratio else say("points")
    if rate == "fn_fp_ratio":
        return say("{unit}: more misses →", unit=unit)
    if rate in wording.HIGHER_IS_BETTER:
        return say("{unit}: ← worse", unit=unit)
    return say("{unit}: worse →", unit=unit)


def _gap_cells(row: GapRow | DifferenceRow, shown: Format, with_reference: bool) -> list[Cell]:
    plot: Cell = Word(say(wording.VERDICTS[row.verdict]), Mark.OPEN)
    if pd.notna(row.low):
        mark = verdict_mark(row.verdict, evidence.is_worse(row.rate, row))
        plot = Interval(row.gap, row.low, row.high, mark)
    dagger = "†" if row.few_errors and pd.notna(row.low) else ""
    reference = [shown(row.reference_value)] if with_reference else []
    return [dagger + shown(row.value), *reference, plot]


def _shade(row: LabelRow, least: int) -> Cell:
    if not (words := row.tp + row.fn):
        return ""
    shade = _shaded(1 - row.recall if row.fn else 0, out_of(row.fn, words), row.verdict)
    return Shade(f"({shade.text})", None, shade.tip) if row.patients < least else shade


def _shaded(share: float, tip: str, verdict: str) -> Shade:
    share = round(100 * share, 9)
    # Rounding must not turn a few misses into none, nor a few hits.
    text = "<1" if 0 < share < 1 else ">99" if 99 < share < 100 else f"{share:.0f}"
    depth = 1 + bisect_right(_SHADE_STEPS, share) if share else 0
    return Shade(text, depth, tip, is_flagged=verdict == GAP)


def _shade_names() -> list[str]:
    steps = [in_percent(short(step)) for step in _SHADE_STEPS]
    return [
        say("none"),
        *(say("under {share}", share=step) for step in steps),
        say("{share} or more", share=steps[-1]),
    ]
