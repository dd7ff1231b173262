"""Remedies for a gap between groups, and the trial that compares them."""

from deid_audit.mitigation.rebalancing import rebalance
from deid_audit.mitigation.run import mitigate
from deid_audit.mitigation.settings import read_data, read_unannotated
