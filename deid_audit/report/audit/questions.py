"""Reading an audit's answers, also from a result that is older than the tables which hold them."""

from collections.abc import Iterator

import pandas as pd

from deid_audit.core import ALL
from deid_audit.defaults import PRIMARY
from deid_audit.metrics import (
    CANNOT_TELL,
    GAP,
    NOT_WORSE,
    TOO_SMALL,
    TWO_OR_MORE,
    WORSE_OFF,
    rounded_up,
)
from deid_audit.report import names
from deid_audit.report.language import say, shortened
from deid_audit.report.names import OfGroup
from deid_audit.report.numbers import Format, column, patients_column, percent
from deid_audit.results import (
    AuditResult,
    DecisionRow,
    DifferenceRow,
    ExposureRow,
    GapRow,
    GroupRow,
    HeadToHeadRow,
    LabelRow,
    rows_of,
    tier_and_kind,
)

DIRECT, OWN_NAME = "direct", "patient_name"
LEADING = (DIRECT, OWN_NAME, TWO_OR_MORE)
_LONGEST_NAME = 80


def systems(result: AuditResult) -> list[str]:
    return [each["name"] for each in result.systems]


def has_kinds(result: AuditResult) -> bool:
    """Whether the result is recent enough to count exposure by kind."""
    return "primary" in result.settings


def primary(result: AuditResult) -> str:
    return str(result.settings.get("primary", PRIMARY))


def is_weighted(result: AuditResult) -> bool:
    """If so, shares speak of the warehouse, and a count of the sample must not stand beside one."""
    return bool(result.settings.get("weight") or result.settings.get("design"))


def total(result: AuditResult, system: str) -> GroupRow:
    (row,) = rows_of(result.groups, GroupRow, system=system, attribute=ALL)
    return row


def exposure(result: AuditResult, system: str, question: str, **equal: str) -> list[ExposureRow]:
    """The total and then each group; or nothing, if the gold holds no such identifier."""
    tier, kind = tier_and_kind(question)
    return rows_of(result.exposure, ExposureRow, system=system, tier=tier, kind=kind, **equal)


def erasers(result: AuditResult) -> list[str]:
    """The systems that hide most of the ordinary text, which protects by destroying the notes."""
    return [name for name in systems(result) if total(result, name).fpr > 0.5]


def overall(result: AuditResult, system: str, question: str) -> ExposureRow | None:
    return next(iter(exposure(result, system, question, attribute=ALL)), None)


def question_of(row: ExposureRow) -> str:
    return row.tier if row.kind == ALL else row.kind


def decisions(result: AuditResult, system: str) -> list[DecisionRow]:
    """An older result answers with the miss rates of its `gaps`."""
    if has_kinds(result):
        return rows_of(result.decision, DecisionRow, system=system)
    return [
        DecisionRow.like(
            row,
            question=PRIMARY,
            answer=_answer(row, result.settings["ratio_margin"][1]),
            patients=group_size(result, row),
            sample_needed=sample_needed(result, row) or pd.NA,
        )
        for row in rows_of(result.gaps, GapRow, system=system, rate=PRIMARY)
    ]


def shown_worse(result: AuditResult) -> list[HeadToHeadRow]:
    """Where one system is shown to protect worse than another. An older result has its recall."""
    if has_kinds(result):
        return rows_of(result.head_to_head, HeadToHeadRow, answer=WORSE_OFF)
    return list(_recall_gaps(result))


def group_size(result: AuditResult, row: GapRow | DifferenceRow) -> int:
    table = result.groups
    return int(
        table["patients"][
            (table["attribute"] == row.attribute) & (table["group"] == row.group)
        ].iloc[0]
    )


def sample_needed(result: AuditResult, row: GapRow | DifferenceRow) -> int | None:
    """The size of a whole sample, grown in step, that holds the group's `patients_needed`."""
    if pd.isna(row.patients_needed):
        return None
    patients = int(result.groups["patients"].iloc[0])
    return rounded_up(int(row.patients_needed) * patients / group_size(result, row))


def who(row: OfGroup) -> str:
    """A group in a sentence, short enough for the first pages."""
    if row.attribute == ALL:
        return say("all patients")
    return shortened(names.patients(row.attribute, row.group), _LONGEST_NAME)


def whom(result: AuditResult, row: DecisionRow | ExposureRow | GapRow | LabelRow) -> str:
    if row.attribute in result.settings["reference"]:
        return shortened(names.patients(row.attribute, str(row.reference)), _LONGEST_NAME)
    return say("the other patients")


def harm_format(question: str, *values: float) -> Format:
    return column(percent, values) if question == PRIMARY else patients_column(values)


def harm(question: str, value: float, other: float, others: str) -> str:
    """Two sides' harm, as a clause without its full stop."""
    shown = percent if question == PRIMARY else patients_column([value, other])
    values = {"value": shown(value), "other": shown(other), "whom": others}
    if question == PRIMARY:
        return say(
            "{value} of their sensitive words stay visible, against {other} for {whom}", **values
        )
    return say(
        "{what} visible in {value}, against {other} for {whom}", what=names.kind(question), **values
    )


def _answer(row: GapRow, ratio_margin: float) -> str:
    if row.verdict == TOO_SMALL:
        return TOO_SMALL
    if row.verdict == GAP and row.gap > 1:
        return WORSE_OFF
    return NOT_WORSE if row.high <= ratio_margin else CANNOT_TELL


def _recall_gaps(result: AuditResult) -> Iterator[HeadToHeadRow]:
    for row in rows_of(result.differences, DifferenceRow, rate="recall", verdict=GAP):
        worse, better = sorted(
            [(row.value, row.system), (row.reference_value, row.reference_system)]
        )
        yield HeadToHeadRow(
            system=worse[1],
            reference_system=better[1],
            attribute=row.attribute,
            group=row.group,
            question=PRIMARY,
            value=1 - worse[0],
            reference_value=1 - better[0],
            answer=WORSE_OFF,
        )
