"""Taking what an anonymizer found out of notes, and out of the files that hold them."""

from deid_audit.redaction.files.source import Source
from deid_audit.redaction.preview.marking import MarkedNote, Outcome, Piece, Preview, make_preview
from deid_audit.redaction.preview.reading import read_preview_input
from deid_audit.redaction.run import checked_notes, redact, write_redacted
from deid_audit.redaction.tagging import saved_outputs
