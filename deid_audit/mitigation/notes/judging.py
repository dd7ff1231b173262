"""The end of a run on notes: the tables at equal cost, the choice, and the model that is saved."""

import math
from dataclasses import dataclass, field
from typing import Any

from deid_audit.core import Notice
from deid_audit.mitigation.choice import chosen_row
from deid_audit.mitigation.fitting import fit_and_store
from deid_audit.mitigation.notes.choice import chosen_at_equal_cost, cost_caveats
from deid_audit.mitigation.notes.diagnosis import diagnosis_rows
from deid_audit.mitigation.notes.equal_cost import EqualCost
from deid_audit.mitigation.notes.task import NoteTask
from deid_audit.mitigation.store import Store
from deid_audit.mitigation.tables import Arms
from deid_audit.mitigation.task import Fit, Run
from deid_audit.results import BASELINE, DEV, EQUAL_COST, OWN, ChoiceRow
from deid_audit.training import Progress


@dataclass(frozen=True)
class Judged:
    """What the choice adds to a result."""

    # `choice`, and the tables that only notes have.
    rows: dict[str, list[Any]]
    settings: dict[str, Any] = field(default_factory=dict)
    # What `systems` says of the saved model, beyond its name.
    saved: dict[str, Any] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)


def judge_and_save(
    task: NoteTask, arms: Arms, as_trained: list[ChoiceRow], store: Store, progress: Progress
) -> Judged:
    """Choose at equal cost where the models allow it, and save the chosen with its threshold."""
    settings = task.given
    cost = EqualCost(task.scorers, arms, settings)
    choice = chosen_at_equal_cost(as_trained, cost, settings) if cost.is_used else as_trained
    method = chosen_row(choice).method
    run, fit = (
        _final_fit(task, method, store, progress)
        if settings.folds
        else (task.stored_as(method, settings.seed), arms[method][0])
    )
    found = cost.first_threshold(fit) if cost.is_used else math.nan
    threshold = None if math.isnan(found) else found
    store.save_product(*run, threshold)
    notices = [*fit.warnings, *cost_caveats(cost, settings)]
    if threshold is not None and cost.is_stricter(fit, threshold):
        notices.append(Notice("threshold_misses_more", method=method))
    if threshold is None and cost.is_used and not cost.keeps_as_trained(fit):
        notices.append(Notice("saved_beyond_cost", method=method))
    baseline = [each.outcomes[DEV] for each in arms[BASELINE]]
    diagnosis = list(diagnosis_rows(task.sets.training[0], task.scorers[DEV], baseline))
    return Judged(
        rows=cost.rows() | {"choice": choice, "diagnosis": diagnosis},
        settings={
            "max_fpr": settings.max_fpr,
            "binds_precision": settings.binds_precision,
            "chosen_at": EQUAL_COST if cost.is_used else OWN,
            "from": task.start.spec if task.start else None,
            "kinds": dict(settings.kinds),
        },
        saved={"threshold": threshold},
        notices=notices,
    )


def _final_fit(task: NoteTask, method: str, store: Store, progress: Progress) -> tuple[Run, Fit]:
    """After folds, train the chosen arm once more, on all but the first fold's dev notes."""
    name, seed = task.stored_as(method, task.given.seed)
    # The threshold arm may stand for the baseline.
    method, run = (BASELINE if name == BASELINE else method), (f"{name}-final", seed)
    return run, store.finished(*run) or fit_and_store(
        task.fit_final, store, seed, method, run, lambda *_: progress(1, 1, "the model to save")
    )
