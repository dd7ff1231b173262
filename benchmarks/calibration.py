"""False alarms, coverage and power on real counts: docs/evaluation/calibration.md."""

import argparse
from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks import simulations
from benchmarks.real_counts import data_folder, real_counts
from deid_audit.metrics import RATES

TESTS = ("recall", "fpr", "precision", "npv", "fn_fp_ratio", "leaks_per_patient")
DESIGNS = (
    ("random groups", simulations.random_groups, (0.5, 0.3, 0.2, 0.1)),
    ("steadier group", simulations.steadier_group, (0.5, 0.2, 0.1)),
    ("steadier reference", simulations.steadier_reference, (0.2, 0.1)),
    ("shared patients", simulations.shared_patients, (0.5, 0.2)),
)
SIZES = (10, 30, 80)
DROP = 0.10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    trials, random = options.trials, np.random.default_rng(options.seed)
    counts = real_counts(data_folder())
    tokens = {system: each.tokens for system, each in counts.items()}

    columns: Sequence[str] = (*TESTS, simulations.ANY_GAP)
    _heading("False alarms", columns)
    for system, real in tokens.items():
        for name, design, shares in DESIGNS:
            for share in shares:
                found = simulations.false_alarms(real, design, share, trials, random)
                _row(system, f"{name}, {share * 100:.0f}/{100 - share * 100:.0f}", found, columns)

    # The other rates are complements of these, with the same intervals.
    columns = (*TESTS, "f1")
    _heading("Coverage of a group's rate", columns)
    for system, real in tokens.items():
        for size in SIZES:
            _row(system, str(size), simulations.rate_coverage(real, size, trials, random), columns)

    columns = [name for name in RATES if name != "f1"]
    _heading("Coverage of a gap", columns)
    for system, real in tokens.items():
        lowered = simulations.with_lower_recall(real, DROP, random)
        for name, ours, sizes in (
            *(("no gap", real, sizes) for sizes in ((10, 220), (30, 30), (30, 220), (80, 170))),
            *(("planted drop", lowered, sizes) for sizes in ((30, 30), (30, 220))),
        ):
            found = simulations.gap_coverage(ours, real, sizes, trials, random)
            _row(system, f"{name}, {sizes[0]} against {sizes[1]}", found, columns)
    first, second = tokens.values()
    for size in SIZES[1:]:
        found = simulations.gap_coverage(first, second, size, trials, random)
        _row("one against the other", f"the same {size}", found, columns)

    columns = ("mix", "same_type")
    _heading("Coverage of the parts of a recall gap", columns)
    for system, each in counts.items():
        for sizes in ((30, 220), (80, 170)):
            found = simulations.cause_coverage(each, sizes, trials, random)
            _row(system, f"{sizes[0]} against {sizes[1]}", found, columns)

    _heading("Power", ["gap"])
    for system, real in tokens.items():
        for drop in (DROP, DROP / 2):
            found = {"gap": simulations.power(real, drop, trials, random)}
            _row(system, f"recall {drop:.2f} lower in a third", found, ["gap"])


def _heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n{title}, in %\n\n| System | Trial | {' | '.join(columns)} |")
    print("| --- | --- |" + " ---: |" * len(columns))


def _row(system: str, trial: str, shares: Mapping[str, float], columns: Sequence[str]) -> None:
    cells = " | ".join(f"{100 * shares[column]:.1f}" for column in columns)
    print(f"| {system} | {trial} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
