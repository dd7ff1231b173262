"""The audit: notes to counts, and counts to tables."""

from deid_audit.auditing.cohorts import Cohort, Notes, make_cohorts, number_patients
from deid_audit.auditing.description import Description, GroupContent, describe
from deid_audit.auditing.plan import Plan
from deid_audit.auditing.provenance import versions
from deid_audit.auditing.run import audit
from deid_audit.auditing.scope import audited_labels
from deid_audit.auditing.settings import AuditSettings
from deid_audit.auditing.tally import count_arrays
from deid_audit.auditing.training_overlap import is_about_overlap
