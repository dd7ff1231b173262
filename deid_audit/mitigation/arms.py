"""The one table of arms: the remedies that `mitigate` compares and `rebalance` applies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from deid_audit.core import InputError, require_extra
from deid_audit.mitigation import samplers
from deid_audit.mitigation.notes.drafts import Decoding, copy_notes, copy_with_surrogates
from deid_audit.mitigation.notes.rebalancing import NoteRebalancer, TrainingNotes
from deid_audit.mitigation.tabular.rebalancing import (
    TableRebalancer,
    copy_rows,
    diffuse_rows,
    interpolate_rows,
)
from deid_audit.mitigation.tabular.table import LabelledTable
from deid_audit.mitigation.task import Remedy
from deid_audit.results import BASELINE


@dataclass(frozen=True)
class Arm:
    """A remedy for notes, for a table, or one for each.

    A remedy is any function from a `Trainer` to a `Trained`. If it is a `NoteRebalancer` or a
    `TableRebalancer`, `rebalance` can also write its output.
    """

    notes: Remedy[TrainingNotes] | None = None
    table: Remedy[LabelledTable] | None = None
    # Whether `mitigate` runs it when no method is named.
    is_default: bool = True
    # As `require_extra` names it.
    extra: str | None = None


# In the order of the default run, in which the earlier arm wins a tie.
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
    "random": Arm(notes=NoteRebalancer(Decoding(samplers.at_random)), is_default=False),
}

_R = TypeVar("_R")
_UNKNOWN = "unknown method '{}'; expected {}"


def default_methods(*, for_table: bool) -> list[str]:
    return [
        name
        for name, arm in ARMS.items()
        if arm.is_default and (arm.table if for_table else arm.notes)
    ]


def note_remedy(method: str) -> Remedy[TrainingNotes]:
    return _pick(method, {name: arm.notes for name, arm in ARMS.items() if arm.notes}, _UNKNOWN)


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
