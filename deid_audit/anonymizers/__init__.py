"""Whatever turns texts into spans to hide. One adapter a file or a folder."""

from deid_audit.anonymizers.base import (
    Adapter,
    Coverage,
    LiveAdapter,
    Scored,
    ScoringAdapter,
    path_digest,
    text_digest,
    withheld_cause,
)
from deid_audit.anonymizers.command.adapter import CommandAnonymizer
from deid_audit.anonymizers.loading import (
    Anonymizers,
    as_adapters,
    load_anonymizer,
    picklable_loader,
)
from deid_audit.anonymizers.manifest import (
    FORMAT,
    MANIFEST_NAME,
    UNFINISHED_NAME,
    read_manifest,
    write_manifest,
)
from deid_audit.anonymizers.misfits import SKIP_HINT, invalid_notes
from deid_audit.anonymizers.predictions import SavedPredictions
from deid_audit.anonymizers.python_object import PythonAnonymizer
from deid_audit.anonymizers.spacy_model import text_windows
from deid_audit.anonymizers.withholding import output_withheld, recorded_warnings
