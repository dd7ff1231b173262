"""What the commands find: typed rows, result classes, storage and gates."""

from deid_audit.results.audit import AUDIT, AuditResult
from deid_audit.results.audit_rows import (
    AnswerRow,
    AuditComparisonRow,
    BlindSpotRow,
    CauseRow,
    ChanceRow,
    DecisionRow,
    DifferenceRow,
    ExposureRow,
    GapRow,
    GroupRow,
    HeadToHeadRow,
    LabelRow,
    StratumRow,
    tier_and_kind,
)
from deid_audit.results.base import (
    AnyResult,
    AttributeRow,
    CorpusResult,
    Schema,
    SkippedRow,
    notices_of,
)
from deid_audit.results.benchmark import (
    BENCHMARK,
    BenchmarkResult,
    GroupScoreRow,
    ScoreRow,
    SummaryRow,
    ThresholdRow,
    WorstGroupRow,
)
from deid_audit.results.gates import (
    Gate,
    GateCheck,
    distinct_rows,
    in_scope,
    is_narrowed,
    measured_rates,
)
from deid_audit.results.limits import check_limits
from deid_audit.results.mitigation import (
    BASELINE,
    BETTER,
    DEV,
    EQUAL_COST,
    HARMS,
    MITIGATE,
    MIX,
    NO_GAP,
    OWN,
    SAME_TYPE,
    SCARCITY,
    TEST,
    THRESHOLD,
    WORSE,
    ArmThresholdRow,
    CellRow,
    ChangeRow,
    ChoiceRow,
    ContrastRow,
    CostContrastRow,
    CurveRow,
    DiagnosisRow,
    FitRow,
    MeanRow,
    MissRow,
    MitigationResult,
    PointRow,
)
from deid_audit.results.probe import PROBE, FactorRow, NameRow, PartRow, ProbeResult, ProbeRow
from deid_audit.results.rows import (
    ComparisonRow,
    GroupKey,
    OptionalText,
    TableRow,
    rate_columns,
    rows_of,
)
from deid_audit.results.storage import SCHEMAS, Result, read_result, result_files, schema_of
