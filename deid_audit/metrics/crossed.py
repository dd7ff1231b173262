"""Recall and gaps in recall, for notes that share templates and names.

Templates and names are both samples, and they cross: a hard name fails in many templates, and a
hard template with many names. docs/statistics.md gives the reasons, and
docs/evaluation/probes.md the measured error rates.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy.special import stdtr

from deid_audit.metrics.comparisons import Comparison
from deid_audit.metrics.estimates import ALPHA, degrees_of_freedom, t_quantile
from deid_audit.metrics.rates import Floats


@dataclass(frozen=True)
class Level:
    """The notes of one level; each field has one entry a note."""

    hidden: Floats
    tokens: Floats
    templates: Sequence[Hashable]
    # The names, or whatever else was drawn from a list.
    draws: Sequence[Sequence[Hashable]]
    # The number of templates or of names, whichever is smaller.
    size: int
    # The different names or numbers that were scored, if that is known to differ from `size`.
    values: int | None = None

    @cached_property
    def recall(self) -> float:
        return float(self.hidden.sum() / self.tokens.sum())

    @property
    def residuals(self) -> Floats:
        """Each note's pull on the recall."""
        return (self.hidden - self.recall * self.tokens) / float(self.tokens.sum())


def recall_interval(level: Level) -> tuple[float, float]:
    """Give a level's 95% interval: with no misses, Wilson's bound for `level.size` trials."""
    variance, freedom = _variance([level])
    half_width = _HalfWidth(variance, freedom, level.size)
    return (
        max(level.recall - half_width.within(level.recall), 0.0),
        min(level.recall + half_width.within(1 - level.recall), 1.0),
    )


def compare_levels(level: Level, reference: Level) -> Comparison:
    """A t test of the difference in recall, and an interval that agrees with it about zero.

    The levels are paired: they stand in the same templates, so a template that always fails makes
    no gap. What the sample can lack is a value that always fails, and the interval allows for that.
    """
    gap = level.recall - reference.recall
    seen, size = abs(gap), min(level.size, reference.size)
    variance, freedom = _variance([level, reference])
    # Identical notes prove no certainty: allow for one name or template without the gap.
    variance = max(variance, (seen / size) ** 2)
    p = float(2 * stdtr(freedom, -seen / math.sqrt(variance))) if seen > 1e-12 else 1.0
    values = min(each.values or each.size for each in (level, reference))
    half_width = _HalfWidth(variance, freedom, values)
    away, back = (
        half_width.beyond(0.0),
        half_width.within(seen) if p < ALPHA else half_width.beyond(seen),
    )
    down, up = (away, back) if gap < 0 else (back, away)
    return Comparison(gap, max(gap - down, -1.0), min(gap + up, 1.0), p, math.sqrt(variance))


class _HalfWidth:
    """An interval's half-width: the r for which r² = t² (variance + unseen(r) / size).

    A value other than the one seen implies misses or hits that were not seen, and those may come
    a whole name or template at a time. So no interval has zero width.
    """

    def __init__(self, variance: float, freedom: float, size: int) -> None:
        self._seen = t_quantile(freedom) ** 2 * variance
        # This variance is not estimated, so few misses do not make it less sure.
        self._lump = t_quantile(max(size - 1, 1)) ** 2 / size

    def beyond(self, free: float) -> float:
        """With unseen(r) = r - free."""
        half = self._lump / 2
        return half + math.sqrt(max(half**2 + self._seen - self._lump * free, 0.0))

    def within(self, room: float) -> float:
        """With unseen(r) = r (room - r)."""
        half, scale = self._lump * room / 2, 1 + self._lump
        return (half + math.sqrt(half**2 + scale * self._seen)) / scale


def _variance(levels: Sequence[Level]) -> tuple[float, float]:
    """Give the variance of one recall or of a difference of two, and its degrees of freedom.

    The multiway cluster estimate adds the product of the residuals of every two notes that share
    a template or a draw. Levels have opposite signs, so what a template does to both cancels.
    """
    from scipy.sparse import csr_array

    residuals = np.concatenate(
        [s * each.residuals for s, each in zip((1, -1), levels, strict=False)]
    )
    templates = [template for level in levels for template in level.templates]
    draws = [drawn for level in levels for drawn in level.draws]
    columns: dict[Hashable, int] = {(0, key): n for n, key in enumerate(dict.fromkeys(templates))}
    template_count = len(columns)
    cells = [
        (row, columns.setdefault(key, len(columns)))
        for row, (template, drawn) in enumerate(zip(templates, draws, strict=True))
        for key in ((0, template), *((1, each) for each in set(drawn)))
    ]
    member = csr_array((np.ones(len(cells)), tuple(np.array(cells).T)))
    multiway = _linked_variance(member, residuals, levels)
    names_alone = _linked_variance(member[:, template_count:], residuals, levels)

    sums = member.T @ residuals
    by_template, by_draw = sums[:template_count], sums[template_count:]
    paired = float(by_template @ by_template) * template_count / max(template_count - 1, 1)
    most = max(min(level.size for level in levels) - 1, 1)
    # The multiway estimate is noisy, and can even be negative. Each one-way estimate is a floor.
    variance = max(multiway, paired, names_alone)
    return variance, min(degrees_of_freedom([by_template, by_draw]), most)


def _linked_variance(member: Any, residuals: Floats, levels: Sequence[Level]) -> float:
    """Add up the variance over the pairs of notes that share a column of sparse `member`."""
    linked = member @ member.T
    linked.data[:] = 1
    # A level's residuals add up to zero, which shrinks each block by its share of linked pairs.
    first = len(levels[0].tokens)
    weights = np.concatenate([level.tokens / level.tokens.sum() for level in levels])
    variance = 0.0
    for ours, theirs in product([slice(first), slice(first, None)][: len(levels)], repeat=2):
        block = linked[ours, theirs]
        linked_share = min(float(weights[ours] @ (block @ weights[theirs])), 0.9)
        variance += float(residuals[ours] @ (block @ residuals[theirs])) / (1 - linked_share)
    return variance
