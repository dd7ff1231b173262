"""Repairing text that an export damaged, with a map from the copy's offsets to the original's."""

from deid_audit.anonymizers.repair.steps import repair, repaired_note

__all__ = ["repair", "repaired_note"]
