"""A mitigation in the terminal: the answer first, then each arm on the test set."""

from dataclasses import replace
from pathlib import Path

from deid_audit.cli.summaries.layout import print_findings, print_table
from deid_audit.cli.terminal import print_line
from deid_audit.core import ALL
from deid_audit.report import capitalized, percent
from deid_audit.report.mitigation import wording
from deid_audit.report.mitigation.explaining import diffusion
from deid_audit.report.mitigation.findings import mitigation_answer
from deid_audit.report.mitigation.points import Model, Points
from deid_audit.results import EQUAL_COST, OWN, TEST, MeanRow, MitigationResult, rows_of


def print_summary(result: MitigationResult, folder: Path) -> None:
    answer = mitigation_answer(result, folder)
    if wording.has_points(result):
        found = Points(result)
        print_findings(answer, spaced=False)
        # The table has the figures of this one.
        print_findings((replace(each, details=()) for each in diffusion(found)), spaced=False)
        print_line("")
        _print_points(found)
    else:
        print_findings(answer)
        _print_means(result)


def _print_points(found: Points) -> None:
    at = (OWN, EQUAL_COST) if found.is_at_equal_cost else (OWN,)

    def cells(method: str) -> list[str]:
        columns = zip(*(found.summary(Model(method, point)) for point in at), strict=True)
        return [
            " / ".join(percent(value, decimals) for value in values)
            for values, decimals in zip(columns, (1, 1, 1, 2), strict=True)
        ]

    print_table(
        "Missed on the test set" + ", as trained / at equal cost" * found.is_at_equal_cost,
        ["Method", "Worst group", "All patients", "Direct", "Highest cost"],
        ([method, *cells(method)] for method in found.methods),
    )


def _print_means(result: MitigationResult) -> None:
    methods, rate = result.settings["methods"], wording.group_rate(result)
    means = result.means[result.means["split"] == TEST]

    def values(**which: str) -> list[str]:
        return [percent(row.value) for row in rows_of(means, MeanRow, **which)]

    print_table(
        f"{capitalized(wording.RATES[rate])} on the test set",
        ["Group", "Patients", *methods],
        (
            [
                wording.group_name(row),
                f"{row.patients:,}",
                *values(attribute=row.attribute, group=row.group, rate=rate),
            ]
            for row in rows_of(means, MeanRow, method=methods[0], rate=rate)
        ),
    )
    print_table(
        "All test patients together",
        ["Rate", *methods],
        (
            [wording.RATES[name], *values(attribute=ALL, rate=name)]
            for name in wording.overall_rates(result)
        ),
    )
