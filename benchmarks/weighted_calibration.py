"""Coverage of weighted intervals over samples drawn by stratum: docs/evaluation/calibration.md.

With `--survey`, one sample is also set beside samplics, which must be installed.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from benchmarks.decision_calibration import notes_of
from benchmarks.real_counts import data_folder, real_note_counts
from deid_audit.auditing import AuditSettings, Cohort, make_cohorts
from deid_audit.auditing.counting import NoteCounts
from deid_audit.auditing.decision_tables import decision_rows
from deid_audit.auditing.exposure_tables import Exposure
from deid_audit.core import ALL
from deid_audit.groups import Grouping
from deid_audit.metrics import FN, RATES, TP, WORSE_OFF, Estimate, Weights, having

# Patients by nationality, which is also the stratum. Sex cuts across the strata.
STRATA = (16_000, 1_600, 1_200, 800, 400)
DRAWN = 40
BY = ("nationality", "sex")


@dataclass(frozen=True)
class Warehouse:
    counts: NoteCounts
    stratum: NDArray[np.intp]
    sex: NDArray[np.intp]

    def part(self, rows: NDArray[np.intp]) -> "Warehouse":
        return Warehouse(notes_of(self.counts, rows), self.stratum[rows], self.sex[rows])

    def cohorts(self, weights: Weights | None = None) -> list[Cohort]:
        groupings = [
            Grouping(name, list(map(str, np.unique(groups))), list(map(str, groups)))
            for name, groups in zip(BY, (self.stratum, self.sex), strict=True)
        ]
        return make_cohorts(groupings, np.arange(len(self.sex)), weights=weights)


def make_warehouse(
    counts: NoteCounts, exposed: tuple[float, float], random: Generator
) -> Warehouse:
    """Fill it with real notes, so that about these shares of the majority and the rest leak."""
    stratum = np.repeat(np.arange(len(STRATA)), STRATA)
    leaks = having(counts.visible, "direct", ALL)
    leaky, clean = (random.choice(np.flatnonzero(each), len(stratum)) for each in (leaks, ~leaks))
    rows = np.where(random.random(len(stratum)) < np.where(stratum, *exposed[::-1]), leaky, clean)
    return Warehouse(notes_of(counts, rows), stratum, random.integers(2, size=len(stratum)))


def draw(whole: Warehouse, random: Generator, *, by_design: bool) -> tuple[Warehouse, Weights]:
    chosen = [
        random.choice(np.flatnonzero(whole.stratum == each), DRAWN, replace=False)
        for each in range(len(STRATA))
    ]
    sample = whole.part(np.concatenate(chosen))
    weights = np.array(STRATA)[sample.stratum] / DRAWN
    return sample, Weights(weights, sample.stratum if by_design else None)


def figures(patients: Warehouse, weights: Weights | None = None) -> dict[str, tuple[float, ...]]:
    """Give each figure's value and interval."""
    cohorts, counts = patients.cohorts(weights), patients.counts
    found: dict[str, tuple[float, ...]] = {}
    for scope, cohort in (("all", cohorts[0]), ("one sex", cohorts[-1])):
        matrix = cohort.notes.matrix(counts.words.tokens)
        estimates = {
            "exposure": Exposure(cohort.notes, counts.visible).share("direct", ALL),
            **{name: Estimate(RATES[name], matrix, weights) for name in ("recall", "precision")},
        }
        found |= {f"{name}, {scope}": (e.value, *e.interval) for name, e in estimates.items()}
    for question in ("direct", "miss_rate"):
        rows = decision_rows("", counts, cohorts, AuditSettings.checked(by=BY, primary=question))
        for scope, row in (("a minority", rows[1]), ("one sex", rows[-1])):
            found[f"gap in {question}, {scope}"] = row.gap, row.low, row.high
        found[f"any worse in {question}"] = (any(row.answer == WORSE_OFF for row in rows),)
    return found


def coverage(
    whole: Warehouse, trials: int, random: Generator, *, by_design: bool
) -> dict[str, float]:
    truth, outcomes = figures(whole), defaultdict(list)
    for _ in range(trials):
        for name, (value, *ends) in figures(*draw(whole, random, by_design=by_design)).items():
            outcomes[name].append(ends[0] <= truth[name][0] <= ends[1] if ends else value)
    return {name: float(np.mean(hits)) for name, hits in outcomes.items()}


def beside_samplics(sample: Warehouse, weights: Weights) -> None:
    from samplics import PopParam, TaylorEstimator

    ours, tokens = figures(sample, weights), sample.counts.words.tokens
    exposed = having(sample.counts.visible, "direct", ALL).astype(int)
    design = {"samp_weight": weights.of_patient, "stratum": sample.stratum}
    share, recall = TaylorEstimator(PopParam.prop), TaylorEstimator(PopParam.ratio)
    share.estimate(exposed, **design)
    recall.estimate(tokens[:, TP], x=tokens[:, TP] + tokens[:, FN], **design)
    theirs = {
        "exposure, all": (share.point_est[1], share.lower_ci[1], share.upper_ci[1]),
        "recall, all": (recall.point_est, recall.lower_ci, recall.upper_ci),
    }
    for name, values in theirs.items():
        print(f"{name}: ours {np.round(ours[name], 4)}, samplics {np.round(values, 4)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--survey", action="store_true")
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    counts = real_note_counts(data_folder())["bilstm-crf"]
    warehouses = {
        f"{majority:.0%} against {rest:.0%}": make_warehouse(counts, (majority, rest), random)
        for majority, rest in ((0.05, 0.75), (0.25, 0.25))
    }
    if options.survey:
        for name, whole in warehouses.items():
            print(name)
            beside_samplics(*draw(whole, random, by_design=True))
        return
    for name, whole in warehouses.items():
        for by_design in (True, False):
            print(f"\n{name} exposed, {'--design' if by_design else '--weight'}, in %")
            for figure, share in coverage(
                whole, options.trials, random, by_design=by_design
            ).items():
                print(f"| {figure} | {100 * share:.1f} |", flush=True)


if __name__ == "__main__":
    main()
