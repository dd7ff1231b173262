"""Per-note counts of saved predictions on MEDDOCAN test."""

import os
from pathlib import Path

from deid_audit.anonymizers import as_adapters
from deid_audit.auditing.counting import NoteCounts, count_notes
from deid_audit.formats import read_notes
from deid_audit.identifiers import Kinds
from deid_audit.metrics import Counts
from deid_audit.running import Execution

PREDICTIONS = {"bilstm-crf": "bilstm-crf", "presidio": "presidio.jsonl"}


def data_folder() -> Path:
    return Path(os.environ.get("DEID_AUDIT_DATA", "../shared/data"))


def real_note_counts(data: Path) -> dict[str, NoteCounts]:
    notes = list(read_notes(data / "meddocan" / "test"))
    labels = sorted({span.label for note in notes for span in note.spans})
    specs = {name: f"predictions:{data / 'predictions' / at}" for name, at in PREDICTIONS.items()}
    return count_notes(notes, as_adapters(specs), labels, Kinds(), Execution())


def real_counts(data: Path) -> dict[str, Counts]:
    return {name: counts.words for name, counts in real_note_counts(data).items()}
