"""A mitigation in the terminal: findings first, then each arm on the test set."""

from deid_audit.cli.summaries.layout import print_findings, print_table
from deid_audit.core import ALL
from deid_audit.report import capitalized, mitigation_findings, percent
from deid_audit.report.mitigation import wording
from deid_audit.results import TEST, MeanRow, MitigationResult, rows_of


def print_summary(result: MitigationResult) -> None:
    print_findings(mitigation_findings(result))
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
