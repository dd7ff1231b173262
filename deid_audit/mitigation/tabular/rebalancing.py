"""New rows for a table, until every class is as common as any other in every group."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from deid_audit.core import (
    UNKNOWN,
    AuditWarning,
    Cells,
    InputError,
    Notice,
    cell_name,
    cross,
)
from deid_audit.mitigation.samplers import interpolate
from deid_audit.mitigation.tabular.table import SYNTHETIC, LabelledTable, Positions
from deid_audit.mitigation.task import Trained, Trainer


@dataclass(frozen=True, repr=False)
class Shortfall:
    """The rows that each cell lacks, and all that they may be made from."""

    # The rows whose groups are all known.
    table: LabelledTable
    cells: Cells
    # For each cell that lacks any: its rows, and how many it lacks.
    needs: list[tuple[Positions, int]]
    seed: int
    rng: np.random.Generator


@dataclass(frozen=True)
class TableRebalancer:
    """A remedy that trains on the real rows and new ones. Without `draw`, it adds none."""

    # Gives the features of the new rows, cell by cell, or None for copies of real rows.
    draw: Callable[[Shortfall], pd.DataFrame | None] | None

    def __call__(self, trainer: Trainer[LabelledTable]) -> Trained[LabelledTable]:
        return trainer.train(self.rebalance(trainer.data, seed=trainer.seed))

    def rebalance(self, table: LabelledTable, *, seed: int) -> LabelledTable:
        """Add rows after the real ones. A row with an unknown group is only kept."""
        if self.draw is None:
            return table
        places, cells = _cells(table)
        notices = cells.warnings(cells.lacking)
        if unknown := len(table) - len(places):
            notices.append(Notice("rows_of_unknown_group", rows=unknown))
        if not cells.lacking.any():
            notices.append(Notice("cells_equal"))
        about = [Notice("about", source=table.source, what=notice) for notice in notices]
        table = replace(table, warnings=[*table.warnings, *about])
        if not cells.lacking.any():
            return table

        known, rng = table.take(places), np.random.default_rng(seed)
        needs = [
            (np.flatnonzero(cells.of_row == cell), int(count))
            for cell, count in enumerate(cells.lacking)
            if count
        ]
        # A new row takes its class and its groups from a real row of its cell.
        donors = np.concatenate([rng.choice(rows, count) for rows, count in needs])
        drawn = self.draw(Shortfall(known, cells, needs, seed, rng))
        if drawn is not None:
            # The model may draw an age that lies just outside its cell's band.
            for name in set(table.groups.columns) & set(table.layout.styles):
                in_cell = known.features[name].groupby(cells.of_row)
                least, most = (in_cell.transform(end).to_numpy()[donors] for end in ("min", "max"))
                drawn[name] = np.clip(drawn[name].to_numpy(), least, most)
        return _with_rows(table, places[donors], drawn)


def copy_rows(shortfall: Shortfall) -> None:
    """Draw nothing, so that each new row stays a copy of a real one."""


def interpolate_rows(shortfall: Shortfall) -> pd.DataFrame:
    """Draw by SMOTE: numbers lie between two neighbours, and categories are the nearer one's."""
    table, parts = shortfall.table, []
    points = table.encoder().transform(table.features)
    for rows, count in shortfall.needs:
        real = table.features.iloc[rows]
        first, second, step = interpolate(points[rows], count, shortfall.rng)
        drawn = real.iloc[np.where(step < 0.5, first, second)].reset_index(drop=True)
        for name in table.layout.styles:
            values = real[name].to_numpy()
            drawn[name] = values[first] + step * (values[second] - values[first])
        parts.append(drawn)
    return pd.concat(parts, ignore_index=True)


def diffuse_rows(shortfall: Shortfall) -> pd.DataFrame:
    """Draw by MCRAGE, from one diffusion model that is told the cell."""
    from deid_audit.mcrage import MCRAGE

    table, sampler = shortfall.table, MCRAGE(random_state=shortfall.seed)
    try:
        # Tiny cells have been reported, under their names.
        with warnings.catch_warnings(action="ignore", category=AuditWarning):
            rows, _ = sampler.fit_resample(table.features, shortfall.cells.of_row)
    except InputError as error:
        raise InputError(f"{table.source}: {error}") from None
    drawn: pd.DataFrame = rows.iloc[len(table) :].reset_index(drop=True)
    return drawn


def cell_counts(table: LabelledTable) -> pd.DataFrame:
    """Count each cell's real and new rows, in the columns that the cells of notes have."""
    places, cells = _cells(table)
    new = np.bincount(cells.of_row[table.synthetic[places]], minlength=len(cells.keys))
    rows = list(zip(map(cell_name, cells.keys), cells.sizes - new, new, strict=True))
    counts = [*rows, *((cell_name(key), 0, 0) for key in cells.empty)]
    if unknown := len(table) - len(places):
        counts.append((UNKNOWN, unknown, 0))
    attribute = ",".join([table.target, *table.groups.columns])
    return pd.DataFrame(
        [(attribute, *row) for row in counts], columns=["attribute", "group", "real", SYNTHETIC]
    )


def _cells(table: LabelledTable) -> tuple[Positions, Cells]:
    """The rows whose groups are all known, and their cells."""
    places = np.flatnonzero((table.groups != UNKNOWN).all(axis=1))
    if not len(places):
        raise InputError(f"{table.source}: no row has a known group in every --by column")
    keys = pd.concat([table.text[table.target], table.groups], axis=1).iloc[places]
    try:
        return places, cross([column.tolist() for _, column in keys.items()])
    except InputError as error:
        raise InputError(f"{table.source}: {error}") from None


def _with_rows(
    table: LabelledTable, donors: Positions, drawn: pd.DataFrame | None
) -> LabelledTable:
    """Copies of the `donors`, with the features that were `drawn` in place of theirs."""
    real, layout = len(table), table.layout
    grown = table.take(np.concatenate([np.arange(real), donors]))
    text, features, patients = grown.text.copy(), grown.features.copy(), grown.patients.copy()
    fresh_ids = [f"{SYNTHETIC}-{number + 1}" for number in range(len(donors))]
    if drawn is not None:
        patients[real:] = fresh_ids
        inherited = [table.target, *table.groups.columns]
        text.loc[real:, text.columns.difference(inherited)] = ""
        for name in drawn.columns:
            if style := layout.styles.get(name):
                values = drawn[name].tolist()
                text.loc[real:, name] = list(map(style.written, values))
                features.loc[real:, name] = [round(value, style.decimals) for value in values]
            elif name not in inherited:
                text.loc[real:, name] = features.loc[real:, name] = drawn[name].tolist()
    for name in layout.keys:
        # A copy is still its patient's row, so a later split by patient keeps the two together.
        if drawn is not None or name != layout.patient:
            text.loc[real:, name] = fresh_ids
    synthetic = np.arange(len(grown)) >= real
    return replace(grown, text=text, features=features, patients=patients, synthetic=synthetic)
