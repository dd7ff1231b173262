"""The result of `mitigate`: tidy tables that hold no note text."""

from dataclasses import dataclass

import pandas as pd

from deid_audit.metrics import RATES
from deid_audit.results.base import ResultMetadata, columns

# The arm that is not rebalanced.
BASELINE = "none"
DEV, TEST = "dev", "test"
# The verdicts on a change, besides those that an audit also has.
BETTER, WORSE = "better", "worse"

# A result on notes has no accuracy or AUROC, and one on a table has only those of a classifier.
_SCORED_RATES = " ".join([*RATES, "typed_f1", "accuracy", "auroc"])
_TEST = columns(float64="value reference_value gap low high p p_adjusted", str="verdict")

TABLES = {
    "mitigation": columns(str="method", int64="seed")
    | columns(str="split attribute group", int64="notes patients")
    | columns(Int64="tp fp fn tn notes_exposed patients_exposed", float64=_SCORED_RATES)
    | columns(Int64="updates"),
    "means": columns(str="method split attribute group rate", int64="patients")
    | columns(float64="value low high seed_min seed_max"),
    "changes": columns(str="method attribute group rate") | _TEST,
    "contrasts": columns(str="method reference split attribute group rate") | _TEST,
    "disparities": columns(str="method attribute group rate") | _TEST,
    "misses": columns(str="method split attribute group label", int64="tokens", float64="missed"),
    "choice": columns(str="method attribute group", int64="patients")
    | columns(float64="worst_recall recall precision f1", bool="keeps_precision chosen"),
    "cells": columns(str="method attribute group", int64="real synthetic"),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MitigationResult(ResultMetadata):
    """Each table is also a CSV file of the same name; docs/mitigation.md lists the columns."""

    mitigation: pd.DataFrame
    means: pd.DataFrame
    changes: pd.DataFrame
    contrasts: pd.DataFrame
    disparities: pd.DataFrame
    misses: pd.DataFrame
    choice: pd.DataFrame
    cells: pd.DataFrame

    def __repr__(self) -> str:
        return f"<MitigationResult of {self.settings['methods']}, which chose {self.chosen!r}>"

    @property
    def chosen(self) -> str:
        """The arm that did best on dev."""
        return str(self.choice.loc[self.choice["chosen"], "method"].iloc[0])
