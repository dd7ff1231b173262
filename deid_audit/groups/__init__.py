"""Patient attributes, and the groups that they put notes in."""

from deid_audit.groups.assignment import (
    Assignment,
    Grouping,
    GroupSettings,
    Provenance,
    assign_groups,
    readable_groups,
)
from deid_audit.groups.bands import AgeBands, band_starts
from deid_audit.groups.columns import AGE, SEX, column_kind, matching_names
from deid_audit.groups.design import (
    DESIGN_NAME,
    DRAWN,
    Design,
    DrawnNote,
    DrawnPatient,
    Stratum,
    read_design,
    with_design,
    wording_digest,
)
from deid_audit.groups.ids import (
    SCIENTIFIC_NOTATION,
    how_ids_differ,
    is_placeholder,
    lost_digits,
    patient_warnings,
    refuse_rounded_patients,
)
from deid_audit.groups.joining import with_patients
from deid_audit.groups.patients import patient_key, without_record_numbers
from deid_audit.groups.readings import AGES_FROM_DATES
from deid_audit.groups.register import checked_kinds
from deid_audit.groups.sources import LOOKS_MISSING, gather, stated_names, stated_values
from deid_audit.groups.table import as_key
