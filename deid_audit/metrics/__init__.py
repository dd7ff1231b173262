"""Counts, rates and statistics over arrays with one row a patient."""

from deid_audit.metrics.comparisons import (
    Comparison,
    compare,
    compare_counts,
    observed_gap,
    stricter,
)
from deid_audit.metrics.counts import COUNT_NAMES, FN, FP, TN, TP, Counts, GoldTokens
from deid_audit.metrics.crossed import Level, compare_levels, recall_interval
from deid_audit.metrics.decisions import CANNOT_TELL, NOT_WORSE, WORSE_OFF, Contrast, decide
from deid_audit.metrics.decomposition import split_recall_gap
from deid_audit.metrics.estimates import ALPHA, FEW_ERRORS_BELOW, Estimate, t_quantile
from deid_audit.metrics.exposure import (
    TWO_OR_MORE,
    KindFlags,
    Share,
    compare_shares,
    having,
    kinds_held,
    kinds_in,
    kinds_visible,
)
from deid_audit.metrics.matches import MATCHERS, PREDICTED_TP, match_typed
from deid_audit.metrics.rates import GAP_ROWS, MEMBER, METRICS, RATES, Floats, Metric, Rate
from deid_audit.metrics.seeds import Replicated, Spread, compare_replicated, seed_spread, widened
from deid_audit.metrics.token_scores import BINS, ScoredTokens, auroc, histogram
from deid_audit.metrics.verdicts import (
    GAP,
    INCONCLUSIVE,
    PLANNING_POWER,
    TOO_SMALL,
    UNDEFINED,
    WITHIN_MARGIN,
    Answer,
    Margin,
    Question,
    judge,
    rounded_up,
)
from deid_audit.metrics.weights import Weights
