"""The result of `mitigate`: tidy tables that hold no note text."""

from dataclasses import dataclass

import pandas as pd

from deid_audit.metrics import RATES
from deid_audit.results.audit import ResultMetadata

# The arm that is not rebalanced.
BASELINE = "none"
DEV, TEST = "dev", "test"
# The verdicts on a change, besides those that an audit also has.
BETTER, WORSE = "better", "worse"

# A result on notes has no accuracy or AUROC, and one on a table has only those of a classifier.
_SCORED_RATES = (*RATES, "typed_f1", "accuracy", "auroc")


def _of(dtype: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), dtype)


_TEST = _of("float64", "value reference_value gap low high p p_adjusted") | _of("str", "verdict")

# The columns of each table, in order, with their types.
TABLES = {
    "mitigation": {"method": "str", "seed": "int64"}
    | _of("str", "split attribute group")
    | _of("int64", "notes patients")
    | _of("Int64", "tp fp fn tn notes_exposed patients_exposed")
    | dict.fromkeys(_SCORED_RATES, "float64")
    | {"updates": "Int64"},
    "means": _of("str", "method split attribute group rate")
    | _of("int64", "patients")
    | _of("float64", "value low high seed_min seed_max"),
    "changes": _of("str", "method attribute group rate") | _TEST,
    "contrasts": _of("str", "method reference split attribute group rate") | _TEST,
    "disparities": _of("str", "method attribute group rate") | _TEST,
    "misses": _of("str", "method split attribute group label")
    | {"tokens": "int64", "missed": "float64"},
    "choice": _of("str", "method attribute group")
    | _of("int64", "patients")
    | _of("float64", "worst_recall recall precision f1")
    | _of("bool", "keeps_precision chosen"),
    "cells": _of("str", "method attribute group") | _of("int64", "real synthetic"),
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
