"""The arms at equal cost: each hides at most `--max-fpr` of any group's ordinary words on dev."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deid_audit.auditing import Cohort, Notes
from deid_audit.identifiers import Kinds
from deid_audit.metrics import FN, FP, RATES, TP, Estimate, Floats, Replicated
from deid_audit.mitigation.notes.scores import NoteScorer, difference
from deid_audit.mitigation.notes.thresholds import Thresholded
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.mitigation.tables import Arms, disparity_rows, judged_changes
from deid_audit.mitigation.task import Fit
from deid_audit.results import (
    BASELINE,
    DEV,
    EQUAL_COST,
    HARMS,
    OWN,
    TEST,
    THRESHOLD,
    ArmThresholdRow,
    CostContrastRow,
    CurveRow,
    PointRow,
)
from deid_audit.training import Arrays

_REPORTED = (*HARMS, "fpr", "precision")
# So that an arm whose loss is just the margin keeps to it.
_ROUNDING = 1e-12
_CURVE = (0.001, 0.002, 0.003, 0.005, 0.0075, 0.01, 0.015, 0.02, 0.03, 0.05)


class EqualCost:
    """Every arm's thresholds, and the tables that follow from them."""

    def __init__(
        self, scorers: dict[str, NoteScorer], arms: Arms, settings: MitigationSettings
    ) -> None:
        self._arms, self._settings = arms, settings
        kinds = Kinds(settings.kinds)
        self.sets = {split: Thresholded(scorer, kinds) for split, scorer in scorers.items()}
        dev = self.sets[DEV]
        own = np.sum([fit.outcomes[DEV]["tokens"] for fit in arms[BASELINE]], axis=0)
        # By fold, since each has other notes.
        self._least_precisions = [
            settings.binds_precision
            * (_precision(own[dev.scorer.folds == fold]) - settings.precision_margin - _ROUNDING)
            for fold in dev.folds
        ]
        # By arm, with a row for each seed and a column for each fold.
        self.thresholds = {
            method: np.array([self._lowest(fit) for fit in fits]) for method, fits in arms.items()
        }
        self.eligible = [method for method in arms if np.all(self._within_cost(method))]
        # With no model to move, or none that keeps to the cost, the arms stay as they are.
        self.is_used = any(np.isfinite(self.thresholds[name]).any() for name in self.eligible)
        if not self.is_used:
            for each in self.thresholds.values():
                each.fill(np.nan)
        self._counts = {
            (method, point, split): [
                notes.counts(fit.outcomes[split], row if point == EQUAL_COST else row * np.nan)
                for fit, row in zip(fits, self.thresholds[method], strict=True)
            ]
            for (method, fits), point, (split, notes) in product(
                arms.items(), (OWN, EQUAL_COST), self.sets.items()
            )
        }

    def first_threshold(self, fit: Fit) -> float:
        """Give a model its threshold by the first fold's dev notes, whose outcomes come first."""
        return float(self._lowest(fit, folds=1)[0])

    def is_stricter(self, fit: Fit, threshold: float) -> bool:
        """Whether a model misses more of those notes at this threshold than at its own."""
        dev = self.sets[DEV]
        own = fit.outcomes[DEV]["tokens"][: np.count_nonzero(dev.scorer.folds == 0)]
        return dev.missed_in_first_fold(fit.outcomes[DEV], threshold) > int(own[:, FN].sum())

    def keeps_as_trained(self, fit: Fit) -> bool:
        """Whether a model keeps to the cost on those notes without a threshold."""
        tokens = np.zeros((len(self.sets[DEV].scorer.notes), 4))
        own = fit.outcomes[DEV]["tokens"]
        tokens[: len(own)] = own
        return self._keeps(tokens, 0)

    def _lowest(self, fit: Fit, folds: int | None = None) -> Floats:
        cost, least = np.array([self._settings.max_fpr]), self._least_precisions[:folds]
        found: Floats = self.sets[DEV].lowest(fit.outcomes[DEV], cost, least)[0]
        return found

    def dev_tokens(self, method: str) -> Floats:
        """Each dev note's counts at equal cost, as a mean over the seeds."""
        return np.asarray(np.mean([c["tokens"] for c in self._counts[method, EQUAL_COST, DEV]], 0))

    def rows(self) -> dict[str, list[Any]]:
        test = self.sets[TEST].scorer
        return {
            "thresholds": list(self._threshold_rows()),
            "operating_points": [row for key in self._counts for row in self._point_rows(*key)],
            "cost_contrasts": list(self._contrast_rows()),
            "cost_disparities": [
                row
                for method in self._arms
                for row in disparity_rows(
                    method,
                    list(test.disparities(self._counts[method, EQUAL_COST, TEST])),
                    self._settings,
                )
            ],
            "cost_curve": [row for method in self._arms for row in self._curve_rows(method)],
        }

    def _within_cost(self, method: str) -> list[list[bool]]:
        dev, seeds = self.sets[DEV], zip(self._arms[method], self.thresholds[method], strict=True)
        return [
            [self._keeps(tokens, fold) for fold in dev.folds]
            for tokens in (dev.tokens(fit.outcomes[DEV], row) for fit, row in seeds)
        ]

    def _keeps(self, tokens: NDArray[np.number], fold: int) -> bool:
        among = self.sets[DEV].scorer.folds == fold
        return (
            self.sets[DEV].highest_fpr(tokens, among) <= self._settings.max_fpr
            and _precision(tokens[among]) >= self._least_precisions[fold]
        )

    def _threshold_rows(self) -> Iterator[ArmThresholdRow]:
        for method, thresholds in self.thresholds.items():
            within = self._within_cost(method)
            for (index, fold), threshold in np.ndenumerate(thresholds):
                yield ArmThresholdRow(
                    method=method,
                    seed=self._settings.each_seed[index],
                    fold=fold,
                    threshold=float(threshold),
                    within_cost=within[index][fold],
                )

    def _point_rows(self, method: str, point: str, split: str) -> Iterator[PointRow]:
        seeds = self._counts[method, point, split]
        for cohort, name in product(self.sets[split].scorer.cohorts, _REPORTED):
            rate = _replicated(name, cohort.notes, seeds)
            each = (_replicated(name, cohort.notes, [counts]).mean.value for counts in seeds)
            values = [value for value in each if not math.isnan(value)]
            low, high = rate.interval
            yield PointRow(
                method=method,
                point=point,
                split=split,
                attribute=cohort.attribute,
                group=cohort.group,
                rate=name,
                patients=cohort.notes.patients,
                value=rate.mean.value,
                low=low,
                high=high,
                seed_min=min(values, default=math.nan),
                seed_max=max(values, default=math.nan),
            )

    def _contrast_rows(self) -> Iterator[CostContrastRow]:
        """Each arm against the baseline, at either point, is a family; other pairs are one more."""
        # A `threshold` arm that trained nothing is the user's model of today: a second baseline.
        today = [THRESHOLD] * any(fit.updates == 0 for fit in self._arms.get(THRESHOLD, ()))
        families = [[(method, each, OWN)] for each in (BASELINE, *today) for method in self._arms]
        pairs = [(method, first, EQUAL_COST) for first, method in combinations(self._arms, 2)]
        families += [[pair] for pair in pairs if BASELINE in pair]
        families.append([pair for pair in pairs if BASELINE not in pair])
        for family in families:
            changes = []
            for (method, reference, point), cohort, name in product(
                family, self.sets[TEST].cohorts, HARMS
            ):
                sides = (
                    self._counts[*side, TEST] for side in ((method, EQUAL_COST), (reference, point))
                )
                change = difference(
                    cohort, name, *(_replicated(name, cohort.notes, s) for s in sides)
                )
                which = {"method": method, "reference": reference, "reference_point": point}
                changes.append((CostContrastRow.like(change, **which), change))
            yield from judged_changes(changes, self._settings)

    def _curve_rows(self, method: str) -> Iterator[CurveRow]:
        """Set the thresholds on dev for each cost. One that a model cannot keep to has no rows."""
        costs, fits = np.unique([*_CURVE, self._settings.max_fpr]), self._arms[method]
        by_seed = np.array([self.sets[DEV].lowest(fit.outcomes[DEV], costs) for fit in fits])
        for (index, cost), (split, notes) in product(enumerate(costs), self.sets.items()):
            if np.isnan(by_seed[:, index]).any():
                continue
            seeds = zip(fits, by_seed[:, index], strict=True)
            tokens = np.mean([notes.tokens(fit.outcomes[split], row) for fit, row in seeds], axis=0)
            worst, _ = worst_cohort(notes.cohorts, tokens)
            for cohort in notes.cohorts:
                patients = cohort.notes.matrix(tokens)
                yield CurveRow(
                    method=method,
                    split=split,
                    max_fpr=float(cost),
                    attribute=cohort.attribute,
                    group=cohort.group,
                    miss_rate=Estimate(RATES["miss_rate"], patients).value,
                    fpr=Estimate(RATES["fpr"], patients).value,
                    is_worst=cohort is worst,
                )


