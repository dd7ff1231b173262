"""Scores that can be set beside published ones, for several systems on one corpus."""

from deid_audit.benchmarking.labels import OTHER
from deid_audit.benchmarking.run import benchmark
from deid_audit.benchmarking.tables import worst_served
