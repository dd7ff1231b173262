"""Choosing an arm, on dev alone."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from deid_audit.core import ALL, UNKNOWN, Notice, shortlist
from deid_audit.results import BASELINE, DEV, TEST, Row


def choice_rows(means: Iterable[Row], precision_margin: float, *, f1_excuses: bool) -> list[Row]:
    """The best worst-group recall among the arms that keep the baseline's precision.

    With `f1_excuses`, so does an arm with a higher F1: a classifier that seldom predicts a rare
    class is precise for that very reason. Overall recall breaks a tie, then the earlier arm.
    """
    dev = [row for row in means if row["split"] == DEV]
    methods = dict.fromkeys(row["method"] for row in dev)
    arms = {name: _standing([row for row in dev if row["method"] == name]) for name in methods}
    baseline = arms[BASELINE]
    for arm in arms.values():
        loss = _or_zero(baseline["precision"]) - _or_zero(arm["precision"])
        is_excused = f1_excuses and _or_zero(arm["f1"]) > _or_zero(baseline["f1"])
        arm["keeps_precision"] = loss <= precision_margin + 1e-12 or is_excused
    chosen = max(
        (name for name, arm in arms.items() if arm["keeps_precision"]),
        key=lambda name: (_or_zero(arms[name]["worst_recall"]), _or_zero(arms[name]["recall"])),
    )
    return [arm | {"method": name, "chosen": name == chosen} for name, arm in arms.items()]


def choice_caveats(chosen: Row, scores: Sequence[Row], min_patients: int) -> Iterator[Notice]:
    """`scores` are the rows of `mitigation`."""
    known = [row for row in scores if row["group"] != UNKNOWN and not math.isnan(row["recall"])]
    dev, test = (
        {_name(row): row for row in known if row["split"] == split} for split in (DEV, TEST)
    )
    if deciding := dev.get(_name(chosen)):
        # A table's recall rests on the positive class alone. With more classes the counts are NaN.
        size = int(np.nanmin([deciding["patients"], deciding["tp"] + deciding["fn"]]))
        if size < min_patients:
            yield Notice("choice_rests_on_few", patients=size, group=_name(chosen))
    if lacking := [name for name in test if name not in dev]:
        yield Notice("groups_absent_from_dev", groups=shortlist(lacking))
    if lacking := [name for name in dev if name not in test]:
        yield Notice("groups_absent_from_test", groups=shortlist(lacking))


def _name(row: Row) -> str:
    return f"{row['attribute']} {row['group']}"


def _standing(means: Sequence[Row]) -> Row:
    overall = {row["rate"]: row["value"] for row in means if row["attribute"] == ALL}
    total, *groups = (row for row in means if row["rate"] == "recall" and row["group"] != UNKNOWN)
    defined = (row for row in groups if not math.isnan(row["value"]))
    worst = min(defined, key=lambda row: row["value"], default=total)
    return {
        **{name: worst[name] for name in ("attribute", "group", "patients")},
        "worst_recall": worst["value"],
        **{name: overall[name] for name in ("recall", "precision", "f1")},
    }


def _or_zero(value: float) -> float:
    return 0.0 if math.isnan(value) else value
