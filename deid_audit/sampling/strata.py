"""Strata of patients, and how many to draw from each. docs/sampling.md gives the reasons."""

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from deid_audit.core import UNKNOWN, InputError
from deid_audit.defaults import MIN_PATIENTS, MOST_DRAWN
from deid_audit.groups import Grouping

# With none exposed among so many, the interval ends under 5%.
_ENOUGH = 72
# Fewer tell nothing of how the patients of a stratum differ.
_LEAST_DRAWN = 2
_FEW_GROUPS, _MANY_GROUPS = 4, 12
# Where there are too many groups to test all, as many as can get so many patients are served.
_WORTH_TESTING = 30

# An attribute's position and a group. None stands for all its pooled groups.
Group = tuple[int, str | None]
Cell = tuple[Group, ...]


@dataclass(frozen=True)
class Allotment:
    """A stratum, and how many of its patients to draw."""

    name: str
    patients: list[int] = field(repr=False)
    drawn: int


@dataclass(frozen=True)
class _Stratum:
    patients: list[int]
    # How many of them are in each group.
    groups: Counter[Group]

    @property
    def least(self) -> int:
        return min(_LEAST_DRAWN, len(self.patients))


class Warehouse:
    """All the patients that can be drawn, numbered from 0, and the `total` to draw."""

    def __init__(
        self, patient_ids: Iterable[str | None], groupings: Sequence[Grouping], total: int | None
    ) -> None:
        notes: defaultdict[str | int, list[int]] = defaultdict(list)
        for index, patient_id in enumerate(patient_ids):
            notes[patient_id or index].append(index)
        self.notes_of = list(notes.values())
        self.groupings, self._total = groupings, total
        # For each attribute, the patients of each group.
        self.sizes = [self._count(grouping) for grouping in groupings]
        self.pooled = [_pooled(sizes, total or MOST_DRAWN) for sizes in self.sizes]
        self._group_of: list[dict[str, Group]] = [
            {group: (position, None if group in self.pooled[position] else group) for group in of}
            for position, of in enumerate(self.sizes)
        ]
        # Merging gives up the last attribute of a cell first, so the finest one leads.
        order = sorted(range(len(groupings)), key=lambda i: -len(set(self._group_of[i].values())))
        self._cells: dict[Cell, _Stratum] = {}
        for patient, own in enumerate(self.notes_of):
            groups = [{groupings[i].of_note[note] for note in own} for i in order]
            cell = tuple(map(self._rarest, order, groups))
            stratum = self._cells.get(cell) or self._cells.setdefault(cell, _Stratum([], Counter()))
            stratum.patients.append(patient)
            stratum.groups.update(
                {
                    self._group_of[i][name]
                    for i, of in zip(order, groups, strict=True)
                    for name in of
                }
            )
        self._totals = _united(self._cells.values()).groups

    def __len__(self) -> int:
        return len(self.notes_of)

    def allot(self) -> list[Allotment]:
        """Put each patient in one stratum, and share the total out among the strata."""
        total = min(self._total or self._default_total(), len(self))
        strata = self._strata(total)
        if total < (least := sum(each.least for each in strata.values())):
            raise InputError(
                f"--patients {total:,}: too few to draw {_LEAST_DRAWN} from each group; give at "
                f"least {least:,}, or merge groups"
            )
        drawn = self._share_out(list(strata.values()), total)
        allotments = (
            Allotment(self._name(cell), sorted(stratum.patients), number)
            for (cell, stratum), number in zip(strata.items(), drawn, strict=True)
        )
        return sorted(allotments, key=lambda each: each.name)

    def _count(self, grouping: Grouping) -> dict[str, int]:
        of_patient = ({grouping.of_note[note] for note in own} for own in self.notes_of)
        sizes = Counter(chain.from_iterable(of_patient))
        return {group: sizes[group] for group in (*grouping.groups, UNKNOWN) if sizes[group]}

    def _rarest(self, position: int, groups: set[str]) -> Group:
        """The group that a patient is drawn under: of several, the one that needs them most."""
        sizes = self.sizes[position]
        return self._group_of[position][min(groups, key=lambda g: (g == UNKNOWN, sizes[g], g))]

    def _need(self, stratum: _Stratum) -> float:
        """What the stratum adds to the variances of all the groups, if one patient is drawn.

        No one asks about `unknown`, so it counts only as a part of the whole.
        """
        return len(stratum.patients) * sum(
            patients / (len(self) if group[1] == UNKNOWN else self._totals[group]) ** 2
            for group, patients in sorted(stratum.groups.items(), key=str)
        )

    def _strata(self, total: int) -> dict[Cell, _Stratum]:
        """The cells, with those merged that would take more than their share of the sample."""
        strata = self._cells
        for depth in range(len(self.groupings) - 1, 0, -1):
            shares = {cell: self._need(stratum) ** 0.5 for cell, stratum in strata.items()}
            scale = total / sum(shares.values())
            thin = {cell for cell, each in strata.items() if shares[cell] * scale < each.least}
            strata = _merged(strata, thin.__contains__, depth)
        fits = sum(each.least for each in strata.values()) <= total
        return strata if fits else _merged(strata, bool, 1)

    def _share_out(self, strata: Sequence[_Stratum], total: int) -> list[int]:
        """Give each next patient to the stratum where it lowers the variances most."""
        needs = list(map(self._need, strata))
        drawn = [each.least for each in strata]
        queue: list[tuple[float, int]] = []

        def offer(i: int) -> None:
            if drawn[i] < len(strata[i].patients):
                heapq.heappush(queue, (-needs[i] / (drawn[i] * (drawn[i] + 1)), i))

        for index in range(len(strata)):
            offer(index)
        for _ in range(total - sum(drawn)):
            _, index = heapq.heappop(queue)
            drawn[index] += 1
            offer(index)
        return drawn

    def _default_total(self) -> int:
        totals = range(10, MOST_DRAWN + 1, 10)
        return totals[bisect_left(totals, True, hi=len(totals) - 1, key=self._is_enough)]

    def _is_enough(self, total: int) -> bool:
        """Whether each group is drawn whole, or is worth `_ENOUGH` patients of equal weight."""
        if total >= len(self):
            return True
        strata = list(self._strata(total).values())
        squares: defaultdict[Group, float] = defaultdict(float)
        for stratum, drawn in zip(strata, self._share_out(strata, total), strict=True):
            for group, patients in stratum.groups.items():
                squares[group] += patients * len(stratum.patients) / drawn
        return sum(each.least for each in strata) <= total and all(
            size**2 / squares[group] > min(size, _ENOUGH) - 1e-6
            for group, size in self._totals.items()
            if group[1] != UNKNOWN
        )

    def _name(self, cell: Cell) -> str:
        parts = [
            f"{self.groupings[position].attribute}={group}"
            if group
            else f"{self.groupings[position].attribute} (small groups)"
            for position, group in sorted(cell)
        ]
        return "; ".join(parts if len(cell) == len(self.groupings) else [*parts, "merged"])


