"""Spans, notes, tokens and errors: the words that every other package uses."""

from deid_audit.core.cells import TINY_BELOW, Cells, Key, cell_name, cross, in_order
from deid_audit.core.corpus import (
    Corpus,
    GroupTable,
    Origin,
    Texts,
    as_corpus,
    is_table,
    refuse_repeated_ids,
    revised,
    without_attributes,
)
from deid_audit.core.errors import (
    AnonymizerError,
    AuditWarning,
    DeidAuditError,
    InputError,
    check_choice,
    counted,
    listing,
)
from deid_audit.core.extras import has_extra, require_extra, usable_devices, versions
from deid_audit.core.gold import require_gold, require_whole_gold
from deid_audit.core.gpu_memory import gpu_memory_errors
from deid_audit.core.notes import (
    ALL,
    NO_LABEL,
    UNKNOWN,
    Anonymizer,
    AttributeValue,
    Note,
    Span,
    batches,
    is_missing,
    without_overlaps,
)
from deid_audit.core.notices import Notice, as_notice, shortlist, warn, warn_once
from deid_audit.core.spool import Spool
from deid_audit.core.stored_notices import notice_from_json, notice_from_text, notice_to_json
from deid_audit.core.synthetic import (
    SYNTHETIC,
    fresh_ids,
    is_synthetic,
    source_ids,
    synthetic_marks,
)
from deid_audit.core.tokens import INVISIBLE, folded, is_token_character, token_bounds, true_runs
