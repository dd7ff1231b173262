"""Repairing text that an export damaged, with a map from the copy's offsets to the original's."""

from deid_audit.repair.code_pages import misread_code_page
from deid_audit.repair.copy import Repaired, parts_outside, span_bounds
from deid_audit.repair.decoders import (
    HEX,
    Decoder,
    backslashed_characters,
    code_point,
    misread_utf8,
    misreading,
    rtf_character,
    windows_character,
)
from deid_audit.repair.edits import Bounds
from deid_audit.repair.spelling import LOST
from deid_audit.repair.steps import repair, repaired_note
