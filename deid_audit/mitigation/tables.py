"""From each arm's fits to the rows of the result."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import pandas as pd

from deid_audit.metrics import GAP, RATES, Comparison, Margin, Question, judge
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.mitigation.task import Fit, Task
from deid_audit.results import (
    BASELINE,
    BETTER,
    DEV,
    TEST,
    WORSE,
    CellRow,
    ChangeRow,
    ContrastRow,
    FitRow,
    MeanRow,
    MissRow,
    Row,
)

Arms = Mapping[str, Sequence[Fit]]


def arm_rows(task: Task, arms: Arms, settings: MitigationSettings) -> dict[str, list[Any]]:
    """Make the rows of every table but `choice`."""
    tables: dict[str, list[Any]] = defaultdict(list)
    for method, fits in arms.items():
        for split in (DEV, TEST):
            scores = [
                FitRow(
                    method=method,
                    split=split,
                    seed=seed,
                    updates=pd.NA if fit.updates is None else fit.updates,
                    **row,
                )
                for seed, fit in zip(settings.each_seed, fits, strict=True)
                for row in task.scores(fit, split)
            ]
            misses = task.misses(fits, split)
            tables["mitigation"] += scores
            tables["means"] += _mean_rows(task.means(fits, split), scores)
            tables["misses"] += [MissRow(method=method, split=split, **row) for row in misses]
        tables["cells"] += [CellRow(method=method, **row) for row in fits[0].cells]
        tables["disparities"] += _disparity_rows(method, task.disparities(fits), settings)
    # Each arm against the baseline is a family, and all other pairs together are one more.
    pairs = list(combinations(arms, 2))
    families = [[pair] for pair in pairs if BASELINE in pair]
    families.append([pair for pair in pairs if BASELINE not in pair])
    for family, split in product(families, (DEV, TEST)):
        tables["contrasts"] += _contrast_rows(task, arms, family, split, settings)
    # These rows have every column of `changes`.
    tables["changes"] = [
        row for row in tables["contrasts"] if (row.reference, row.split) == (BASELINE, TEST)
    ]
    return tables


def _mean_rows(means: Sequence[Row], scores: Sequence[FitRow]) -> Iterator[MeanRow]:
    of_group = defaultdict(list)
    for each in scores:
        of_group[each.attribute, each.group].append(each)
    for mean in means:
        seeds = of_group[mean["attribute"], mean["group"]]
        values = [value for each in seeds if not math.isnan(value := getattr(each, mean["rate"]))]
        yield MeanRow(
            method=seeds[0].method,
            split=seeds[0].split,
            patients=seeds[0].patients,
            seed_min=min(values, default=math.nan),
            seed_max=max(values, default=math.nan),
            **mean,
        )


def _disparity_rows(
    method: str, gaps: Sequence[Row], settings: MitigationSettings
) -> list[ChangeRow]:
    questions = [
        _question(gap["pair"], gap, settings.margin_for(RATES[gap["rate"]]), settings)
        for gap in gaps
    ]
    return [
        ChangeRow(method=method, **_compared_values(gap)).answered(answer)
        for gap, answer in zip(gaps, judge(questions), strict=True)
    ]


def _contrast_rows(
    task: Task,
    arms: Arms,
    family: Sequence[tuple[str, str]],
    split: str,
    settings: MitigationSettings,
) -> Iterator[ContrastRow]:
    """Compare the second arm of each pair with the first. Any change matters, however small."""
    rows, questions = [], []
    for reference, method in family:
        for change in task.changes(arms[method], arms[reference], split):
            row = ContrastRow(
                method=method, reference=reference, split=split, **_compared_values(change)
            )
            # `recall` and `miss_rate` are one test.
            rate = row.rate.replace("miss_rate", "recall")
            key = method, reference, row.attribute, row.group, rate
            rows.append(row)
            questions.append(_question(key, change, None, settings))
    for row, answer in zip(rows, judge(questions), strict=True):
        is_worse = (row.value > row.reference_value) == (row.rate == "miss_rate")
        verdict = (WORSE if is_worse else BETTER) if answer.verdict == GAP else answer.verdict
        yield row.answered(replace(answer, verdict=verdict))


def _question(
    key: Hashable, found: Row, margin: Margin | None, settings: MitigationSettings
) -> Question:
    comparison = Comparison(found["gap"], found["low"], found["high"], found["p"])
    return Question(key, comparison, margin, 0 < found["patients"] < settings.min_patients)


def _compared_values(found: Row) -> Row:
    return {
        name: found[name] for name in ("attribute", "group", "rate", "value", "reference_value")
    }
