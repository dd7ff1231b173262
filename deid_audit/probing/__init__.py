"""Probes: otherwise identical notes that differ in one thing, and what an anonymizer misses."""

from deid_audit.probing.gender import is_of_a_relative, sex_by_wording
from deid_audit.probing.mentions import name_slots
from deid_audit.probing.name_words import (
    LEADING_TITLE,
    PARTICLES,
    TITLES,
    WORD,
    NameParts,
    cue,
    first_names,
    name_parts,
    overlaps,
    words_of,
)
from deid_audit.probing.names import shipped_origins
from deid_audit.probing.notes import export_probes
from deid_audit.probing.run import measure, prepare, probe
from deid_audit.probing.settings import FACTORS, ProbeSettings
from deid_audit.probing.tables import LEAST_SIZE
from deid_audit.probing.templates import Slot
