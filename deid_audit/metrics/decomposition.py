"""A recall gap split into the mix of identifier types and the recall on the same type."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deid_audit.metrics.estimates import degrees_of_freedom, t_quantile
from deid_audit.metrics.rates import Floats

_CHUNK = 1000


@dataclass(frozen=True)
class Part:
    value: float
    low: float
    high: float


def split_recall_gap(group: Floats, reference: Floats) -> tuple[Part, Part]:
    """The mix and same-type parts, which add up to the gap, with jackknife t intervals.

    Each argument has the shape (patients, 2, labels) and holds TP, then FN. With w the share of
    a label among a side's sensitive tokens and r the recall on it:

        mix       = sum((w_group - w_reference) * r_reference)
        same type = sum(w_group * (r_group - r_reference))

    A label that the reference lacks has nothing to be compared with, and counts as mix.
    """
    ours, theirs = group.any(axis=(1, 2)), reference.any(axis=(1, 2))
    our_total, their_total = group.sum(axis=0), reference.sum(axis=0)
    values = _parts(our_total, their_total)
    if min(ours.sum(), theirs.sum()) < 2:
        return Part(values[0], math.nan, math.nan), Part(values[1], math.nan, math.nan)

    strata = []
    for members in (ours & ~theirs, theirs & ~ours, ours & theirs):
        if size := int(members.sum()):
            left_out = np.hstack(
                [
                    _parts(our_total - group[some], their_total - reference[some])
                    for some in _chunks(members)
                ]
            )
            centre = left_out.mean(axis=1, keepdims=True) if size > 1 else values[:, None]
            strata.append((left_out - centre) * math.sqrt(max(size - 1, 1) / size))
    mix, same_type = (
        _with_interval(float(value), [stratum[index] for stratum in strata])
        for index, value in enumerate(values)
    )
    return mix, same_type


def _chunks(members: ArrayLike) -> list[NDArray[np.intp]]:
    """Few enough patients at a time for the work to stay in the processor's cache."""
    rows = np.flatnonzero(members)
    return np.array_split(rows, len(rows) // _CHUNK + 1)


def _parts(group: Floats, reference: Floats) -> Floats:
    our_tp, our_tokens = group[..., 0, :], group.sum(axis=-2)
    their_tp, their_tokens = reference[..., 0, :], reference.sum(axis=-2)
    at_their_recall = our_tokens * their_tp / np.where(their_tokens > 0, their_tokens, 1)
    expected_tp = np.where(their_tokens > 0, at_their_recall, our_tp)
    expected = expected_tp.sum(axis=-1) / our_tokens.sum(axis=-1)
    our_recall = our_tp.sum(axis=-1) / our_tokens.sum(axis=-1)
    their_recall = their_tp.sum(axis=-1) / their_tokens.sum(axis=-1)
    return np.stack([expected - their_recall, our_recall - expected])


def _with_interval(value: float, strata: list[Floats]) -> Part:
    error = math.sqrt(sum(float(deviations @ deviations) for deviations in strata))
    if error < 1e-12:
        # Patients who do not differ tell nothing of the spread: no interval beats a false one.
        return Part(value, math.nan, math.nan)
    half_width = t_quantile(degrees_of_freedom(strata)) * error
    return Part(value, value - half_width, value + half_width)