def worst_cohort(
    cohorts: Sequence[Cohort], tokens: Floats, among: NDArray[np.bool_] | bool = True
) -> tuple[Cohort, float]:
    """Find the group with the highest miss rate. If none has one, it is all notes together."""
    everyone, *groups = ((each, miss_rate(tokens[each.notes.chosen & among])) for each in cohorts)
    defined = (each for each in groups if not math.isnan(each[1]))
    return max(defined, key=lambda each: each[1], default=everyone)


def miss_rate(tokens: Floats) -> float:
    total = tokens.sum(axis=0)
    return float(total[FN] / sensitive) if (sensitive := total[TP] + total[FN]) else math.nan


def _precision(tokens: NDArray[np.number]) -> float:
    total = tokens.sum(axis=0)
    return float(total[TP] / (total[TP] + total[FP] or 1))


def _replicated(name: str, notes: Notes, seeds: Sequence[Arrays]) -> Replicated:
    is_direct = name.startswith("direct")
    patients = np.stack([notes.matrix(each["direct" if is_direct else "tokens"]) for each in seeds])
    if name == "direct_exposed":
        # A patient counts once: as missed if any direct identifier is visible.
        is_exposed = patients[..., FN] > 0
        patients[..., TP], patients[..., FN] = (patients[..., TP] > 0) & ~is_exposed, is_exposed
    return Replicated(RATES["miss_rate" if is_direct else name], patients)
