"""Rebalance underrepresented groups, retrain, and audit again."""

from deid_audit.mitigation.data import read_data
from deid_audit.mitigation.rebalancing import rebalance
from deid_audit.mitigation.run import mitigate
