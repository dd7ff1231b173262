"""The names and figures that the sentences, charts and tables of a mitigation share."""

from collections.abc import Iterable

import pandas as pd

from deid_audit.core import ALL, UNKNOWN
from deid_audit.metrics import ALPHA, INCONCLUSIVE, TOO_SMALL, UNDEFINED
from deid_audit.report import names
from deid_audit.report.language import joined, listed, message, say
from deid_audit.report.names import OfGroup
from deid_audit.report.numbers import between, in_percent, points, ratio
from deid_audit.results import (
    BASELINE,
    BETTER,
    EQUAL_COST,
    HARMS,
    THRESHOLD,
    WORSE,
    CellRow,
    ChangeRow,
    ChoiceRow,
    ComparisonRow,
    ContrastRow,
    CostContrastRow,
    MeanRow,
    MitigationResult,
    rows_of,
)

Compared = ChangeRow | ContrastRow | CostContrastRow

MOST_NAMED = 6
RATES = {
    "miss_rate": message("miss rate"),
    "direct_miss_rate": message("direct identifiers left visible"),
    "direct_exposed": message("patients with a direct identifier visible"),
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
_METHODS = {
    BASELINE: message("The training data as they are. Every other method is compared with it."),
    "duplicate": message("Copies from the smaller groups, until all groups are equal."),
    "surrogates": message("Such copies, with fresh identifiers that fit the group."),
    "smote": message("New examples that lie between neighbours of the same group."),
    "mcrage": message("New examples drawn from a diffusion model that is told the group."),
    "random": message("A control: new notes from random vectors."),
    "augment": message(
        """Training with augmentation: for all groups alike, notes with other identifiers and ways
        of typing, and sentences from templates."""
    ),
    "finetune": message("Training goes on from a model that was trained before."),
    THRESHOLD: message("No training: a model only gets another threshold."),
}
_DECODED = ("smote", "mcrage", "random")


def descriptions(result: MitigationResult) -> dict[str, str]:
    """Say what each arm does, and each part of a combination. A user's own has no description."""
    described = {}
    for method in result.settings["methods"]:
        for part in (parts := method.split("+")):
            described[part] = say(_METHODS.get(part, ""))
            if part in ("finetune", THRESHOLD):
                is_given = part != THRESHOLD or has_todays_model(result)
                start = result.settings.get("from") if is_given else BASELINE
                described[part] += " " + say("That model is {model}.", model=start)
        if len(parts) > 1:
            described[method] = say("A combination of {methods}.", methods=joined(parts))
    return described


def new_material(result: MitigationResult) -> str:
    """Say what the decoder draws on. Earlier releases only recombined a group's own notes."""
    decoded = [method for method in descriptions(result) if method in _DECODED]
    if not (decoded and has_points(result)):
        return ""
    return say(
        """With {methods}, the new notes hold new material too: other groups' sentences with this
        group's identifiers, sentences from templates, and the group's unannotated notes if any
        were given.""",
        methods=joined(decoded),
    )


def has_points(result: MitigationResult) -> bool:
    """A result on a table has no operating points, nor has one from before format 4."""
    return not result.operating_points.empty


def is_at_equal_cost(result: MitigationResult) -> bool:
    return result.settings.get("chosen_at") == EQUAL_COST


def has_todays_model(result: MitigationResult) -> bool:
    """Whether the `threshold` arm is the user's own model, and not the baseline's."""
    updates = result.mitigation.loc[result.mitigation["method"] == THRESHOLD, "updates"]
    return bool(result.settings.get("from") and updates.eq(0).any())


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


def ways(rows: Iterable[Compared]) -> str:
    return listed((f"{say(RATES[row.rate])} ({patients(row)})" for row in rows), MOST_NAMED, "; ")


def share(setting: float) -> str:
    """A setting as a percentage, with no more digits than it has."""
    return in_percent(f"{100 * setting:g}")


def size(row: Compared) -> str:
    """A comparison's gap, with its interval if it was tested."""
    gap = change(row.rate, row.gap)
    shown = gap if row.rate in HARMS else say("{gap} points", gap=gap)
    if pd.isna(row.low):
        return shown
    interval = between(change(row.rate, row.low), change(row.rate, row.high))
    return say("{size}, 95% interval {interval}", size=shown, interval=interval)


def change(rate: str, gap: float) -> str:
    return f"×{ratio(gap)}" if rate in HARMS and pd.notna(gap) else points(gap)
