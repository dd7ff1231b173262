"""The end of a run on notes: the tables at equal cost, the choice, and the model that is saved."""

import math
from dataclasses import dataclass
from typing import Any

from deid_audit.core import Notice
from deid_audit.mitigation.fitting import fit_and_store
from deid_audit.mitigation.notes.choice import chosen_at_equal_cost, cost_caveats
from deid_audit.mitigation.notes.diagnosis import diagnosis_rows
from deid_audit.mitigation.notes.equal_cost import EqualCost
from deid_audit.mitigation.notes.task import NoteTask
from deid_audit.mitigation.settings import MitigationSettings
from deid_audit.mitigation.store import Store
from deid_audit.mitigation.tables import Arms
from deid_audit.results import BASELINE, DEV, EQUAL_COST, OWN
from deid_audit.training import Progress


@dataclass(frozen=True)
class Judged:
    # With `choice`, and the tables that only notes have.
    rows: dict[str, list[Any]]
    settings: dict[str, Any]
    # The saved model's.
    threshold: float | None
    notices: list[Notice]


def judge_and_save(
    task: NoteTask,
    arms: Arms,
    rows: dict[str, list[Any]],
    store: Store,
    settings: MitigationSettings,
    progress: Progress,
) -> Judged:
    """Choose at equal cost where the models allow it, and save the chosen with its threshold."""
    cost = EqualCost(task.scorers, arms, settings)
    choice = (
        chosen_at_equal_cost(rows["choice"], cost, settings) if cost.is_used else rows["choice"]
    )
    method = next(row.method for row in choice if row.chosen)
    name, seed = task.stored_as(method, settings.seed)
    fit, notices = arms[method][0], list(cost_caveats(cost, settings))
    if settings.folds:
        name = f"{name}-final"
        # The threshold arm may stand for the baseline.
        trained = BASELINE if name == f"{BASELINE}-final" else method
        fit = store.finished(name, seed) or fit_and_store(
            task.fit_final,
            store,
            seed,
            trained,
            (name, seed),
            lambda *_: progress(1, 1, "the model to save"),
        )
    found = cost.first_threshold(fit) if cost.is_used else math.nan
    threshold = None if math.isnan(found) else found
    store.save_product(name, seed, threshold)
    if threshold is not None and cost.is_stricter(fit, threshold):
        notices.append(Notice("threshold_misses_more", method=method))
    baseline = [each.outcomes[DEV] for each in arms[BASELINE]]
    diagnosis = list(diagnosis_rows(task.sets.training[0], task.scorers[DEV], baseline))
    return Judged(
        rows=rows | cost.rows() | {"choice": choice, "diagnosis": diagnosis},
        settings={
            "max_fpr": settings.max_fpr,
            "binds_precision": settings.binds_precision,
            "chosen_at": EQUAL_COST if cost.is_used else OWN,
            "from": task.start.spec if task.start else None,
        },
        threshold=threshold,
        notices=notices,
    )
