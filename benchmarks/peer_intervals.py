"""Intervals for recall, FPR and precision by sex on MEDDOCAN test: ours, and Fairlearn's.

Both start from the same table of four counts a note, and give the total and each sex.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from fairlearn.metrics import MetricFrame
from numpy.typing import NDArray

import deid_audit as da
from benchmarks.real_counts import data_folder, real_counts
from deid_audit.auditing import make_cohorts
from deid_audit.auditing.rate_tables import group_rows
from deid_audit.groups import Grouping
from deid_audit.metrics import FN, FP, TN, TP

RESAMPLES = 1000
_RATES = {"recall": (TP, FN), "fpr": (FP, TN), "precision": (TP, FP)}


class Intervals:
    """Each method gives a table of sexes by rates, with `_low` and `_high` columns."""

    def __init__(self) -> None:
        data = data_folder()
        self._counts = real_counts(data)["bilstm-crf"].tokens
        patients = pd.read_csv(data / "meddocan" / "test-patients.csv", index_col="id")
        ids = [note.id for note in da.read_corpus(data / "meddocan" / "test")]
        self._sex = patients["sex"].loc[ids].fillna("unknown").tolist()

    def ours(self) -> pd.DataFrame:
        """The audit's own code, which gives seven more rates while it is at it."""
        sexes = Grouping("sex", sorted(set(self._sex) - {"unknown"}), self._sex)
        cohorts = make_cohorts([sexes], np.arange(len(self._sex)))
        rows = group_rows("", self._counts, cohorts)
        return pd.DataFrame(map(vars, rows)).set_index("group")

    def fairlearn(self, resamples: int = RESAMPLES) -> pd.DataFrame:
        """One row a note, so that notes are resampled. Its value is the note's row of counts."""
        notes = np.arange(len(self._sex))
        frame = MetricFrame(
            metrics={name: self._rate(*columns) for name, columns in _RATES.items()},
            y_true=notes,
            y_pred=notes,
            sensitive_features=self._sex,
            n_boot=resamples,
            ci_quantiles=[0.025, 0.975],
            random_state=0,
        )
        low, high = frame.by_group_ci
        table: pd.DataFrame = frame.by_group.join(
            [low.add_suffix("_low"), high.add_suffix("_high")]
        )
        return table

    def _rate(self, part: int, rest: int) -> Callable[[NDArray[Any], NDArray[Any]], float]:
        def rate(notes: NDArray[Any], _: NDArray[Any]) -> float:
            totals = self._counts[np.asarray(notes)].sum(axis=0)
            return float(totals[part] / (totals[part] + totals[rest]))

        return rate


def check_agreement(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    """The rates are equal. The intervals come from different methods, so they only overlap."""
    for sex in ("female", "male"):
        for rate in _RATES:
            columns = [rate, f"{rate}_low", f"{rate}_high"]
            mine, peer = ([each[column][sex] for column in columns] for each in (ours, theirs))
            if not np.isclose(mine[0], peer[0]) or max(mine[1], peer[1]) > min(mine[2], peer[2]):
                raise SystemExit(f"{rate} of {sex}: we have {mine}, and Fairlearn {peer}")
