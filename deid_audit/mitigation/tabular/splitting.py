"""Keeping the rows that train apart from the rows that score."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from deid_audit.core import InputError, Notice, counted
from deid_audit.groups import as_key
from deid_audit.metrics import ALPHA
from deid_audit.mitigation.tabular.columns import names_patients
from deid_audit.mitigation.tabular.table import LabelledTable

_NO_COINCIDENCE = 1e-5


def split_table(
    table: LabelledTable, share: float, *, seed: int, by_group: bool = False
) -> tuple[LabelledTable, LabelledTable]:
    """Split into the rest, and `share` of the patients of each class, or class and group.

    A patient with several rows goes by the rarest.
    """
    kinds = table.labels
    if by_group:
        kinds = pd.MultiIndex.from_arrays([kinds, *table.groups.to_numpy().T]).factorize()[0]
    of_row = np.unique(table.patients, return_inverse=True)[1]
    rarity = np.bincount(kinds).argsort().argsort()[kinds]
    strata = np.full(of_row.max() + 1, rarity.max())
    np.minimum.at(strata, of_row, rarity)
    rng = np.random.default_rng(seed)
    held = np.zeros(len(strata), dtype=np.bool_)
    for stratum in np.unique(strata):
        patients = rng.permutation(np.flatnonzero(strata == stratum))
        held[patients[: min(max(round(share * len(patients)), 1), len(patients) - 1)]] = True
    if not held.any():
        raise InputError(f"{table.source}: too few patients to set some aside; give --dev")
    return table.take(np.flatnonzero(~held[of_row])), table.take(np.flatnonzero(held[of_row]))


def check_apart(*tables: LabelledTable) -> None:
    for first, second in combinations(tables, 2):
        both = f"{first.source} and {second.source}"
        if shared := set(first.patients) & set(second.patients):
            column = first.layout.patient
            may_count = column is not None and as_key(column) == "id"
            advice = f"; if '{column}' only numbers the rows, --ignore it" if may_count else ""
            raise InputError(
                f"{both} share {counted(len(shared), 'patient')}, so scores would flatter{advice}"
            )
        across, _, chance = _twins(first, second)
        if chance < _NO_COINCIDENCE or across > min(len(first), len(second)) / 2:
            raise InputError(f"{both} share {counted(across, 'row')}, so scores would flatter")


def overlap_warnings(tables: Mapping[str, LabelledTable]) -> Iterator[Notice]:
    """Warn of signs, short of proof, that a patient is in two `tables`, which go by role."""
    for (one, first), (other, second) in combinations(tables.items(), 2):
        across, within, chance = _twins(first, second)
        if chance < ALPHA or (across > 1 and not within):
            yield Notice("rows_in_common", first=one, second=other, rows=across)
        unused = first.text.columns.intersection(second.text.columns).difference(
            [*first.features, *first.layout.keys]
        )
        for name in filter(names_patients, unused):
            if shared := (set(first.text[name]) & set(second.text[name])) - {""}:
                yield Notice(
                    "values_in_common", first=one, second=other, values=len(shared), column=name
                )


def _twins(first: LabelledTable, second: LabelledTable) -> tuple[int, int, float]:
    """Of the rows that occur just twice: those in both tables, those in one, and the chance of
    so many in both. Rows of few columns often meet by chance, but then inside a table too."""
    ours, theirs = (
        Counter(zip(each.labels, each.features.itertuples(index=False, name=None), strict=True))
        for each in (first, second)
    )
    twins = [row for row, count in (ours + theirs).items() if count == 2]
    across, total = sum(ours[row] == 1 for row in twins), len(first) + len(second)
    share = 2 * len(first) * len(second) / (total * (total - 1))
    return across, len(twins) - across, float(bdtrc(across - 1, len(twins), share))