def _pooled(sizes: dict[str, int], total: int) -> set[str]:
    """The groups to draw as one, since they would use up the sample and none could be tested."""
    known = sorted((group for group in sizes if group != UNKNOWN), key=lambda g: -sizes[g])
    kept = sum(sizes[group] >= MIN_PATIENTS for group in known)
    if kept > _MANY_GROUPS and kept * MIN_PATIENTS > total:
        kept = max(total // _WORTH_TESTING, _FEW_GROUPS)
    return set(known[kept:]) if len(known) - kept > _FEW_GROUPS else set()


def _merged(
    strata: dict[Cell, _Stratum], is_chosen: Callable[[Cell], bool], depth: int
) -> dict[Cell, _Stratum]:
    """Unite the chosen strata that agree in their first `depth` attributes."""
    alike: defaultdict[Cell, list[Cell]] = defaultdict(list)
    for cell in strata:
        alike[cell[:depth] if is_chosen(cell) else cell].append(cell)
    return {
        key if len(cells) > 1 else cells[0]: _united(strata[cell] for cell in cells)
        for key, cells in alike.items()
    }


def _united(strata: Iterable[_Stratum]) -> _Stratum:
    united = _Stratum([], Counter())
    for stratum in strata:
        united.patients.extend(stratum.patients)
        united.groups.update(stratum.groups)
    return united
