"""Whatever turns texts into spans to hide. One adapter a file."""

from deid_audit.anonymizers.base import (
    Adapter,
    Coverage,
    LiveAdapter,
    Scored,
    ScoringAdapter,
    withheld_cause,
)
from deid_audit.anonymizers.command.adapter import CommandAnonymizer
from deid_audit.anonymizers.digests import path_digest
from deid_audit.anonymizers.loading import Anonymizers, as_adapters, load_anonymizer, reloader
from deid_audit.anonymizers.manifest import FORMAT, MANIFEST_NAME, UNFINISHED_NAME, read_manifest
from deid_audit.anonymizers.misfits import SKIP_HINT, invalid_notes
from deid_audit.anonymizers.predictions import SavedPredictions
from deid_audit.anonymizers.python_object import PythonAnonymizer
from deid_audit.anonymizers.spacy_model import windows_of
from deid_audit.anonymizers.withholding.output import output_withheld
from deid_audit.anonymizers.withholding.recording import recorded_warnings
