"""The one table of arms: the remedies that `mitigate` compares and `rebalance` applies."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, TypeVar

from deid_audit.core import InputError, Notice, has_extra, require_extra, warn
from deid_audit.mitigation import samplers
from deid_audit.mitigation.notes.decoding import Decoding
from deid_audit.mitigation.notes.drafts import copy_notes, copy_with_surrogates
from deid_audit.mitigation.notes.rebalancing import NoteRebalancer, TrainingNotes
from deid_audit.mitigation.notes.remedies import as_it_is, augmented, finetuned
from deid_audit.mitigation.settings import AUGMENT, FINETUNE
from deid_audit.mitigation.tabular.rebalancing import (
    TableRebalancer,
    copy_rows,
    diffuse_rows,
    interpolate_rows,
)
from deid_audit.mitigation.tabular.table import LabelledTable
from deid_audit.mitigation.task import Remedy, Trained, Trainer
from deid_audit.results import BASELINE, THRESHOLD


@dataclass(frozen=True)
class Arm:
    """A remedy for notes, for a table, or one for each.

    A remedy is any function from a `Trainer` to a `Trained`. If it is a `NoteRebalancer` or a
    `TableRebalancer`, `rebalance` can also write its output.
    """

    notes: Remedy[TrainingNotes] | None = None
    table: Remedy[LabelledTable] | None = None
    # As `require_extra` names it.
    extra: str | None = None
    # Whether it works on a trained model: `--from`, or `builtin`.
    needs_start: bool = False

    @property
    def decodes(self) -> bool:
        return isinstance(self.notes, NoteRebalancer) and isinstance(self.notes.drafter, Decoding)


ARMS = {
    BASELINE: Arm(notes=NoteRebalancer(None), table=TableRebalancer(None)),
    "duplicate": Arm(notes=NoteRebalancer(copy_notes), table=TableRebalancer(copy_rows)),
    "surrogates": Arm(notes=NoteRebalancer(copy_with_surrogates)),
    "smote": Arm(
        notes=NoteRebalancer(Decoding(samplers.by_smote)), table=TableRebalancer(interpolate_rows)
    ),
    "mcrage": Arm(
        notes=NoteRebalancer(Decoding(samplers.by_diffusion)),
        table=TableRebalancer(diffuse_rows),
        extra="mcrage",
    ),
    # The control: the same decoder, fed random vectors.
    "random": Arm(notes=NoteRebalancer(Decoding(samplers.at_random))),
    AUGMENT: Arm(notes=augmented),
    FINETUNE: Arm(notes=finetuned, needs_start=True),
    THRESHOLD: Arm(notes=as_it_is, needs_start=True),
}
# The default methods, in the order in which the earlier arm wins a tie.
FOR_NOTES = (THRESHOLD, "mcrage", AUGMENT, FINETUNE)
FOR_TABLES = ("duplicate", "smote", "mcrage")

_R = TypeVar("_R")
_UNKNOWN = "unknown method '{}'; expected {}"


def parts_of(method: str) -> list[Arm]:
    """List the arms that a method such as `mcrage+finetune` combines."""
    return [ARMS[name] for name in method.split("+")]


def default_methods(for_table: bool, has_start: bool = False, augments: bool = False) -> list[str]:
    """List what runs when no method is named. Warn of one whose extra is missing."""
    # These would only repeat the baseline.
    needless = [THRESHOLD] * (not has_start) + [AUGMENT] * augments
    kept = []
    for method in FOR_TABLES if for_table else FOR_NOTES:
        if (extra := ARMS[method].extra) and not has_extra(extra):
            warn([Notice("method_lacks_extra", method=method, extra=extra)])
        elif method not in needless:
            kept.append(method)
    return kept


def note_remedy(method: str) -> Remedy[TrainingNotes]:
    able = {name: arm.notes for name, arm in ARMS.items() if arm.notes}
    remedies = [_pick(name, able, _UNKNOWN) for name in method.split("+")]
    if sum(isinstance(each, NoteRebalancer) for each in remedies) > 1:
        raise InputError(f"--method {method}: combines two ways of rebalancing; keep one")
    return reduce(_combined, remedies)


def _combined(first: Remedy[_R], second: Remedy[_R]) -> Remedy[_R]:
    """Make the remedy in which `second` takes over where `first` would train."""

    def remedy(trainer: Trainer[_R]) -> Trained[_R]:
        def train(data: _R, **changes: Any) -> Trained[_R]:
            return second(replace(trainer, data=data, train=partial(trainer.train, **changes)))

        return first(replace(trainer, train=train))

    return remedy


def table_remedy(method: str) -> Remedy[LabelledTable]:
    remedies = {name: arm.table for name, arm in ARMS.items() if arm.table}
    return _pick(method, remedies, "unknown method '{}' for a table; expected {}")


def note_rebalancer(method: str) -> NoteRebalancer:
    able = {name: arm.notes for name, arm in ARMS.items() if isinstance(arm.notes, NoteRebalancer)}
    return _pick(method, able, _UNKNOWN)


def table_rebalancer(method: str) -> TableRebalancer:
    able = {name: arm.table for name, arm in ARMS.items() if isinstance(arm.table, TableRebalancer)}
    return _pick(method, able, "'{}' is no method for a table; use {}")


def _pick(method: str, remedies: Mapping[str, _R], refusal: str) -> _R:
    """Return the method's remedy, unless it has none or its extra is missing."""
    if method not in remedies:
        raise InputError(refusal.format(method, ", ".join(remedies)))
    if extra := ARMS[method].extra:
        require_extra(extra, f"the method {method}")
    return remedies[method]
