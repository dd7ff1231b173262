"""Choosing an arm by its worst group on dev, at equal cost."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from deid_audit.core import Notice, shortlist
from deid_audit.mitigation.notes.equal_cost import EqualCost, miss_rate, worst_cohort
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.results import BASELINE, DEV, THRESHOLD, ChoiceRow

# With fewer ordinary words to hide than this, a single note moves a group's cost by a tenth.
_FEWEST_HIDDEN = 10


def chosen_at_equal_cost(
    rows: Sequence[ChoiceRow], cost: EqualCost, settings: MitigationSettings
) -> list[ChoiceRow]:
    """Add each arm's standing at equal cost to the rows, and choose by that instead."""
    dev, best, standings = cost.sets[DEV], _best(cost), []
    for row in rows:
        tokens = cost.dev_tokens(row.method)
        worst, missed = worst_cohort(dev.cohorts, tokens)
        standings.append(
            replace(
                row,
                keeps_precision=(
                    row.method in cost.eligible if settings.binds_precision else row.keeps_precision
                ),
                chosen=row.method == best,
                cost_attribute=worst.attribute,
                cost_group=worst.group,
                cost_miss_rate=missed,
                cost_fpr=dev.highest_fpr(tokens),
            )
        )
    return standings


def cost_caveats(cost: EqualCost, settings: MitigationSettings) -> Iterator[Notice]:
    dev = cost.sets[DEV]
    if not cost.is_used:
        yield Notice("chosen_at_own_threshold")
        return
    if beyond := [method for method in cost.thresholds if method not in cost.eligible]:
        yield Notice("arms_beyond_cost", methods=shortlist(beyond))
    sizes = zip(dev.cohorts[1:], dev.ordinary_words()[1:], strict=True)
    few = [
        f"{c.attribute} {c.group}" for c, n in sizes if 0 < n * settings.max_fpr < _FEWEST_HIDDEN
    ]
    if few:
        yield Notice("threshold_rests_on_few", groups=shortlist(few))
    by_fold = {_best(cost, dev.scorer.folds == fold) for fold in dev.folds}
    if by_fold != {_best(cost)}:
        yield Notice("folds_choose_differently", methods=shortlist(sorted(by_fold)))


def _best(cost: EqualCost, among: NDArray[np.bool_] | bool = True) -> str:
    """Overall misses break a tie, then the earlier arm. `threshold` may be the baseline's model."""

    def standing(method: str) -> tuple[float, float]:
        tokens = cost.dev_tokens(method)
        everyone = cost.sets[DEV].cohorts[0].notes.chosen & among
        return worst_cohort(cost.sets[DEV].cohorts, tokens, among)[1], miss_rate(tokens[everyone])

    best = min(cost.eligible, key=standing)
    is_tied = THRESHOLD in cost.eligible and standing(THRESHOLD) == standing(best)
    return THRESHOLD if best == BASELINE and is_tied else best
