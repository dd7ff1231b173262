"""Repairing text that an export damaged, with a map from the copy's offsets to the original's."""

from deid_audit.anonymizers.repair.copy import Repaired
from deid_audit.anonymizers.repair.encodings import misread_code_page
from deid_audit.anonymizers.repair.markup import is_rtf
from deid_audit.anonymizers.repair.steps import repair, repaired_note

__all__ = ["Repaired", "is_rtf", "misread_code_page", "repair", "repaired_note"]
