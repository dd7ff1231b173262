"""The names and figures that the sentences, charts and tables of a mitigation share."""

from collections.abc import Iterable

import pandas as pd

from deid_audit.core import ALL, UNKNOWN
from deid_audit.metrics import ALPHA, INCONCLUSIVE, TOO_SMALL, UNDEFINED
from deid_audit.report import names
from deid_audit.report.language import listed, message, say
from deid_audit.report.names import OfGroup
from deid_audit.report.numbers import between, points, ratio
from deid_audit.results import (
    BASELINE,
    BETTER,
    WORSE,
    CellRow,
    ChangeRow,
    ChoiceRow,
    ComparisonRow,
    ContrastRow,
    MeanRow,
    MitigationResult,
    rows_of,
)

MOST_NAMED = 6
RATES = {
    "miss_rate": message("miss rate"),
    "recall": message("recall"),
    "precision": message("precision"),
    "f1": message("F1"),
    "typed_f1": message("typed F1"),
    "accuracy": message("accuracy"),
    "auroc": message("AUROC"),
}
VERDICTS = {
    BETTER: message("better"),
    WORSE: message("worse"),
    INCONCLUSIVE: message("cannot tell"),
    TOO_SMALL: message("too small"),
    UNDEFINED: message("undefined"),
}
METHODS = {
    BASELINE: message("The training data as they are. Every other method is compared with it."),
    "duplicate": message("Copies from the smaller groups, until all groups are equal."),
    "surrogates": message("Such copies, with fresh identifiers that fit the group."),
    "smote": message("New examples that lie between neighbours of the same group."),
    "mcrage": message("New examples drawn from a diffusion model that is told the group."),
    "random": message("A control: new notes from random vectors."),
}


def is_table(result: MitigationResult) -> bool:
    return "target" in result.settings


def group_rate(result: MitigationResult) -> str:
    """The rate by which a group is served well or badly."""
    return "recall" if is_table(result) else "miss_rate"


def overall_rates(result: MitigationResult) -> tuple[str, ...]:
    if is_table(result):
        return ("accuracy", "precision", "recall", "f1", "auroc")
    return ("recall", "precision", "f1", "typed_f1")


def worst_served(result: MitigationResult) -> dict[str, str]:
    """The baseline's worst group on dev. Picked on test, it would improve by chance alone."""
    (row,) = rows_of(result.choice, ChoiceRow, method=BASELINE)
    worst = {"attribute": row.attribute, "group": row.group}
    return (
        worst
        if rows_of(result.means, MeanRow, split="test", **worst)
        else dict.fromkeys(worst, ALL)
    )


def rarest(result: MitigationResult) -> tuple[str, str]:
    """The attribute and the known group with the fewest training examples."""
    cells = [row for row in rows_of(result.cells, CellRow, method=BASELINE) if row.group != UNKNOWN]
    row = min(cells, key=lambda row: row.real)
    return row.attribute, row.group


def is_hint(row: ComparisonRow) -> bool:
    """Its interval leaves out "no change", but it does not survive the correction."""
    return bool(row.verdict == INCONCLUSIVE and row.p < ALPHA)


def verdict(row: ComparisonRow) -> str:
    return say("only a hint") if is_hint(row) else say(VERDICTS[row.verdict])


def group_name(row: OfGroup) -> str:
    """For a chart or a table."""
    return (names.group if row.attribute == ALL else names.equation)(row.attribute, row.group)


def patients(row: OfGroup) -> str:
    """For a sentence."""
    return say("all patients") if row.attribute == ALL else names.patients(row.attribute, row.group)


def groups(rows: Iterable[OfGroup]) -> str:
    return listed(map(patients, rows), MOST_NAMED, "; ")


def size(row: ChangeRow | ContrastRow) -> str:
    """A comparison's gap, with its interval if it was tested."""
    gap = change(row.rate, row.gap)
    shown = gap if row.rate == "miss_rate" else say("{gap} points", gap=gap)
    if pd.isna(row.low):
        return shown
    interval = between(change(row.rate, row.low), change(row.rate, row.high))
    return say("{size}, 95% interval {interval}", size=shown, interval=interval)


def change(rate: str, gap: float) -> str:
    """A miss rate changes by a factor, and the others by points."""
    return f"×{ratio(gap)}" if rate == "miss_rate" and pd.notna(gap) else points(gap)
