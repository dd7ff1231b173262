"""Spans, notes, tokens and errors: the words that every other package uses."""

from deid_audit.core.anonymizer import Anonymizer
from deid_audit.core.cells import TINY_BELOW, Cells, Key, cell_name, cross, in_order
from deid_audit.core.errors import (
    AnonymizerError,
    AuditWarning,
    DeidAuditError,
    InputError,
    counted,
    listing,
)
from deid_audit.core.extras import require_extra
from deid_audit.core.notes import (
    ALL,
    NO_LABEL,
    UNKNOWN,
    AttributeValue,
    Corpus,
    GroupTable,
    Note,
    Span,
    as_corpus,
    batches,
    fresh_ids,
    is_missing,
    is_table,
    refuse_repeated_ids,
)
from deid_audit.core.notices import Notice, as_notice, shortlist, warn, warn_once
from deid_audit.core.spans import without_overlaps
from deid_audit.core.spelling import folded
from deid_audit.core.spool import Spool
from deid_audit.core.stored_notices import notice_from_json, notice_to_json
from deid_audit.core.synthetic import SYNTHETIC, is_synthetic, source_ids, synthetic_marks
from deid_audit.core.tokens import is_token_character, runs, token_bounds
