"""Repairing text that an export damaged, with a map from the copy's offsets to the original's."""

from deid_audit.anonymizers.repair.copy import Repaired
from deid_audit.anonymizers.repair.known import known_mentions, may_be_damaged, repaired_known
from deid_audit.anonymizers.repair.steps import repair, repaired_note

__all__ = [
    "Repaired",
    "known_mentions",
    "may_be_damaged",
    "repair",
    "repaired_known",
    "repaired_note",
]
