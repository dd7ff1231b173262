"""Does your anonymizer protect every patient group equally in Spanish clinical notes?

The names below and those of `deid_audit.mcrage` are the public API. Other submodules are internal
and may change.
"""

from importlib.metadata import version as _version

from deid_audit.anonymizers import load_anonymizer
from deid_audit.auditing import audit
from deid_audit.benchmarking import benchmark
from deid_audit.core import (
    Anonymizer,
    AnonymizerError,
    AuditWarning,
    Corpus,
    DeidAuditError,
    InputError,
    Note,
    Span,
)
from deid_audit.formats import write_corpus
from deid_audit.mitigation import mitigate, rebalance
from deid_audit.probing import probe
from deid_audit.reading import read_corpus
from deid_audit.redaction import redact
from deid_audit.report import summarize, write_report, write_results
from deid_audit.results import (
    AuditResult,
    BenchmarkResult,
    MitigationResult,
    ProbeResult,
    read_result,
)
from deid_audit.training import train

__version__ = _version("deid-audit")

__all__ = [
    "Anonymizer",
    "AnonymizerError",
    "AuditResult",
    "AuditWarning",
    "BenchmarkResult",
    "Corpus",
    "DeidAuditError",
    "InputError",
    "MitigationResult",
    "Note",
    "ProbeResult",
    "Span",
    "audit",
    "benchmark",
    "load_anonymizer",
    "mitigate",
    "probe",
    "read_corpus",
    "read_result",
    "rebalance",
    "redact",
    "summarize",
    "train",
    "write_corpus",
    "write_report",
    "write_results",
]
