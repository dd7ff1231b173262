"""From each arm's fits to the rows of the result."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any, TypeVar

import pandas as pd

from deid_audit.metrics import GAP, RATES, Margin, Question, judge
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.mitigation.task import Difference, Fit, Row, Scorer, Task
from deid_audit.results import (
    BASELINE,
    BETTER,
    DEV,
    HARMS,
    TEST,
    WORSE,
    CellRow,
    ChangeRow,
    ContrastRow,
    CostContrastRow,
    FitRow,
    MeanRow,
    MissRow,
)
from deid_audit.training import Arrays

Arms = Mapping[str, Sequence[Fit]]
_Contrast = TypeVar("_Contrast", ContrastRow, CostContrastRow)


def arm_rows(task: Task, arms: Arms, settings: MitigationSettings) -> dict[str, list[Any]]:
    """Make the rows of every table but `choice`."""
    tables: dict[str, list[Any]] = defaultdict(list)
    for method, fits in arms.items():
        for split in (DEV, TEST):
            scorer, seeds = task.scorers[split], _outcomes(fits, split)
            scores = [
                FitRow(
                    method=method,
                    split=split,
                    seed=seed,
                    updates=pd.NA if fit.updates is None else fit.updates,
                    **row,
                )
                for seed, fit in zip(settings.each_seed, fits, strict=True)
                for row in scorer.scores(fit.outcomes[split])
            ]
            misses = scorer.misses(seeds)
            tables["mitigation"] += scores
            tables["means"] += _mean_rows(scorer.means(seeds), scores)
            tables["misses"] += [MissRow(method=method, split=split, **row) for row in misses]
        tables["cells"] += [CellRow(method=method, **row) for row in fits[0].cells]
        gaps = list(task.scorers[TEST].disparities(_outcomes(fits, TEST)))
        tables["disparities"] += disparity_rows(method, gaps, settings)
    # Each arm against the baseline is a family, and all other pairs together are one more.
    pairs = list(combinations(arms, 2))
    families = [[pair] for pair in pairs if BASELINE in pair]
    families.append([pair for pair in pairs if BASELINE not in pair])
    for family, split in product(families, (DEV, TEST)):
        tables["contrasts"] += _contrast_rows(task.scorers[split], arms, family, split, settings)
    # These rows have every column of `changes`.
    tables["changes"] = [
        row for row in tables["contrasts"] if (row.reference, row.split) == (BASELINE, TEST)
    ]
    return tables


def _outcomes(fits: Sequence[Fit], split: str) -> list[Arrays]:
    return [fit.outcomes[split] for fit in fits]


def _mean_rows(means: Iterable[Row], scores: Sequence[FitRow]) -> Iterator[MeanRow]:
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


def disparity_rows(
    method: str, gaps: Sequence[Difference], settings: MitigationSettings
) -> list[ChangeRow]:
    questions = [
        _question(gap.pair, gap, settings.margin_for(RATES[gap.rate]), settings) for gap in gaps
    ]
    return [
        ChangeRow.like(gap, method=method).answered(answer)
        for gap, answer in zip(gaps, judge(questions), strict=True)
    ]


def _contrast_rows(
    scorer: Scorer,
    arms: Arms,
    family: Sequence[tuple[str, str]],
    split: str,
    settings: MitigationSettings,
) -> list[ContrastRow]:
    """Compare the second arm of each pair with the first."""
    changes = [
        (ContrastRow.like(change, method=method, reference=reference, split=split), change)
        for reference, method in family
        for change in scorer.changes(
            *(_outcomes(arms[name], split) for name in (method, reference))
        )
    ]
    return judged_changes(changes, settings)


def judged_changes(
    family: Sequence[tuple[_Contrast, Difference]], settings: MitigationSettings
) -> list[_Contrast]:
    """Give each row its verdict. Any change matters, however small."""
    questions = []
    for row, change in family:
        # `recall` and `miss_rate` are one test.
        rate = row.rate.replace("miss_rate", "recall")
        key = row.method, row.reference, row.attribute, row.group, rate
        questions.append(_question(key, change, None, settings))
    rows = []
    for (row, _), answer in zip(family, judge(questions), strict=True):
        is_worse = (row.value > row.reference_value) == (row.rate in HARMS)
        verdict = (WORSE if is_worse else BETTER) if answer.verdict == GAP else answer.verdict
        rows.append(row.answered(replace(answer, verdict=verdict)))
    return rows


def _question(
    key: Hashable, found: Difference, margin: Margin | None, settings: MitigationSettings
) -> Question:
    return Question(key, found.comparison, margin, 0 < found.patients < settings.min_patients)
