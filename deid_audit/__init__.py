"""Does your anonymizer protect every patient group equally in Spanish clinical notes?

The names below and those of `deid_audit.mcrage` are the public API. Other submodules are internal
and may change.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

# Each name is imported when first used, so that `deid-audit --help` need not load pandas.
_NAMES = {
    "anonymizers": "load_anonymizer",
    "auditing": "audit",
    "benchmarking": "benchmark",
    "core": "Anonymizer AnonymizerError AuditWarning Corpus DeidAuditError InputError Note Span",
    "formats": "write_corpus",
    "mitigation": "mitigate rebalance",
    "probing": "probe",
    "reading": "read_corpus",
    "redaction": "redact",
    "report": "summarize write_report write_results",
    "report.preview.run": "preview",
    "results": "AuditResult BenchmarkResult MitigationResult ProbeResult read_result",
    "sampling": "sample",
    "training": "train",
}
_OWNERS = {name: package for package, names in _NAMES.items() for name in names.split()}

if TYPE_CHECKING:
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
    from deid_audit.report.preview.run import preview
    from deid_audit.results import (
        AuditResult,
        BenchmarkResult,
        MitigationResult,
        ProbeResult,
        read_result,
    )
    from deid_audit.sampling import sample
    from deid_audit.training import train

    __version__: str
else:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return _import_module("importlib.metadata").version("deid-audit")
        if name not in _OWNERS:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(_import_module(f"{__name__}.{_OWNERS[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, "__version__"})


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
    "preview",
    "probe",
    "read_corpus",
    "read_result",
    "rebalance",
    "redact",
    "sample",
    "summarize",
    "train",
    "write_corpus",
    "write_report",
    "write_results",
]
