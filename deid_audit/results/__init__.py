"""What the commands find: schemas, result classes, storage and gates."""

from deid_audit.results.audit import AuditResult
from deid_audit.results.base import CorpusResult, Row, notices_of, warning_fields
from deid_audit.results.benchmark import BenchmarkResult
from deid_audit.results.gates import Gate, distinct_rows, in_scope
from deid_audit.results.mitigation import BASELINE, BETTER, DEV, TEST, WORSE, MitigationResult
from deid_audit.results.probe import ProbeResult
from deid_audit.results.storage import (
    AUDIT,
    BENCHMARK,
    KINDS,
    MITIGATE,
    PROBE,
    Kind,
    Result,
    kind_of,
    read_result,
    result_files,
)
