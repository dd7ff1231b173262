"""The audit: notes to counts, and counts to tables."""

import sys

from deid_audit import results as _results
from deid_audit.auditing.cohorts import Cohort, Notes, make_cohorts, patient_numbers
from deid_audit.auditing.counting import audited_labels, count_arrays
from deid_audit.auditing.description import Description, GroupContent, describe
from deid_audit.auditing.plan import Plan
from deid_audit.auditing.provenance import (
    describe_inputs,
    describe_system,
    is_about_overlap,
    model_folder,
    roles_in_training,
)
from deid_audit.auditing.run import audit
from deid_audit.auditing.settings import AuditSettings, CorpusSettings

# Pickles of the first release name these modules as the homes of the result classes.
for _name in ("result", "probe_result", "mitigation_result", "benchmarking", "benchmarking.result"):
    sys.modules[f"{__name__}.{_name}"] = _results
