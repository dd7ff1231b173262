"""Per-note counts of saved predictions on MEDDOCAN test."""

import os
from pathlib import Path

from deid_audit.anonymizers import as_adapters
from deid_audit.auditing.counting import count_batch
from deid_audit.formats import read_notes
from deid_audit.metrics import Counts

PREDICTIONS = {"bilstm-crf": "bilstm-crf", "presidio": "presidio.jsonl"}


def data_folder() -> Path:
    return Path(os.environ.get("DEID_AUDIT_DATA", "../shared/data"))


def real_counts(data: Path) -> dict[str, Counts]:
    notes = list(read_notes(data / "meddocan" / "test"))
    labels = sorted({span.label for note in notes for span in note.spans})
    specs = [f"predictions:{data / 'predictions' / file}" for file in PREDICTIONS.values()]
    return dict(zip(PREDICTIONS, count_batch(notes, as_adapters(specs), labels), strict=True))
