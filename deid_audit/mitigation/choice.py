"""Choosing an arm, on dev alone."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from deid_audit.core import ALL, UNKNOWN, Notice, shortlist
from deid_audit.results import BASELINE, DEV, TEST, ChoiceRow, FitRow, MeanRow


def choice_rows(
    means: Iterable[MeanRow], precision_margin: float, *, f1_excuses: bool
) -> list[ChoiceRow]:
    """Choose the best worst-group recall among the arms that keep the baseline's precision.

    With `f1_excuses`, so does an arm with a higher F1: a classifier that seldom predicts a rare
    class is precise for that very reason. Overall recall breaks a tie, then the earlier arm.
    """
    dev = [row for row in means if row.split == DEV]
    methods = dict.fromkeys(row.method for row in dev)
    arms = {name: _standing([row for row in dev if row.method == name]) for name in methods}
    baseline = arms[BASELINE]

    def keeps_precision(arm: ChoiceRow) -> bool:
        loss = _or_zero(baseline.precision) - _or_zero(arm.precision)
        is_excused = f1_excuses and _or_zero(arm.f1) > _or_zero(baseline.f1)
        return loss <= precision_margin + 1e-12 or is_excused

    chosen = max(
        filter(keeps_precision, arms.values()),
        key=lambda arm: (_or_zero(arm.worst_recall), _or_zero(arm.recall)),
    )
    return [
        replace(arm, keeps_precision=keeps_precision(arm), chosen=arm is chosen)
        for arm in arms.values()
    ]


def chosen_row(rows: Iterable[ChoiceRow]) -> ChoiceRow:
    return next(row for row in rows if row.chosen)


def choice_caveats(
    chosen: ChoiceRow, scores: Sequence[FitRow], min_patients: int
) -> Iterator[Notice]:
    """Warn if the choice rests on few patients, or if dev and test have different groups."""
    known = [row for row in scores if row.group != UNKNOWN and not math.isnan(row.recall)]
    dev, test = ({_name(row): row for row in known if row.split == split} for split in (DEV, TEST))
    worst = (
        _name(chosen)
        if pd.isna(chosen.cost_group)
        else f"{chosen.cost_attribute} {chosen.cost_group}"
    )
    if deciding := dev.get(worst):
        # A table's recall rests on the positive class alone. With more classes it has no counts.
        size, tp, fn = deciding.patients, deciding.tp, deciding.fn
        if not (pd.isna(tp) or pd.isna(fn)):
            size = min(size, int(tp + fn))
        if size < min_patients:
            yield Notice("choice_rests_on_few", patients=size, group=worst)
    if lacking := [name for name in test if name not in dev]:
        yield Notice("groups_absent_from_dev", groups=shortlist(lacking))
    if lacking := [name for name in dev if name not in test]:
        yield Notice("groups_absent_from_test", groups=shortlist(lacking))


def _name(row: ChoiceRow | FitRow) -> str:
    return f"{row.attribute} {row.group}"


def _standing(means: Sequence[MeanRow]) -> ChoiceRow:
    overall = {row.rate: row.value for row in means if row.attribute == ALL}
    total, *groups = (row for row in means if row.rate == "recall" and row.group != UNKNOWN)
    defined = (row for row in groups if not math.isnan(row.value))
    worst = min(defined, key=lambda row: row.value, default=total)
    return ChoiceRow(
        method=worst.method,
        attribute=worst.attribute,
        group=worst.group,
        patients=worst.patients,
        worst_recall=worst.value,
        recall=overall["recall"],
        precision=overall["precision"],
        f1=overall["f1"],
        keeps_precision=False,
        chosen=False,
    )


def _or_zero(value: float) -> float:
    return 0.0 if math.isnan(value) else value
