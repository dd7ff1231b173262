"""deid-audit beside Fairlearn and presidio-evaluator, and at scale: docs/evaluation/speed.md."""

import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

# Read when NumPy is first imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import deid_audit as da
from benchmarks import audit_speed, large_audit, peer_intervals, peer_scoring
from benchmarks.real_counts import data_folder

ROUNDS = 3


def main() -> None:
    data = data_folder()
    notes, predictions = data / "meddocan" / "test", data / "predictions" / "bilstm-crf"
    if not notes.is_dir():
        sys.exit(f"{notes}: not found; set DEID_AUDIT_DATA (see docs/development.md)")
    warnings.simplefilter("ignore", da.AuditWarning)

    intervals = peer_intervals.Intervals()
    scoring = [partial(each, notes, predictions) for each in peer_scoring.BOTH]
    # An untimed call of each does its imports, and shows that the two sides do the same job.
    peer_intervals.check_agreement(intervals.ours(), intervals.fairlearn(resamples=30))
    peer_scoring.check_agreement(*(each() for each in scoring))

    def whole_audit() -> da.AuditResult:
        return da.audit(da.read_corpus(notes), f"predictions:{predictions}", "sex")

    whole_audit()
    ours, whole, fairlearn = _in_turns(intervals.ours, whole_audit, intervals.fairlearn)
    print("| Job | deid-audit | Peer | Times faster |\n| --- | --- | --- | --- |")
    _compare("Intervals by sex, from counts", ours, "Fairlearn", fairlearn)
    _compare("Our whole audit from files, against those intervals", whole, "Fairlearn", fairlearn)
    ours, presidio = _in_turns(*scoring)
    _compare("Token recall and precision, from files", ours, "presidio-evaluator", presidio)

    print("\n| Notes | Time | CPU time | Peak memory |\n| --- | --- | --- | --- |")
    _cost("250 (MEDDOCAN test, brat)", audit_speed.median_cost())
    costs = []
    for count in (large_audit.NOTES // 10, large_audit.NOTES):
        costs.append(large_audit.measure(count))
        _cost(f"{count:,}", costs[-1])
    print(f"\nTen times the notes took {costs[1].seconds / costs[0].seconds:.1f} times as long.")


def _in_turns(*jobs: Callable[[], Any]) -> list[float]:
    """Median CPU seconds. They take turns, so that a change in the machine's load falls on all."""
    rounds = [[_seconds(job) for job in jobs] for _ in range(ROUNDS)]
    return [statistics.median(seconds) for seconds in zip(*rounds, strict=True)]


def _seconds(job: Callable[[], Any]) -> float:
    started = time.process_time()
    job()
    return time.process_time() - started


def _compare(job: str, ours: float, peer: str, theirs: float) -> None:
    print(f"| {job} | {ours:.2g} s | {peer}: {theirs:.1f} s | {theirs / ours:,.0f} |", flush=True)


def _cost(notes: str, cost: large_audit.Cost) -> None:
    cells = f"{cost.seconds:.1f} s | {cost.cpu_seconds:.1f} s | {cost.megabytes:.0f} MB"
    print(f"| {notes} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
