"""Taking what an anonymizer found out of notes, and out of the files that hold them."""

from deid_audit.redaction.files.known_columns import KnownColumns
from deid_audit.redaction.files.source import Source
from deid_audit.redaction.masking import as_style
from deid_audit.redaction.notes import Patients, read_input
from deid_audit.redaction.overrides import Overrides
from deid_audit.redaction.preview.marking import OUTCOMES, TIER_ORDER, Outcome, Piece
from deid_audit.redaction.preview.reading import read_previewed
from deid_audit.redaction.preview.selection import MarkedNote, Preview, make_preview
from deid_audit.redaction.run import checked_notes, redact, write_redacted
from deid_audit.redaction.saving import check_spans_file, write_spans
from deid_audit.redaction.tagging import check_saved, known_by_note, saved_outputs
from deid_audit.redaction.word_lists import Entries, folded_word
