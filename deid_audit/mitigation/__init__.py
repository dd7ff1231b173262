"""Rebalance underrepresented groups, retrain, and audit again."""

from deid_audit.mitigation.rebalancing import rebalance
from deid_audit.mitigation.run import mitigate
from deid_audit.mitigation.settings import read_data
