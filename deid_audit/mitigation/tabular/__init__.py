"""Tables with a target column: reading, rebalancing, writing, fitting and scoring."""

from deid_audit.mitigation.tabular.classifiers import (
    CLASSIFIERS,
    class_probabilities,
    fit_classifier,
    save_classifier,
)
from deid_audit.mitigation.tabular.reading import read_labelled_table
from deid_audit.mitigation.tabular.rebalancing import cell_counts
from deid_audit.mitigation.tabular.scores import TABLE_RATES, compare_scores, score_table
from deid_audit.mitigation.tabular.splitting import check_apart, overlap_warnings, split_table
from deid_audit.mitigation.tabular.table import LabelledTable
from deid_audit.mitigation.tabular.writing import check_table_destination, write_table

__all__ = [
    "CLASSIFIERS",
    "TABLE_RATES",
    "LabelledTable",
    "cell_counts",
    "check_apart",
    "check_table_destination",
    "class_probabilities",
    "compare_scores",
    "fit_classifier",
    "overlap_warnings",
    "read_labelled_table",
    "save_classifier",
    "score_table",
    "split_table",
    "write_table",
]
