"""From each arm's fits to the rows of the result."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from deid_audit.metrics import (
    ALPHA,
    INCONCLUSIVE,
    RATES,
    TOO_SMALL,
    UNDEFINED,
    Comparison,
    benjamini_hochberg,
    verdict,
)
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.mitigation.task import Fit, Task
from deid_audit.results import BASELINE, BETTER, DEV, TEST, WORSE, Row

_INFERENCE = ("low", "high", "p")


def arm_rows(
    task: Task, arms: Mapping[str, Sequence[Fit]], settings: MitigationSettings
) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = defaultdict(list)
    for method, fits in arms.items():
        for split in (DEV, TEST):
            heading = {"method": method, "split": split}
            scores = [
                heading | {"seed": seed, "updates": fit.updates} | row
                for seed, fit in zip(settings.each_seed, fits, strict=True)
                for row in task.scores(fit, split)
            ]
            rows["mitigation"] += scores
            rows["means"] += [heading | row for row in _ranged(task.means(fits, split), scores)]
            rows["misses"] += [heading | row for row in task.misses(fits, split)]
        rows["cells"] += [{"method": method} | row for row in fits[0].cells]
        rows["disparities"] += [
            {"method": method, "verdict": _gap_verdict(row, settings)} | row
            for row in _corrected(task.disparities(fits), settings)
        ]
    # Each arm against the baseline is a family, and all other pairs together are one more.
    pairs = list(combinations(arms, 2))
    families = [[pair] for pair in pairs if BASELINE in pair]
    families.append([pair for pair in pairs if BASELINE not in pair])
    for family, split in product(families, (DEV, TEST)):
        changes = [
            {"method": method, "reference": reference, "split": split} | row
            for reference, method in family
            for row in task.changes(arms[method], arms[reference], split)
        ]
        rows["contrasts"] += [
            {"verdict": _change_verdict(row)} | row for row in _corrected(changes, settings)
        ]
    rows["changes"] = [
        row for row in rows["contrasts"] if (row["reference"], row["split"]) == (BASELINE, TEST)
    ]
    return rows


def _ranged(means: Sequence[Row], scores: Sequence[Row]) -> Iterator[Row]:
    of_group = defaultdict(list)
    for row in scores:
        of_group[row["attribute"], row["group"]].append(row)
    for row in means:
        seeds = of_group[row["attribute"], row["group"]]
        values = [each[row["rate"]] for each in seeds if not math.isnan(each[row["rate"]])]
        yield row | {
            "patients": seeds[0]["patients"],
            "seed_min": min(values, default=math.nan),
            "seed_max": max(values, default=math.nan),
        }


def _corrected(family: Sequence[Row], settings: MitigationSettings) -> Iterator[Row]:
    """Add `p_adjusted`, or the verdict where there is nothing to test."""
    untested: list[str | None] = []
    p_values: dict[object, float] = {}
    for row in family:
        if 0 < row["patients"] < settings.min_patients:
            untested.append(TOO_SMALL)
        elif math.isnan(row["p"]):
            untested.append(UNDEFINED)
        else:
            untested.append(None)
            p_values[_test(row)] = max(row["p"], p_values.get(_test(row), 0.0))
    adjusted = benjamini_hochberg(p_values)
    for row, reason in zip(family, untested, strict=True):
        if reason:
            yield row | dict.fromkeys(_INFERENCE, math.nan) | {"verdict": reason}
        else:
            yield row | {"p": p_values[_test(row)], "p_adjusted": adjusted[_test(row)]}


def _test(row: Row) -> object:
    """`recall` and `miss_rate` are one test, and so are a against b and b against a."""
    if "pair" in row:
        return row["pair"]
    rate = row["rate"].replace("miss_rate", "recall")
    return row["method"], row["reference"], row["attribute"], row["group"], rate


def _change_verdict(row: Row) -> str:
    if not row.get("p_adjusted", 1) < ALPHA:
        return INCONCLUSIVE
    has_risen = row["value"] > row["reference_value"]
    return WORSE if has_risen == (row["rate"] == "miss_rate") else BETTER


def _gap_verdict(row: Row, settings: MitigationSettings) -> str:
    comparison = Comparison(row["gap"], row["low"], row["high"])
    return verdict(comparison, row.get("p_adjusted", 1), settings.margin_for(RATES[row["rate"]]))
