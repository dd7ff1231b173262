"""Patient attributes, and the groups that they put notes in."""

from deid_audit.groups.age import Age, AgeBands, band_starts, read_age
from deid_audit.groups.assignment import Assignment, Grouping, Provenance, assign_groups
from deid_audit.groups.birth_dates import with_ages
from deid_audit.groups.country import read_country
from deid_audit.groups.ids import SCIENTIFIC_NOTATION, how_ids_differ, lost_digits
from deid_audit.groups.names import matching_names
from deid_audit.groups.patients import patient_warnings, refuse_rounded_patients
from deid_audit.groups.readings import AGES_FROM_DATES
from deid_audit.groups.settings import GroupSettings
from deid_audit.groups.sex import FEMALE, MALE, read_sex
from deid_audit.groups.sources import AGE, LOOKS_MISSING, SEX, gather
from deid_audit.groups.table import as_key, with_groups
