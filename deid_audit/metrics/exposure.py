"""Which kinds of identifier each note holds and shows, and the share of patients exposed."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from deid_audit.core import ALL, Note, Span
from deid_audit.identifiers import COUNTED_TIERS, Kinds, Visibility
from deid_audit.metrics.comparisons import Comparison, compare_counts
from deid_audit.metrics.estimates import ALPHA, Estimate, unseen_share
from deid_audit.metrics.rates import Floats, Rate
from deid_audit.metrics.weights import Weights

# One row a note or a patient, and one column for each kind in `COUNTED_TIERS`.
KindFlags = NDArray[np.bool_]
# Stands for a kind in the row of the patients who show several kinds of quasi-identifier.
TWO_OR_MORE = "two_or_more"

_COLUMN = {kind: column for column, kind in enumerate(COUNTED_TIERS)}
_EXPOSED = Rate("share", (0,), (1,))


def kinds_held(notes: Sequence[Note], kinds: Kinds) -> KindFlags:
    """Flag the kinds of each note's gold spans."""
    return _flags(
        [{kinds.of(s.label, note.text[s.start : s.end]) for s in note.spans} for note in notes]
    )


def kinds_visible(
    notes: Sequence[Note], hidden_spans: Sequence[Sequence[Span]], kinds: Kinds
) -> KindFlags:
    """Flag the kinds of which something stays visible in each note."""
    return _flags(
        [
            set(
                map(Visibility(note.text, hidden, kinds).kind_left, note.spans)
                if note.spans
                else ()
            )
            for note, hidden in zip(notes, hidden_spans, strict=True)
        ]
    )


def kinds_in(tier: str, kind: str) -> list[str]:
    """List the kinds that a row of exposure covers."""
    if kind in (ALL, TWO_OR_MORE):
        return [each for each, its_tier in COUNTED_TIERS.items() if its_tier == tier]
    return [kind]


def having(flags: KindFlags, tier: str, kind: str) -> NDArray[np.bool_]:
    """Tell which rows of `flags` count under a tier and kind."""
    found = np.count_nonzero(flags[:, [_COLUMN[each] for each in kinds_in(tier, kind)]], axis=1)
    return np.asarray(found >= (2 if kind == TWO_OR_MORE else 1))


class Share(Estimate):
    """The share of `members` who are `exposed`, with the Clopper-Pearson interval.

    With weights it is Korn and Graubard's, which takes the sample size that the variance implies.
    """

    def __init__(
        self, exposed: NDArray[np.bool_], members: NDArray[np.bool_], weights: Weights | None = None
    ) -> None:
        patients: Floats = np.column_stack([exposed & members, ~exposed & members]).astype(float)
        super().__init__(_EXPOSED, patients, weights)

    @cached_property
    def interval(self) -> tuple[float, float]:
        if not self.is_defined:
            return math.nan, math.nan
        share, size = self.value, self._implied_size()
        exposed, others = share * size, (1 - share) * size
        low = float(betaincinv(exposed, others + 1, ALPHA / 2)) if exposed else 0.0
        high = float(betaincinv(exposed + 1, others, 1 - ALPHA / 2)) if others else 1.0
        # A heavy stratum whose patients all came out alike adds no variance, yet hides the most.
        unseen = unseen_share(self.effective_size)
        return min(low, share * (1 - unseen)), max(high, share + (1 - share) * unseen)

    def _implied_size(self) -> float:
        if self.weights is None or self.at_boundary or self.effective_size == self.size:
            return self.effective_size
        return min(1 / (self.variance * self.value * (1 - self.value)), self.size)


def compare_shares(group: Share, reference: Share) -> Comparison:
    """Test the gap between two shares. On the same patients, those who differ decide (McNemar)."""
    if np.array_equal(members := group.contributes, reference.contributes):
        ours, theirs = group.a > 0, reference.a > 0
        group = Share(ours & ~theirs, members, group.weights)
        reference = Share(theirs & ~ours, members, reference.weights)
    return compare_counts(group, reference)


def _flags(found: Sequence[Iterable[str | None]]) -> KindFlags:
    flags = np.zeros((len(found), len(_COLUMN)), dtype=bool)
    cells = [(row, _COLUMN[kind]) for row, kinds in enumerate(found) for kind in kinds if kind]
    if cells:
        flags[tuple(zip(*cells, strict=True))] = True
    return flags
