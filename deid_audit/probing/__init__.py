"""Probes: otherwise identical notes that differ in one thing, and what an anonymizer misses."""

from deid_audit.probing.notes import export_probes
from deid_audit.probing.run import measure, prepare, probe
from deid_audit.probing.settings import FACTORS, MOST_REPEATS, MOST_ROUNDS, ProbeSettings
from deid_audit.probing.tables import LEAST_SIZE
