"""The brief's figures: what each system leaves visible, overall and group by group."""

from collections.abc import Iterator, Sequence
from math import nan
from typing import NamedTuple

import pandas as pd

from deid_audit.core import ALL
from deid_audit.defaults import PRIMARY
from deid_audit.metrics import WORSE_OFF
from deid_audit.report import names
from deid_audit.report.audit import questions
from deid_audit.report.audit.questions import DIRECT, LEADING, OWN_NAME
from deid_audit.report.audit.standing import STATES
from deid_audit.report.language import capitalized, say, shortened
from deid_audit.report.numbers import EMPTY, between, column, out_of, patients_column, percent
from deid_audit.results import AuditResult, ChanceRow, ExposureRow, GroupRow, rows_of

# By the number of systems, the groups that the brief has room for. The annex has them all.
_MOST_GROUPS = {1: 14, 2: 14, 3: 8, 4: 6}
_MOST_COLUMNS = 9
_CHANCE = "chance"

Key = tuple[str, str]


class Figure(NamedTuple):
    text: str
    share: float = nan
    notes: tuple[str, ...] = ()
    # As `Finding.kind`, for a mark beside it.
    state: str = ""


class Figures(NamedTuple):
    """A column."""

    heading: str
    cells: Sequence[Figure]


class GroupTable(NamedTuple):
    groups: Sequence[GroupRow]
    names: Sequence[str]
    by_system: dict[str, list[Figures]]
    left_out: int


def patient_columns(result: AuditResult) -> list[Figures]:
    """With a cell for each system, the shares of patients who have something visible."""
    systems = questions.systems(result)
    if not questions.has_kinds(result):
        totals = [questions.total(result, system) for system in systems]
        shown = patients_column(shares := [row.patients_exposed / row.patients for row in totals])
        cells = [
            Figure(shown(share), share, (out_of(row.patients_exposed, row.patients),))
            for row, share in zip(totals, shares, strict=True)
        ]
        return [Figures(say("Any sensitive word"), cells)]
    return [
        Figures(
            capitalized(names.kind(question)),
            list(_exposed(result, [questions.overall(result, each, question) for each in systems])),
        )
        for question in LEADING
    ]


def word_columns(result: AuditResult) -> list[Figures]:
    totals = [questions.total(result, system) for system in questions.systems(result)]
    missed, lost = [row.miss_rate for row in totals], [row.fpr for row in totals]
    return [
        Figures(
            heading,
            [
                Figure(
                    column(percent, shares)(share), share, (say("not measured"),) * pd.isna(share)
                )
                for share in shares
            ],
        )
        for heading, shares in (
            (say("Sensitive words left visible"), missed),
            (say("Ordinary words hidden by mistake"), lost),
        )
    ]


def group_table(result: AuditResult) -> GroupTable | None:
    """The groups that are large enough; if there are too many, those that fare worst."""
    systems = questions.systems(result)
    every = [
        row for row in rows_of(result.groups, GroupRow, system=systems[0]) if row.attribute != ALL
    ]
    groups = [row for row in every if row.patients >= result.settings["min_patients"]]
    if not groups or len(systems) not in _MOST_GROUPS:
        return None
    asked = list(dict.fromkeys([DIRECT, OWN_NAME, questions.primary(result), _CHANCE]))
    shares = {(system, each): _shares(result, system, each) for system in systems for each in asked}
    asked = [each for each in asked if any(map(pd.notna, shares[systems[0], each].values()))]
    if not asked:
        return None
    if len(asked) * len(systems) > _MOST_COLUMNS:
        asked = [each for each in asked if each in (DIRECT, OWN_NAME, _CHANCE)] or asked
    answers = {
        (system, row.attribute, row.group): row.answer
        for system in systems
        for row in questions.decisions(result, system)
    }

    def gravity(row: GroupRow) -> tuple[int, float]:
        worse = sum(answers.get((name, *_key(row))) == WORSE_OFF for name in systems)
        return worse, pd.Series([shares[name, asked[0]][_key(row)] for name in systems]).sum()

    worst = sorted(groups, key=gravity, reverse=True)[: _MOST_GROUPS[len(systems)]]
    kept = set(map(_key, worst))
    groups = [row for row in groups if _key(row) in kept]

    def figures(system: str, question: str) -> Figures:
        values = [shares[system, question][_key(row)] for row in groups]
        shown, is_primary = (
            questions.harm_format(question, *values),
            question == questions.primary(result),
        )
        states = (STATES.get(answers.get((system, *_key(row)), ""), "") for row in groups)
        cells = [
            Figure(shown(value), value, state=state if is_primary else "")
            for value, state in zip(values, states, strict=True)
        ]
        return Figures(_heading(question), cells)

    by_system = {system: [figures(system, each) for each in asked] for system in systems}
    return GroupTable(groups, list(map(_name, groups)), by_system, len(every) - len(groups))


def _exposed(result: AuditResult, rows: Sequence[ExposureRow | None]) -> Iterator[Figure]:
    shown = patients_column(row.share for row in rows if row)
    for row in rows:
        if row is None:
            yield Figure(EMPTY, notes=(say("not measured"),))
            continue
        is_weighted = questions.is_weighted(result)
        basis = say("estimated") if is_weighted else out_of(row.patients_exposed, row.patients)
        interval = [between(shown(row.low), shown(row.high))] if pd.notna(row.low) else []
        yield Figure(shown(row.share), row.share, (basis, *interval))


def _shares(result: AuditResult, system: str, question: str) -> dict[Key, float]:
    if question == PRIMARY:
        return {_key(row): row.miss_rate for row in rows_of(result.groups, GroupRow, system=system)}
    if question == _CHANCE:
        return {_key(r): r.share for r in rows_of(result.chance_matches, ChanceRow, system=system)}
    return {_key(row): row.share for row in questions.exposure(result, system, question)}


def _heading(question: str) -> str:
    special = {
        PRIMARY: say("Sensitive words"),
        DIRECT: say("Direct identifier"),
        _CHANCE: say("By chance"),
    }
    return special.get(question) or capitalized(names.kind(question))


def _key(row: names.OfGroup) -> Key:
    return row.attribute, row.group


def _name(row: GroupRow) -> str:
    group = names.group(row.attribute, row.group)
    return shortened(f"{capitalized(names.attribute(row.attribute))}: {group}", 56)
