"""The audit: notes to counts, and counts to tables."""

from deid_audit.auditing.cohorts import Cohort, Notes, make_cohorts, patient_numbers
from deid_audit.auditing.counting import audited_labels, count_arrays
from deid_audit.auditing.description import Description, GroupContent, describe
from deid_audit.auditing.plan import Plan
from deid_audit.auditing.provenance import describe_inputs, describe_system, is_about_overlap
from deid_audit.auditing.run import audit
from deid_audit.auditing.settings import AuditSettings, CorpusSettings
