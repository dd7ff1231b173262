"""What a drawn sample will be able to settle about the share of patients exposed."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from deid_audit.core import ALL, UNKNOWN
from deid_audit.defaults import MIN_PATIENTS
from deid_audit.metrics import ALPHA, PLANNING_POWER, Share, Weights, compare
from deid_audit.sampling.drawing import Sample

_STARTS = (1 / 6, 1 / 2, 5 / 6)

Members = NDArray[np.bool_]


@dataclass(frozen=True)
class Forecast:
    """One group of the warehouse. What it has too few patients for is NaN."""

    attribute: str
    group: str
    # In the warehouse.
    patients: int
    drawn: int
    notes: int
    # The drawn patients are worth so many of equal weight.
    effective: float = 0.0
    # The 95% interval, if the expected share of them is exposed.
    low: float = math.nan
    high: float = math.nan
    # Where it ends if none is.
    most_if_none: float = math.nan
    # The least share that is found worse than the expected one of the others, with 80% power.
    found_from: float = math.nan


def forecast(sample: Sample, expected: float) -> list[Forecast]:
    """Work out, for the whole warehouse and each group, how precise its audit will be."""
    design = sample.design
    weight_of = {stratum.name: stratum.patients / stratum.drawn for stratum in design.strata}
    names = [patient.stratum for patient in design.patients]
    strata = np.unique(names, return_inverse=True)[1]
    weights = Weights(np.array([weight_of[name] for name in names]), strata)
    groups = list(_groups(sample))
    tested = [min(row.drawn, others.sum()) >= MIN_PATIENTS for row, _, others in groups]
    # One group alone is worse off, so its test bears the whole correction.
    level = ALPHA / max(sum(tested), 1)
    rows = []
    for (row, members, others), is_tested in zip(groups, tested, strict=True):
        if row.drawn:
            nobody = Share(np.zeros_like(members), members, weights)
            ends = [each.interval for each in _typical(expected, members, weights)]
            low, high = np.median(ends, axis=0).tolist()
            size, most = nobody.effective_size, nobody.interval[1]
            row = replace(row, effective=size, low=low, high=high, most_if_none=most)
        if is_tested:
            row = replace(row, found_from=_found_from(expected, members, others, weights, level))
        rows.append(row)
    return rows


def _groups(sample: Sample) -> Iterator[tuple[Forecast, Members, Members]]:
    """Each group's sizes, its drawn patients, and those that it is compared with."""
    warehouse = sample.warehouse
    drawn = [warehouse.notes_of[number] for number in sample.numbers]
    everyone = np.ones(len(drawn), dtype=bool)
    yield Forecast(ALL, ALL, len(warehouse), len(drawn), len(sample.notes)), everyone, ~everyone
    for grouping, sizes in zip(warehouse.groupings, warehouse.sizes, strict=True):
        notes: defaultdict[str, NDArray[np.intp]] = defaultdict(lambda: np.zeros(len(drawn), int))
        for patient, own in enumerate(drawn):
            for note in own:
                notes[grouping.of_note[note]][patient] += 1
        known = sum((notes[group] for group in grouping.groups), np.zeros(len(drawn), int))
        for group, patients in sizes.items():
            members, count = notes[group] > 0, int(notes[group].sum())
            others = ~everyone if group == UNKNOWN else known > notes[group]
            row = Forecast(grouping.attribute, group, patients, int(members.sum()), count)
            yield row, members, others


def _typical(share: float, members: Members, weights: Weights) -> Iterator[Share]:
    """A few outcomes in which that share of the members is exposed, evenly over their weights."""
    chosen = np.flatnonzero(members)
    chosen = chosen[np.argsort(weights.of_patient[chosen], kind="stable")]
    for start in _STARTS:
        exposed = np.zeros_like(members)
        exposed[chosen] = np.diff(np.floor(start + share * np.arange(len(chosen) + 1))) > 0
        yield Share(exposed, members, weights)


def _found_from(
    expected: float, members: Members, others: Members, weights: Weights, level: float
) -> float:
    """The least share that the audit's test finds worse even in an unlucky sample.

    A sample is unlucky if its gap is the one that `PLANNING_POWER` of all samples exceed.
    """
    size, other_size = (Share(~side, side, weights).effective_size for side in (members, others))

    def is_found(share: float) -> bool:
        ours, theirs = share * (1 - share) / size, expected * (1 - expected) / other_size
        luck = ndtri(PLANNING_POWER) / math.sqrt(ours + theirs)
        outcomes = zip(
            _typical(share - luck * ours, members, weights),
            _typical(expected + luck * theirs, others, weights),
            strict=True,
        )
        # Without the exact test for rare exposure, with which this would promise too much.
        return all(a.value > b.value and compare(a, b).p / 2 < level for a, b in outcomes)

    shares = [n / 100 for n in range(1, 101) if n / 100 > expected]
    least = bisect_left(shares, True, key=is_found)
    return shares[least] if least < len(shares) else math.nan
