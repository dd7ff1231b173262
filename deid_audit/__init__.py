"""Does your anonymizer protect every patient group equally in Spanish clinical notes?

The names below and those of `deid_audit.mcrage` are the public API. Other submodules are internal
and may change.
"""

from importlib.metadata import version as _version

from deid_audit.anonymizers.loading import load_anonymizer
from deid_audit.auditing.run import audit
from deid_audit.benchmarking.run import benchmark
from deid_audit.core.anonymizer import Anonymizer
from deid_audit.core.errors import AnonymizerError, AuditWarning, DeidAuditError, InputError
from deid_audit.core.notes import Corpus, Note, Span
from deid_audit.formats.writing import write_corpus
from deid_audit.mitigation.rebalancing import rebalance
from deid_audit.mitigation.run import mitigate
from deid_audit.probing.run import probe
from deid_audit.reading import read_corpus
from deid_audit.redaction.run import redact
from deid_audit.report.summary import summarize
from deid_audit.report.writing import write_report, write_results
from deid_audit.results.audit import AuditResult
from deid_audit.results.benchmark import BenchmarkResult
from deid_audit.results.mitigation import MitigationResult
from deid_audit.results.probe import ProbeResult
from deid_audit.results.storage import read_result
from deid_audit.training.run import train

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
